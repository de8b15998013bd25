"""Link records to a gazetteer: check, read, link the distinct places, then write it all or none."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Unpack

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.atomic import atomic_path
from hiski_linker.files.kinds import MODEL
from hiski_linker.files.records.ties import find_ties, shared_rows
from hiski_linker.files.sources import Source, as_list
from hiski_linker.files.tables.table import FEW_ROWS
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.answers.rows import answering_nodes
from hiski_linker.maps.shown import Choice
from hiski_linker.parallel import meanwhile
from hiski_linker.runs.auto import with_downloads
from hiski_linker.runs.gazetteers import gather_gazetteers, merging_notes
from hiski_linker.runs.inputs import Inputs, about, read_inputs, read_model
from hiski_linker.runs.known_points import Linked
from hiski_linker.runs.linker import Linker
from hiski_linker.runs.options import Options, Request, check_settings, given_options, without_auto
from hiski_linker.runs.outputs import check_outputs, check_table
from hiski_linker.runs.remembered import Recalled, recall, to_remember
from hiski_linker.runs.result import Result
from hiski_linker.summaries.areas import read_layers
from hiski_linker.summaries.moves import successive_places

if TYPE_CHECKING:
    from hiski_linker.store import Remembered, Store


def link(records: Source, gazetteer: Source = None, **options: Unpack[Options]) -> Result:
    """Link the places in `records` to `gazetteer`. Each is a path or a frame, or a list of them.

    The options are those of the `link` command, with underscores for hyphens, `progress` and
    `ask`. Nothing is written unless `out`, `save_model` or `store` is given.
    """
    return _run(records, gazetteer, given_options(options), of_parishes=False)


def locate_parishes(
    records: Source, gazetteer: Source = None, **options: Unpack[Options]
) -> Result:
    """As `link`, but the result's `table` has one row for each parish."""
    return _run(records, gazetteer, given_options(options), of_parishes=True)


def _run(records: Source, gazetteer: Source, given: Options, *, of_parishes: bool) -> Result:
    store = None
    if (location := given.get("store")) is not None:
        from hiski_linker.store import open_store

        store = open_store(location)
    recalled = recall(store, given, as_list(records), without_auto(gazetteer)).without_outdated()
    request = Request.of(records, gazetteer, recalled.under(given))
    with recalled.named_in_errors():
        check_settings(request.settings, uses_model=bool(request.model or request.save_model))
    protected = check_outputs(request, store)
    model = recalled.model or read_model(request.model)
    recalled.files.remember(request.model)
    inputs = _read_inputs(request, recalled, of_parishes)
    layers = read_layers(request.areas, request.crs)
    shared = shared_rows(inputs.files, inputs.places)
    ties = meanwhile(
        partial(find_ties, inputs.files, inputs.places, shared, in_order=request.in_order),
        side_by_side=sum(file.table.height for file in inputs.files) > FEW_ROWS,
    )
    gazetteers, notes = gather_gazetteers(request, store, recalled.files)
    decided = store.decisions() if store else None
    linker = Linker(request, inputs, ties, model, decided, store is not None)
    with recalled.named_in_errors():
        linker.find_areas(gazetteers)
    chosen = with_downloads(gazetteers, linker, recalled.auto)
    gazetteers, recalled = chosen.gazetteers, replace(recalled, auto=chosen.choice)
    attempt = linker.link(gazetteers)
    linked, geo, linkage = attempt.linked, attempt.linked.geo, attempt.linked.linkage
    notes = [*inputs.notes, *recalled.notes, *recalled.files.notes, *notes]
    notes += merging_notes(gazetteers, attempt.merged) + chosen.notes + linked.notes
    if unknown := linkage.unknown_neighbours:
        notes.append(
            "Names among the neighbours that are no known parish, and were left out: "
            f"{len(unknown)}, such as {unknown[0]!r}."
        )
    if linkage.decisions is not None:
        from hiski_linker.project.decision_text import unused_notes

        notes += unused_notes(linkage.decisions, linkage.nodes)
    result = Result(
        linkage, inputs, geo, gazetteers, notes, request.records, protected, of_parishes, layers
    )
    # The files are written first but put in place last, so a failure anywhere changes nothing.
    with ExitStack() as staged:
        _stage_files(request, result, staged)
        if store:
            request.progress("Saving to the store", 0, 0)
            contents = (inputs.parishes, inputs.neighbours, model)
            remembered = to_remember(store, request, given, recalled, contents)
            lives = successive_places(result._located, in_order=request.in_order)
            shared = pl.concat([shared, lives], how="diagonal_relaxed")
            result = _save(store, result, linked, attempt.merged.prepared, remembered, shared)
    if store and store.location.path:
        from hiski_linker.store.space import shrink

        shrink(store.location.path)
    return result


def _read_inputs(request: Request, recalled: Recalled, of_parishes: bool) -> Inputs:
    request.progress("Reading the records", 0, 0)
    with recalled.named_in_errors():
        inputs = read_inputs(request, recalled)
    places = inputs.places
    check_table(request, inputs.files, of_parishes=of_parishes)
    if of_parishes and request.areas:
        raise InputError("--areas is for `link`. Link the table of parishes that this writes.")
    if of_parishes and not (places["parish"].count() or places["place"].str.contains(",").any()):
        raise inputs.files[0].table.lacks("parishes", "Name their column with --parish.")
    return inputs


def _stage_files(request: Request, result: Result, staged: ExitStack) -> None:
    if request.out is not None:
        request.progress("Writing the results", 0, 0)
        choice = Choice(request.map_columns, request.with_living)
        of_tree = request.rough_points, request.standard_names
        staged.enter_context(result._staged(request.out, choice, *of_tree, **request.citation))
    if request.save_model is not None:
        result._dump_model(staged.enter_context(atomic_path(request.save_model, MODEL)))


def _save(
    store: "Store",
    result: Result,
    linked: Linked,
    prepared: Prepared,
    remembered: "Remembered",
    shared: pl.DataFrame,
) -> Result:
    from hiski_linker.project.saving import save_run

    node = answering_nodes(result.linkage.nodes).gather(result.geo["node_id"])
    moves = (
        shared.with_columns(one=node.gather(shared["one"]), other=node.gather(shared["other"]))
        .drop_nulls()
        .group_by(pl.exclude("count"))
        .agg(pl.sum("count").cast(pl.Int64))
        .sort(pl.all())
    )
    run = about(result.inputs, remembered.options.get("parishes"))
    run["copied_points"] = linked.copies.rows()
    changes = save_run(
        store, result.gazetteers, prepared, result.linkage, run, remembered=remembered, moves=moves
    )
    return replace(result, changes=changes)
