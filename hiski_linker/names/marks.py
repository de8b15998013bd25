"""What clerks and indexers write in a name cell besides the name."""

import polars as pl

from hiski_linker.names.normalise import identity, words

_DITTO = (
    r"^(ib(id(em)?|m)?|idem|d[:.]? ?o|dit+o|sam+a|samm?a (by|kylä)|s:m?ma|ebenda|desgl)\W*$|^id\.$"
)
_UNKNOWN = r"^[\W_]*(unknown|not known|n/a|tuntematon|ei tiedossa|okänd|unbekannt)?[\W_]*$"
_CHURCH_VILLAGE = (
    r"^(kir(k|ck)on ?[kc]ylä|kirk(ko)? ?kylä|k ?kylä|kk|(kyrc?ki?[oe]?|kirc?ko) ?b(y|yn|yen|ij))$"
)
_BETWEEN_NAMES = r"[()\[\],;/=]|\b(eli|eller|alias|als|seu|sive|vel|or|ent|nyk|l)\.? "


def readings(names: pl.Series) -> pl.DataFrame:
    """The names that each cell offers: `name` (its position) and `words`, in the cell's order.

    "Torittu (eli Äijänen)" offers two. A period, a ditto mark and "unknown" offer none.
    """
    cell = identity(pl.col("cell").str.replace(r"(?s)\\K.*", ""))
    parts = cell.str.replace_all(_BETWEEN_NAMES, "|").str.split("|")
    return (
        pl.DataFrame({"cell": names})
        .select(pl.int_range(pl.len()).alias("name"), parts.alias("part"))
        .explode("part")
        .filter(
            pl.col("part").str.contains(r"\p{L}"),
            ~names_nothing(pl.col("part")),
        )
        .select("name", words=words(pl.col("part")))
        .unique(maintain_order=True)
    )


def names_nothing(cell: pl.Expr) -> pl.Expr:
    """Whether a cell is only a ditto mark, punctuation or a word for "unknown"."""
    text = identity(cell)
    return cell.is_not_null() & text.str.strip_chars(" ?").str.contains(f"{_DITTO}|{_UNKNOWN}")


def is_church_village(name_words: pl.Expr) -> pl.Expr:
    """Whether a name only says "the village with the church", as every parish has."""
    return name_words.str.contains(_CHURCH_VILLAGE)
