"""From bytes to UTF-8. Text that is not Unicode is guessed by chardet, and the guess is told."""

import codecs
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from hiski_linker.errors import InputError

# What spreadsheets save in. Among all encodings, a short file is often guessed wrongly.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "mac-roman", "cp850"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("iso8859-2", "koi8-r", "cp866"),
)
_SAMPLE_BYTES, _SAMPLE_LINES, _CHUNK_BYTES = 2**12, 2_000, 2**24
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
    found = guess_encoding(data, name, encoding)
    if found.startswith("UTF-16"):
        return _decode(data, name, found).encode(), ()
    if is_utf8(data):
        return data, ()
    with suppress(LookupError):
        if codecs.lookup(found).name.startswith("utf-8"):
            found = encoding or "cp1252"  # for the few bytes that are not
    unicode = _utf8_runs(data, name, found)
    if unicode and not encoding:
        raise _mixed(data, name, unicode)
    if unicode:
        return _join(data, name, found, unicode), ()
    text = _decode(data, name, found)
    return text.encode(), () if encoding else (_guessed(text, name, found),)


def is_utf8(data: bytes) -> bool:
    chunks = (data[at : at + _CHUNK_BYTES] for at in range(0, len(data), _CHUNK_BYTES))
    try:
        for _ in codecs.iterdecode(chunks, "utf-8"):
            pass
    except UnicodeDecodeError:
        return False
    return True


def _accented_lines(data: bytes) -> bytes:
    """chardet weighs only the start of its input, and rows of plain ASCII tell it nothing."""
    lines = []
    for line in islice(_ACCENTED_LINE.finditer(data), _SAMPLE_LINES):
        before = data[max(line.start() - 200, 0) : line.start()]
        lines.append(re.split(rb"[\r\n]", before)[-1] + line[0])
    return b"\n".join(lines)


def _utf8_runs(data: bytes, name: str, encoding: str) -> set[bytes]:
    """The runs of accented letters that are UTF-8, in a file that is not so throughout."""
    runs = Counter(run[0] for run in _ACCENTS.finditer(data))
    valid = {run for run in runs if is_utf8(run)}
    _decode(b" ", name, encoding, "ignore")  # refuses an unknown name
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


def _decode(data: bytes, name: str, encoding: str, errors: str = "strict") -> str:
    try:
        return data.decode(encoding, errors)
    except LookupError:
        raise InputError(f"--encoding {encoding} is unknown. Use a name like cp1252.") from None
    except UnicodeDecodeError as error:
        raise _not_in(encoding, name, _line(data, error.start)) from error


def _not_in(encoding: str, name: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line}: the text is not {encoding}. "
        "Name its encoding with --encoding, or save the file as UTF-8."
    )


def _line(data: bytes, position: int) -> int:
    return max(data.count(b"\n", 0, position), data.count(b"\r", 0, position)) + 1


def _guessed(text: str, name: str, encoding: str) -> str:
    words = re.finditer(r"\w{,30}[^\0-\x7f]\w{,30}", text[max(_first_accent(text) - 30, 0) :][:999])
    shown = ", ".join(list(dict.fromkeys(repr(word[0]) for word in words))[:3])
    return (
        f"{name}: its encoding was guessed to be {encoding}, which gives {shown}. "
        "If that is misspelt, name the right one with --encoding."
    )


def _first_accent(text: str) -> int:
    return next(re.finditer(r"[^\0-\x7f]", text)).start()
