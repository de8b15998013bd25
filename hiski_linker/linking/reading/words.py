"""What the words of a part say by themselves, with no gazetteer."""

import re
from typing import NamedTuple

from hiski_linker.names import vocabulary
from hiski_linker.names.vocabulary import any_of

_OTHER_NAME = rf"[;/=,]| [-–—] |(?:^| ){any_of(vocabulary.OTHER_NAME_WORDS)}\.? "
_HYPHENATED = any_of([word for word in vocabulary.JOINING_WORDS if word[2:]])
_JOINS = rf" {any_of(vocabulary.JOINING_WORDS)}\.? |-{_HYPHENATED}-"
_AREA_FIRST = rf" (?={any_of(vocabulary.AREA_FIRST_WORDS)}\.? \S)"
_LEADING = rf"^{any_of(vocabulary.LEADING_WORDS)}\.? +"
MARKED = rf"[()\[\]]|{_OTHER_NAME}|{_JOINS}|{_LEADING}"
"""A part without this is one run of words."""

_KIND_WORD = any_of((*vocabulary.BUILDING_WORDS, *vocabulary.AREA_WORDS, *vocabulary.TOWN_WORDS))
MAY_SAY_MORE = rf"[\s\d-]|^{_KIND_WORD}$|{any_of(vocabulary.BUILDING_ENDINGS)}$"
"""A run of words without this is a name, and nothing else."""

_BRACKET = re.compile(r"[(\[]([^()\[\]]*)(?:[)\]]|$)")
_LETTER = re.compile(r"[^\W\d_]")
_NUMBER = r"[^\w\s]*\d[\d\W]*[a-z]?\W*"
_REMARK = re.compile(
    rf"(?:^| )(?:{any_of(vocabulary.REMARK_WORDS)}\W* ?)*{_NUMBER}(?= |$)"
    rf"|(?:^| )\d+\w\w {any_of(vocabulary.REMARK_WORDS)}(?= |$)"
)
_BUILDING = re.compile(
    rf"\b{any_of(vocabulary.BUILDING_WORDS)}\b|\w{any_of(vocabulary.BUILDING_ENDINGS)}\b"
    rf"|^{any_of(vocabulary.STREET_FIRST_WORDS)}\W+\w"
    rf"|^{any_of(vocabulary.DEDICATIONS).replace(' ', '[ -]')}\b"
)
_SEAT = re.compile(
    rf"\W*\b{any_of(vocabulary.SEAT_WORDS)}\b\W*(?:{any_of(vocabulary.ARTICLES)}\W+)*"
)
_CHURCH_VILLAGE = re.compile("|".join(vocabulary.CHURCH_VILLAGE_PATTERNS))
_SAINT = re.compile(rf"^{any_of(('st', *vocabulary.SHORT_WORDS['st']))}\b")
_GENERIC = any_of(
    (
        *(*vocabulary.AREA_WORDS, *vocabulary.TOWN_WORDS, *vocabulary.ARTICLES),
        *(*vocabulary.GENERIC_WORDS, *vocabulary.CONTRAST_BITS, *vocabulary.SHORT_WORDS["st"]),
    )
)
_ONLY_GENERIC = re.compile(rf"(?:\W*{_GENERIC}\b)+\W*")
_COMPASS = re.compile(rf"(?:\W*{any_of(vocabulary.COMPASS_WORDS)}\b)+\W*")
_OPEN_END = re.compile(
    rf"\b{any_of((*vocabulary.LEADING_WORDS, *vocabulary.ARTICLES, *vocabulary.RIVER_WORDS))}\W*$"
)


class Marked(NamedTuple):
    """A part as its brackets and its joining words divide it."""

    names: list[str]  # rival names of the place itself
    whole: list[str]  # and the same with their wider places, which may be one name
    wider: list[str]  # narrowest first
    bracketed: bool  # the first wider place may as well be another name


def by_marks(part: str) -> Marked:
    pieces = [piece.strip(" ,") for piece in _BRACKET.split(part)]
    if not _LETTER.search(pieces[0]):  # it starts with a bracket
        pieces = (
            [" ".join(pieces[:3]).strip()] if _LETTER.search("".join(pieces[2:3])) else pieces[1:]
        )
    own, *after = pieces or [""]
    others = [text for text in after if re.match(_OTHER_NAME, text)]
    after = [text for text in after if text not in others and re.search(r"\w", text)]
    after = [text for text in after if not _CHURCH_VILLAGE.fullmatch(text)]  # only a remark here
    names, whole, wider = [], [], list[str]()
    for name in re.split(_OTHER_NAME, ";".join([own, *others])):
        first, *above = _joined(name)
        names.append(first)
        whole += [name] if first != name.strip() else []
        wider = wider or above
    bracketed = bool(after) and not wider and not re.match(_LEADING, after[0])
    wider += (name for text in after for piece in text.split(",") for name in _joined(piece))
    return Marked(names, whole, list(filter(None, wider)), bracketed)


def _joined(text: str) -> list[str]:
    return re.split(f"{_JOINS}|{_AREA_FIRST}", re.sub(rf"{_LEADING}(?=\S)", "", text.strip()))


def without_remarks(text: str) -> str:
    """Less any house number, postcode, ward or number of a record."""
    return _REMARK.sub("", text).strip()


def is_building(text: str) -> bool:
    return bool(_BUILDING.search(text))


def ends_as_building(text: str) -> bool:
    return is_building(text.rpartition(" ")[2])


def village_of(text: str) -> str:
    """The name that a castle, an abbey or the like may have from its village, or ""."""
    return _SEAT.sub(" ", text).strip() if _SEAT.search(text) else ""


def is_dedicated(text: str) -> bool:
    return bool(_SAINT.match(text))


def is_direction(text: str) -> bool:
    return bool(_COMPASS.fullmatch(text))


def may_stand_alone(text: str) -> bool:
    """Whether the first words of a longer name could be a name themselves."""
    return not _ONLY_GENERIC.fullmatch(text) and not _OPEN_END.search(text)


def is_generic(text: str) -> bool:
    """Whether it has only kind words and the like. One letter is a code."""
    return len(text) > 3 and bool(_ONLY_GENERIC.fullmatch(text))


def is_kind_word(text: str) -> bool:
    return bool(re.fullmatch(_KIND_WORD, text.strip(".")))


def is_numbered(text: str) -> bool:
    """As a house is. A postcode is longer."""
    return bool(re.match(r"\d{1,3}[a-z]? ", text))


def is_river_word(word: str) -> bool:
    return word in vocabulary.RIVER_WORDS
