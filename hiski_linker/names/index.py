"""Many names with their forms, as arrays."""

from dataclasses import replace

import numpy as np
import polars as pl

from hiski_linker.names.affixes import Affixes
from hiski_linker.names.forms import forms, kinds_among
from hiski_linker.names.normalise import sound_key
from hiski_linker.names.texts import Keep, Texts, hashes, in_batches, slices
from hiski_linker.names.vocabulary import contrasts
from hiski_linker.solver.arrays import Bools, Ints, frozen, offsets_of, runs_of

ALL = slice(None)
_SOUND_KEY = sound_key(pl.first())


@frozen
class Forms:
    """One row for each form of each name, sorted by the place that bears it."""

    owner: Ints
    name: Ints  # the row of the names that it is a form of
    kind: Ints  # positions in KINDS
    affix: Ints  # positions in `affixes`
    text: Ints  # positions in `texts`
    contrast: Ints  # the sides that its whole name takes: see `vocabulary.contrasts`
    affixes: Affixes
    texts: Texts  # distinct
    sound_keys: Texts  # of each text
    offsets: Ints  # of each owner's rows

    def is_kind(self, rows: Ints | slice, *kinds: str) -> Bools:
        return kinds_among(kinds)[self.kind[rows]]

    def lose_words(self, rows: Ints | slice) -> Bools:
        """Whether each has lost more than a generic word."""
        return self.affixes.loses_words[self.affix[rows]]

    def of_owners(self, owners: Ints) -> tuple[Ints, Ints]:
        """All forms of these owners: the position in `owners` of each, and its row."""
        return runs_of(self.offsets, owners)

    def widened(self, keep: Keep) -> "Forms":
        """With numbers of 64 bits, which can be packed in pairs."""
        numbers = ("owner", "name", "affix", "text")
        return replace(self, **{n: keep(getattr(self, n).astype(np.int64)) for n in numbers})


def index_forms(names: pl.DataFrame, owners: int, written: bool) -> tuple[Forms, pl.Series]:
    """The forms of `names` (owner, words, most_dropped), and the words of each."""
    table = _sorted_forms(names.with_row_index("name"), written)
    (labels, affix), (texts, text) = distinct(table["affix"]), distinct(table["text"])
    affixes = Affixes.of(labels)
    owner, name = (table[column].to_numpy().astype(np.int64) for column in ("owner", "name"))
    return Forms(
        *(owner, name, affixes.kind[affix], affix, text, table["contrast"].to_numpy()),
        *(affixes, Texts.of(texts), _sound_keys(texts), offsets_of(owner, owners)),
    ), table["words"]


def index_many_forms(names: pl.DataFrame, owners: int, keep: Keep) -> Forms:
    """As `index_forms` for a gazetteer, with numbers of 32 bits. This empties `names`."""
    batches = _batches(names, owners)
    release(names)
    return _joined(batches, owners, keep)


def release(table: pl.DataFrame) -> None:
    """Free a table's memory, whoever else refers to it."""
    for column in table.columns:
        table.drop_in_place(column)


def _sorted_forms(names: pl.DataFrame, written: bool) -> pl.DataFrame:
    numbered = names.select_seq(
        pl.col("owner", "name").cast(pl.Int32), "words", "most_dropped", "^keeps_start$"
    )
    return forms(numbered.hstack([contrasts(names["words"])]), written).sort(
        "owner", maintain_order=True
    )


@frozen
class _Batch:
    rows: pl.DataFrame  # as the fields of Forms, but `text` and `affix` are positions in `values`
    values: dict[str, pl.Series]

    @classmethod
    def of(cls, table: pl.DataFrame) -> "_Batch":
        rows, values = table["owner", "name", "contrast"], {}
        for column in ("affix", "text"):
            example, position = _by_hash(table[column])
            rows = rows.with_columns(pl.Series(column, position))
            values[column] = table[column].gather(example)
        return cls(rows, values)


def _batches(names: pl.DataFrame, owners: int) -> list[_Batch]:
    owner = names["owner"].to_numpy()
    order, offsets = np.argsort(owner, kind="stable").astype(np.uint32), offsets_of(owner, owners)

    def batch(own: slice) -> _Batch:
        rows = order[offsets[own.start] : offsets[own.stop]]
        return _Batch.of(_sorted_forms(names[rows].with_columns(name=rows), written=False))

    return in_batches(batch, owners)


def _joined(batches: list[_Batch], owners: int, keep: Keep) -> Forms:
    """This empties the batches."""
    labels, affix = _renumbered(batches, "affix")
    affixes = keep(Affixes.of(labels.all()))
    texts, text = _renumbered(batches, "text")
    keys = keep(Texts.joined(in_batches(lambda rows: _sound_keys(texts.part(rows)), len(texts))))
    owner, name, contrast = (
        np.concatenate([batch.rows.drop_in_place(column).to_numpy() for batch in batches])
        for column in ("owner", "name", "contrast")
    )
    return Forms(
        *(owner, name, keep(affixes.kind[affix]), affix, text, keep(contrast)),
        *(affixes, keep(texts), keys, keep(offsets_of(owner, owners))),
    )


def _sound_keys(texts: pl.Series) -> Texts:
    return Texts.of(texts.to_frame().select_seq(_SOUND_KEY).to_series())


def _renumbered(batches: list[_Batch], column: str) -> tuple[Texts, Ints]:
    """A column's distinct values through all batches, and each row's position among them."""
    firsts = np.cumsum([0, *(len(batch.values[column]) for batch in batches)])
    values = pl.concat([batch.values.pop(column) for batch in batches], rechunk=True)
    example, position = _by_hash(values)
    texts = Texts.joined(Texts.of(values.gather(example[rows])) for rows in slices(len(example)))
    del values, example
    rows = (batch.rows.drop_in_place(column).to_numpy() for batch in batches)
    found = [position[first:][own] for first, own in zip(firsts, rows, strict=False)]
    return texts, np.concatenate(found)


def positions(wanted: pl.Series, among: pl.Series) -> Ints:
    """Where each wanted value is among distinct ones, or -1."""
    known = among.to_frame("value").with_row_index("row")
    found = wanted.to_frame("value").join(known, on="value", how="left", maintain_order="left")
    return found["row"].cast(pl.Int64).fill_null(-1).to_numpy()


def distinct(values: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct values, in an order that does not depend on theirs, and each value's place."""
    example, position = _by_hash(values)
    return values[example], position.astype(np.int64)


def _by_hash(values: pl.Series) -> tuple[Ints, Ints]:
    """A row for each distinct value, and each value's position among those."""
    keys = hashes(values)
    order = np.argsort(keys).astype(np.uint32)
    keys = keys[order]
    is_first = np.ones(len(order), bool)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
    position = np.empty(len(order), np.int32)
    position[order] = np.cumsum(is_first, dtype=np.int32) - 1
    return order[is_first], position
