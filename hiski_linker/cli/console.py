"""The standard streams: their encoding, and progress on standard error."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from hiski_linker.progress import Progress, silent


def write_utf8() -> None:
    """Windows gives a redirected stream its code page, which lacks most of the world's letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that vanishes when the work ends. Logs and pipes get none."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total or 1
        )
