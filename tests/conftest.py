"""Fixtures for the whole suite."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import pytest
from hypothesis import settings

from fixtures import postgres

ROOT = Path(__file__).parent.parent

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle ones spin, and take other tests' cores
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def missing(what: str) -> NoReturn:
    """Skip the test, except in CI, where a skipped check would pass for a green one."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"CI needs {what}", pytrace=False)
    pytest.skip(f"needs {what}")


@pytest.fixture(scope="session", autouse=True)
def temporary_cache(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    """No test reads or fills the user's own cache. Those that run side by side share this one."""
    own = tmp_path_factory.getbasetemp()
    cache = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "cache"
    (cache / "prepared").mkdir(parents=True, exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HISKI_LINKER_CACHE", str(cache))
        yield cache


@pytest.fixture(scope="session")
def shared_data() -> Path:
    """The folder of real data sets, which are not ours to ship."""
    folder = Path(os.environ.get("HISKI_LINKER_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        missing(f"the real data sets in {folder}, or in the folder that HISKI_LINKER_DATA names")
    return folder


@pytest.fixture
def postgres_url() -> Iterator[str]:
    """The URL of a fresh, empty PostgreSQL database."""
    if not postgres.is_running():
        missing("PostgreSQL: run .ci/postgres, or set HISKI_LINKER_TEST_POSTGRES to a server's URL")
    with postgres.empty_database() as url:
        yield url


@pytest.fixture(scope="session")
def chromium() -> str:
    """The path of the system's Chromium."""
    return shutil.which("chromium") or missing("chromium on the PATH")


@pytest.fixture(scope="session")
def browser(chromium: str) -> Iterator[object]:
    """One for all tests, since a process can drive only one at a time."""
    from fixtures.browser import headless

    with headless(chromium) as started:
        yield started


@pytest.fixture
def gramps(tmp_path_factory: pytest.TempPathFactory) -> Callable[..., None]:
    """Import files into a new tree of the system's Gramps, and export it to others."""
    program = shutil.which("gramps") or missing("gramps on the PATH")
    home = str(tmp_path_factory.mktemp("gramps"))

    def call(imports: list[Path], exports: list[Path]) -> None:
        words = [
            word
            for flag, paths in (("-i", imports), ("-e", exports))
            for path in paths
            for word in (flag, path)
        ]
        own = {"GRAMPSHOME": home, "HOME": home, "LANG": "C.UTF-8", "PATH": os.defpath}
        subprocess.run([program, "-y", "-q", *words], env=own, check=True, capture_output=True)

    return call


@pytest.fixture
def example(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A copy of fixtures/example that the test may change."""
    folder = tmp_path_factory.mktemp("example")
    return shutil.copytree(ROOT / "fixtures" / "example", folder, dirs_exist_ok=True)


@pytest.fixture
def as_built_in(monkeypatch: pytest.MonkeyPatch) -> Callable[..., None]:
    """Let a few entries stand in for the built-in gazetteer, which takes seconds to prepare."""
    import polars as pl

    from hiski_linker.gazetteer.named import BUILT_IN, NamedGazetteer

    def call(entries: pl.DataFrame) -> None:
        if "alt_names" not in entries:
            entries = entries.with_columns(alt_names=pl.lit([], pl.List(pl.String)))
        stand_in = NamedGazetteer.of(BUILT_IN, None, entries.sort("id"), origin=BUILT_IN)
        monkeypatch.setattr("hiski_linker.gazetteer.world.built_in", lambda: stand_in)

    return call


@dataclass(frozen=True)
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def run(
    capsys: pytest.CaptureFixture[str], monkeypatch: pytest.MonkeyPatch
) -> Callable[..., Outcome]:
    """Call `hiski-linker` in this process. What would be a traceback fails the test."""
    from hiski_linker.cli.app import main

    def call(*arguments: object) -> Outcome:
        monkeypatch.setattr(sys, "argv", ["hiski-linker", *map(str, arguments)])
        capsys.readouterr()
        code = 0
        try:
            main()
        except SystemExit as stop:
            if isinstance(stop.code, str):  # the interpreter prints this and exits with 1
                print(stop.code, file=sys.stderr)
                code = 1
            else:
                code = stop.code or 0
        return Outcome(code, *capsys.readouterr())

    return call
