"""A page of HisKi's search results, as a browser saves it.

Each parish has a heading, and each of its books a table followed by a form that holds the parish's
code. The books share their first columns: two dates, the village and the farm.
"""

import email
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

import lxml.html
import polars as pl
from lxml.html import HtmlElement

from hiski_linker.errors import InputError
from hiski_linker.files.tables import headers
from hiski_linker.files.tables.encoding import to_utf8
from hiski_linker.files.tables.table import ROW, Table
from hiski_linker.wording import counted

MAX_BYTES = 2**26  # some 300,000 events, and HisKi shows a parish's first thousand
PARISH, CODE, BOOK = "Seurakunta", "Seurakunnan koodi", "Kirja"
REMARKS, ADDRESS = "Huomautukset", "Linkki"
_SITE = "https://hiski.genealogia.fi/hiski?"
_EVENT = re.compile(r"hiski\?(\w+[+ ](\d+)[+ ]([a-z]+)[+ ]\d+)")
_MOVES_IN, _MOVES_OUT = "smuutt", "umuutt"


@dataclass
class _Result:
    """One parish's events in one book."""

    header: list[str]
    rows: list[HtmlElement]
    heading: str | None
    form: dict[str, str] = field(default_factory=dict)

    def _linked(self, group: int) -> str | None:
        return next((found[group] for row in self.rows if (found := _event(row))), None)

    @property
    def code(self) -> str | None:
        return self.form.get("srk") or self._linked(2)

    @property
    def book(self) -> str | None:
        return self._linked(3) or self.form.get("kirja")

    def columns(self, usual: tuple[str, ...]) -> list[int]:
        keys = set(map(headers.header_key, usual))
        return [at for at, title in enumerate(self.header) if headers.header_key(title) in keys]


def read_page(data: bytes, path: Path, encoding: str | None) -> Table:
    page = _parse(data, path, encoding)
    results = [result for result in _results(page) if result.columns(headers.VILLAGE)]
    if not results:
        raise InputError(
            f"{path} is a web page, but holds no table of HisKi's results. Save the page that "
            "lists the events, or copy its table into a spreadsheet."
        )
    names = _parish_names(results, page)
    titles: dict[str, str] = {}
    rows, notes = [], []
    for result in results:
        own = headers.unique_headers(result.header)
        titles |= own
        about = {PARISH: names.get(result.code), CODE: result.code, BOOK: result.book}
        found = _events(result, list(own), about)
        rows += found
        if "hakupos" in result.form or not result.form:
            notes.append(
                f"{path}: the result for {about[PARISH] or result.code} ({result.book}) was cut "
                f"short after {counted(len(found), 'event')}. Continue the search in HisKi, and "
                "add the pages that follow."
            )
    if nameless := sorted({row[CODE] or "?" for row in rows if not row[PARISH]}):
        notes.append(f"{path}: the page gives only the code of parish {', '.join(nameless)}.")
    titles |= {name: name for name in (PARISH, CODE, BOOK, REMARKS, ADDRESS)}
    return _table(str(path), rows, titles, notes)


def _parse(data: bytes, path: Path, encoding: str | None) -> HtmlElement:
    if len(data) > MAX_BYTES:
        raise InputError(
            f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB for a web page. "
            "Save fewer parishes to a page."
        )
    if data.startswith((b"From:", b"MIME-Version:")):  # saved as a single file
        parts = email.message_from_bytes(data).walk()
        pages = (p.get_payload(decode=True) for p in parts if p.get_content_type() == "text/html")
        data = next((page for page in pages if isinstance(page, bytes)), b"")
    # HisKi serves ISO-8859-1, which browsers take for Windows-1252. Some save it as UTF-8.
    text = to_utf8(data, str(path), encoding or "cp1252")
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    return lxml.html.document_fromstring(text + b"<p>", parser)


def _results(page: HtmlElement) -> list[_Result]:
    results: list[_Result] = []
    heading = None
    for element in page.iter("b", "h1", "h2", "h3", "table", "input"):
        if element.tag == "input" and results:
            results[-1].form.setdefault(element.get("name", "").lower(), element.get("value", ""))
        elif element.tag == "table":
            rows = element.xpath("./tr | ./*/tr")
            tops = [at for at, row in enumerate(rows) if row.find("th") is not None]
            if tops:
                header = [_text(cell) for cell in _cells(rows[tops[-1]])]
                results.append(_Result(header, rows[tops[-1] + 1 :], heading))
                heading = None
        elif " - " in _text(element) and not element.xpath("ancestor::td"):
            heading = _text(element)
    return results


def _parish_names(results: list[_Result], page: HtmlElement) -> dict[str | None, str]:
    """By code. "Artjärvi - Artsjö - vihityt" gives the first of the parish's names.

    A search of all the books leaves out the heading of a parish that has no baptisms.
    """
    names = {result.code: result.heading.split(" - ")[0] for result in results if result.heading}
    title = (page.findtext(".//title") or "").split(" - ")
    if not names and len(title) > 2 and not page.xpath("//a[contains(@href, ',')]"):
        return {results[0].code: title[1]}
    return names


def _events(
    result: _Result, columns: list[str], about: dict[str, str | None]
) -> list[dict[str, str | None]]:
    """Each event's cells by column, and under ROW and a role what is linked in that role."""
    events: list[dict[str, str | None]] = []
    roles = _roles(result)
    for row in result.rows:
        cells = _cells(row)
        if any(cell.get("colspan") for cell in cells):  # a remark on the event above
            if events and not (remark := _text(row)).endswith(":"):
                events[-1][REMARKS] = "; ".join(filter(None, (events[-1].get(REMARKS), remark)))
            continue
        # The small print in a cell is the indexer's remark, and no part of the name.
        bare = [_text(cell, "[not(ancestor::small[ancestor::td])]") for cell in cells]
        bare += [""] * len(columns)
        linked = {role: bare[at] for role, at in roles.items()}
        linked["date"] = bare[0] or bare[1]
        for name in ("", "second "):
            if f"{name}village" in roles:
                linked[f"{name}parish"] = about[PARISH] or ""
                linked[f"{name}parish_code"] = about[CODE] or ""
        link = _event(row)
        event = {
            **dict(zip(columns, map(_text, cells), strict=False)),
            **about,
            ADDRESS: _SITE + link[1].replace(" ", "+") if link else None,
            **{ROW + role: text for role, text in linked.items()},
        }
        events.append(event)
    return events


def _roles(result: _Result) -> dict[str, int]:
    roles: dict[str, int] = {}
    for role, usual in (("village", headers.VILLAGE), ("farm", headers.FARM)):
        roles |= dict(zip((role, f"second {role}"), result.columns(usual), strict=False))
    if result.book in (_MOVES_IN, _MOVES_OUT):
        roles["second place"] = len(result.header) - 1
    return roles


def _table(
    name: str, rows: list[dict[str, str | None]], titles: dict[str, str], notes: list[str]
) -> Table:
    """A role gets a hidden column only where no column of the page has just its cells."""
    linked = list(dict.fromkeys(key for row in rows for key in row if key.startswith(ROW)))
    frame = pl.DataFrame(rows, dict.fromkeys((*titles, *linked), pl.String))
    frame = frame.with_columns(pl.all().replace("", None))
    roles = {} if rows else {"parish": PARISH}
    for key in linked:
        role, cells = key.removeprefix(ROW), frame[key]
        if role == "second place" and f"{ROW}second village" in linked:
            role = "third place"
        preferred = sorted(titles, key=lambda title: role.startswith("second") != ("(" in title))
        same = (title for title in preferred if cells.count() and frame[title].equals(cells))
        roles[role] = next(same, f"{role} on the page")
        frame = frame.with_columns(cells.alias(roles[role])).drop(key)
    hidden = tuple(column for column in frame.columns if column not in titles)
    numbered = frame.with_row_index(ROW, 1).lazy()
    table = Table(name, numbered, len(rows), titles, notes=tuple(notes), roles=roles, hidden=hidden)
    return replace(table, arrivals=frame[BOOK].eq_missing(_MOVES_IN))


def _cells(row: HtmlElement) -> list[HtmlElement]:
    return list(row.iterchildren("td", "th"))


def _text(element: HtmlElement, condition: str = "") -> str:
    return " ".join("".join(element.xpath(f".//text(){condition}")).split())


def _event(row: HtmlElement) -> re.Match[str] | None:
    return _EVENT.search(unquote(" ".join(row.xpath(".//a/@href"))))
