"""What a run keeps of each parish, so that a decision can solve it again without a new search.

A snapshot is JSON in the parish's `state`. Stores keep it, so later versions must still read it.
"""

import json
from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.graph import Leaves, Options
from hiski_linker.adapters.villages.hubs import Modes, Rows
from hiski_linker.adapters.villages.places import Places, Weights
from hiski_linker.adapters.villages.scene import WRONG_DECISION, Scene
from hiski_linker.adapters.villages.verdicts import Centres
from hiski_linker.names.index import positions
from hiski_linker.solver.arrays import Floats, Ints
from hiski_linker.solver.geometry import from_space, to_space


@dataclass(frozen=True)
class NameEvidence(Rows):
    """For each option."""

    spelling: Floats  # log10 of its odds against a lost place, were it anywhere
    doubt: Floats


@dataclass(frozen=True)
class Snapshot:
    """Its leaves are the parish's villages in order of id, and then its own name."""

    leaves: Leaves
    names: NameEvidence
    modes: Modes
    region_modes: Modes
    region: Centres
    decided_points: Floats  # those that the run was given
    total_weight: float


def snapshots(
    scene: Scene,
    leaves: Leaves,
    options: Options,
    names: NameEvidence,
    regions: Centres,
    places: Places,
    weights: Weights,
) -> pl.Series:
    """Villages on their own have no snapshot."""
    leaf = pl.DataFrame({"parish": leaves.parish, "share": leaves.share})
    leaf = leaf.with_columns(leaf=pl.int_range(pl.len()).over("parish"))
    option = leaf[options.owner].select(
        "parish",
        "leaf",
        id=places.entries["id"][options.entry],
        odds=options.odds,
        spelling=names.spelling,
        doubt=names.doubt,
    )
    given = scene.recorded.take(scene.recorded.doubt == WRONG_DECISION)
    points = _rows(
        np.append(scene.pin_parish, given.parish),
        np.vstack([scene.pin_points, given.points]),
        "points",
    )
    region = np.column_stack([regions.points, regions.mass, regions.radius_km, regions.extent_km])
    wide = _mode_rows(scene.region_modes, "region_modes").rename({"parish": "region_id"})
    table = pl.DataFrame({"region_id": scene.region, "region": region.astype(np.float32)})
    table = table.with_columns(parish=pl.int_range(pl.len()), total_weight=weights.total)
    table = table.join(wide, on="region_id", how="left", maintain_order="left")
    for part in (
        leaf.group_by("parish").agg("share"),
        option.cast({pl.Float64: pl.Float32}).group_by("parish").agg(pl.all()),
        _mode_rows(scene.parish_modes, "modes"),
        points,
    ):
        table = table.join(part, on="parish", how="left", maintain_order="left")
    state = pl.struct(pl.exclude("parish", "region_id")).struct.json_encode().cast(pl.Binary)
    return table.select(
        pl.when(pl.col("share").is_not_null()).then(state).otherwise(b"")
    ).to_series()


def restore(state: bytes, entries: pl.DataFrame) -> Snapshot:
    data = {name: value or [] for name, value in json.loads(state).items()}
    entry = positions(pl.Series(data["id"], dtype=pl.String), entries["id"])
    points = entries[entry].select("lat", "lon").to_numpy()
    options = Options(
        np.array(data["leaf"], np.int64), entry, points, np.array(data["odds"], float)
    )
    share, region = np.array(data["share"], float), np.array([data["region"]], float)
    return Snapshot(
        Leaves(np.zeros(len(share), np.int64), share, options.take(entry >= 0)),
        NameEvidence(*(np.array(data[name], float)[entry >= 0] for name in ("spelling", "doubt"))),
        _modes(data["modes"]),
        _modes(data["region_modes"]),
        Centres(region[:, :2], region[:, 2], region[:, 3], region[:, 4]),
        np.array(data["points"], float).reshape(-1, 2),
        data["total_weight"],
    )


def _rows(parish: Ints, values: Floats, name: str) -> pl.DataFrame:
    column = pl.Series(name, values.ravel()).reshape((-1, values.shape[1])).arr.to_list()
    return pl.DataFrame([pl.Series("parish", parish), column]).group_by("parish").agg(name)


def _mode_rows(modes: Modes, name: str) -> pl.DataFrame:
    columns = [from_space(modes.centre), modes.mean, modes.deviation, modes.spread_km, modes.mass]
    return _rows(modes.hub, np.column_stack(columns).round(5), name)


def _modes(rows: list[list[float]]) -> Modes:
    table = np.array(rows, float).reshape(-1, 8)
    hub = np.zeros(len(table), np.int64)
    return Modes(table[:, 2:4], table[:, 4:6], hub, to_space(table[:, :2]), *table[:, 6:].T)
