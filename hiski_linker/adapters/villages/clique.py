"""The paper's method and its baselines: every two villages of a parish are joined by an edge."""

from zlib import crc32

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.decisions import Decided
from hiski_linker.adapters.villages.hierarchy import Hierarchy
from hiski_linker.adapters.villages.linkage import USUAL_EDITS, Settings
from hiski_linker.adapters.villages.options import Options, rejections
from hiski_linker.adapters.villages.readings import entry_names, village_readings
from hiski_linker.adapters.villages.tables import Findings
from hiski_linker.adapters.villages.verdicts import Centres, covering_km
from hiski_linker.names.index import distinct
from hiski_linker.names.normalise import identity
from hiski_linker.names.search import near_names
from hiski_linker.solver import Candidates, Edges, Problem, Solution, solve
from hiski_linker.solver.arrays import Floats, Ints, group_sum, pairs_within
from hiski_linker.solver.geometry import from_space, great_circle_km, to_space
from hiski_linker.solver.kernels import Kernel, PowerLaw

PAPER_KERNEL = PowerLaw(2.3, -1.16)  # fitted as the paper does, on 30% of the Finnish parishes
MOST_VILLAGES = 3000  # the clique's edges grow with the square of this
ROUNDS = 10  # the paper's accuracy has settled by the fourth
USUAL_EXTENT_KM = 20.0  # a few linked villages can lie closer together than their parish's


def nearest_entries(names: pl.DataFrame, known: pl.DataFrame, max_edits: int) -> tuple[Ints, Ints]:
    """Sorted (village, entry) pairs at each village's least distance. Both have owner and words."""
    (asked, query), (texts, text) = distinct(names["words"]), distinct(known["words"])
    near = pl.DataFrame(list(near_names(asked, texts, max_edits)), ["query", "text", "edits"])
    least = pl.col("edits") == pl.min("edits").over("query")
    pairs = (
        pl.DataFrame({"village": names["owner"], "query": query})
        .join(near.filter(least), on="query")
        .filter(pl.col("edits") == pl.min("edits").over("village"))
        .join(pl.DataFrame({"entry": known["owner"], "text": text}), on="text")
        .select("village", "entry")
        .unique()
        .sort(pl.all())
    )
    return pairs["village"].to_numpy(), pairs["entry"].to_numpy()


def solve_clique(
    parish: Ints,
    owner: Ints,
    points: Floats,
    seeds: Ints,
    rule: str,
    kernel: Kernel = PAPER_KERNEL,
    max_rounds: int = ROUNDS,
) -> Solution:
    """`parish` is -1 for a village on its own. A baseline starts at candidate seeds % count."""
    candidates = Candidates(len(parish), owner, points, np.zeros(len(owner)))
    sizes = np.diff(candidates.offsets)
    members = np.flatnonzero((parish >= 0) & (sizes > 0))
    members = members[np.argsort(parish[members], kind="stable")]
    one, other = pairs_within(parish[members])
    start = None
    if rule != "paper":
        start = np.zeros(len(owner))
        start[(candidates.offsets[:-1] + seeds % np.maximum(sizes, 1))[sizes > 0]] = 1
    problem = Problem(candidates, (Edges(members[one], members[other], kernel),))
    return solve(problem, rule, max_rounds=max_rounds, start=start)


def link_by_clique(
    hierarchy: Hierarchy, entries: pl.DataFrame, decided: Decided, settings: Settings
) -> Findings:
    limit = USUAL_EDITS if settings.max_edits is None else settings.max_edits
    owner, entry = nearest_entries(village_readings(hierarchy), entry_names(entries), limit)
    points = entries.select("lat", "lon").to_numpy()[entry]
    options = Options(owner, entry, points, np.ones(len(owner)))
    options = options.take(~rejections(options, entries, decided.rejected))
    villages, parishes = hierarchy.villages, hierarchy.parishes
    parish = villages["parish_id"].to_numpy()
    # Decided villages and the parishes' own points join the cliques with one candidate each.
    recorded = parishes.select("parish_id", lat="recorded_lat", lon="recorded_lon")
    placed = decided.parishes.select("lat", "lon", parish_id="owner")
    settled = decided.villages["owner"].to_numpy()
    pins = decided.villages.select("lat", "lon", parish_id=pl.Series(parish[settled]))
    given = pl.concat([recorded.update(placed, on="parish_id"), pins], how="diagonal").drop_nulls()
    member_of = np.append(parish, given["parish_id"].to_numpy())
    member_of[~parishes["parish"].is_not_null().to_numpy()[member_of]] = -1
    member_of[settled] = -1
    names = villages.select(identity(pl.concat_str("parish", "village", ignore_nulls=True)))
    seeds = np.array([crc32(name.encode()) for name in names.to_series()] + [0] * len(given), int)
    solution = solve_clique(
        member_of,
        np.append(options.owner, len(villages) + np.arange(len(given))),
        np.vstack([options.points, given.select("lat", "lon").to_numpy()]),
        seeds,
        settings.method,
    )
    found = np.bincount(options.owner, minlength=len(villages)) > 0
    centres = _middles(member_of, solution.points, len(parishes))
    nowhere = np.full(len(parishes), np.nan)
    return Findings(
        options,
        solution.belief[: len(options.owner)],
        absent=1.0 - found,
        witness=1.0 * found,
        spelling=np.full(len(options.owner), np.nan),
        parishes=centres,
        located=centres.mass,
        regions=Centres(np.stack([nowhere, nowhere], axis=1), nowhere, nowhere, nowhere),
        usual_extent_km=USUAL_EXTENT_KM,
    )


def _middles(parish: Ints, points: Floats, parishes: int) -> Centres:
    """The median of each parish's points. These methods do not say how sure it is."""
    kept = (parish >= 0) & ~np.isnan(points[:, 0])
    parish, points = parish[kept], points[kept]
    medians = (
        pl.DataFrame(to_space(points), orient="row").group_by(pl.Series("parish", parish)).median()
    )
    middle = np.full((parishes, 2), np.nan)
    middle[medians["parish"].to_numpy()] = from_space(medians.drop("parish").to_numpy())
    ones, unknown = np.ones(len(parish)), np.full(parishes, np.nan)
    extent_km = covering_km(parish, great_circle_km(points, middle[parish]), ones, unknown)
    extent_km = np.maximum(extent_km, USUAL_EXTENT_KM)
    radius_km = extent_km / np.sqrt(group_sum(parish, ones, parishes).clip(1))
    return Centres(middle, unknown, radius_km, extent_km)
