"""A point for each area, amid its places and on its own land."""

import numpy as np
import polars as pl
import shapely
from scipy.spatial import KDTree

from hiski_linker.solver.arrays import group_argmax, group_sum_rows
from hiski_linker.solver.geometry import from_space, great_circle_km, to_space


class Land:
    def __init__(self, shapes: pl.DataFrame, places: pl.DataFrame) -> None:
        self._places = places
        self._nearest = KDTree(to_space(places.select("lat", "lon").to_numpy()))
        drawn = shapes.drop_nulls("code")
        outlines = shapely.from_wkb(drawn["outline"].to_numpy())
        self.outlines: dict[str, shapely.Geometry] = {}
        for code, outline in zip(drawn["code"], outlines, strict=True):
            known = self.outlines.get(code)
            self.outlines[code] = outline if known is None else known.union(outline)
        self._dry = shapely.STRtree(shapely.get_parts(outlines[drawn["kind"] == "country"]))

    def middles(self, members: pl.DataFrame) -> pl.DataFrame:
        """`area`, `lat`, `lon`, `population` and `radius_km`, from `area` and `place` pairs.

        The point is the mean of the members that are `counted`, or of all if none is. Where that
        lies in water or in another area, it is the member nearest the mean.
        """
        members = members.sort("area", "place")
        inside = members.select("area", "place")
        counted = members.filter(pl.col("counted") | ~pl.col("counted").any().over("area"))
        places = self._places[counted["place"]]
        group = counted["area"].rle_id().to_numpy().astype(np.int64)
        points, count = places.select("lat", "lon").to_numpy(), group.max() + 1
        middle = from_space(group_sum_rows(group, to_space(points), count))
        areas = counted["area"].unique(maintain_order=True)
        nearest = pl.DataFrame({"area": areas, "place": self._nearest.query(to_space(middle))[1]})
        is_own = nearest.join(
            inside.with_columns(own=True), ["area", "place"], "left", maintain_order="left"
        )
        is_own = is_own["own"].fill_null(False).to_numpy() & self._is_inside(areas, middle)
        # A town on the shore may lie outside a rough outline.
        merit = 1e5 * self._is_inside(counted["area"], points) - great_circle_km(
            points, middle[group]
        )
        middle = np.where(
            is_own[:, None], middle.round(4), points[group_argmax(group, merit, count)]
        )
        km = counted.select("area", km=great_circle_km(points, middle[group]))
        radius = km.group_by("area", maintain_order=True).agg(
            radius_km=pl.col("km").quantile(0.9, "linear").round(1)
        )
        people = members.select("area", self._places["population"].gather(members["place"]))
        people = people.group_by("area").agg(pl.sum("population").replace(0, None))
        return radius.with_columns(lat=middle[:, 0], lon=middle[:, 1]).join(people, "area")

    def _is_inside(self, areas: pl.Series, points: np.ndarray) -> np.ndarray:
        spots = shapely.points(points[:, ::-1])
        outlines = np.array([self.outlines.get(area) for area in areas], object)
        shapely.prepare(outlines)
        is_dry = np.isin(
            np.arange(len(spots)), shapely.STRtree(spots).query(self._dry.geometries, "contains")[1]
        )
        return np.where(shapely.is_missing(outlines), is_dry, shapely.contains(outlines, spots))
