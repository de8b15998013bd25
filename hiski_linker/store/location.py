"""Where a store is. Messages show a location's label, which never holds a password."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from hiski_linker.errors import StoreError

# A mistyped URL or a libpq settings string. Taken for a path, it would be echoed and created.
_HAS_PASSWORD = re.compile(r"^[\w+]{2,}:.*@|^[\w+]{2,}/+[^/]*:[^/]*@|password\s*=", re.IGNORECASE)

_BAD_URL = (
    "The store's URL cannot be read. Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
    "with any @ in the password as %40."
)


@dataclass(frozen=True)
class Location:
    url: URL = field(repr=False)
    label: str
    path: Path | None = None
    """The file, when the store is SQLite."""

    def without_password(self, text: str) -> str:
        """What a database driver said, made safe to show."""
        for password in (self.url.password, *self.url.normalized_query.get("password", ())):
            if password:
                text = text.replace(password, "***")
        return text


def locate(store: str | os.PathLike[str]) -> Location:
    """Read a path to a SQLite file, or a SQLAlchemy URL."""
    text = os.fspath(store)
    if "://" not in text:
        if _HAS_PASSWORD.search(text):
            raise StoreError(_BAD_URL)
        return _file(text)
    url = _parse(text)
    if url.get_backend_name() == "sqlite":
        if url.query:
            raise StoreError("A SQLite store takes no options. Give just the file's path.")
        return _file(url.database or "")
    shown = URL.create(url.drivername, url.username, None, url.host, url.port, url.database)
    return Location(url, shown.render_as_string())


def _parse(text: str) -> URL:
    try:
        url = make_url(text.strip())
    except (ArgumentError, ValueError):
        raise StoreError(_BAD_URL) from None
    # After a bare @ in a password, the rest of it is read as the host and so on.
    extra_at = text.count("@") > 1 + (url.username or "").count("@")
    if url.password and (extra_at or "password=" in url.password):
        raise StoreError(_BAD_URL)
    # libpq and hosting services also write postgres://, which SQLAlchemy does not know.
    return url.set(drivername="postgresql") if url.drivername == "postgres" else url


def _file(name: str) -> Location:
    if name.strip() in ("", ":memory:"):
        raise StoreError("The store needs a file name, such as project.db.")
    path = Path(name).expanduser().resolve()
    return Location(URL.create("sqlite", database=str(path)), name, path)
