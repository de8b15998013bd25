"""A family tree as a table, with a row for each place of an event."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.gedcom.document import Document, Line, read_records
from hiski_linker.files.gedcom.places import Point, is_located_by_us, name_to_link, point_of
from hiski_linker.files.table import ROW, Table

_EVENTS = {
    **{"BIRT": "birth", "CHR": "christening", "BAPM": "baptism", "CHRA": "adult christening"},
    **{"DEAT": "death", "BURI": "burial", "CREM": "cremation", "PROB": "probate", "WILL": "will"},
    **{"MARR": "marriage", "MARB": "banns", "MARC": "marriage contract", "ENGA": "engagement"},
    **{"MARL": "marriage licence", "MARS": "marriage settlement", "ANUL": "annulment"},
    **{"DIV": "divorce", "DIVF": "divorce filed", "ADOP": "adoption", "CENS": "census"},
    **{"RESI": "residence", "EMIG": "emigration", "IMMI": "immigration", "OCCU": "occupation"},
    **{"NATU": "naturalisation", "CONF": "confirmation", "FCOM": "first communion"},
    **{"EDUC": "education", "GRAD": "graduation", "RETI": "retirement", "ORDN": "ordination"},
    **{"PROP": "property", "RELI": "religion", "TITL": "title", "BLES": "blessing"},
    **{"BARM": "bar mitzvah", "BASM": "bas mitzvah", "EVEN": "event", "FACT": "fact"},
}
_SHOWN = ("person", "event", "date", "place", "record")
_ROLES = {"place": "PLAC", "lat": "LATI", "lon": "LONG", "tie": "same person"}


@dataclass(frozen=True, slots=True)
class Place:
    line: Line  # the PLAC
    record: str  # the id of the person, family or source
    people: tuple[str, ...]
    event: str
    date: str


@dataclass
class Tree:
    document: Document
    places: list[Place] = field(default_factory=list)
    form: str = ""
    names: dict[str, str] = field(default_factory=dict)
    # The points that some programs keep in records of their own, by the record's id and place.
    defined: dict[str, Point] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def known_point(self, place: Line) -> Point | None:
        """An earlier run's point is no evidence, or each run would build on the last's guesses."""
        defined = self.defined.get(place.text("_LOC")) or self.defined.get(place.text())
        return (None if is_located_by_us(place) else point_of(place)) or defined


def read_tree(document: Document, encoding: str | None = None) -> Tree:
    text, notes = document.decoded(encoding)
    tree = Tree(document, notes=list(notes))
    strays: list[int] = []
    for record in read_records(text, document.name, strays):
        if record.tag == "HEAD":
            tree.form = record.text("PLAC", "FORM")
            continue
        if record.tag == "INDI":
            tree.names[record.id] = " ".join(record.text("NAME").replace("/", " ").split())
        elif record.tag.startswith("_"):
            owner = record.find("PLAC") or record
            if point := None if is_located_by_us(owner) else point_of(owner):
                tree.defined |= {key: point for key in (record.id, owner.text()) if key}
        tree.places += _places(record)
    tree.places.sort(key=lambda place: place.line.number)
    if strays:
        tree.notes.append(_note(tree, "lines that are not GEDCOM, and were passed over", strays))
    return tree


def _places(record: Line) -> Iterator[Place]:
    spouses = (line.text() for line in record.children if line.tag in ("HUSB", "WIFE"))
    people = (record.id,) if record.tag == "INDI" else tuple(spouses)
    waiting = [record]
    while waiting:
        event = waiting.pop()
        waiting += (line for line in event.children if line.children)
        for line in event.children:
            if line.tag == "PLAC" and line.text().strip(", "):
                kind = event.text("TYPE") if event.tag in ("EVEN", "FACT") else ""
                name = kind or _EVENTS.get(event.tag, event.tag)
                yield Place(line, record.id, people, name, event.text("DATE"))


def read_events(document: Document, encoding: str | None) -> Table:
    """Each row is numbered as the line of its PLAC."""
    tree = read_tree(document, encoding)
    if not tree.places:
        raise InputError(f"{document.name} has no PLAC lines. Export the tree with its places.")
    own = zlib.crc32(document.data)  # two trees use the same ids for different people
    schema = {
        ROW: pl.UInt32,
        **dict.fromkeys((*_SHOWN, _ROLES["place"], _ROLES["tie"]), pl.String),
        **dict.fromkeys((_ROLES["lat"], _ROLES["lon"]), pl.Float64),
    }
    rows = pl.DataFrame([_row(tree, place, own) for place in tree.places], schema, orient="row")
    rows = rows.with_columns(pl.col(pl.String).str.normalize().replace("", None))
    lines = [place.line for place in tree.places]
    remarks = {
        "places that are remarks and not names, and got no point": rows[ROW]
        .filter(rows[_ROLES["place"]].is_null())
        .to_list(),
        "places that an earlier run located, which keep their MAP but were linked by name": [
            line.number for line in lines if is_located_by_us(line)
        ],
        "places whose MAP holds no usable point, and is left as it is": [
            line.number for line in lines if line.find("MAP") and not point_of(line)
        ],
    }
    notes = (_note(tree, remark, numbers) for remark, numbers in remarks.items() if numbers)
    return Table(
        document.name,
        rows.lazy(),
        rows.height,
        {name: name for name in _SHOWN},
        notes=(*tree.notes, *notes),
        roles={**_ROLES, "date": "date"},
        hidden=tuple(_ROLES.values()),
        tree=tree,
    )


def _row(tree: Tree, place: Place, own: int) -> tuple[object, ...]:
    line, people = place.line, [person for person in place.people if person in tree.names]
    return (
        line.number,
        " and ".join(filter(None, map(tree.names.get, people))),
        place.event,
        place.date,
        line.text(),
        place.record.strip("@"),
        name_to_link(line.text(), line.text("FORM") or tree.form),
        "|".join(f"{own}{person}" for person in people),
        *(tree.known_point(line) or (None, None)),
    )


def _note(tree: Tree, remark: str, numbers: list[int]) -> str:
    return f"{tree.document.name}: {remark}: {len(numbers):,}, such as line {numbers[0]:,}."
