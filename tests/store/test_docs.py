"""The examples in the pages on the store, decisions and the audit run."""

import re
import shlex
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["store.md", "decisions.md", "audit.md"])
def test_the_examples_run_in_order(page, run, example, monkeypatch):
    monkeypatch.chdir(example)
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    for language, code in blocks:
        if language == "python":
            exec(code, {})
            continue
        for line in code.splitlines():
            outcome = run(*shlex.split(line)[1:])
            assert outcome.code == 0, outcome.err
