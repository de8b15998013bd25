"""What a client asks, checked. A fault in its form is an `InputError` that says where."""

import json
from dataclasses import dataclass
from typing import Any

from hiski_linker.errors import InputError

WIDER_PLACES = {
    "village": "Village or town",
    "parish": "Parish",
    "municipality": "Municipality",
    "within": "Within (any wider place)",
    "county": "County",
    "region": "Region or state",
    "country": "Country",
}
"""The properties that a query may have, finest first."""

USUAL_LIMIT = 5


@dataclass(frozen=True)
class Wider:
    name: str
    entry_id: str | None = None  # if its own column has been reconciled


@dataclass(frozen=True)
class Query:
    text: str
    wider: list[Wider]  # finest first
    limit: int


def read_queries(text: str) -> dict[str, Query]:
    return {key: _query(sent, f"Query {key!r}") for key, sent in _object(text, "queries").items()}


def read_extension(text: str) -> tuple[list[str], list[str]]:
    """The ids of the entities, and those of the properties that are wanted of each."""
    sent = _object(text, "extend")
    ids = [_typed(each, str, "Each id") for each in _typed(sent.get("ids"), list, "`ids`")]
    wanted = _typed(sent.get("properties"), list, "`properties`")
    return ids, [_typed(_typed(p, dict, "A property").get("id"), str, "Its id") for p in wanted]


def _query(sent: Any, where: str) -> Query:
    _typed(sent, dict, where)
    if "query" not in sent and not sent.get("properties"):
        raise InputError(f"{where} needs `query` or `properties`.")
    limit = _typed(sent.get("limit", USUAL_LIMIT), int | float, f"{where}: `limit`")
    if not 0 <= limit < float("inf"):
        raise InputError(f"{where}: `limit` must be 0 or more.")
    values: dict[str, list[Any]] = {name: [] for name in WIDER_PLACES}
    for given in _typed(sent.get("properties", []), list, f"{where}: `properties`"):
        name = _typed(
            _typed(given, dict, f"{where}: a property").get("pid"), str, f"{where}: `pid`"
        )
        if name.lower() not in values:
            raise InputError(
                f"{where}: there is no property {name!r}. Use {', '.join(WIDER_PLACES)}."
            )
        value = given.get("v")
        values[name.lower()] += value if isinstance(value, list) else [value]
    wider = [_wider(value, where) for listed in values.values() for value in listed]
    return Query(_typed(sent.get("query", ""), str, f"{where}: `query`"), wider, int(limit))


def _wider(value: Any, where: str) -> Wider:
    if not isinstance(value, dict):
        return Wider(str(_typed(value, str | int | float, f"{where}: `v`")))
    name = _typed(value.get("name", ""), str, f"{where}: `name`")
    return Wider(name, _typed(value.get("id"), str, f"{where}: `id`"))


def _object(text: str, field: str) -> dict[str, Any]:
    try:
        sent = json.loads(text)
        json.dumps(sent, ensure_ascii=False).encode()  # half of a surrogate pair is no text
    except (ValueError, RecursionError) as error:
        raise InputError(f"`{field}` is not valid JSON: {error}.") from error
    return _typed(sent, dict, f"`{field}`")


def _typed(value: Any, kind: Any, what: str) -> Any:
    if not isinstance(value, kind):
        raise InputError(f"{what} is missing, or has the wrong type.")
    return value
