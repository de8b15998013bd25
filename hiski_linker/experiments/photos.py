"""Section 4.3: photos on a city's grid, by ten folds of users."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hiski_linker.errors import InputError
from hiski_linker.experiments.outcome import Outcome, Rows
from hiski_linker.experiments.photo_figure import draw_linked_tags
from hiski_linker.experiments.statistics import chosen_methods, compare, pooled
from hiski_linker.files.networks.photos import read_photos
from hiski_linker.files.sources import Source
from hiski_linker.graphs.photos.album import Album
from hiski_linker.graphs.photos.cells import Cells, Plane, check_cell_size, middle_of
from hiski_linker.graphs.photos.lessons import LINK_SECONDS, learn_as_published, learn_jointly
from hiski_linker.graphs.photos.locate import learn, place
from hiski_linker.parallel import run_all
from hiski_linker.progress import Progress, silent
from hiski_linker.solver.arrays import Bools
from hiski_linker.solver.geometry import great_circle_km

FOLDS = 10

Right = dict[str, Bools]
"""Whether each method was right about each tested photo."""


def run(
    photos: Source,
    *,
    methods: Sequence[str] | None = None,
    seed: int = 0,
    splits: int = 1,
    centre: tuple[float, float] | None = None,
    side_km: float = 10,
    cell_km: float = 1,
    all_photos: bool = False,
    progress: Progress = silent,
) -> Outcome:
    """The grid is `side_km` wide around `centre`, which by default is the median photo.

    `all_photos` adds a test of `locate photos` itself: on its own grid, with no photo left out.
    """
    methods = chosen_methods(methods)
    check_cell_size(cell_km)
    progress("Reading the photos", 0, 0)
    table, frame = read_photos(photos, None, None)
    album = Album.of(frame.drop_nulls("lat"))
    plane = Plane(middle_of(album.points) if centre is None else np.array(centre, float), cell_km)
    km = plane.to_km(album.points)
    kept = album[((-side_km / 2 <= km) & (km < side_km / 2)).all(axis=1) & ~album.bulk]
    follows = kept.gap <= LINK_SECONDS
    linked = follows | np.roll(follows, -1)
    if len(np.unique(kept.user)) < FOLDS or not linked.any():
        raise InputError(
            f"{table.name}: the grid needs photos by {FOLDS} users, and two that one of them took "
            "within five minutes. Check --centre and --side-km."
        )
    validate = partial(_cross_validate, seed=seed, splits=splits, progress=progress)
    in_cell = validate(kept, linked, partial(_test_cells, plane, methods))
    facts = {
        "seed": seed,
        "splits": splits,
        "centre": "{:.4f}, {:.4f}".format(*plane.origin),
        "photos_after_filters": len(kept),
        "linked_photos": int(linked.sum()),
        "their_users": len(np.unique(kept.user[linked])),
    }
    tables = {"linked": ("Linked photos placed in the right cell (%)", in_cell)}
    if all_photos:
        near = validate(album, np.ones(len(album), bool), partial(_test_points, cell_km, methods))
        tables["all"] = f"All {len(album):,} photos placed within {cell_km:g} km (%)", near
    return Outcome(facts, tables, {"figure-5": partial(draw_linked_tags, kept, plane)})


def _cross_validate(
    album: Album,
    scored: Bools,
    test: Callable[[Album, Album], Right],
    seed: int,
    splits: int,
    progress: Progress,
) -> Rows:
    """`by_user` counts each user once, since a few users take most of the photos."""
    users, user = np.unique(album.user, return_inverse=True)
    drawn = (
        np.random.default_rng([seed, split]).permutation(len(users)) for split in range(splits)
    )
    folds = [(order % FOLDS == number)[user] for order in drawn for number in range(FOLDS)]
    runs = run_all(
        lambda fold: test(album[~fold], album[fold & scored]),
        folds,
        "Placing hidden photos",
        progress,
    )
    right, owner = pooled(runs), np.concatenate([user[fold & scored] for fold in folds])
    weight = 1 / np.bincount(owner)[owner]
    return [
        row | {"by_user": 100 * float(np.average(right[row["method"]], weights=weight))}
        for row in compare(right)
    ]


def _test_cells(plane: Plane, methods: list[str], teachers: Album, tested: Album) -> Right:
    cells, hidden = Cells.under(teachers, plane), tested.hidden()
    published = learn_as_published(teachers, cells)
    answers = {
        method: place(
            hidden, learn_jointly(teachers, cells) if method == "joint" else published, method
        ).likeliest
        for method in methods
    }
    answers["tags alone"] = place(hidden, replace(published, steps=()), "paper").likeliest
    answers["busiest cell"] = np.full(
        len(tested), np.bincount(cells.of(teachers.points) + 1)[1:].argmax()
    )
    truth = cells.of(tested.points)
    return {method: cell == truth for method, cell in answers.items()}


def _test_points(cell_km: float, methods: list[str], teachers: Album, tested: Album) -> Right:
    right = {}
    for method in methods:
        points = place(tested.hidden(), learn(teachers, method, cell_km), method).points
        right[method] = great_circle_km(points, tested.points) <= cell_km
    return right
