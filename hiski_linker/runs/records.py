"""The records behind a project, read from the user's own files. The store holds none of them."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from threading import Lock
from typing import Any

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.exports.formats import is_tree
from hiski_linker.files.records.read import OVERRULED
from hiski_linker.files.sources import split_part
from hiski_linker.files.tables.table import ROW, shown_cells
from hiski_linker.linking.tables import GEO
from hiski_linker.linking.tree.nodes import count_named, find_ends
from hiski_linker.project.decision_text import verdict_text
from hiski_linker.project.decisions import shown
from hiski_linker.project.naming import Place
from hiski_linker.project.project import StoredProject
from hiski_linker.runs.inputs import Inputs
from hiski_linker.runs.known_points import COPIES, answers_of
from hiski_linker.runs.result import staged_records, with_standard_names
from hiski_linker.runs.sources import read_again
from hiski_linker.summaries.areas import Areas, read_layers
from hiski_linker.summaries.located import Located

DECIDED = ("geo_decision", "geo_note", "geo_author")


class Records:
    """The files are read once, and again when they or the run have changed."""

    def __init__(self, project: StoredProject) -> None:
        self._project, self._lock = project, Lock()
        self._read: tuple[object, Inputs, pl.Series] | None = None

    def rows_of(self, place: Place, limit: int) -> list[dict[str, Any]]:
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
                rows = table.rows.filter(pl.select(wanted).to_series()).head(limit)
                found.append(
                    {
                        "name": Path(table.name).name,
                        "headers": ["Row", *(table.headers.get(name, name) for name in columns)],
                        "rows": shown_cells(rows.select(ROW, *columns)),
                        "total": total,
                    }
                )
        return found

    def located(self) -> Located:
        """With their answers as they now are. Frames cannot be read again, and have no dates."""
        return self._from_files() if self._paths() else Located.of_nodes(self._project.nodes())

    def _from_files(self) -> Located:
        inputs, ends = self._current()
        nodes, is_decided = self._project.nodes(), self._project.decisions().height > 0
        copied = self._project.run().about.get("copied_points")
        copies = pl.DataFrame(copied, COPIES, orient="row")
        geo = answers_of(inputs.places, nodes, ends, copies, is_decided)
        if unknown := count_named(inputs.places.filter(geo["node_id"].is_null())):
            raise InputError(
                f"The records have changed since they were linked: {unknown:,} of their "
                f"places are new. Run: {self._link_command(self._paths())}"
            )
        return Located(inputs.files, geo, nodes)

    def write(self, path: Path) -> None:
        """The records as `link` would write them now, with each place's decisions."""
        located, options = self._from_files(), self._project.remembered().options
        files = Areas(located, read_layers(options.get("areas"), options.get("crs"))).files()
        geo = located.geo.join(
            self._decided(located.nodes), "node_id", "left", maintain_order="left"
        )
        is_renamed = bool(options.get("standard_names")) and is_tree(path)
        geo = with_standard_names(
            geo.select("node_id", *GEO, OVERRULED, *DECIDED), located.nodes, is_renamed
        )
        with staged_records(files, geo.drop("node_id"), path, bool(options.get("rough_points"))):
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
