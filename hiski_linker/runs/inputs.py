"""Everything that a run reads, checked before any linking starts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.gazetteers.features import parse_json
from hiski_linker.files.records.parishes import apply_codes, read_neighbours, read_parishes
from hiski_linker.files.records.read import RecordFile, merge_places, read_records
from hiski_linker.files.records.visits import part_visits
from hiski_linker.files.sources import Source, is_path, read_bytes, split_part
from hiski_linker.linking.model import check_model
from hiski_linker.runs.options import Request
from hiski_linker.runs.remembered import Recalled


@dataclass(frozen=True)
class Inputs:
    files: list[RecordFile]
    places: pl.DataFrame  # PLACES
    parishes: pl.DataFrame | None  # LISTED_PARISHES, as given
    listed: pl.DataFrame | None  # the same, with the names that the records' codes add
    neighbours: pl.DataFrame | None
    notes: list[str]  # what the user should know of how the files were read


def read_inputs(request: Request, recalled: Recalled) -> Inputs:
    known = recalled.files
    files, places = read_records(
        request.records,
        request.columns,
        request.place_levels,
        crs=request.crs,
        encoding_of=known.encoding,
    )
    notes = [note for file in files for note in file.table.notes]
    parishes, neighbours = recalled.parishes, recalled.neighbours
    if request.parishes is not None:
        own = known.options(request.parishes)
        parishes, table = read_parishes(request.parishes, crs=own["crs"], encoding=own["encoding"])
        notes += table.notes
        if unlocated := parishes["lat"].null_count():
            notes.append(
                f"{table.name}: {unlocated:,} of {parishes.height:,} parishes have no point."
            )
    if request.neighbours is not None:
        own = known.options(request.neighbours)
        neighbours = read_neighbours(request.neighbours, encoding=own["encoding"])
    listed = parishes
    if places["parish_code"].count():
        places, listed, fit = apply_codes(places, parishes)
        if not fit:
            notes.append("The parish codes are not the ids of the parish table: names were used.")
    files, places = merge_places(files, places)
    if request.in_order and not any(file.groups for file in files):
        files, places = part_visits(files, places)
    return Inputs(files, places, parishes, listed, neighbours, notes)


def read_model(model: Source) -> dict[str, Any] | None:
    """A saved model, from its file or from an earlier result."""
    if model is None:
        return None
    name = str(model) if is_path(model) else "The model"
    data = parse_json(read_bytes(split_part(model)[0]), name) if is_path(model) else model
    try:
        check_model(data)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    return data


def about(inputs: Inputs, parishes: str | None) -> dict[str, Any]:
    """What a store keeps of a run's files. Folders are left out: a report gets sent to others."""
    return {
        "records": [Path(file.table.name).name for file in inputs.files],
        "rows": sum(file.table.height for file in inputs.files),
        "columns": {
            f"{name} {role}".strip(): column
            for file in inputs.files
            for name, own in file.sets.items()
            for role, column in own.roles.items()
            if column not in file.table.hidden
        },
        "parishes": parishes,
    }
