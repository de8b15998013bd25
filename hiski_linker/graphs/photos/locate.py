"""Photos as a solver's grid, in batches that fit in memory, and its solution as points."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from hiski_linker.graphs.calibration import calibrate, held_out
from hiski_linker.graphs.methods import BEST_ONLY, RULE_OF
from hiski_linker.graphs.photos.album import Album
from hiski_linker.graphs.photos.cells import Cells, Plane, middle_of
from hiski_linker.graphs.photos.lessons import Lesson, learn_as_published, learn_jointly
from hiski_linker.progress import Progress, silent
from hiski_linker.solver import Edges, Grid, solve
from hiski_linker.solver.arrays import Bools, Floats, Ints, expand
from hiski_linker.solver.geometry import great_circle_km, manhattan

ROUNDS = 2  # where the paper's rule converged. `propagate` is exact on a chain after one.
BATCH_BELIEFS = 1 << 20  # photos times cells: 4 MB an array
LONGEST_CHAIN = 500  # a longer one is cut: photos further apart than this say nothing more
OUTING_SECONDS = 3600  # a longer pause starts a new outing, whose tags are fresh evidence
TRIAL_PHOTOS = 30_000  # enough to check probabilities to a point or two


@dataclass(frozen=True)
class Placed:
    cells: Cells
    likeliest: Ints  # (photos,) cells
    points: Floats  # (photos, 2) latitude and longitude
    probability: Floats  # (photos,) that the photo was taken within a cell's width of its point


def locate(album: Album, method: str, cell_km: float, progress: Progress = silent) -> Placed:
    """Learn from the photos that have a point, and place the others."""
    progress("Learning from the photos with coordinates", 0, 0)
    teachers = album[~np.isnan(album.points[:, 0])]
    placed = place(album, learn(teachers, method, cell_km), method, progress)
    if method != "joint":
        return placed
    progress("Checking the probabilities", 0, 0)
    hidden = np.isin(teachers.user, held_out(np.unique(teachers.user)))
    pupils = teachers[hidden][np.arange(min(hidden.sum(), TRIAL_PHOTOS))]
    trial = place(pupils.hidden(), learn(teachers[~hidden], method, cell_km), method)
    right = great_circle_km(trial.points, pupils.points) <= cell_km
    weight = np.bincount(pupils.user)[pupils.user] ** -0.5  # one user's photos err together
    return replace(
        placed, probability=calibrate(placed.probability, trial.probability, right, weight)
    )


def learn(teachers: Album, method: str, cell_km: float) -> Lesson:
    cells = Cells.under(teachers, Plane(middle_of(teachers.points), cell_km))
    return (learn_jointly if method == "joint" else learn_as_published)(teachers, cells)


def place(album: Album, lesson: Lesson, method: str, progress: Progress = silent) -> Placed:
    """Place the photos that have no point. The others inform their neighbours, and get cell -1."""
    plane = lesson.cells.plane
    near = _nearness(lesson)
    likeliest, chosen = np.full((2, len(album)), -1)
    probability, done = np.full(len(album), np.nan), 0
    for photos, belief in beliefs(album, lesson, method):
        around = belief @ near
        likeliest[photos] = belief.argmax(axis=1)
        chosen[photos] = (around if method == "joint" else belief).argmax(axis=1)
        probability[photos] = around[np.arange(len(photos)), chosen[photos]]
        if method in BEST_ONLY:
            probability[photos] = 1
        done += len(photos)
        progress("Placing the photos", done, len(album))
    asked = np.isnan(album.points[:, :1])
    points = np.where(asked, plane.to_degrees(lesson.points)[chosen], album.points)
    return Placed(lesson.cells, np.where(asked[:, 0], likeliest, -1), points, probability)


def beliefs(album: Album, lesson: Lesson, method: str) -> Iterator[tuple[Ints, Floats]]:
    """In batches: some photos, and their (photos, cells) beliefs."""
    cell, asked = lesson.cells.of(album.points), np.isnan(album.points[:, 0])
    step = np.searchsorted([step.seconds for step in lesson.steps], album.gap)
    usable = asked | (cell >= 0)
    linked = (step < len(lesson.steps)) & usable & np.roll(usable, 1) & (asked | np.roll(asked, 1))
    tags = _discount_repeats(album, lesson.repeat_power)
    for photos, depth in _batches(linked, asked, max(BATCH_BELIEFS // len(lesson.cells), 1)):
        log_prior = _tag_evidence(tags[photos], lesson.evidence)
        log_prior += lesson.log_prior.astype(np.float32)
        known = np.flatnonzero(~asked[photos])
        log_prior[known] = -np.inf
        log_prior[known, cell[photos[known]]] = 0
        # Propagation goes down all chains a link at a time. The other rules take any order.
        stage = depth if method == "joint" else np.minimum(depth, 1)
        grid = Grid(lesson.cells.centres, log_prior, _edges(lesson, stage, step[photos]), manhattan)
        rounds = 1 if method == "joint" else ROUNDS
        yield photos, solve(grid, RULE_OF[method], max_rounds=rounds).belief


def _tag_evidence(tags: csr_array, evidence: csr_array) -> Floats:
    """The logarithm of the paper's matrix A. It is quickest with the rows in use made dense."""
    used = np.flatnonzero(np.bincount(tags.indices))
    return tags[:, used] @ evidence[used].toarray()


def _batches(linked: Bools, asked: Bools, size: int) -> Iterator[tuple[Ints, Ints]]:
    """Whole chains of like length together: their photos, and each one's place in its chain."""
    position = np.arange(len(linked))
    depth = (position - np.maximum.accumulate(np.where(linked, 0, position))) % LONGEST_CHAIN
    starts = np.flatnonzero(depth == 0)
    lengths = np.diff(starts, append=len(linked))
    wanted = np.flatnonzero((lengths > 1) | asked[starts])
    order = wanted[np.argsort(lengths[wanted], kind="stable")]
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths[order]) // size)) + 1
    for chains in np.split(order, cuts) if len(order) else ():
        photos = expand(starts[chains], lengths[chains])[1]
        yield photos, depth[photos]


def _edges(lesson: Lesson, stage: Ints, step: Ints) -> tuple[Edges, ...]:
    """Each photo of a stage above 0 is linked to the one before it."""
    later = np.flatnonzero(stage)
    kind = stage[later] * len(lesson.steps) + step[later]
    order = np.argsort(kind, kind="stable")
    groups = np.split(later[order], np.flatnonzero(np.diff(kind[order])) + 1) if len(later) else []
    steps = (lesson.steps[step[group[0]]] for group in groups)
    return tuple(
        Edges(g - 1, g, s.kernel, weight=s.weight) for g, s in zip(groups, steps, strict=True)
    )


def _discount_repeats(album: Album, power: float) -> csr_array:
    if not power or not album.tags.nnz:
        return album.tags
    by_tag = album.tags.tocsc()
    outing = np.cumsum(album.gap > OUTING_SECONDS)[by_tag.indices]
    starts = np.append(np.diff(outing, prepend=-1) != 0, True)
    starts[by_tag.indptr] = True
    runs = np.diff(np.flatnonzero(starts))
    by_tag.data = np.repeat(runs.astype(np.float32) ** -power, runs)
    return by_tag.tocsr()


def _nearness(lesson: Lesson) -> Floats:
    """(cells, cells) about how much of one cell lies within a cell's width of another's point."""
    offsets = (lesson.points[:, None] - lesson.points).astype(np.float32)
    widths = np.linalg.norm(offsets, axis=2) / np.float32(lesson.cells.plane.cell_km)
    # Fading from half a width to one and a half. The slight slope before that settles ties.
    return np.interp(widths, [0, 0.5, 1.45], [1, 0.95, 0]).astype(np.float32)
