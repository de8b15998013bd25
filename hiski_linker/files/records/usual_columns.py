"""The columns of places that need no option, found by their headers and judged by their cells."""

import re
from collections.abc import Collection, Iterator
from itertools import chain

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.records.event_headers import EVENT_HEADERS, EVENTS
from hiski_linker.files.tables import headers
from hiski_linker.files.tables.dates import read_dates
from hiski_linker.files.tables.headers import header_key
from hiski_linker.files.tables.table import ROW, Table, can_be_text
from hiski_linker.names.marks import names_nothing
from hiski_linker.wording import option_name

Roles = dict[str, str]
"""One set of columns, which name one place in each row: the column that serves in each role."""

USUAL = {  # finest first
    "farm": headers.FARM,
    "village": headers.VILLAGE,
    "place": headers.PLACE,
    "town": headers.TOWN,
    "parish_code": headers.PARISH_CODE,
    "parish": headers.PARISH,
    "region": headers.REGION,
    "state": headers.STATE,
    "country": headers.COUNTRY,
    "date": headers.DATE,
}
KNOWN_HEADERS = (*chain(*USUAL.values()), *EVENT_HEADERS)
FINEST = ("farm", "village", "place", "town")
PLACE_ROLES = tuple(role for role in USUAL if role != "date")
ORDINALS = ("", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")

SAMPLE_ROWS = 1000  # a column that looks right this far is not read further
_NO_NAME = r"^\P{L}*$|^\w+://"
_INITIALS = r"^(\p{Lu}\. ?){1,4}$|^\p{Lu}{1,2}$|^[B-DF-HJ-NP-TV-XZ]{3}$"
_NAMED = ~names_nothing(pl.first()).alias("is_name")
_UNFIT = [
    pl.first().str.contains(each).alias("unfit") for each in (_NO_NAME, f"{_NO_NAME}|{_INITIALS}")
]
# How pandas, R, Polars and our own exports tell a repeated header from the first.
_REPEAT = re.compile(r"(\.+\d{1,3}|_duplicated_\d+| \(\d{1,3}\))$")
# Beside an English header of places, these are not the Swedish for village and country.
_ALSO_ENGLISH = ("by", "land")
_ENGLISH = re.compile(".*place.*|village|location|locality|town|city|residence|abode")


def usual_sets(table: Table, named: Collection[str]) -> dict[str, Roles]:
    """Each set of columns by its name. The first is "", and may hold no place.

    `named` has the roles that the user gave, for which unclear headers are no fault.
    """
    if table.roles:
        return _implied(table.roles)
    plain = _repeats(table, {role: _plain(table, role, role in named) for role in USUAL})
    events = _events(table)
    first = plain[""]
    dates = [roles["date"] for roles in (first, *events.values()) if "date" in roles]
    events = {event: roles for event, roles in events.items() if has_place(roles)}
    for roles in events.values():
        if "date" in first:
            roles.setdefault("date", first["date"])
    # A county or a country that stands beside no plain place is that of the events.
    narrower = [roles for roles in events.values() if _is_above(first, roles)]
    for roles in narrower:
        roles.update(first | roles)
    if narrower or (events and not has_place(first)):
        plain[""] = events.pop(next(iter(events)))
    elif free := [date for date in dates if all(date != e.get("date") for e in events.values())]:
        for roles in plain.values():
            roles.setdefault("date", free[0])
    return plain | events


def passed_over(table: Table, sets: dict[str, Roles]) -> list[str]:
    """The columns that are headed like places, and serve in none of the sets."""
    usual = {header_key(header) for role in FINEST for header in USUAL[role]}
    usual |= {key for key, (_, role) in EVENT_HEADERS.items() if role in FINEST}
    used = {column for roles in sets.values() for column in roles.values()}
    unused = (column for column in table.columns if column not in used)
    return [] if table.roles else [column for column in unused if header_key(column) in usual]


def date_columns(table: Table, date: str) -> list[str]:
    """The date's column, followed by those of its month and day if it holds only the year."""
    by_key = {header_key(column): column for column in table.columns}
    year, month, day = (
        next((by_key[key] for key in map(header_key, usual) if key in by_key), None)
        for usual in (headers.YEAR, headers.MONTH, headers.DAY)
    )
    return [date, *filter(None, (month, day))] if date == year and month else [date]


def has_place(roles: Roles) -> bool:
    return not roles.keys().isdisjoint(PLACE_ROLES)


def _implied(roles: Roles) -> dict[str, Roles]:
    """The sets of a format that fixes them. Its roles are written "village" or "second village"."""
    sets: dict[str, Roles] = {"": {}}
    for key, column in roles.items():
        name, _, role = key.rpartition(" ")
        sets.setdefault(name, {})[role] = column
    for own in sets.values():
        shared = ["date"] if "place" in own else [role for role in USUAL if role not in FINEST]
        own.update({role: sets[""][role] for role in shared if role in sets[""]} | own)
    return sets


def _plain(table: Table, role: str, is_named: bool) -> list[str]:
    """The columns under the role's most usual header: several, if that header is repeated."""
    written = {
        column: _REPEAT.sub("", table.headers.get(column, column).strip())
        for column in table.columns
    }
    keys = {column: header_key(header) for column, header in written.items()}
    for usual in USUAL[role]:
        if (wanted := header_key(usual)) not in keys.values():
            continue
        found = [column for column, key in keys.items() if key == wanted]
        if usual in _ALSO_ENGLISH and any(map(_ENGLISH.fullmatch, keys.values())):
            continue
        # "Village" is preferred to "Village (modern)".
        found = [column for column in found if written[column].lower() == usual] or found
        found = [column for column in found if _suits(table, column, role)]
        if role != "date" and len({written[column] for column in found}) > 1:
            if is_named:
                return []
            option = option_name("place" if role == "town" else role)
            raise InputError(
                f"{table.name}: the columns {' and '.join(map(repr, found))} could both be "
                f"{usual!r}. Name the right one with {option}, or both, as in "
                f'{option} "one={found[0]}" {option} "other={found[1]}".'
            )
        if found:
            return found
    return []


def _repeats(table: Table, found: dict[str, list[str]]) -> dict[str, Roles]:
    """A set for each time that a header is repeated."""
    repeated = [role for role in PLACE_ROLES if len(found[role]) > 1]
    if not repeated:
        return {"": {role: columns[0] for role, columns in found.items() if columns}}
    starts = max((found[role] for role in repeated), key=len)
    sets: list[Roles] = [{} for _ in starts]
    position, order = table.columns.index, list(USUAL).index
    for role, columns in found.items():
        is_shared = order(role) > order(repeated[-1])
        if columns and (is_shared or len(columns) == len(sets)):
            own = columns if len(columns) == len(sets) else columns[:1] * len(sets)
            for roles, column in zip(sets, own, strict=True):
                roles[role] = column
            continue
        for column in columns:
            before = sum(position(start) < position(column) for start in starts[1:])
            sets[before].setdefault(role, column)
    return dict(zip(set_names_in_turn(), sets, strict=False))


def set_names_in_turn() -> Iterator[str]:
    yield from ORDINALS
    yield from (f"set{number}" for number in range(len(ORDINALS) + 1, 2**31))


def _events(table: Table) -> dict[str, Roles]:
    events: dict[str, Roles] = {}
    for column in table.columns:
        event, role = EVENT_HEADERS.get(header_key(column), ("", ""))
        if event and role not in events.get(event, ()) and _suits(table, column, role):
            events.setdefault(event, {})[role] = column
    return {event: events[event] for event in EVENTS if event in events}


def _is_above(wider: Roles, finer: Roles) -> bool:
    above, below = (
        [at for at, role in enumerate(PLACE_ROLES) if role in roles] for roles in (wider, finer)
    )
    return bool(above) and min(above) > max(len(FINEST) - 1, *below)


def _suits(table: Table, column: str, role: str) -> bool:
    """Whether most of a column's cells could serve in the role. Parishes and regions have codes."""
    if role not in (*FINEST, "country", "date"):
        return True
    if not can_be_text(table.schema[column]):
        return role != "date"  # to be refused by name when it is read
    cells = table.rows.select(column)
    for rows in (cells.head(SAMPLE_ROWS), cells):
        distinct = (rows.unique() if table.height > 1 else rows).with_row_index(ROW)
        text = table.having(table.collect(distinct)).text(column)
        if role == "date":
            fits = read_dates(text)["year"].is_not_null()
            if fits.any():
                return True
            continue
        is_name, is_unfit = text.to_frame().select_seq(_NAMED, _UNFIT[role in ("farm", "village")])
        if 2 * (is_name & is_unfit).sum() <= is_name.sum():
            return True
    return False
