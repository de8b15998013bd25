"""The reading of each part of a cell, in which every word is accounted for.

A word belongs to the place's own name or to a wider place's, or else it is a kind word, a remark or
a building's. What is left over is a place that the gazetteer lacks, inside the rest.
"""

from collections.abc import Collection, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from hiski_linker.gazetteer.areas import COUNTY, STATE
from hiski_linker.linking.reading import words
from hiski_linker.linking.reading.whole_names import WholeNames
from hiski_linker.names.normalise import identity
from hiski_linker.names.vocabulary import CAPITAL_REMARKS
from hiski_linker.solver.arrays import Bools

MOST_WIDER = 5  # places that one part may add
MOST_WORDS = 14  # of a part that is read word by word: a longer one is a sentence
LONGEST_JOINING = 6  # letters of an unknown word between a place and one that holds it

_TEXT, _CAPITALS = pl.col("text"), "|".join(CAPITAL_REMARKS).upper()
_OWN = identity(
    _TEXT.str.replace(r"(?s)\\K.*", "").str.replace(rf"(\p{{Ll}}) (?:{_CAPITALS})$", "${1}")
)
_MARKS = {
    "marked": _TEXT.str.contains(words.MARKED),
    "more": _TEXT.str.contains(words.MAY_SAY_MORE),
}


class Reading(NamedTuple):
    names: list[str]  # rival names of the place itself, which may lose words
    whole: list[str]  # and those that may lose none
    wider: list[str]  # the places that it adds, narrowest first
    bracketed: bool = False  # the first of those may as well be another name
    is_building: bool = False  # in a town, whose link it takes unless the gazetteer has it
    repeats: bool = False  # the next part


class Part(NamedTuple):
    text: str
    above: str  # the text of its parent
    beyond: str  # and of that one's
    is_free: bool  # of a level, so that it may be divided where nothing marks it
    is_wider: bool  # than a village, so that it adds no places


def read_parts(
    names: pl.Series, parent: list[int], is_free: Bools, is_wider: Bools, known: WholeNames
) -> list[Reading]:
    """A `parent` of -1 is none."""
    texts = names.to_frame("text").select_seq(_OWN).with_columns_seq(**_MARKS)
    is_marked, says_more = (texts[name].to_numpy() for name in _MARKS)
    text, parent = [*texts["text"].to_list(), ""], [*parent, -1]
    readings = [
        Reading([own], [], [], repeats=free and own == text[above] != "")
        for own, above, free in zip(text, parent, is_free.tolist(), strict=False)
    ]
    asked = {
        row: Part(
            text[row], text[parent[row]], text[parent[parent[row]]], is_free[row], is_wider[row]
        )
        for row in (is_marked | is_free & says_more).nonzero()[0].tolist()
        if not readings[row].repeats
    }
    reader = _Reader(known, asked.values())
    for row, part in asked.items():
        readings[row] = reader.read(*part)
    return readings


class _Division(NamedTuple):
    """A run of words as places, finest first. The better of two is the greater."""

    held: int  # of the places, those that the next one holds
    named: int  # words that belong to a whole name
    listed: int  # less one for each place, and for each that is not listed letter for letter
    places: tuple[str, ...]


class _Reader:
    def __init__(self, known: WholeNames, asked: Collection[Part]) -> None:
        self._known, self._by_marks = known, cache(words.by_marks)
        self._divided = cache(self._best_division)
        known.look_up(text for part in asked for text in part[:3])
        free = {text for part in asked if part.is_free for text in part[:3]}
        known.look_up(run for text in free for run in self._runs(text))

    def _runs(self, text: str) -> Iterator[str]:
        """All that may be asked about a part."""
        marked = self._by_marks(text)
        yield from (words.village_of(text), *marked.whole)
        for piece in () if self._known.is_listed(text) else (*marked.names, *marked.wider):
            own = words.without_remarks(piece).split()
            yield from (piece, " ".join(own))
            for end in range(len(own) + 1 if len(own) <= MOST_WORDS else 0):
                for run in (" ".join(own[start:end]) for start in range(end)):
                    yield from (run, words.village_of(run))

    def read(self, text: str, above: str, beyond: str, is_free: bool, is_wider: bool) -> Reading:
        known = self._known
        if known.is_listed(text) and not set(text) & set(";=,"):
            reading = Reading([text], [], [])
        else:
            reading = Reading(*self._by_marks(text))
            reading = self._by_names(reading, above) if is_free else reading
        wider = [] if is_wider else reading.wider[:MOST_WIDER]
        if wider and wider[-1] == above:  # "Wing (Rutland)" in Rutland adds nothing
            wider = wider[:-1]
        reading = reading._replace(wider=wider, bracketed=reading.bracketed and bool(wider))
        if not is_free:
            return reading
        parent, grandparent, *_ = *wider, *self._places_of(above), *self._places_of(beyond), "", ""
        return self._as_building(reading, parent, grandparent, words.is_numbered(text))

    def _places_of(self, text: str) -> list[str]:
        if self._known.is_listed(text) or not text:
            return [text] if text else []
        reading = self._by_names(Reading(*self._by_marks(text)), "")
        return [*reading.names[:1], *reading.wider]

    def _by_names(self, marked: Reading, above: str) -> Reading:
        """Divide each run of words further, from the widest down."""
        known, wider, marked = self._known, list[str](), self._as_path(marked)
        for text in reversed(marked.wider):
            plain = words.without_remarks(text)
            # A number is a department's code only if it holds the place.
            is_code = not plain and known.holds(text, marked.names[0])
            holder = wider[0] if wider else above
            wider[:0] = [text] if is_code else self._places_in(plain, holder)
        first, *others = marked.names
        plain = first if known.is_listed(first) else words.without_remarks(first)
        own, *more = self._places_in(plain, wider[0] if wider else above) or [""]
        # Loosely matched, Jork in England would be any name that ends so.
        whole = list(filter(known.is_name, [*marked.whole, *([first] if more else [])]))
        return Reading([own, *others], whole, [*more, *wider], marked.bracketed and not more)

    def _as_path(self, marked: Reading) -> Reading:
        """Slashes and semicolons part a place's names, unless those hold one another."""
        known = self._known
        names = [words.without_remarks(name.strip()) for name in marked.names]
        names = list(filter(None, names))
        if len(names) < 2 or known.are_one(names[0], names[-1]):
            return marked
        first, last = known.rank(names[0]), known.rank(names[-1])
        if first >= STATE and first > last:
            names.reverse()
        elif last < COUNTY and not any(known.holds(b, a) for a, b in pairwise(names)):
            return marked
        wider = [*names[1:], *marked.wider]
        return Reading(names[:1], marked.whole, wider, bracketed=known.rank(wider[0]) < COUNTY)

    def _places_in(self, text: str, holder: str) -> list[str]:
        known = self._known
        if not text or known.is_listed(text) or text.count(" ") >= MOST_WORDS:
            return [text] if text else []
        divisions = [self._divided(text, holder)]
        run = text.split()
        for cut in range(1, len(run)):  # a town before its street, or an area before its town
            first, rest = " ".join(run[:cut]), " ".join(run[cut:])
            is_street = words.ends_as_building(rest) and not words.village_of(rest) and " " in rest
            is_street |= (
                words.is_building(rest) and rest == run[-1] and not words.is_kind_word(rest)
            )
            if known.is_listed(first) and words.may_stand_alone(first):
                if is_street and not words.is_building(first) and not holder:
                    divisions.append(_Division(0, cut, -3, (rest, first)))
                elif known.rank(first) >= COUNTY and not known.is_name(text):
                    inner = self._places_in(rest, first)
                    if known.holds(first, inner[-1]):
                        divisions.append(
                            _Division(len(inner), len(run), -2 * len(run), (*inner, first))
                        )
        return list(max(divisions).places)

    def _best_division(self, text: str, holder: str) -> _Division:
        known, run = self._known, text.split()
        found = [_Division(0, len(run) * known.is_name(text), known.is_listed(text) - 2, (text,))]
        for cut in range(1, 0 if known.is_listed(text) else len(run)):
            last = " ".join(run[cut:])
            is_generic = words.is_generic(last) and not (
                known.is_area(last, holder) and known.holds(holder, last)
            )
            if not known.is_name(last) or is_generic:
                continue
            skips = cut > 1 and len(run[cut - 1]) <= LONGEST_JOINING
            for end in (cut, cut - 1)[: 1 + skips]:
                before = self._divided(" ".join(run[:end]), last)
                inner = before.places[-1]
                is_place = len(before.places) > 1 or words.may_stand_alone(inner)
                if known.is_listed(inner) and known.rank(last) >= STATE:  # Alta Finnmark
                    is_place |= not words.is_direction(inner)
                is_held = is_place and known.holds(last, inner)
                if end < cut:
                    is_held = is_held and not words.is_river_word(run[end])
                if is_held or (end == cut and self._may_hold(last, inner, holder)):
                    found.append(
                        _Division(
                            before.held + is_held,
                            before.named + len(run) - cut,
                            before.listed + known.is_listed(last) - 2,
                            (*before.places, last),
                        )
                    )
        whole = found[0]
        return whole if whole.named and known.holds(holder, text) else max(found)

    def _may_hold(self, name: str, inner: str, holder: str) -> bool:
        """Whether the words before a name are a place in it, though no such place is known."""
        known = self._known
        if known.is_name(holder) and not known.holds(holder, name):
            return False
        if words.ends_as_building(inner) and " " in inner:
            return True
        is_area = known.is_area(name, holder) and known.is_listed(name)
        return is_area and (words.may_stand_alone(inner) or words.is_direction(inner))

    def _as_building(
        self, reading: Reading, parent: str, grandparent: str, is_numbered: bool
    ) -> Reading:
        """A building lies in the town written after it, and its saint or its gardens are no town.
        With only an area after it, it may be named after its village."""
        known, own = self._known, reading.names[0]
        if words.is_kind_word(own) and not known.holds(parent, own):
            return reading._replace(names=[], is_building=bool(parent) and words.is_building(own))
        if not parent:
            return reading
        if not own or (words.is_direction(own) and reading.wider):
            return reading._replace(names=[], is_building=not own)
        village = words.village_of(own)
        is_place = known.holds(parent, own) or (village != parent and known.holds(parent, village))
        if (
            not (words.is_building(own) or (is_numbered and known.is_town(parent, grandparent)))
            or is_place
        ):
            return reading
        if (
            known.is_town(parent, grandparent)
            or not known.is_name(parent)
            or words.is_dedicated(own)
        ):
            return reading._replace(
                names=[], whole=[*reading.names, *reading.whole], is_building=True
            )
        return reading
