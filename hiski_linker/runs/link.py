"""Link records to a gazetteer: check, read, link the distinct places, then write it all or none."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from hiski_linker.adapters.villages.link import link_places
from hiski_linker.adapters.villages.linkage import PLACES, Linkage
from hiski_linker.files.atomic import atomic_path
from hiski_linker.files.duplicates import merge_gazetteers
from hiski_linker.files.exports import check_export
from hiski_linker.files.records import read_records
from hiski_linker.files.sources import Source
from hiski_linker.runs.gazetteers import gather_gazetteers, merge_notes
from hiski_linker.runs.inputs import Inputs, about, gather, read_model
from hiski_linker.runs.options import Options, Request, check_settings
from hiski_linker.runs.outputs import check_outputs
from hiski_linker.runs.result import Result

if TYPE_CHECKING:
    from hiski_linker.store import Store


def link(records: Source, gazetteer: Source = None, **options: Unpack[Options]) -> Result:
    """Link the places in `records` to `gazetteer`. Each is a path or a frame, or a list of them.

    The options are those of the `link` command, with underscores for hyphens, and `progress`.
    Nothing is written unless `out`, `save_model` or `store` is given.
    """
    return _run(Request.of(records, gazetteer, options), of_parishes=False)


def locate_parishes(
    records: Source, gazetteer: Source = None, **options: Unpack[Options]
) -> Result:
    """As `link`, but the result's `table` has one row for each parish."""
    return _run(Request.of(records, gazetteer, options), of_parishes=True)


def _run(request: Request, *, of_parishes: bool) -> Result:
    check_settings(request.settings, uses_model=bool(request.model or request.save_model))
    store = None
    if request.store is not None:
        from hiski_linker.store import open_store

        store = open_store(request.store)
    protected = check_outputs(request, store)
    model = read_model(request.model)
    inputs = _read_inputs(request, of_parishes)
    gazetteers, notes = gather_gazetteers(request, store)
    decided = store.decisions() if store else None
    entries = merge_gazetteers(gazetteers)
    notes += merge_notes(gazetteers, entries.height)
    geo, linkage = _link(request, inputs, entries, decided, model)
    notes = inputs.notes + notes
    if unknown := linkage.unknown_neighbours:
        notes.append(
            "Names among the neighbours that are no known parish, and were left out: "
            f"{len(unknown)}, such as {unknown[0]!r}."
        )
    if decided is not None and decided.height:
        from hiski_linker.project.decision_text import unused_notes

        notes += unused_notes(decided, linkage.villages)
    result = Result(
        linkage, inputs, geo, gazetteers, notes, request.records, protected, of_parishes
    )
    _write(request, result, store)
    return result


def _read_inputs(request: Request, of_parishes: bool) -> Inputs:
    request.progress("Reading the records", 0, 0)
    crs, encoding = request.crs, request.encoding
    files = read_records(
        request.records, request.columns, request.place_levels, crs=crs, encoding=encoding
    )
    if request.out is not None and not of_parishes:
        check_export(request.out, rows=sum(file.table.height for file in files), **request.citation)
    inputs = gather(files, request.parishes, request.neighbours, crs, encoding)
    if of_parishes and not inputs.places["parish"].count():
        raise files[0].table.lacks("parishes", "Name their column with --parish.")
    return inputs


def _link(
    request: Request,
    inputs: Inputs,
    entries: pl.DataFrame,
    decided: pl.DataFrame | None,
    model: dict[str, Any] | None,
) -> tuple[pl.DataFrame, Linkage]:
    keys = [name for name in PLACES if name != "records"]
    places = inputs.places.group_by(keys).agg(pl.col("records").sum()).sort(keys).select(*PLACES)
    geo, linkage = link_places(
        places,
        entries,
        request.settings,
        listed=inputs.listed,
        neighbours=inputs.neighbours,
        decisions=decided,
        model=model,
        progress=request.progress,
    )
    if inputs.finest == "farm":
        geo = geo.with_columns(pl.col("geo_level").replace("village", "farm"))
    geo = inputs.places.select(keys).join(
        places.select(keys).hstack(geo), keys, "left", nulls_equal=True, maintain_order="left"
    )
    return geo.drop(keys), linkage


def _write(request: Request, result: Result, store: "Store | None") -> None:
    """The files are written first but put in place last, so a failure anywhere changes nothing."""
    with ExitStack() as staged:
        if request.out is not None:
            request.progress("Writing the results", 0, 0)
            staged.enter_context(result._staged(request.out, **request.citation))
        if request.save_model is not None:
            result._dump_model(staged.enter_context(atomic_path(request.save_model)))
        if store:
            from hiski_linker.project.catch_up import catch_up

            request.progress("Saving to the store", 0, 0)
            run = about(result.inputs, request.parishes)
            store.save_run(result.gazetteers, result.linkage, run, then=catch_up)
