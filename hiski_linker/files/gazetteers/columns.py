"""Which column of a gazetteer is what: as the user says, or by its header and its values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.tables.headers import header_key
from hiski_linker.files.tables.table import Table

OPTION = "--gazetteer-columns"
ROLES = (
    *("name", "id", "lat", "lon", "wkt", "type", "alt_names"),
    *("population", "within", "start", "end"),
)
SHAPEFILE_LETTERS = 10  # it cuts its headers to so many bytes
SAMPLE_CELLS = 200


def check_roles(given: Mapping[str, str]) -> None:
    if unknown := given.keys() - set(ROLES):
        raise InputError(f"{OPTION} has no role {min(unknown)!r}. Use: {', '.join(ROLES)}.")
    if ("lat" in given) != ("lon" in given):
        raise InputError(f"{OPTION} needs both lat and lon, or neither.")


@dataclass(frozen=True)
class Columns:
    """Finds a table's columns. `given` has the user's header for each role, or several with +."""

    table: Table
    given: Mapping[str, str]

    def named(self, role: str) -> list[str]:
        """The columns that the user gave for the role, of those that this table has."""
        header = self.given.get(role)
        if header is None:
            return []
        whole = self.table.find([header])
        return (
            [whole] if whole else [*filter(None, (self.table.find([h]) for h in header.split("+")))]
        )

    def find(
        self, role: str, usual: Sequence[str], fits: Callable[[pl.Series], bool] | None = None
    ) -> str | None:
        """The role's given column, or else the first with a usual header and fitting values."""
        if named := self.named(role):
            return named[0]
        taken = {column for other in self.given for column in self.named(other)}
        for header in usual:
            found = [column for column in self.headed(header) if column not in taken]
            found = [column for column in found if fits is None or fits(self.sample(column))]
            if len(found) > 1 and role in ("name", "id", "lat", "lon"):
                raise InputError(
                    f"{self.table.name}: the columns {' and '.join(map(repr, found))} could both "
                    f"be {header!r}. Say which, as in {OPTION} {role}={found[0]}."
                )
            if found:
                return found[0]
        return None

    def headed(self, header: str) -> list[str]:
        """The columns with that header. `id` is preferred to `@id`, and either to a cut one."""
        key = header_key(header)
        found = self._by_key.get(key, [])
        written = self.table.headers
        plain = [name for name in found if written.get(name, name).strip().lower() == header]
        return plain or found or [name for name, cut in self._cut.items() if key.startswith(cut)]

    def sample(self, column: str) -> pl.Series:
        """Some of the column's filled cells as text, from all down the table."""
        cells = self.table.frame[column].drop_nulls()
        if cells.dtype == pl.List:
            cells = cells.list.first()
        if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object, pl.Duration):
            return pl.Series(dtype=pl.String)
        cells = cells.cast(pl.String)
        cells = cells.filter(cells != "")
        return cells.gather_every(len(cells) // SAMPLE_CELLS + 1).str.strip_chars()

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for column in self.table.columns:
            found.setdefault(header_key(self.table.headers.get(column, column)), []).append(column)
        # Wikidata has an address under `country`, and its name under `countryLabel`.
        labels = (column for column in self.table.columns if column.endswith("Label"))
        for column in labels:
            found[header_key(column.removesuffix("Label")) or "label"] = [column]
        return found

    @cached_property
    def _cut(self) -> dict[str, str]:
        keys = {name: header_key(name) for name in self.table.columns}
        return {
            name: key
            for name, key in keys.items()
            if len(name.encode()) == SHAPEFILE_LETTERS and len(key) >= SHAPEFILE_LETTERS - 2
        }

    def lacks(self, what: str, example: str) -> InputError:
        remedy = f"Say which is which, as in {OPTION} {example}"
        if any(name.replace(",", ".").strip("-.0123456789 ") == "" for name in self.table.columns):
            remedy = f"If that is a row of data, add a header above it. {remedy}"
        return self.table.lacks(what, remedy + ".")


def mostly(pattern: str) -> Callable[[pl.Series], bool]:
    return lambda cells: 2 * cells.str.contains(pattern).sum() > len(cells)


are_addresses = mostly(r"^<?(https?://|urn:)")
_are_no_names = mostly(r"^(<?https?://|urn:|[\W\d]*$|(\p{Lu}\.? ?){2,3}$)")


def are_names(cells: pl.Series) -> bool:
    """Not blanks, addresses, numbers or people's initials."""
    return len(cells) > 0 and not _are_no_names(cells)


def are_words(cells: pl.Series) -> bool:
    """As `are_names`, but NY and FI will do."""
    return mostly(r"\p{L}")(cells) and not are_addresses(cells)
