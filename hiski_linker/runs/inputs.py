"""Everything that a run reads, checked before any linking starts."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from hiski_linker.adapters.villages.linkage import PLACES
from hiski_linker.adapters.villages.model import check_model
from hiski_linker.errors import InputError
from hiski_linker.files.features import parse_json
from hiski_linker.files.levels import LEVELS
from hiski_linker.files.parishes import apply_codes, read_neighbours, read_parishes
from hiski_linker.files.records import RecordFile
from hiski_linker.files.sources import Source, is_path, read_bytes, split_part

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class Inputs:
    files: list[RecordFile]
    places: pl.DataFrame  # PLACES, with a row for each of the files' places: some may repeat
    listed: pl.DataFrame | None
    neighbours: pl.DataFrame | None
    finest: str  # the level that gets linked: village, or for want of one, farm or parish
    notes: list[str]  # what the user should know of how the files were read


def gather(
    files: list[RecordFile],
    parishes: Source,
    neighbours: Source,
    crs: str | None,
    encoding: str | None,
) -> Inputs:
    places = pl.concat(file.places for file in files)
    notes = [note for file in files for note in file.table.notes]
    listed = None
    if parishes is not None:
        listed, table = read_parishes(parishes, crs=crs, encoding=encoding)
        notes += table.notes
        if unlocated := listed["lat"].null_count():
            notes.append(
                f"{table.name}: {unlocated:,} of {listed.height:,} parishes have no point."
            )
    if places["parish_code"].count():
        places, listed, fit = apply_codes(places, listed)
        if not fit:
            notes.append("The parish codes are not the ids of the parish table: names were used.")
    finest = next((level for level in ("village", *LEVELS) if places[level].count()), "village")
    if finest == "farm":
        places = places.with_columns(village="farm", farm=pl.lit(None, pl.String))
    pairs = None if neighbours is None else read_neighbours(neighbours, encoding=encoding)
    return Inputs(files, places.select(*PLACES), listed, pairs, finest, notes)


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


def about(inputs: Inputs, parishes: Source) -> dict[str, Any]:
    """What a store keeps of a run's files. Folders are left out: a report gets sent to others."""
    return {
        "records": [Path(file.table.name).name for file in inputs.files],
        "rows": sum(file.table.height for file in inputs.files),
        "columns": {role: name for file in inputs.files for role, name in file.columns.items()},
        "parishes": Path(parishes).name if is_path(parishes) else None,
    }
