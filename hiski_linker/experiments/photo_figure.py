"""Figure 5: a photo with a vague tag is narrowed down by the tag of the next one."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from hiski_linker.graphs.photos.album import Album, grouping
from hiski_linker.graphs.photos.cells import Cells, Plane
from hiski_linker.graphs.photos.lessons import LINK_SECONDS, Lesson, learn_as_published
from hiski_linker.graphs.photos.locate import beliefs
from hiski_linker.solver.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COMMON_TAGS = 40  # the pair is chosen among this many, so that their maps are not noise


def draw_linked_tags(album: Album, plane: Plane, figure: "Figure") -> None:
    cells = Cells.under(album, replace(plane, cell_km=plane.cell_km / 2))  # as in the paper
    lesson = learn_as_published(album, cells)
    if len(album.tag_names) < 2:
        figure.suptitle("Too few tags are shared by three users")
        return
    vague, telling = _telling_pair(album, lesson)
    names = [repr(album.tag_names[tag]).replace("$", r"\$") for tag in (vague, telling)]
    apart, together = (_two_photos(album, lesson, [vague, telling], gap) for gap in (np.inf, 60))
    panels = (
        (f"(a) {names[1]}", apart[1], telling),
        (f"(b) {names[0]}", apart[0], vague),
        (f"(c) {names[0]}, when the next\nphoto is {names[1]}", together[0], vague),
    )
    figure.set_size_inches(11, 4.1)
    corner = np.round((cells.centres - cells.centres.min(axis=0)) / cells.plane.cell_km).astype(int)
    margin = cells.plane.cell_km / 2
    (west, south), (east, north) = (
        cells.centres.min(axis=0) - margin,
        cells.centres.max(axis=0) + margin,
    )
    row = figure.subplots(1, 3, sharex=True, sharey=True)
    for axes, (title, belief, tag) in zip(row, panels, strict=True):
        image = np.zeros(corner.max(axis=0) + 1)
        image[*corner.T] = belief
        shown = axes.imshow(
            image.T, origin="lower", extent=(west, east, south, north), cmap="Blues"
        )
        tagged = album.points[album.tags[:, [tag]].nonzero()[0]]
        axes.plot(*plane.to_km(tagged).T, ".", color="tab:red", markersize=1.5, alpha=0.5)
        axes.set(title=title, xlabel="km east of the centre")
        figure.colorbar(shown, shrink=0.6)
    row[0].set_ylabel("km north of the centre")


def _telling_pair(album: Album, lesson: Lesson) -> tuple[int, int]:
    """Of the common tags that follow each other, the two where the second helps most."""
    users = (grouping(album.user, album.user.max() + 1) @ album.tags > 0).sum(axis=0)
    common = np.argsort(-users, kind="stable")[:COMMON_TAGS]
    tags, later = album.tags[:, common], np.flatnonzero(album.gap <= LINK_SECONDS)
    follows = (tags[later - 1].T @ tags[later]).toarray() > 0
    spread = np.exp(lesson.evidence[common].toarray())
    spread /= spread.sum(axis=1, keepdims=True)
    peak = spread.argmax(axis=1)
    # The second tag's own cell should be a lesser mode of the first.
    score = follows * (peak != peak[:, None]) * spread[:, peak] * spread.max(axis=1) ** 2
    score *= spread.max(axis=1)[:, None] < np.median(spread.max(axis=1))
    first, second = np.unravel_index(score.argmax(), score.shape)
    return int(common[first]), int(common[second])


def _two_photos(album: Album, lesson: Lesson, tags: list[int], gap: float) -> Floats:
    """The beliefs about two photos with one tag each, taken `gap` seconds apart."""
    matrix = csr_array(([1.0, 1.0], ([0, 1], tags)), (2, len(album.tag_names)))
    nowhere, seconds = np.full((2, 2), np.nan), np.array([0, gap])
    pair = Album(
        np.arange(2), np.zeros(2, int), seconds, nowhere, matrix, np.zeros(2, bool), album.tag_names
    )
    return next(beliefs(pair, lesson, "paper"))[1]
