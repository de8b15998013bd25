"""The cache gives what building would, whatever has happened to it."""

import os
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from hiski_linker.gazetteer import cache


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HISKI_LINKER_CACHE", str(tmp_path))
    return tmp_path / "prepared"


def save(text, folder):
    (folder / "text").write_text(text)


def get(key, text, save=save):
    return cache.cached(key, lambda: text, save, lambda folder: (folder / "text").read_text())


def test_a_key_is_built_once():
    assert [get("a", "first"), get("a", "second"), get("b", "third")] == ["first", "first", "third"]


@pytest.mark.parametrize("name", ["text", "files.json"])
@pytest.mark.parametrize("content", [None, "", "FIRST"])
def test_a_damaged_folder_is_built_again(folder, name, content):
    get("a", "first")
    path = folder / "a" / name
    path.unlink()
    if content is not None:
        path.write_text(content)
        os.utime(path, (1, 1))
    assert [get("a", "second"), get("a", "third")] == ["second", "second"]


def test_a_cache_that_cannot_be_written_is_done_without(folder):
    folder.write_text("a file in the way")
    assert [get("a", "first"), get("a", "second")] == ["first", "second"]


def test_an_interrupted_save_leaves_nothing(folder):
    def interrupted(text, scratch):
        save(text, scratch)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        get("a", "first", interrupted)
    assert list(folder.iterdir()) == []


def test_the_scratch_of_a_killed_run_goes_once_it_is_old(folder):
    for name in ("old.part", "new.part"):
        (folder / name).mkdir(parents=True)
    os.utime(folder / "old.part", (1, 1))
    get("a", "first")
    assert sorted(path.name for path in folder.iterdir()) == ["a", "new.part"]


def test_two_runs_may_build_one_key_at_once(folder):
    both = Barrier(2)

    def together(text, scratch):
        save(text, scratch)
        both.wait(10)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda text: get("a", text, together), "xy")) == ["x", "y"]
    assert get("a", "z") in "xy"
    assert [path.name for path in folder.iterdir()] == ["a"]


def test_the_longest_unused_folder_makes_room(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 10)
    for age, key in enumerate("ab"):
        get(key, "12345")
        os.utime(folder / key / "files.json", (age, age))
    get("a", "used again")
    get("c", "12345")
    assert sorted(path.name for path in folder.iterdir()) == ["a", "c"]
