"""From bytes to UTF-8. Text that is not Unicode is guessed by chardet, and the guess is told."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from hiski_linker.errors import InputError

# What spreadsheets save in. Among all encodings, a short file is often guessed wrongly.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "mac-roman", "cp850"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("iso8859-2", "koi8-r", "cp866"),
)
_SAMPLE_BYTES, _SAMPLE_LINES, _CHUNK_BYTES = 2**12, 2_000, 2**18
_ACCENTS = re.compile(rb"[\x80-\xff]+")
_ACCENTED_LINE = re.compile(rb"[\x80-\xff][^\r\n]*")


def guess_encoding(data: bytes, name: str, encoding: str | None = None) -> str:
    """`encoding` overrules the guess for text that is not Unicode."""
    sample = data[:_SAMPLE_BYTES]
    if b"\0" not in sample:
        if is_utf8(data):
            return "UTF-8"
        if encoding:
            return encoding
        sample = _accented_lines(data)
    import chardet

    found = chardet.detect(sample, include_encodings=ENCODINGS)["encoding"]
    if found is None:
        raise InputError(f"{name} is not a table. Save it as CSV, Excel or Parquet.")
    return found.upper() if found.lower().startswith("utf") else encoding or found


def to_utf8(data: bytes, name: str, encoding: str | None = None) -> bytes:
    return recode(data, name, encoding)[0]


def recode(data: bytes, name: str, encoding: str | None = None) -> tuple[bytes, tuple[str, ...]]:
    """`data` as UTF-8, and a note if its encoding had to be guessed."""
    if b"\0" not in data[:_SAMPLE_BYTES] and is_utf8(data):
        return data, ()
    found = guess_encoding(data, name, encoding)
    if found.startswith("UTF-16"):
        return _convert(data, name, found), ()
    if found.startswith("UTF-8"):
        if is_utf8(data):
            return data, ()
        found = encoding or "cp1252"  # for the few bytes that are not
    try:
        "".encode(found)
    except LookupError:
        raise InputError(f"--encoding {found} is unknown. Use a name like cp1252.") from None
    unicode = _utf8_runs(data, found)
    if unicode and not encoding:
        raise _mixed(data, name, unicode)
    if unicode:
        return _join(data, name, found, unicode), ()
    data = _convert(data, name, found)
    return data, () if encoding else (_guessed(data, name, found),)


def is_utf8(data: bytes) -> bool:
    try:
        for _ in _pieces(data, "utf-8"):
            pass
    except UnicodeDecodeError:
        return False
    return True


def _pieces(data: bytes, encoding: str) -> Iterator[str]:
    """The text a piece at a time. A large file's whole text takes up to four times its size."""
    if len(data) <= _CHUNK_BYTES:
        return iter([data.decode(encoding)])
    chunks = (data[at : at + _CHUNK_BYTES] for at in range(0, len(data), _CHUNK_BYTES))
    return codecs.iterdecode(chunks, encoding)


def _accented_lines(data: bytes) -> bytes:
    """chardet weighs only the start of its input, and rows of plain ASCII tell it nothing."""
    lines = []
    for line in islice(_ACCENTED_LINE.finditer(data), _SAMPLE_LINES):
        before = data[max(line.start() - 200, 0) : line.start()]
        lines.append(re.split(rb"[\r\n]", before)[-1] + line[0])
    return b"\n".join(lines)


def _utf8_runs(data: bytes, encoding: str) -> set[bytes]:
    """The runs of accented letters that are UTF-8, in a file that is not so throughout."""
    runs = Counter(run[0] for run in _ACCENTS.finditer(data))
    valid = {run for run in runs if is_utf8(run)}
    if 2 * sum(runs[run] for run in valid) >= runs.total():
        return valid
    # A few are valid by chance, as "ÓŁ" in Windows-1250 is. They spell letters of other scripts.
    return {run for run in valid if run == codecs.BOM_UTF8 or _fits(run.decode(), encoding)}


def _fits(text: str, encoding: str) -> bool:
    return len(text.encode(encoding, "ignore")) == len(text)


def _mixed(data: bytes, name: str, unicode: set[bytes]) -> InputError:
    def line(valid: bool) -> int:
        runs = (run for run in _ACCENTS.finditer(data) if (run[0] in unicode) == valid)
        return _line(data, next(runs).start())

    return InputError(
        f"{name} mixes two encodings: line {line(True)} is UTF-8, and line {line(False)} is not. "
        "Name the other one, as in --encoding cp1252, and both are read."
    )


def _join(data: bytes, name: str, encoding: str, unicode: set[bytes]) -> bytes:
    try:
        return _ACCENTS.sub(
            lambda run: run[0] if run[0] in unicode else run[0].decode(encoding).encode(), data
        )
    except UnicodeDecodeError as error:
        raise _not_in(encoding, name, _line(data, data.find(error.object))) from error


def _convert(data: bytes, name: str, encoding: str) -> bytes:
    converted = io.BytesIO()
    try:
        converted.writelines(piece.encode() for piece in _pieces(data, encoding))
    except UnicodeDecodeError as error:
        position = data.find(error.object) + error.start
        raise _not_in(encoding, name, _line(data, position)) from error
    return converted.getvalue()


def _not_in(encoding: str, name: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line}: the text is not {encoding}. "
        "Name its encoding with --encoding, or save the file as UTF-8."
    )


def _line(data: bytes, position: int) -> int:
    return max(data.count(b"\n", 0, position), data.count(b"\r", 0, position)) + 1


def _guessed(data: bytes, name: str, encoding: str) -> str:
    text = _accented_lines(data)[:_SAMPLE_BYTES].decode(errors="ignore")
    words = dict.fromkeys(re.findall(r"\w{,30}[^\0-\x7f]\w{,30}", text))
    return (
        f"{name}: its encoding was guessed to be {encoding}, which gives "
        f"{', '.join(map(repr, islice(words, 3)))}. "
        "If that is misspelt, name the right one with --encoding."
    )
