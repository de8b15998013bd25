"""Farms: each is sought around its village, and in return tells which village that is."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.joint.atlas import closeness
from hiski_linker.adapters.villages.joint.evidence import Evidence
from hiski_linker.adapters.villages.joint.first_pass import add_near_names
from hiski_linker.adapters.villages.joint.fit import Fit
from hiski_linker.adapters.villages.joint.graph import Belief, Farms
from hiski_linker.adapters.villages.joint.hubs import UNSEEN_ENTRIES
from hiski_linker.adapters.villages.joint.matching import Matcher, Scores
from hiski_linker.adapters.villages.joint.places import Weights
from hiski_linker.adapters.villages.joint.rivals import witness_shares
from hiski_linker.adapters.villages.joint.second_pass import Area, search_areas
from hiski_linker.adapters.villages.options import Options
from hiski_linker.adapters.villages.verdicts import best_entries
from hiski_linker.names.index import Forms
from hiski_linker.names.marks import readings
from hiski_linker.names.normalise import sound_key, unspaced
from hiski_linker.solver.arrays import Floats, Ints, offsets_of
from hiski_linker.solver.geometry import great_circle_km

ROUNDS = 4  # enough for the two numbers below to settle
SCALE_KM, FOUND = 1.2, 0.5  # before learning: how far farms lie, and how many the gazetteer has
MOST_FOUND = 0.95  # no gazetteer has every farm
PRIOR_FARMS = 5.0  # as how many farms those priors count
SEARCHED_SCALE_KM = 1.8  # wider than the prior, so that a larger scale can be learnt
SEARCHED_BELIEF = 0.03  # farms are sought around each of a village's candidates this likely
LEAST_ODDS = 1.0  # a name that fits a house no better than a lost farm is dropped
MEDIAN_SCALES = 1.08  # half of the kernel lies within this many scales


@dataclass(frozen=True)
class FarmFindings:
    options: Options
    belief: Belief
    village_odds: Floats  # how the farms changed the odds of each village option


def link_farms(farms: pl.DataFrame, fit: Fit, max_edits: int | None) -> FarmFindings:
    """Solves the whole graph again with the farms in it, and leaves that solve in `fit`."""
    places, village = fit.places, farms["village_id"].to_numpy()
    names = readings(farms["farm"]).select(
        "words", owner="name", share=1 / pl.len().over("name"), alternate=False
    )
    names = _unlike_their_villages(names, village, fit.matcher.written)
    matcher = Matcher(Forms.of(names, len(farms), written=True), places.forms, fit.model)
    weights = places.weights(fit.model, places.type_priors[:, 1])
    add_near_names(matcher, max_edits)  # shows how common each name is
    matches = search_areas(matcher, places.atlas, _areas(fit, village), weights, max_edits)
    options = Evidence.of(Scores(matcher, fit.model, weights), matches, places.atlas.points).options
    options = options.take(options.odds > LEAST_ODDS)
    share = witness_shares(options, village, matcher.written, weights.total)
    belief = Belief(np.empty(0), np.empty(0))
    before, scale_km, found = _village_odds(fit), SCALE_KM, FOUND
    for _ in range(ROUNDS):
        fit.solve(_farms(fit, village, share, options, weights, scale_km, found))
        belief = fit.solved.beliefs.farms or belief
        linked = belief.located @ share[options.owner]
        possible = (1 - fit.solved.beliefs.parishes.none)[fit.mentions.parish[village]] @ share
        found = min((linked + PRIOR_FARMS * FOUND) / (possible + PRIOR_FARMS), MOST_FOUND)
        scale_km = _scale_km(fit, village, options, belief)
    return FarmFindings(options, belief, _village_odds(fit) / before)


def _unlike_their_villages(names: pl.DataFrame, village: Ints, villages: Forms) -> pl.DataFrame:
    """A farm named as its village is that village: its name must not be heard a second time."""
    whole = ~villages.shortened
    sounds = villages.sound_keys[villages.text[whole]]
    taken = pl.DataFrame({"village": villages.owner[whole], "sound": sounds})
    own = names.select("owner", sound=sound_key(unspaced(pl.col("words"))))
    own = own.with_columns(village=village[own["owner"].to_numpy()])
    same = own.join(taken, on=["village", "sound"], how="semi")
    return names.join(same, on="owner", how="anti", maintain_order="left")


def _farms(
    fit: Fit,
    village: Ints,
    share: Floats,
    options: Options,
    weights: Weights,
    scale_km: float,
    found: float,
) -> Farms:
    atlas, scene = fit.places.atlas, fit.scene
    entries, entry = np.unique(fit.weighed.leaves.options.entry, return_inverse=True)
    scales_km = np.full((len(entries), 1), scale_km)
    density = atlas.density(weights.entry, atlas.space[entries, None], scales_km)[entry, 0]
    weight = found / (density + UNSEEN_ENTRIES)
    # A lost village's farms are still in its parish.
    modes = scene.parish_modes.placed()
    wide = atlas.density(weights.entry, modes.centre[:, None], modes.scale_km[:, None])[:, 0]
    mode = np.append(modes.best(scene.count), -1)[fit.mentions.parish[village[options.owner]]]
    adrift, placed = np.full(len(mode), 1 / weights.total), mode >= 0
    apart_km = np.linalg.norm(
        atlas.space[options.entry[placed]] - modes.centre[mode[placed]], axis=1
    )
    adrift[placed] = closeness(apart_km / modes.scale_km[mode[placed]])
    adrift[placed] /= wide[mode[placed]] + UNSEEN_ENTRIES
    # Potentials are stated against a lost village's lost farm.
    pins = np.ones(np.count_nonzero(scene.given.has_point))
    lost = np.append((1 - weight * density) / (1 - found), pins)
    weight = np.append(weight / (1 - found), pins)
    return Farms(village, share, options, scale_km, lost, weight, adrift * found / (1 - found))


def _areas(fit: Fit, village: Ints) -> list[Area]:
    """Around each likely candidate of a village, and around the parish if it may be lost."""
    offsets, beliefs = offsets_of(village, len(fit.mentions.parish)), fit.solved.beliefs.leaves
    options, space = fit.weighed.leaves.options, fit.places.atlas.space
    believed = beliefs.located[: len(options.owner)] > SEARCHED_BELIEF
    likely = options.take(believed & (np.diff(offsets) > 0)[options.owner])
    areas = [
        Area(space[entry], SEARCHED_SCALE_KM, np.arange(offsets[owner], offsets[owner + 1]))
        for owner, entry in zip(likely.owner, likely.entry, strict=True)
    ]
    adrift = np.flatnonzero(beliefs.none[village] > SEARCHED_BELIEF)
    parish, modes = fit.mentions.parish[village[adrift]], fit.scene.parish_modes.placed()
    for hub, centre, scale_km in zip(modes.hub, modes.centre, modes.scale_km, strict=True):
        members = adrift[np.searchsorted(parish, hub) : np.searchsorted(parish, hub, "right")]
        areas.append(Area(centre, scale_km, members))
    return areas


def _village_odds(fit: Fit) -> Floats:
    beliefs, owner = fit.solved.beliefs.leaves, fit.weighed.leaves.options.owner
    return (beliefs.located[: len(owner)] + 1e-100) / (beliefs.none[owner] + 1e-100)


def _scale_km(fit: Fit, village: Ints, options: Options, belief: Belief) -> float:
    """From the median distance between linked farms and their linked villages."""
    leaves = fit.weighed.leaves
    located = fit.solved.beliefs.leaves.located[: len(leaves.options.owner)]
    best, probability = best_entries(leaves.options, located, len(leaves.parish))
    home = village[options.owner]
    sure = (belief.located > 0.5) & (probability[home] > 0.9)
    apart_km = great_circle_km(options.points[sure], leaves.options.points[best[home[sure]]])
    usual_km = np.full(int(PRIOR_FARMS), SCALE_KM)
    return max(float(np.median(np.append(apart_km / MEDIAN_SCALES, usual_km))), SCALE_KM / 3)
