"""Which column of the records serves in which role: the user's options, over the usual headers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from hiski_linker.errors import InputError
from hiski_linker.files.records.usual_columns import (
    FINEST,
    PLACE_ROLES,
    Roles,
    has_place,
    passed_over,
    usual_sets,
)
from hiski_linker.files.sources import as_list
from hiski_linker.files.tables.table import Table
from hiski_linker.wording import option_name

Named = str | Sequence[str] | Mapping[str, str] | None
"""A column, several as NAME=COLUMN or by name, "" for none, or None for the usual header."""


class Columns(TypedDict, total=False):
    country: Named
    state: Named
    region: Named
    parish: Named
    village: Named
    farm: Named
    place: Named  # any number of parts in one cell
    parish_code: Named
    key: Named
    lat: Named
    lon: Named
    date: Named
    tie: str | Sequence[str] | None


# No option names the column of a cell's levels: only a format can have one.
ROLES = (*(role for role in Columns.__annotations__ if role != "tie"), "part_levels")
_POINT = ("lat", "lon")
_SET_NAME = re.compile(r"(\w[\w -]*)=(.*)", re.DOTALL)


@dataclass(frozen=True)
class Choice:
    sets: dict[str, Roles]  # by name. That of the plain geo_ columns is "".
    ties: list[str]

    def own_places(self, name: str) -> list[str]:
        """A set's columns of places that no other set has, if it shares any."""
        others = {c for other, roles in self.sets.items() if other != name for c in roles.values()}
        columns = _places(self.sets[name]).values()
        return [] if others.isdisjoint(columns) else [c for c in columns if c not in others]


def choose_columns(table: Table, named: Columns) -> Choice:
    given = _given(table, named)
    for_all = given.pop("", {})
    usual = usual_sets(table, {*for_all, *(role for own in given.values() for role in own)})
    own_sets = _own_sets(given, for_all)
    sets: dict[str, Roles] = {}
    for name, own in (own_sets or dict.fromkeys(usual, for_all)).items():
        base = _companions(own, usual, name) if own_sets else usual[name]
        if sets:  # a known point is that of one place
            own = {role: column for role, column in own.items() if role not in _POINT}
        roles = _merge(base, own | given.get(name, {}))
        is_new = own_sets or _places(roles) not in map(_places, sets.values())
        if has_place(roles) and is_new:
            sets[name if own_sets or sets else ""] = roles
    _check(table, sets, given, for_all)
    ties = named.get("tie")
    ties = as_list(table.roles.get("tie") if ties is None else ties)
    return Choice(sets, [*dict.fromkeys(_find(table, tie) for tie in ties if tie)])


def named_headers(named: Columns) -> list[str]:
    """All that the options may mean as a header, for telling the header row from a title."""
    texts = [text for value in named.values() for text in as_texts(value)]
    return [*texts, *(text.partition("=")[2] for text in texts)]


def prefix(name: str) -> str:
    """What comes before geo_ in the columns of a set."""
    return f"{name}_" if name else ""


def as_texts(value: Any) -> list[str]:
    """An option's columns as the command gives them."""
    if isinstance(value, Mapping):
        return [f"{name}={column}" if name else str(column) for name, column in value.items()]
    return [str(text) for text in as_list(value)]


def _find(table: Table, header: str) -> str:
    return header and str(table.find((), str(header)))


def _given(table: Table, named: Mapping[str, Any]) -> dict[str, Roles]:
    """The user's columns by the name of their set. "" as a column leaves the role unused."""
    given: dict[str, Roles] = {}
    for role in sorted(ROLES, key=lambda role: role not in FINEST):
        option = option_name(role)
        for text in as_texts(named.get(role)):
            match = None if text in table.columns else _SET_NAME.fullmatch(text)
            name, header = match.groups() if match else ("", text)
            own, column = given.setdefault(name, {}), _find(table, header)
            if own.setdefault(role, column) != column:
                raise InputError(
                    f"{option} is given twice, as {own[role]!r} and {column!r}. For two places "
                    f'in a row, give each a name of its own: {option} "groom={own[role]}" '
                    f'{option} "bride={column}".'
                )
    if len({name.lower() for name in given}) < len(given):
        raise InputError(f"The sets of columns {sorted(given)} differ only in case. Rename one.")
    return given


def _own_sets(given: dict[str, Roles], for_all: Roles) -> dict[str, Roles]:
    """The sets that the options define. If there are none, the usual headers define them."""
    sets = {}
    for name, own in given.items():
        if _places(own):
            apart = FINEST if "place" in own else ("place",) if "village" in own else ()
            sets[name] = {role: for_all[role] for role in for_all if role not in apart} | own
    unused = [
        role
        for role, column in _places(for_all).items()
        if all(roles.get(role) != column for roles in sets.values())
    ]
    return {"": for_all} | sets if any(sets or role in FINEST for role in unused) else sets


def _companions(own: Roles, usual: dict[str, Roles], name: str) -> Roles:
    """The usual columns that go with those that the user named."""
    finest = [(role, own[role]) for role in PLACE_ROLES if own.get(role)][:1]
    for roles in usual.values():
        if all(roles.get(role) == column for role, column in finest):
            return roles
    first = usual[""]
    if not name:
        return first
    # A parish column is that of the villages beside it, and not of a birthplace.
    if "place" in own and not first.keys().isdisjoint(FINEST):
        return {}
    wider = (*PLACE_ROLES[PLACE_ROLES.index(finest[0][0]) + 1 :], "date")
    return {role: first[role] for role in wider if role in first and role not in FINEST}


def _merge(usual: Roles, own: Roles) -> Roles:
    """A village column and a place column are rivals, unless the user names both."""
    roles = {role: column for role, column in usual.items() if column not in own.values()} | own
    roles = {role: column for role, column in roles.items() if column}
    if "village" in roles and "place" in roles:
        if not own.get("place"):
            del roles["place"]
        elif not own.get("village"):
            del roles["village"]
    if roles.get("state", "") == roles.get("region") or (
        own.get("region") == "" and not own.get("state")
    ):
        roles.pop("state", None)
    if town := roles.pop("town", None):
        role = "village" if "farm" in roles else "place"
        role = role if roles.keys().isdisjoint(("village", "place")) else "parish"
        if role not in own and not (role == "parish" and "parish_code" in roles):
            roles.setdefault(role, town)
    return {role: roles[role] for role in ROLES if role in roles}


def _places(roles: Roles) -> Roles:
    return {role: column for role, column in roles.items() if column and role in PLACE_ROLES}


def _check(table: Table, sets: dict[str, Roles], given: dict[str, Roles], for_all: Roles) -> None:
    if not sets:
        remedy = "Head one 'place' or 'village', or name it with --place, --village or --parish."
        if not for_all and (unfit := passed_over(table, sets)):
            remedy = f"The cells under {unfit[0]!r} do not look like names. {remedy}"
        raise table.lacks("column of places", remedy)
    if unknown := sorted(given.keys() - sets.keys()):
        raise InputError(
            f"{table.name}: no place of its own is given for {unknown[0]!r}. "
            f"Add one, as in --place {unknown[0]}=COLUMN."
        )
    if len(sets) > 1 and "" not in sets and for_all.get("lat"):
        name = next(iter(sets))
        raise InputError(f"Say whose the known points are, as in --lat {name}={for_all['lat']}.")
    if any(("lat" in roles) != ("lon" in roles) for roles in sets.values()):
        raise InputError("Known points need two columns. Give both --lat and --lon.")
