"""An output appears whole or not at all."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl
import pytest

from hiski_linker import InputError, LinkerError
from hiski_linker.files.atomic import atomic_path, check_writable
from hiski_linker.files.exports.formats import WRITERS, write_table

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and signals")

# A limit on the size of files makes writes fail part way, as a full disk does.
FULL_DISK = """
import resource, sys, polars as pl
from hiski_linker import LinkerError
from hiski_linker.files.exports.formats import write_table
table = pl.select(name=pl.int_range(20_000).hash().cast(str), lat=60.0, lon=27.0)
resource.setrlimit(resource.RLIMIT_FSIZE, (120_000, 120_000))
for path in sys.argv[1:]:
    try:
        write_table(table, path, source_title="a", source_year=1)
    except LinkerError as error:
        print(" ".join(str(error).split()))
"""
KILLED = """
import os, signal, sys
from hiski_linker.files.atomic import atomic_path
with atomic_path(sys.argv[1]) as scratch:
    scratch.write_text("half")
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "out.csv").write_text("earlier")
    return tmp_path / "out.csv"


@posix
def test_a_full_disk_leaves_the_earlier_file_in_every_format(tmp_path):
    paths = [tmp_path / f"out{ending}" for ending in WRITERS]
    for path in paths:
        row = pl.DataFrame({"name": ["earlier"], "lat": 60.0, "lon": 27.0})
        write_table(row, path, source_title="a", source_year=1)
    before = {path: path.read_bytes() for path in paths}
    done = subprocess.run([sys.executable, "-c", FULL_DISK, *paths], capture_output=True, text=True)
    assert done.stderr == ""
    messages = done.stdout.splitlines()
    assert [message.partition(" cannot be written")[0] for message in messages] == [
        *map(str, paths)
    ]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@posix
def test_a_killed_write_leaves_the_earlier_file_and_the_next_one_succeeds(earlier):
    assert subprocess.run([sys.executable, "-c", KILLED, earlier]).returncode == -signal.SIGKILL
    assert earlier.read_text() == "earlier"
    with atomic_path(earlier) as scratch:
        scratch.write_text("whole")
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["whole"]


def test_a_write_in_progress_is_not_taken_for_an_abandoned_one(earlier):
    with atomic_path(earlier) as slow:
        slow.write_text("slow")
        with atomic_path(earlier) as quick:
            quick.write_text("quick")
    assert earlier.read_text() == "slow"


def test_ctrl_c_leaves_only_the_earlier_file(earlier):
    with pytest.raises(KeyboardInterrupt), atomic_path(earlier) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]


@posix
def test_a_read_only_folder_is_refused_before_the_work():
    user = os.geteuid()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o555)
        os.seteuid(user or 65534)  # nothing is read-only to root
        try:
            with pytest.raises(LinkerError, match="cannot be written: Permission denied"):
                check_writable(Path(folder, "out.csv"))
        finally:
            os.seteuid(user)


@posix
def test_a_replaced_file_keeps_its_permissions_and_the_links_to_it(earlier):
    earlier.chmod(0o600)
    link = earlier.with_name("link.csv")
    link.symlink_to(earlier)
    with atomic_path(link) as scratch:
        scratch.write_text("new")
    assert (earlier.read_text(), earlier.stat().st_mode & 0o777) == ("new", 0o600)


@posix
def test_an_input_is_refused_under_any_name(earlier):
    soft, hard = earlier.with_name("soft.csv"), earlier.with_name("hard.csv")
    soft.symlink_to(earlier)
    hard.hardlink_to(earlier)
    for name in (soft, hard, f"{earlier}#Sheet1", earlier.parent / "." / "out.csv"):
        with pytest.raises(InputError, match="also an input"):
            check_writable(earlier, [None, name])
