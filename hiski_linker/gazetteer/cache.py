"""The user's cache of what is slow to build: one folder for each key.

A folder appears whole, by a rename, and never changes. So two runs need no lock, and a killed one
leaves only scratch. The cache is never needed: whatever goes wrong with it, the thing is built.
"""

import hashlib
import json
import os
import shutil
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

# Room for GeoNames' whole dump and several others. The longest unused go first.
MAX_BYTES = 16 * 2**30
MAX_FOLDERS = 200
# Saving takes minutes at most, so older scratch is that of a killed run.
ABANDONED_SECONDS = 3600
_LIST, _SCRATCH = "files.json", ".part"

Built = TypeVar("Built")


def cache_folder() -> Path:
    named = os.environ.get("HISKI_LINKER_CACHE")
    return Path(named).expanduser() if named else user_cache_path("hiski-linker")


def key_of(*parts: object) -> str:
    """A folder's name, from everything that its content depends on, as plain JSON data."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def cached(
    key: str,
    build: Callable[[], Built],
    save: Callable[[Built, Path], object],
    load: Callable[[Path], Built],
) -> Built:
    """What `load` makes of the key's folder, or else what `build` gives, which is then saved."""
    folder = cache_folder() / "prepared" / key
    if found := _loaded(folder, load):
        return found[0]
    built = build()
    with suppress(Exception):  # each library has its own error for a full disk
        _fill(folder, lambda scratch: save(built, scratch))
    return built


def cached_as_built(
    key: str,
    build: Callable[[], Built],
    build_into: Callable[[Path], object],
    load: Callable[[Path], Built],
) -> Built:
    """As `cached`, for what is best written bit by bit. `build` serves if it cannot be written."""
    folder = cache_folder() / "prepared" / key
    if not (found := _loaded(folder, load)):
        with suppress(OSError):
            _fill(folder, build_into)
        found = _loaded(folder, load)
    return found[0] if found else build()


def _loaded(folder: Path, load: Callable[[Path], Built]) -> list[Built]:
    """What the folder holds, if anything. A damaged one is discarded."""
    if _is_intact(folder):
        # Each library has its own errors for a file that is damaged or has just been evicted.
        with suppress(Exception):
            found = load(folder)
            with suppress(OSError):
                (folder / _LIST).touch()
            return [found]
    _discard(folder)
    return []


def _fill(folder: Path, write: Callable[[Path], object]) -> None:
    scratch = _scratch_beside(folder)
    try:
        scratch.mkdir(parents=True, mode=0o700)
        write(scratch)
        _seal(scratch)
        scratch.rename(folder)  # fails if another run was quicker
        _evict(keep=folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _files(folder: Path) -> dict[str, list[int]]:
    """Each file's size and time of change, which tell of damage without reading gigabytes."""
    found = {path: path.stat() for path in folder.rglob("*") if path.is_file()}
    return {
        path.relative_to(folder).as_posix(): [status.st_size, status.st_mtime_ns]
        for path, status in found.items()
        if path != folder / _LIST
    }


def _seal(folder: Path) -> None:
    for name in _files(folder):
        with (folder / name).open("r+b") as file:
            os.fsync(file.fileno())
    (folder / _LIST).write_text(json.dumps(_files(folder)), "utf-8")


def _is_intact(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / _LIST).read_bytes()) == _files(folder))
    except (OSError, ValueError):
        return False


def _scratch_beside(folder: Path) -> Path:
    return folder.with_name(uuid.uuid4().hex + _SCRATCH)


def _discard(folder: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(folder.rename(_scratch_beside(folder)))


def _evict(keep: Path) -> None:
    used = {}
    for folder in keep.parent.iterdir():
        with suppress(OSError):
            if folder.suffix != _SCRATCH:
                size = sum(size for size, _ in _files(folder).values())
                used[folder] = (folder / _LIST).stat().st_mtime_ns, size
            elif time.time() - folder.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(folder)
    total = 0
    for count, folder in enumerate(sorted(used, key=used.__getitem__, reverse=True), 1):
        total += used[folder][1]
        if (total > MAX_BYTES or count > MAX_FOLDERS) and folder != keep:
            _discard(folder)
