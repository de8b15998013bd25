"""The records behind a project, read from the user's own files. The store holds none of them."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from threading import Lock

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.records.read import OVERRULED, is_named
from hiski_linker.files.sources import split_part
from hiski_linker.files.tables.table import ROW
from hiski_linker.linking.tables import GEO
from hiski_linker.linking.tree.nodes import find_ends
from hiski_linker.project.decision_text import verdict_text
from hiski_linker.project.decisions import shown
from hiski_linker.project.naming import Place
from hiski_linker.project.project import Project
from hiski_linker.review.views import Json
from hiski_linker.runs.inputs import Inputs
from hiski_linker.runs.known_points import COPIES, answers_of
from hiski_linker.runs.result import staged_records
from hiski_linker.runs.sources import read_again

# Enough to see the hand, the years and the company that a name keeps.
ROWS_SHOWN = 50
DECIDED = ("geo_decision", "geo_note", "geo_author")


class Records:
    """The files are read once, and again when they or the run have changed."""

    def __init__(self, project: Project) -> None:
        self._project, self._lock = project, Lock()
        self._read: tuple[object, Inputs, pl.Series] | None = None

    def rows_of(self, place: Place) -> list[Json]:
        """For each file, the first rows that name the place or one in it."""
        inputs, ends = self._current()
        inside = self._project.queue(within=place, status="all")["node_id"]
        names_it = ends.is_in(inside.implode()).fill_null(False)
        found = []
        for file in inputs.files:
            table = file.table
            wanted = pl.any_horizontal(names_it.gather(own.index) for own in file.sets.values())
            if total := pl.select(wanted.sum()).item():
                columns = [
                    name for name in table.columns if name not in (*table.hidden, *file.renewed)
                ]
                rows = table.rows.filter(pl.select(wanted).to_series()).head(ROWS_SHOWN)
                cells = rows.select(ROW, *columns).collect().rows()
                found.append(
                    {
                        "name": Path(table.name).name,
                        "headers": ["Row", *(table.headers.get(name, name) for name in columns)],
                        "rows": [
                            ["" if cell is None else str(cell) for cell in row] for row in cells
                        ],
                        "total": total,
                    }
                )
        return found

    def write(self, path: Path) -> None:
        """The records as `link` would write them now, with each place's decisions."""
        inputs, ends = self._current()
        nodes, is_decided = self._project.nodes(), self._project.decisions().height > 0
        copied = self._project.run().about.get("copied_points")
        copies = pl.DataFrame(copied, COPIES, orient="row")
        geo = answers_of(inputs.places, nodes, ends, copies, is_decided)
        unknown = geo["node_id"].is_null() & is_named(inputs.places)
        if unknown.any():
            raise InputError(
                f"The records have changed since they were linked: {unknown.sum():,} of their "
                f"places are new. Run: {self._link_command(self._paths())}"
            )
        geo = geo.join(self._decided(nodes), "node_id", "left", maintain_order="left")
        rough = bool(self._project.remembered().options.get("rough_points"))
        with staged_records(inputs.files, geo.select(*GEO, OVERRULED, *DECIDED), path, rough):
            pass

    def _decided(self, nodes: pl.DataFrame) -> pl.DataFrame:
        """DECIDED for each node: what people said of it, and then of its wider places."""
        with self._project.reading() as (_, stored):
            made, comments = shown(stored.in_force, "node_id"), stored.comments
        texts = pl.Series(list(map(verdict_text, made.iter_rows(named=True))), dtype=pl.String)
        names = nodes["name"].gather(made["node_id"])
        made = made.select("note", "author", on="node_id", decision=names + " " + texts)
        signed = pl.concat_str("author", "text", separator=": ", ignore_nulls=True)
        made = pl.concat([made, comments.select(on="node_id", note=signed)], how="diagonal")
        reach, found = nodes.select("node_id", on="node_id"), []
        while reach.height:
            found.append(reach.join(made, "on", maintain_order="right"))
            reach = reach.with_columns(on=nodes["parent_id"].gather(reach["on"])).drop_nulls()
        texts_of = pl.col("decision", "note", "author").drop_nulls().unique(maintain_order=True)
        joined = texts_of.str.join("; ").replace("", None).name.prefix("geo_")
        return pl.concat(found).group_by("node_id").agg(joined)

    def _current(self) -> tuple[Inputs, pl.Series]:
        """The records, and the node at which each of their places ends."""
        paths = [split_part(path)[0] for path in self._paths()]
        for path in paths:
            if not path.is_file():
                moved = (f"FOLDER/{Path(each).name}" for each in self._paths())
                raise InputError(
                    f"The records are no longer at {path}. With the folder that they are in now, "
                    f"run: {self._link_command(moved)}"
                )
        version = self._project.run().run_id, [path.stat().st_mtime_ns for path in paths]
        with self._lock:
            if self._read is None or self._read[0] != version:
                inputs = read_again(self._project.store)
                ends = find_ends(inputs.places, self._project.nodes())
                self._read = version, inputs, ends
            return self._read[1:]

    def _paths(self) -> list[str]:
        return [path for path in self._project.remembered().options.get("records") or [] if path]

    def _link_command(self, paths: Iterable[str]) -> str:
        store = self._project.name
        return shlex.join(["hiski-linker", "link", *paths, "-o", "geocoded.csv", "--store", store])
