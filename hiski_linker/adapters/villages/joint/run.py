"""The default method, from names to findings."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.decisions import Decided
from hiski_linker.adapters.villages.hierarchy import Hierarchy
from hiski_linker.adapters.villages.joint.farms import FarmFindings, link_farms
from hiski_linker.adapters.villages.joint.findings import NameEvidence, centres, read_findings
from hiski_linker.adapters.villages.joint.fit import Fit
from hiski_linker.adapters.villages.joint.given import Given
from hiski_linker.adapters.villages.joint.mentions import gather_mentions
from hiski_linker.adapters.villages.joint.places import Places
from hiski_linker.adapters.villages.joint.scene import Scene
from hiski_linker.adapters.villages.joint.snapshot import snapshots
from hiski_linker.adapters.villages.model import Model, to_json
from hiski_linker.adapters.villages.tables import Findings
from hiski_linker.names.changes import commonest_changes
from hiski_linker.progress import Progress
from hiski_linker.solver.arrays import Ints

MOST_VILLAGES = 50_000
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
    scene = Scene(hierarchy, neighbours, Given(hierarchy.parishes, decided, mentions.parish))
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
    regions = centres(scene.region_modes, len(unknown), Model.reach, unknown).take(scene.region)
    findings = read_findings(scene, fit.solved, mentions.villages, names, regions, fit.model)
    findings = replace(findings, snapshots=snapshots(fit, options, names, findings))
    return Joint(findings, farms, to_json(fit.model, _spellings(fit)))


def _spellings(fit: Fit) -> list[dict[str, Any]]:
    matches, pairs = fit.weighed.evidence.strongest, fit.matcher.pairs
    sure = fit.belief() > SHOWN_BELIEF
    pair = np.unique(
        matches.pair[sure & ~fit.matcher.written.is_kind("translated")[matches.written]]
    )
    pair = pair[~pairs.same[pair]]
    modern = fit.matcher.modern.texts.gather(pairs.modern[pair])
    return commonest_changes(modern, fit.matcher.written.texts.gather(pairs.written[pair]))
