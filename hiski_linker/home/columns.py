"""The columns that `link` would take, to show; and those that the user chose, as its options."""

from typing import Any

from hiski_linker.errors import InputError
from hiski_linker.files.records.columns import Columns, choose_columns
from hiski_linker.files.records.read import read_record_table
from hiski_linker.files.tables.table import ROW, shown_cells
from hiski_linker.home.projects import Folder

ROWS_SHOWN = 5
ROLES = [role for role in Columns.__annotations__ if role != "tie"]


def preview(folder: Folder) -> dict[str, Any]:
    """The first rows, and the `sets` and `tie` that the headers give. Or else the `problem`."""
    try:
        table = read_record_table(folder.records, {}, folder.choices.get("encoding") or None)
    except InputError as error:
        return {"problem": str(error)}
    headers = [name for name in table.columns if name not in (ROW, *table.hidden)]
    found = {
        "headers": headers,
        "rows": shown_cells(table.rows.head(ROWS_SHOWN).select(headers)),
        "count": table.height,
        "notes": table.notes,
        "is_fixed": bool(table.roles),
    }
    try:
        choice = choose_columns(table, {})
    except InputError as error:
        return found | {"problem": str(error), "sets": [{"name": "", "roles": {}}], "tie": ""}
    sets = [{"name": name, "roles": roles} for name, roles in choice.sets.items()]
    return found | {"sets": sets, "tie": next(iter(choice.ties), "")}


def options_of(choices: dict[str, Any]) -> dict[str, Any]:
    """Only these count: whatever the store remembers of them is forgotten.

    A role that a set lacks is left to the usual headers, and one that is blank is not used.
    """
    sets = choices.get("sets") or []
    names = [each["name"].strip() or f"place{number}" for number, each in enumerate(sets, 1)]
    given: dict[str, Any] = {
        role: [
            f"{name}={each['roles'][role]}" if len(sets) > 1 else each["roles"][role]
            for name, each in zip(names, sets, strict=True)
            if role in each["roles"]
        ]
        for role in ROLES
    }
    given |= {"tie": choices.get("tie"), "map_columns": choices.get("shown")}
    given |= {name: choices.get(name) or None for name in ("within", "encoding")}
    return given | {"forget": [*given]}
