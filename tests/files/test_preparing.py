"""However a gazetteer is prepared, the model gets the same arrays."""

import errno
import subprocess
import sys
from dataclasses import fields, is_dataclass

import numpy as np
import pytest

from fixtures.dump import write_dump
from hiski_linker import Gazetteer
from hiski_linker.files.gazetteers import preparing
from hiski_linker.gazetteer import prepared, storage
from hiski_linker.gazetteer.countries import countries
from hiski_linker.names import texts


@pytest.fixture(scope="module")
def dump(tmp_path_factory):
    path = tmp_path_factory.mktemp("dump") / "dump.txt"
    write_dump(path, 2000)
    return path


@pytest.fixture(scope="module")
def in_memory(dump):
    return Gazetteer(dump).prepared


@pytest.fixture
def cache(in_memory, tmp_path, monkeypatch):
    countries()
    monkeypatch.setenv("HISKI_LINKER_CACHE", str(tmp_path))
    monkeypatch.setattr(preparing, "CACHED_ENTRIES", 0)
    return tmp_path / "prepared"


def assert_same(one, other, name=""):
    if is_dataclass(one):
        for field in (field.name for field in fields(one) if field.name != "parquet"):
            assert_same(getattr(one, field), getattr(other, field), f"{name}.{field}")
    elif isinstance(one, tuple):
        for pair in zip(one, other, strict=True):
            assert_same(*pair, name)
    else:
        np.testing.assert_array_equal(one, other, name, strict=True)


@pytest.mark.parametrize("side_by_side", [0, 10**6])
def test_batches_written_as_they_are_made_equal_the_whole(
    dump, in_memory, cache, monkeypatch, side_by_side
):
    monkeypatch.setattr(texts, "BATCH", 900)
    monkeypatch.setattr(prepared, "MOST_SIDE_BY_SIDE", side_by_side)
    written = Gazetteer(dump).prepared
    assert len(list(cache.glob("*/arrays.bin"))) == 1
    assert_same(written, in_memory)
    assert written.entries.equals(in_memory.entries)


def test_a_disk_that_fills_half_way_is_done_without(dump, in_memory, cache, monkeypatch):
    room, write = iter(range(20)), storage.Writer._written

    def write_while_there_is_room(writer, array):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(writer, array)

    monkeypatch.setattr(storage.Writer, "_written", write_while_there_is_room)
    assert_same(Gazetteer(dump).prepared, in_memory)
    assert list(cache.iterdir()) == []


def test_preparing_leaves_the_callers_table_whole(in_memory):
    entries = in_memory.entries.clone()
    prepared.prepare(entries)
    assert entries.equals(in_memory.entries)


def test_a_table_of_points_is_prepared_without_shapely_or_scipys_trees(example):
    code = "import sys, hiski_linker; hiski_linker.Gazetteer(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", code, example / "gazetteer.csv"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert {"polars", "shapely", "scipy.spatial"} & set(imported) == {"polars"}
