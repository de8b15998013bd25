"""Solve one parish again from its snapshot, with the decisions now in force."""

from dataclasses import replace

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.decisions import SAME_PLACE_KM, Decided
from hiski_linker.adapters.villages.hierarchy import Hierarchy
from hiski_linker.adapters.villages.joint.atlas import Atlas, Ground
from hiski_linker.adapters.villages.joint.findings import read_findings
from hiski_linker.adapters.villages.joint.given import Given
from hiski_linker.adapters.villages.joint.pool import SEARCHED_MASS
from hiski_linker.adapters.villages.joint.scene import Scene
from hiski_linker.adapters.villages.joint.snapshot import Snapshot
from hiski_linker.adapters.villages.model import Model
from hiski_linker.adapters.villages.neighbours import NO_NEIGHBOURS
from hiski_linker.adapters.villages.options import rejections
from hiski_linker.adapters.villages.tables import Findings
from hiski_linker.gazetteer.entry_types import prior_weights
from hiski_linker.solver.arrays import group_sum
from hiski_linker.solver.geometry import great_circle_km, to_space

ROUNDS = 3  # one to try the new seeds, and two to settle
LEAST_ABSENT = 1e-12
SEARCHED_SCALES = 2.0  # the run's candidates serve a parish that stays in these


def solve_again(
    kept: Snapshot, hierarchy: Hierarchy, entries: pl.DataFrame, decided: Decided, model: Model
) -> Findings | None:
    """None if the parish moves to where the run did not look for candidates."""
    villages, leaves = len(hierarchy.villages), kept.leaves
    given = Given(hierarchy.parishes, decided, leaves.parish)
    scene = Scene(hierarchy, NO_NEIGHBOURS, given)
    before, now = kept.decided_points, given.decided_points()[1]
    if not (great_circle_km(before[:, None], now) < SAME_PLACE_KM).any(axis=1).all():
        return None
    scene.parish_modes = kept.modes.take(np.full(len(kept.modes.hub), not len(given.ruled_out)))
    allowed = ~rejections(leaves.options, entries, decided.rejected_leaves(villages))
    leaves = replace(leaves, options=replace(leaves.options, odds=leaves.options.odds * allowed))
    ground = _ground(entries, model, kept.total_weight)
    scene.region_modes = kept.region_modes
    scene.holds_regions = True
    scene.seed_parishes(leaves, model, ground)
    for _ in range(ROUNDS):
        solved = scene.solve(leaves, model, ground)
    found = read_findings(scene, solved, villages, kept.names, kept.region, model)
    if kept.untouched and decided.is_empty():  # undoing every decision gives the run's own figures
        belief = kept.untouched.belief
        absent = np.maximum(1 - group_sum(found.options.owner, belief, villages), LEAST_ABSENT)
        return replace(found, belief=belief, absent=absent, parishes=kept.untouched.centre)
    searched = kept.modes.take(kept.modes.share() > SEARCHED_MASS)
    likely = np.vstack([scene.parish_modes.placed().centre, to_space(given.placed.points)])
    moved_km = np.linalg.norm(likely[:, None] - searched.centre, axis=2)
    if not (moved_km < SEARCHED_SCALES * searched.scale_km).any(axis=1).all():
        return None
    return found


def _ground(entries: pl.DataFrame, model: Model, total_weight: float) -> Ground:
    """Weighted by type alone, which spares reading the names."""
    types = entries["type"].fill_null("")
    by_type = {name: model.types.get(name, prior_weights(name)[0]) for name in types.unique()}
    weight = types.replace_strict(by_type, return_dtype=pl.Float64).to_numpy()
    atlas = Atlas(entries.select("lat", "lon").to_numpy())
    return Ground(atlas, weight * (total_weight / weight.sum()), total_weight)
