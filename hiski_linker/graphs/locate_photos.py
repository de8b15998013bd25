"""Locate photos from their tags and from the photos taken just before and after."""

import numpy as np
from threadpoolctl import threadpool_limits

from hiski_linker.files.networks.photos import PHOTO, read_photos
from hiski_linker.files.sources import Source
from hiski_linker.graphs.located import Located, read_note, with_id_type
from hiski_linker.graphs.methods import check_method, geo_table
from hiski_linker.graphs.photos.album import LEAST_USERS, Album
from hiski_linker.graphs.photos.cells import check_cell_size
from hiski_linker.graphs.photos.locate import locate
from hiski_linker.progress import Progress, silent


def locate_photos(
    photos: Source,
    *,
    method: str = "joint",
    cell_km: float = 1,
    crs: str | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> Located:
    """Place the `photos` that lack coordinates, after learning from those that have them.

    `geo_probability` is that of the photo having been taken within `cell_km` of its point.
    """
    check_method(method)
    check_cell_size(cell_km)
    progress("Reading the photos", 0, 0)
    table, frame = read_photos(photos, crs, encoding)
    album = Album.of(frame)
    # The matrix products are many and small: on a busy machine, threads make them six times slower.
    with threadpool_limits(1, "blas"):
        placed = locate(album, method, cell_km, progress)
    back = np.argsort(album.row)
    given = ~np.isnan(album.points[:, 0])
    rows = geo_table(frame["id"], placed.points[back], placed.probability[back], given[back])
    strays = (given & (placed.cells.of(album.points) < 0)).sum()
    notes = [
        read_note(table),
        f"Cells of {cell_km:g} km that hold a photo: {len(placed.cells):,}. "
        f"Stray photos left out of them: {strays:,}.",
        f"Tags that at least {LEAST_USERS} users have: {len(album.tag_names):,}.",
        f"A probability is that of the photo lying within {cell_km:g} km.",
    ]
    return Located(with_id_type(rows, table, PHOTO), notes, (photos,), table.separator)
