"""From a path to its bytes, unpacked."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hiski_linker.errors import InputError

Source = Any
"""A path, or a pandas or Polars frame. `book.xlsx#Sheet` names one part of a file."""

# Linking takes about 1.3 times a file's size and 60 bytes a row, so a run at both fits in 8 GB.
MAX_BYTES, MAX_ROWS = 2 * 2**30, 50_000_000
ZIP_MARK, GZIP_MARK = b"PK\x03\x04", b"\x1f\x8b"


def is_path(source: Source) -> bool:
    return isinstance(source, str | os.PathLike)


def as_list(sources: Source) -> list[Source]:
    """None, one source or several, as a list."""
    if sources is None:
        return []
    return list(sources) if isinstance(sources, list | tuple) else [sources]


def split_part(source: Source) -> tuple[Path, str | None]:
    """The file that a source names, and the sheet, layer or member after its '#'."""
    text = os.path.expanduser(source)  # noqa: PTH111 (Path.expanduser fails on "~$book.xlsx")
    if not os.path.exists(text):  # noqa: PTH110 (Path.exists fails on an unreadable folder)
        for position, letter in enumerate(text):
            if letter == "#" and os.path.isfile(text[:position]):  # noqa: PTH113
                return Path(text[:position]), text[position + 1 :]
    return Path(text), None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to open or unpack `path` into a message."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file. Check its name and folder.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a file in it.") from None
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(
            f"{path} is damaged or cut short ({error}). Save or download it again."
        ) from error
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}. Check its name and permissions, "
            "and close any program that holds it."
        ) from error


def check_size(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{path} holds more than the limit of {MAX_BYTES / 2**30:g} GB, unpacked. "
            "Leave out the columns that you do not need, or split it and link each part by itself."
        )


def read_bytes(path: Path) -> bytes:
    """The content of a file, gunzipped if need be."""
    with reading(path):
        check_size(path.stat().st_size, path)
        data = path.read_bytes()
        if data.startswith(GZIP_MARK):
            with gzip.open(io.BytesIO(data)) as stream:
                # Seeking measures the content without holding it.
                check_size(stream.seek(MAX_BYTES + 1), path)
                stream.seek(0)
                data = stream.read()
    return data


def zip_members(data: bytes, path: Path) -> list[str]:
    """The files in a zip archive, less read-me files. Empty if `data` is no archive."""
    if not data.startswith(ZIP_MARK):
        return []
    with reading(path), zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
    check_size(sum(member.file_size for member in members), path)
    names = (member.filename for member in members)
    return [name for name in names if not name.lower().startswith(("readme", "__macosx"))]


def unzip(data: bytes, path: Path, member: str | None) -> bytes:
    """The only file in a zip archive, or the one named."""
    member = choose_part(zip_members(data, path), member, path, "file")
    with reading(path), zipfile.ZipFile(io.BytesIO(data)) as archive:
        try:
            return archive.read(member)
        except RuntimeError as error:
            raise InputError(f"{path} cannot be unpacked ({error}). Unpack it first.") from error


def choose_part(parts: list[str], wanted: str | None, path: Path, kind: str) -> str:
    """One sheet, layer or member of a file. A file of several is never read in part unasked."""
    if not parts:
        raise InputError(f"{path} has no {kind} with data. Check that it is the right file.")
    if wanted in parts or (wanted is None and len(parts) == 1):
        return wanted or parts[0]
    problem = f"has no {kind} {wanted!r}" if wanted is not None else f"has several {kind}s of data"
    raise InputError(
        f"{path} {problem}. It holds: {', '.join(parts)}. "
        f'Name each one that you want, like this: "{path}#{parts[0]}".'
    )
