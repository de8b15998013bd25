"""What a file's content is known by in the cache."""

import hashlib
import time
from functools import cache
from pathlib import Path

from hiski_linker.gazetteer.cache import cached, key_of

# A smaller file is hashed in a few milliseconds.
REMEMBERED_BYTES = 2**22
# File systems stamp times coarsely, so a file may change again within its stamp.
SETTLED_SECONDS = 3


def file_digest(path: Path) -> str:
    """Its SHA-256. That of a large file is remembered for as long as the file is untouched."""
    status = path.stat()
    if status.st_size < REMEMBERED_BYTES or time.time() - status.st_mtime < SETTLED_SECONDS:
        return _sha256(path)
    stamps = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return cached(
        key_of("digest", str(path.resolve()), stamps),
        lambda: _sha256(path),
        lambda digest, folder: (folder / "sha256").write_text(digest, "ascii"),
        lambda folder: (folder / "sha256").read_text("ascii"),
    )


@cache
def code_digest(package: str) -> str:
    """Stands for one of our packages, so that nothing cached outlives the code that made it."""
    folder = Path(__file__).parents[1] / package
    return key_of([*map(_sha256, sorted([*folder.rglob("*.py"), *folder.rglob("*.toml")]))])


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
