"""The default method, from names to findings."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.decisions import Decided
from hiski_linker.adapters.villages.farms import FarmFindings, link_farms
from hiski_linker.adapters.villages.fit import Fit
from hiski_linker.adapters.villages.hierarchy import Hierarchy
from hiski_linker.adapters.villages.hubs import Modes
from hiski_linker.adapters.villages.mentions import gather_mentions
from hiski_linker.adapters.villages.model import Model, to_json
from hiski_linker.adapters.villages.places import Places
from hiski_linker.adapters.villages.scene import Scene, Solved
from hiski_linker.adapters.villages.snapshot import NameEvidence, snapshots
from hiski_linker.adapters.villages.tables import Findings
from hiski_linker.adapters.villages.verdicts import Centres, centres
from hiski_linker.names.changes import commonest_changes
from hiski_linker.progress import Progress
from hiski_linker.solver.arrays import Ints, expand, group_sum, offsets_of
from hiski_linker.solver.geometry import to_space

MOST_VILLAGES = 50_000
UNIQUE_ODDS = 8.0  # times the gazetteer's weight: about those of a name that only one entry bears
OWN_NAME_PULL = 0.6
SHOWN_BELIEF = 0.9  # links this sure illustrate the spellings learnt


@dataclass(frozen=True)
class Joint:
    findings: Findings
    farms: FarmFindings | None
    model: dict[str, Any]


def link_jointly(
    hierarchy: Hierarchy,
    entries: pl.DataFrame,
    neighbours: Ints,
    decided: Decided,
    model: Model | None,
    max_edits: int | None,
    progress: Progress,
) -> Joint:
    progress("Searching the gazetteer", 0, 0)
    mentions, places = gather_mentions(hierarchy), Places(entries)
    scene = Scene(hierarchy.parishes, neighbours, decided, mentions.parish, hierarchy.parishes_only)
    fit = Fit(mentions, places, scene, decided, model)
    fit.run(max_edits, progress)
    weighed = fit.weighed
    options, evidence = weighed.options, weighed.evidence
    doubt = np.array(fit.model.doubt)[weighed.scores.classes(evidence.strongest)]
    anywhere = fit.weights.total * fit.model.parish.miss_odds
    names = NameEvidence(np.log10(evidence.options.odds / anywhere), doubt)
    farms = None
    if len(hierarchy.farms):
        progress("Linking farms", 0, 0)
        farms = link_farms(hierarchy.farms, fit, max_edits)
        options = replace(options, odds=options.odds * farms.village_odds)
    unknown = np.full(scene.regions + 1, np.nan)
    regions = centres(scene.region_modes, scene.regions + 1, Model.reach, unknown).take(
        scene.region
    )
    findings = read_findings(scene, fit.solved, mentions.villages, names, regions, fit.model)
    state = snapshots(scene, weighed.leaves, options, names, regions, places, fit.weights)
    return Joint(replace(findings, state=state), farms, to_json(fit.model, _spellings(fit)))


def read_findings(
    scene: Scene, solved: Solved, villages: int, names: NameEvidence, regions: Centres, model: Model
) -> Findings:
    leaves, beliefs = solved.graph.leaves, solved.beliefs
    own = leaves.options.owner < villages
    options, belief = leaves.options.take(own), beliefs.leaves.located[own]
    names = names.take(np.arange(len(belief)))
    absent = beliefs.leaves.none[:villages] + group_sum(
        options.owner, belief * names.doubt, villages
    )
    belief = belief * (1 - names.doubt)
    rarity = np.sqrt(np.minimum(options.odds / solved.graph.total_weight / UNIQUE_ODDS, 1))
    witness = leaves.share[:villages] * group_sum(options.owner, belief * rarity, villages)
    witness[scene.settled] = ~np.isnan(scene.pin_points[:, 0])
    # A parish at none of its modes is somewhere in its region.
    beyond_km = np.where(np.isnan(regions.points[:, 0]), np.nan, regions.extent_km)
    usual_km = model.parish.scale_km * np.exp(model.parish.scale_deviation**2)
    return Findings(
        options,
        belief,
        absent=absent,
        witness=witness * (leaves.parish[:villages] >= 0),
        spelling=names.spelling,
        parishes=centres(
            _toward_own_names(scene.parish_modes, solved, villages, model.reach),
            scene.count,
            model.reach,
            beyond_km,
        ),
        located=1 - beliefs.parishes.none,
        regions=regions,
        usual_extent_km=model.reach * usual_km,
        state=pl.Series([None] * scene.count, dtype=pl.Binary),
    )


def _toward_own_names(modes: Modes, solved: Solved, villages: int, reach: float) -> Modes:
    """People know a parish by the place it is named for, so its point moves part of the way there."""
    leaves, belief = solved.graph.leaves, solved.beliefs.leaves.located
    own = (leaves.options.owner >= villages) & (leaves.options.entry >= 0)
    options, belief = leaves.options.take(own), belief[own]
    offsets = offsets_of(leaves.parish[options.owner], len(solved.graph.nowhere))
    mode, option = expand(offsets[modes.hub], np.diff(offsets)[modes.hub])
    step = to_space(options.points[option]) - modes.centre[mode]
    pull = belief[option] * (np.linalg.norm(step, axis=1) < reach * modes.scale_km[mode])
    moved = np.stack([group_sum(mode, pull * axis, len(modes.hub)) for axis in step.T], axis=1)
    return replace(modes, centre=modes.centre + OWN_NAME_PULL * moved)


def _spellings(fit: Fit) -> list[dict[str, Any]]:
    matches, pairs = fit.weighed.evidence.strongest, fit.matcher.pairs
    sure = fit.solved.beliefs.leaves.located[: len(matches.pair)] > SHOWN_BELIEF
    pair = np.unique(
        matches.pair[sure & ~fit.matcher.written.is_kind("translated")[matches.written]]
    )
    pair = pair[~pairs.same[pair]]
    modern = fit.matcher.modern.texts.gather(pairs.modern[pair])
    return commonest_changes(modern, fit.matcher.written.texts.gather(pairs.written[pair]))
