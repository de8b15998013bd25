"""What the photos with coordinates teach: where tags are used, and how far photographers move."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from hiski_linker.graphs.photos.album import DAY_SECONDS, Album, grouping
from hiski_linker.graphs.photos.cells import Cells
from hiski_linker.solver.arrays import Floats, Ints, group_sum_rows
from hiski_linker.solver.fitting import Tally, mean_potential
from hiski_linker.solver.geometry import manhattan
from hiski_linker.solver.kernels import Kernel, PowerLaw

# The paper's two constants.
DUMMY_COUNT = 0.1
LINK_SECONDS = 300
# The constants of `joint`, from a search on Lyon's photos.
GAP_SECONDS = (10, 60, LINK_SECONDS, 1200, 3600, 4 * 3600, DAY_SECONDS)  # a kernel for each
BURST_POWER = 0.3  # n photos by one user in one cell count as n ** 0.3
PRIOR_VISITS = 3  # a tag is smoothed toward the whole city with this many imagined visits
TAG_POWER = 2  # times the share of its visits that its top cell has: `lyon` says little
REPEAT_POWER = 0.25  # a tag that is on n photos of an outing counts n ** -0.25 on each
BALANCING_STEPS = 8  # the weights need only be roughly right
USUAL_KERNEL = PowerLaw(1e-9, -3)  # for lack of data: a walk seldom leaves its cell


@dataclass(frozen=True)
class Step:
    """The edges between consecutive photos that are at most `seconds` apart."""

    seconds: float
    kernel: Kernel
    weight: Floats | None = None  # (cells,)


@dataclass(frozen=True)
class Lesson:
    cells: Cells
    points: Floats  # (cells, 2) in kilometres: the point that stands for each cell
    log_prior: Floats  # (cells,)
    evidence: csr_array  # (tags, cells) logarithms, less a constant for each tag
    steps: tuple[Step, ...]  # the shortest first
    repeat_power: float = 0


def learn_as_published(teachers: Album, cells: Cells) -> Lesson:
    teachers = teachers[(cells.of(teachers.points) >= 0) & ~teachers.bulk]
    cell = cells.of(teachers.points)
    counts = (grouping(cell, len(cells)) @ teachers.tags).T.tocsr()
    counts.data = np.log1p(counts.data / DUMMY_COUNT)
    later = np.flatnonzero(teachers.gap <= LINK_SECONDS)
    tally = _pairs(cells, np.bincount(cell, minlength=len(cells)).astype(float))
    kernel = tally.with_edges(_moves(cells, cell, later)).binned(USUAL_KERNEL)
    return Lesson(cells, cells.centres, np.zeros(len(cells)), counts, (Step(LINK_SECONDS, kernel),))


def learn_jointly(teachers: Album, cells: Cells) -> Lesson:
    """Count a user's visit to a cell, not each photo of it: one album is one witness."""
    teachers = teachers[cells.of(teachers.points) >= 0]
    cell = cells.of(teachers.points)
    visits, visit = np.unique(teachers.user * len(cells) + cell, return_inverse=True)
    by_cell = grouping(visits % len(cells), len(cells))
    density = by_cell.sum(axis=1) / len(visits)

    used = grouping(visit, len(visits), ~teachers.bulk) @ teachers.tags
    counts = (by_cell @ used.power(BURST_POWER)).T.tocsr()
    tag = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    focus = counts.max(axis=1).toarray() / (counts.sum(axis=1) + PRIOR_VISITS)
    lift = np.log1p(counts.data / (PRIOR_VISITS * density[counts.indices]))
    counts.data = (TAG_POWER * focus[tag] * lift).astype(np.float32)

    km = cells.plane.to_km(teachers.points) / np.bincount(visit)[visit, None]
    points = group_sum_rows(cell, km, len(cells))
    points /= by_cell.sum(axis=1)[:, None]
    steps = _steps(teachers, cells, cell, density)
    return Lesson(cells, points, np.log(density), counts, steps, REPEAT_POWER)


def _steps(teachers: Album, cells: Cells, cell: Ints, density: Floats) -> tuple[Step, ...]:
    pairs, kind = _pairs(cells, density), np.searchsorted(GAP_SECONDS, teachers.gap)
    steps = []
    for number, seconds in enumerate(GAP_SECONDS):
        later = np.flatnonzero(kind == number)
        by_same_user = np.bincount(teachers.user[later])[teachers.user[later]]
        tally = pairs.with_edges(_moves(cells, cell, later), by_same_user**-0.5)
        kernel = tally.binned(USUAL_KERNEL)
        steps.append(Step(seconds, kernel, _balance(cells, density, kernel)))
    return tuple(steps)


def _balance(cells: Cells, density: Floats, kernel: Kernel) -> Floats:
    """Weights that keep a chain of photos from drifting to the busiest cell for no reason."""
    weight = np.ones(len(cells))
    for _ in range(BALANCING_STEPS):
        mass = density * weight
        weight = np.sqrt(
            weight / (mean_potential(cells.centres, manhattan, mass, kernel) * mass.sum())
        )
    return weight


def _pairs(cells: Cells, mass: Floats) -> Tally:
    return Tally.of(cells.centres, manhattan, 0.9 * cells.plane.cell_km, mass)


def _moves(cells: Cells, cell: Ints, later: Ints) -> Floats:
    return manhattan(cells.centres[cell[later - 1]], cells.centres[cell[later]])
