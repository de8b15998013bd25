"""The paper's method and its baselines: every two villages of a parish are joined by an edge."""

from zlib import crc32

import numpy as np
import polars as pl

from hiski_linker import solver
from hiski_linker.gazetteer.names import entry_names
from hiski_linker.gazetteer.sites import on_surface
from hiski_linker.linking.answers.calibrate import Findings
from hiski_linker.linking.answers.choose import covering_km
from hiski_linker.linking.candidates.entries import Candidates
from hiski_linker.linking.geography.placements import POSITION, Placements
from hiski_linker.linking.geography.prominence import RADIUS_SCALES
from hiski_linker.linking.state import Task
from hiski_linker.linking.tables import USUAL_EDITS
from hiski_linker.linking.tree.arrays import FARM, PARISH, VILLAGE, Tree
from hiski_linker.names.index import distinct
from hiski_linker.names.search import near_names
from hiski_linker.solver import Edges, Problem, Solution, solve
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
    listed = solver.Candidates(len(parish), owner, points, np.zeros(len(owner)))
    sizes = np.diff(listed.offsets)
    members = np.flatnonzero((parish >= 0) & (sizes > 0))
    members = members[np.argsort(parish[members], kind="stable")]
    one, other = pairs_within(parish[members])
    start = None
    if rule != "paper":
        start = np.zeros(len(owner))
        start[(listed.offsets[:-1] + seeds % np.maximum(sizes, 1))[sizes > 0]] = 1
    problem = Problem(listed, (Edges(members[one], members[other], kernel),))
    return solve(problem, rule, max_rounds=max_rounds, start=start)


def link_by_clique(task: Task, tree: Tree, names: pl.DataFrame) -> Findings:
    """`names` has the `owner` and `words` of the tree's names."""
    gazetteer, decided, settings = task.gazetteer, task.decided, task.settings
    nodes, limit = len(tree), USUAL_EDITS if settings.max_edits is None else settings.max_edits
    is_village = tree.is_settlement & (
        (tree.level != FARM) | (tree.of_parent(tree.level, -1) != VILLAGE)
    )
    known = entry_names(gazetteer.entries).filter(
        ~pl.lit(pl.Series(gazetteer.is_added)).gather(pl.col("owner"))
    )
    node, entry = nearest_entries(names.filter(is_village[names["owner"].to_numpy()]), known, limit)
    rank, ones = np.zeros(len(node), int), np.ones((len(node), 3))
    candidates = Candidates(node, entry, gazetteer.space(entry), rank, 1.0 * rank, ones, ones[:, 0])
    candidates = candidates.take(~decided.rejects(candidates, gazetteer))
    # Decided villages and the parishes' own points join the cliques with one candidate each.
    given, settled = tree.recorded.copy(), decided.settled.node
    given[settled] = decided.settled.points
    pins = np.flatnonzero(~np.isnan(given[:, 0]))
    parish = np.where(is_village & (tree.of_parent(tree.level, -1) >= PARISH), tree.parent, -1)
    member_of = np.append(parish, np.where(is_village[pins], parish[pins], pins))
    member_of[settled] = -1
    first = names.unique("owner", keep="first")
    seeds = np.zeros(len(member_of), int)
    seeds[first["owner"].to_numpy()] = [crc32(words.encode()) for words in first["words"]]
    seeds[:nodes] ^= np.append(seeds[:nodes], 0)[tree.parent] >> 1
    solution = solve_clique(
        member_of,
        np.append(candidates.node, nodes + np.arange(len(pins))),
        np.vstack([gazetteer.points[candidates.entry], given[pins]]),
        seeds,
        settings.method,
    )
    found = np.bincount(candidates.node, minlength=nodes) > 0
    placements = _middles(member_of, solution.points)
    belief = solution.belief[: len(candidates.node)]
    return Findings(
        *(tree, candidates, belief, belief, 1.0 - found, 1.0 * found),
        np.zeros(nodes, int),
        *(placements, np.full(len(placements.node), RADIUS_SCALES), USUAL_EXTENT_KM),
        (np.ones((nodes, 3)), np.full(nodes, np.nan)),
    )


def _middles(parish: Ints, points: Floats) -> Placements:
    """The median of each parish's points."""
    kept = (parish >= 0) & ~np.isnan(points[:, 0])
    (node, parish), points = np.unique(parish[kept], return_inverse=True), points[kept]
    space = pl.DataFrame(to_space(points), dict.fromkeys("xyz", pl.Float64), orient="row")
    medians = space.group_by(pl.Series("parish", parish)).median().sort("parish").drop("parish")
    middle, ones = on_surface(medians.to_numpy()), np.ones(len(parish))
    distance_km = great_circle_km(points, from_space(middle)[parish])
    extent_km = covering_km(parish, distance_km, ones, np.full(len(node), np.nan))
    scale_km = np.maximum(extent_km, USUAL_EXTENT_KM) / RADIUS_SCALES
    spread_km = scale_km / np.sqrt(group_sum(parish, ones, len(node)))
    return Placements.plain(
        node, POSITION, space=middle, scale_km=scale_km, spread_km=spread_km, mass=1.0
    )
