"""Which differences between two written names mean nothing."""

import polars as pl


def identity(name: pl.Expr) -> pl.Expr:
    """A name less its case, stray spaces and Unicode composition. Blank becomes ''."""
    return (
        name.fill_null("")
        .str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_all(r"[\p{Cf}\x00]", "")
        .str.replace_all(r"\s+", " ")
        .str.strip_chars()
    )


def plain_code(name: pl.Expr) -> pl.Expr:
    """An id less its leading zeros: 0366 is 366."""
    return name.str.replace(r"^0+(\d)", "${1}")


def words(name: pl.Expr) -> pl.Expr:
    """A name as lower-case words with single spaces between them, and no punctuation."""
    return (
        name.str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_all(r"['’ʼ`´?\p{Cf}]", "")
        .str.replace_all(r"[^\w ][\W_]*| \W+|_+", " ")
        .str.strip_chars()
    )


def unspaced(name_words: pl.Expr) -> pl.Expr:
    """The text that is compared: Iso Niemi is Isoniemi."""
    return name_words.str.replace_all(" ", "", literal=True)


def unaccented(text: pl.Expr) -> pl.Expr:
    return _less_marks(text).str.replace_many(*_STROKES)


def _less_marks(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFD").str.replace_all(r"[\u0300-\u036f]", "")


def sound_key(text: pl.Expr) -> pl.Expr:
    """A rough key that old and new spellings tend to share, for finding candidates."""
    return _less_marks(text).str.replace_many(*_SOUNDS, leftmost=True).str.replace_many(*_DOUBLES)


def _replacing(changes: dict[str, str]) -> list[pl.Expr]:
    """Made once, since that takes longer than replacing in a few names."""
    return [pl.lit(list(side)) for side in (changes, changes.values())]


_STROKED = {"ø": "o", "ł": "l"}
_STROKES = _replacing(_STROKED)
_DOUBLES = _replacing({letter * 2: letter for letter in "abefhiklmnoprstuv"})
_SOUNDS = _replacing(
    {
        **{
            "sch": "s",
            "ck": "k",
            "ch": "k",
            "gh": "k",
            "dh": "t",
            "th": "t",
            "ph": "f",
            "qu": "kv",
        },
        **{"ffv": "v", "ffw": "v", "fv": "v", "fw": "v", "hv": "v", "hw": "v", "w": "v"},
        **{"c": "k", "q": "k", "g": "k", "x": "ks", "z": "s", "d": "t", "y": "i", "j": "i"},
        **{"ß": "s", "ſ": "s", "æ": "a", "þ": "t", "ð": "t", **_STROKED},
    }
)
