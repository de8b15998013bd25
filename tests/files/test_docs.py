"""The manual's examples run, and it covers every command."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from hiski_linker.cli.app import app
from hiski_linker.files.exports.formats import WRITERS
from hiski_linker.files.tables import headers
from hiski_linker.runs.options import Options

DOCS = Path(__file__).parents[2] / "docs"
PAGES = {path.name: path.read_text("utf-8") for path in DOCS.glob("*.md")}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.DOTALL | re.MULTILINE)


def examples(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, True)[1:] for line in lines if line.startswith("hiski-linker ")]


def leaves(command, words=()):
    if not hasattr(command, "commands"):
        return {words: command}
    parts = (leaves(child, (*words, name)) for name, child in command.commands.items())
    return {words: leaf for part in parts for words, leaf in part.items()}


COMMANDS = leaves(get_command(app))


@pytest.mark.parametrize(
    "page",
    [
        "tutorial.md",
        "church-book.md",
        "family-trees.md",
        "records.md",
        "gazetteers.md",
        "commands.md",
        "formats.md",
        "store.md",
        "review.md",
        "maps.md",
        "summaries.md",
    ],
)
def test_the_examples_of_a_page_run_in_order(
    page, run, example, geonames, monkeypatch, temporary_cache
):
    monkeypatch.chdir(example)
    monkeypatch.setenv("HISKI_LINKER_CACHE", str(temporary_cache))  # which has the built-in one
    assert examples(page)
    for arguments in examples(page):
        if arguments[0] != "review":  # it serves until stopped, and has tests of its own
            outcome = run(*arguments)
            assert outcome.code == 0, (arguments, outcome.err)
    exec("".join(blocks(page, "python")), {})


def test_the_library_guide_runs(example, monkeypatch, capsys):
    monkeypatch.chdir(example)
    exec("".join(blocks("library.md", "python")), {})
    assert "truth.csv has no name column. Its columns are: 'id'" in capsys.readouterr().out
    assert (example / "geocoded.gpkg").exists()


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_every_command_is_shown_in_the_docs(words):
    assert any(f"hiski-linker {' '.join(words)}" in page for page in PAGES.values())


@pytest.mark.parametrize("page", sorted(PAGES))
def test_examples_use_only_real_commands_and_options(page):
    for arguments in examples(page):
        [command] = (
            leaf for words, leaf in COMMANDS.items() if arguments[: len(words)] == [*words]
        )
        real = {
            name for option in command.params for name in (*option.opts, *option.secondary_opts)
        }
        assert {word for word in arguments if word.startswith("--")} <= real


def test_every_option_of_link_is_documented_and_is_a_keyword_of_the_library():
    options = COMMANDS["link",].params[1:]
    assert [
        option.name for option in options if f"`{option.opts[0]}" not in PAGES["commands.md"]
    ] == []
    assert {option.name for option in options} ^ {*Options.__annotations__} == {
        "ask",
        "gazetteer",
        "progress",
    }


def test_the_formats_page_has_every_extension_and_only_real_headers():
    page = "".join(PAGES[name] for name in ("formats.md", "records.md", "gazetteers.md"))
    assert [ending for ending in WRITERS if f"`{ending}`" not in page] == []
    rows = re.findall(r"^\| ([a-z ]+) \| (`.*`) \|$", page, re.MULTILINE)
    assert len(rows) > 10
    for column, cell in rows:
        shown = re.findall("`(.*?)`", cell)
        usual = getattr(headers, column.upper().replace(" ", "_"))
        assert shown == [header for header in usual if header in shown]


def test_every_link_between_pages_leads_to_a_heading():
    anchors = {
        name: {"", *(re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles)}
        for name, page in PAGES.items()
        for titles in [re.findall("^#+ (.*)", page, re.MULTILINE)]
    }
    broken = [
        (name, target, anchor)
        for name, page in PAGES.items()
        for target, anchor in re.findall(r"\]\(([\w-]+\.md|(?=#))#?([\w-]*)\)", page)
        if anchor not in anchors.get(target or name, ())
    ]
    assert broken == []
