"""The points that came with the records: which are somebody's word, and which look wrong.

A family tree's points may be an earlier run's, and no mark on them survives every program. So the
places are first linked by name. A point which that gives anyway, for the place or for a wider one,
is a copy of the gazetteer's and no evidence.
"""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from hiski_linker.files.exports.export import CERTAIN
from hiski_linker.files.records.read import OVERRULED, RecordFile
from hiski_linker.files.tables.table import ROW
from hiski_linker.gazetteer.entry_types import entry_type
from hiski_linker.linking.answers.rows import geo_of_places, is_overruled
from hiski_linker.linking.tables import Linkage
from hiski_linker.runs.inputs import Inputs
from hiski_linker.solver.geometry import great_circle_km

ROUNDING_KM = 0.05  # some programs keep four decimals, or whole seconds
TOWN_KM = 10.0  # a point this near a town that has its area's name means the town
# One place in ten lies beyond its radius, and two gazetteers differ on a town by some kilometres.
RADII, SLACK_KM = 2, 25
LISTED = 20

# `was_answer`: it was the place's own answer, and so may be an earlier run's.
COPIES = pl.Schema({"lat": pl.Float64, "lon": pl.Float64, "was_answer": pl.Boolean})
Solved = tuple[pl.DataFrame, Linkage]


@dataclass(frozen=True)
class Linked:
    geo: pl.DataFrame  # see `answers_of`
    linkage: Linkage
    copies: pl.DataFrame  # COPIES
    notes: list[str]


def link_with_known_points(
    inputs: Inputs,
    solve: Callable[[pl.DataFrame, pl.DataFrame | None], Solved],
    decisions: pl.DataFrame | None,
) -> Linked:
    places, is_decided = inputs.places, decisions is not None and decisions.height > 0
    has_point = places["lat"].is_not_null()
    if not is_decided and not has_point.any():
        geo, linkage = solve(places, None)
        return Linked(geo.hstack([has_point.alias(OVERRULED)]), linkage, COPIES.to_frame(), [])
    in_tree, nothing = _in_trees(inputs) & has_point, has_point & False
    is_answer = is_copy = is_area = nothing
    notes = []
    is_sifted = (in_tree | has_point & places["place"].is_not_null()).any()
    by_name = solve(_without(places, has_point if is_sifted else nothing), decisions)
    if is_sifted:
        is_answer, is_copy = (found & in_tree for found in _copies(places, *by_name))
        if is_decided and (in_tree & ~is_copy).any():  # it may be older than the decisions
            earlier = _copies(places, *solve(_without(places, has_point), None))
            is_answer, is_copy = is_answer | earlier[0] & in_tree, is_copy | earlier[1] & in_tree
        is_area = _is_area(places, *by_name)
        notes = _notes(inputs, by_name[0], in_tree & ~is_copy, is_copy)
    # What lies in an area may lie anywhere in it, and not just around its point.
    held = _without(places, is_copy | is_area)
    geo, linkage = solve(held, decisions) if is_sifted and held["lat"].count() else by_name
    copies = places.select("lat", "lon", was_answer=is_answer).filter(is_copy)
    copies = copies.group_by("lat", "lon").agg(pl.any("was_answer")).sort("lat", "lon")
    geo = answers_of(places, linkage.nodes, geo["node_id"], copies, is_decided)
    if count := (geo[OVERRULED] & has_point).sum():
        notes.append(f"Places whose point in the records gave way to a decision: {count:,}.")
    return Linked(geo, linkage, copies, notes)


def answers_of(
    places: pl.DataFrame, nodes: pl.DataFrame, ends: pl.Series, copies: pl.DataFrame, decided: bool
) -> pl.DataFrame:
    """The GEO columns and `node_id` of each place, and whether a decision OVERRULED its point."""
    was_answer = places.join(copies, ["lat", "lon"], "left", maintain_order="left")["was_answer"]
    geo = geo_of_places(nodes, ends, _without(places, was_answer.is_not_null()))
    has_moved = _km(places, geo.select(lat="geo_lat", lon="geo_lon")).fill_null(1e9) > ROUNDING_KM
    by_decision = is_overruled(nodes, ends, places) | (was_answer.fill_null(False) & decided)
    return geo.with_columns((by_decision & has_moved).alias(OVERRULED))


def _in_trees(inputs: Inputs) -> pl.Series:
    """Whether each place's point is one that a format brought along, unasked."""
    found = pl.repeat(False, inputs.places.height, eager=True)
    for file in inputs.files:
        for own in file.sets.values():
            if "lat" in own.roles and own.roles["lat"] == file.table.roles.get("lat"):
                found = found.scatter(own.index.unique(), True)
    return found


def _without(places: pl.DataFrame, which: pl.Series) -> pl.DataFrame:
    return places.with_columns(pl.when(~which).then(pl.col("lat", "lon")))


def _km(one: pl.DataFrame, other: pl.DataFrame) -> pl.Series:
    points = (table.select("lat", "lon").to_numpy().astype(float) for table in (one, other))
    return pl.Series(great_circle_km(*points)).fill_nan(None)


def _is_near(places: pl.DataFrame, node: pl.Series, points: pl.DataFrame, km: float) -> pl.Series:
    """Whether each place's point is within `km` of any of its node's `points`."""
    asked = places.select("lat", "lon", node_id=node).with_row_index().drop_nulls()
    pairs = asked.join(points.select("node_id", other=pl.struct("lat", "lon")), "node_id")
    near = pairs["index"].filter(_km(pairs, pairs["other"].struct.unnest()) <= km)
    return pl.repeat(False, places.height, eager=True).scatter(near, True)


def _copies(
    places: pl.DataFrame, geo: pl.DataFrame, linkage: Linkage
) -> tuple[pl.Series, pl.Series]:
    """Whether each point is the place's answer by name; and that, or a wider place's point."""
    is_answer = _km(places, geo.select(lat="geo_lat", lon="geo_lon")) <= ROUNDING_KM
    is_answer = is_copy = is_answer.fill_null(False)
    nodes = linkage.nodes
    answers = nodes.select("node_id", lat="geo_lat", lon="geo_lon")
    points = pl.concat([answers, linkage.candidates.select(answers.columns)])
    wider = geo["node_id"]
    while (wider := nodes["parent_id"].gather(wider)).count():
        is_copy = is_copy | _is_near(places, wider, points, ROUNDING_KM)
    return is_answer, is_copy


def _is_area(places: pl.DataFrame, geo: pl.DataFrame, linkage: Linkage) -> pl.Series:
    """By its name, unless its point lies far from it or picks out a town of that name."""
    types = linkage.candidates["type"].fill_null("")
    of_towns = [kind for kind in types.unique() if not entry_type(kind).rank]
    towns = linkage.candidates.filter(types.is_in(of_towns), pl.col("spelling") > 0)
    is_area = geo["geo_level"].is_in(["parish", "region", "country"]) & geo["geo_id"].is_not_null()
    is_area &= (geo["geo_status"] == "linked") & places["place"].is_not_null()
    km = _km(places, geo.select(lat="geo_lat", lon="geo_lon"))
    is_area &= (geo["geo_probability"] >= CERTAIN) & (km <= RADII * geo["geo_radius_km"] + SLACK_KM)
    is_town = _is_near(places, geo["node_id"], towns, TOWN_KM)
    is_town &= linkage.nodes["level"].gather(geo["node_id"]).is_null()
    return (is_area & ~is_town).fill_null(False)


def _notes(inputs: Inputs, by_name: pl.DataFrame, kept: pl.Series, is_copy: pl.Series) -> list[str]:
    places = inputs.places
    km = _km(places, by_name.select(lat="geo_lat", lon="geo_lon"))
    status = pl.col("geo_status")
    is_sure = (status == "not_found") | (status == "linked") & (
        pl.col("geo_probability") >= CERTAIN
    )
    far = (
        by_name.with_columns(places["place"], km=km)
        .with_row_index("index")
        .filter(kept, is_sure, pl.col("km") > RADII * pl.col("geo_radius_km") + SLACK_KM)
    )
    notes = [note for file in inputs.files for note in _far_points(file, far)]
    if count := is_copy.sum():
        notes.append(
            "Places whose point is only the gazetteer's own, for them or for a wider place, and "
            f"which were linked by name: {count:,}."
        )
    return notes


def _far_points(file: RecordFile, far: pl.DataFrame) -> list[str]:
    index = next(iter(file.sets.values())).index
    rows = file.table.rows.select(ROW).collect().with_columns(index=index.cast(pl.UInt32))
    found = far.join(rows.group_by("index").min(), "index").sort(
        "km", ROW, descending=[True, False]
    )
    if found.is_empty():
        return []
    unit = "line" if file.table.tree else "row"
    lines = [
        f"  {unit} {number:,}: {(name or '').strip(', ')}, {km:,.0f} km off"
        for number, name, km in found.select(ROW, "place", "km").head(LISTED).rows()
    ]
    if found.height > LISTED:
        lines.append(f"  and {found.height - LISTED:,} nearer ones")
    heading = f"{file.table.name}: points that look wrong for their names, and were kept:"
    return ["\n".join([heading, *lines])]
