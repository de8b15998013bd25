"""What a run keeps of each parish, so that a decision can solve it again without a new search.

A snapshot is JSON in the parish's `state`. Stores keep it, so later versions must still read it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.joint.findings import NameEvidence
from hiski_linker.adapters.villages.joint.fit import Fit
from hiski_linker.adapters.villages.joint.graph import Leaves
from hiski_linker.adapters.villages.joint.hubs import Modes
from hiski_linker.adapters.villages.options import Options
from hiski_linker.adapters.villages.tables import Findings
from hiski_linker.adapters.villages.verdicts import Centres
from hiski_linker.names.index import positions
from hiski_linker.solver.arrays import Floats, Ints
from hiski_linker.solver.geometry import from_space, to_space


@dataclass(frozen=True)
class Outcome:
    belief: Floats  # of the villages' options
    centre: Centres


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
    untouched: Outcome | None  # what the run found, if no decision had a part in it


def snapshots(fit: Fit, options: Options, names: NameEvidence, found: Findings) -> pl.DataFrame:
    """A row for each parish. That of the villages on their own has no `share`."""
    scene, leaves = fit.scene, fit.weighed.leaves
    leaf = pl.DataFrame({"parish": leaves.parish, "share": leaves.share})
    leaf = leaf.with_columns(leaf=pl.int_range(pl.len()).over("parish"))
    option = leaf[options.owner].select(
        "parish",
        "leaf",
        id=fit.places.entries["id"][options.entry],
        odds=options.odds,
        spelling=names.spelling,
        doubt=names.doubt,
    )
    beliefs = pl.DataFrame({"parish": leaves.parish[found.options.owner], "belief": found.belief})
    parish, points = scene.given.decided_points()
    decided = [
        parish,
        scene.given.settled_parish,
        scene.given.ruled_out,
        leaves.parish[fit.rejected["owner"]],
    ]
    table = pl.DataFrame(
        {
            "region_id": scene.region,
            "region": _centre_rows(found.regions),
            "centre": _centre_rows(found.parishes),
            "decided": np.isin(np.arange(scene.count), np.concatenate(decided)),
        }
    ).with_columns(parish=pl.int_range(pl.len()), total_weight=fit.weights.total)
    wide = _mode_rows(scene.region_modes, "region_modes").rename({"parish": "region_id"})
    table = table.join(wide, on="region_id", how="left", maintain_order="left")
    for part in (
        leaf.group_by("parish").agg("share"),
        option.cast({pl.Float64: pl.Float32}).group_by("parish").agg(pl.all()),
        _mode_rows(scene.parish_modes, "modes"),
        beliefs.group_by("parish").agg("belief"),
        _rows(parish, points, "points"),
    ):
        table = table.join(part, on="parish", how="left", maintain_order="left")
    return table.drop("parish", "region_id")


def restore(state: dict[str, Any], entries: pl.DataFrame) -> Snapshot:
    data: dict[str, Any] = {name: [] if value is None else value for name, value in state.items()}
    entry = positions(pl.Series(data["id"], dtype=pl.String), entries["id"])
    share, odds, spelling, doubt, belief, points = (
        np.array(data[name], float)
        for name in ("share", "odds", "spelling", "doubt", "belief", "points")
    )
    options = Options(
        np.array(data["leaf"], np.int64),
        entry,
        entries[entry].select("lat", "lon").to_numpy(),
        odds,
    )
    known = entry >= 0
    untouched = known.all() and not data["decided"]
    return Snapshot(
        Leaves(np.zeros(len(share), np.int64), share, options.take(known)),
        NameEvidence(spelling, doubt).take(known),
        _modes(data["modes"]),
        _modes(data["region_modes"]),
        _centre(data["region"]),
        points.reshape(-1, 2),
        data["total_weight"],
        Outcome(belief, _centre(data["centre"])) if untouched else None,
    )


def _centre_rows(centres: Centres) -> Floats:
    return np.column_stack([centres.points, centres.mass, centres.radius_km, centres.extent_km])


def _centre(row: list[float | None]) -> Centres:
    table = np.array([row], float)
    return Centres(table[:, :2], *table[:, 2:].T)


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
