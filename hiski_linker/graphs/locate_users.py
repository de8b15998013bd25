"""Locate the users of a social network from their friends."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.networks.graphs import SOURCE, read_edges
from hiski_linker.files.networks.homes import read_checkins, read_homes
from hiski_linker.files.sources import Source
from hiski_linker.files.tables.table import Table
from hiski_linker.graphs.located import Located, in_order, numbered, read_note, with_id_type
from hiski_linker.graphs.methods import check_method, geo_table
from hiski_linker.graphs.users.friends import Friends
from hiski_linker.graphs.users.locate import locate
from hiski_linker.graphs.users.sites import NEAR_KM
from hiski_linker.progress import Progress, silent
from hiski_linker.solver.arrays import Floats


@dataclass(frozen=True)
class Users:
    ids: pl.Series
    friends: Friends
    homes: Floats  # (users, 2) or NaN
    edges: Table
    notes: list[str]


def locate_users(
    edges: Source,
    homes: Source = None,
    *,
    checkins: Source = None,
    method: str = "joint",
    crs: str | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> Located:
    """Estimate each user's home from friendships and from some users' `homes` or `checkins`.

    Each is a path or a frame. `geo_probability` is that of the home lying within 40 km.
    """
    check_method(method)
    progress("Reading the network", 0, 0)
    users = read_users(edges, homes, checkins, crs, encoding)
    progress("Locating the users", 0, 0)
    found = locate(users.friends, users.homes, method)
    rows = geo_table(users.ids, found.points, found.probability, ~np.isnan(users.homes[:, 0]))
    notes = [*users.notes, f"A probability is that of the home lying within {NEAR_KM} km."]
    rows = with_id_type(rows, users.edges, SOURCE)
    return Located(rows, notes, (edges, homes, checkins), users.edges.separator)


def read_users(
    edges: Source, homes: Source, checkins: Source, crs: str | None, encoding: str | None
) -> Users:
    if (homes is None) == (checkins is None):
        raise InputError("Give the known locations with either --homes or --checkins, not both.")
    edge_table, ties = read_edges(edges, encoding)
    if homes is None:
        table, known, unplaced = read_checkins(checkins, crs, encoding)
    else:
        table, known = read_homes(homes, crs, encoding)
        unplaced = known["lat"].null_count()
    ids = in_order([ties["source"], ties["target"], known["id"]])
    friends = Friends.of(len(ids), numbered(ties["source"], ids), numbered(ties["target"], ids))
    points = np.full((len(ids), 2), np.nan)
    points[numbered(known["id"], ids)] = known.select("lat", "lon").to_numpy()
    if not friends.degree[~np.isnan(points[:, 0])].any():
        raise InputError(
            f"No user with a location in {table.name} has a friend in {edge_table.name}. "
            "Check that the two write their ids alike."
        )
    notes = [
        f"{read_note(edge_table)} Friendships: {len(friends.source):,}.",
        f"{read_note(table)} Without a position: {unplaced:,}.",
    ]
    return Users(ids, friends, points, edge_table, notes)
