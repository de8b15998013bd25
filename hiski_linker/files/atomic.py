"""Outputs appear whole or not at all, and replace nothing but an earlier file of their kind."""

import os
import secrets
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from hiski_linker.errors import InputError, LinkerError
from hiski_linker.files.sources import Source, is_path, split_part

PathLike = str | os.PathLike[str]

_PREFIX, _SUFFIX = ".hiski-linker-", ".part"


def real_path(path: PathLike) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


class FileInUseError(InputError):
    """The file is of the right kind, but another program has it open."""


@dataclass(frozen=True)
class Kind:
    """What an output may replace."""

    name: str
    holds: Callable[[Path], object]

    def check(self, path: PathLike) -> None:
        target = real_path(path)
        with _writing(path):
            if not target.exists() or not target.stat().st_size:
                return
        try:
            if self.holds(target):
                return
        except FileInUseError:
            raise
        except Exception:  # whichever reader fails on it, and however, it is not of this kind
            pass
        raise InputError(
            f"{path} exists and is not {self.name}, so it was not overwritten. "
            "Choose another name for the output, or delete that file if you do not need it."
        )


def check_distinct(path: PathLike, others: Iterable[Source]) -> None:
    """Refuse to write `path` if it is one of `others`, under whatever name. Frames pass."""
    target = real_path(path)
    for other in (real_path(split_part(other)[0]) for other in others if is_path(other)):
        try:
            same = target.samefile(other)
        except OSError:
            same = target == other
        if same:
            raise InputError(
                f"{path} is also an input or another output of this run, and would be "
                "overwritten. Choose another name for the output."
            )


def check_writable(path: PathLike, inputs: Iterable[Source] = (), kind: Kind | None = None) -> None:
    """Raise before the work if `path` cannot be written, is in `inputs`, or is not of `kind`."""
    check_distinct(path, inputs)
    target = real_path(path)
    with _writing(path):
        if not target.parent.is_dir():
            raise InputError(f"{path}: there is no folder {target.parent}. Create it first.")
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is a folder or a device. Name a file to write.")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"{path} is read-only. Choose another name for the output.")
        with _scratch_folder(target.parent):
            pass
    if kind:
        kind.check(path)


@contextmanager
def atomic_path(path: PathLike, kind: Kind | None = None) -> Iterator[Path]:
    """Yield a scratch path with the same file name, which replaces `path` if all goes well."""
    check_writable(path, kind=kind)
    target = real_path(path)
    with _writing(path), _scratch_folder(target.parent) as folder, _claim(folder):
        _remove_abandoned(target.parent)
        scratch = Path(folder, Path(path).name)
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)


@contextmanager
def _scratch_folder(parent: Path) -> Iterator[Path]:
    """A folder of its own also holds the journals and scratch files of whatever writes there."""
    # Not tempfile's: on Windows it retries without end where it may not write, and what is made in
    # its folders stays private after the rename.
    folder = parent / f"{_PREFIX}{secrets.token_hex(6)}{_SUFFIX}"
    folder.mkdir(0o777 if sys.platform == "win32" else 0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _claim(folder: PathLike) -> Iterator[bool]:
    """Whether we hold the folder's lock, which the system frees when a process is killed."""
    with ExitStack() as stack:
        held = False
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                stack.callback(os.close, handle)
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                held = True
        yield held


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}*{_SUFFIX}"):
        with suppress(OSError):
            # An empty one may be another run's, made but not yet claimed.
            if any(folder.iterdir()):
                with _claim(folder) as abandoned:
                    if abandoned:
                        shutil.rmtree(folder)


@contextmanager
def _writing(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LinkerError(
            f"{path} cannot be written: {error.strerror or error}. Any earlier file is unchanged. "
            "Check that the folder is writable and has room, and that no program holds the file."
        ) from error
