"""From bytes to UTF-8."""

import re

import chardet

from hiski_linker.errors import InputError

# What spreadsheets save in. Among all encodings, a short file is often guessed wrongly.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "mac-roman", "cp850"),
)


def guess_encoding(data: bytes, name: str, encoding: str | None = None) -> str:
    """`encoding` overrules the guess for text that is not Unicode."""
    # chardet weighs only the first 16 kB, and rows of plain ASCII tell it nothing.
    rows = re.sub(rb"\n(?:[\t\r -~]*+\n)++", b"\n", data)
    found = chardet.detect(rows, include_encodings=ENCODINGS, max_bytes=len(rows) + 1)["encoding"]
    if found is None:
        raise InputError(f"{name} is not a table. Save it as CSV, Excel or Parquet.")
    if found.lower().startswith("utf"):
        return found.upper()
    return encoding or found


def to_utf8(data: bytes, name: str, encoding: str | None = None) -> bytes:
    found = guess_encoding(data, name, encoding)
    if found == "UTF-8":
        return data
    try:
        return data.decode(found).encode()
    except LookupError:
        raise InputError(f"--encoding {found} is unknown. Use a name like cp1252.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}, line {line}: the text is not {found}. "
            "Name its encoding with --encoding, or save the file as UTF-8."
        ) from error
