"""Which entries bear just this name, and whether the bearers of one name hold another's."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise

import numpy as np
import polars as pl

from hiski_linker.gazetteer.areas import COUNTY, ENTRY, STATE
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.gazetteer.prominence import HAMLET
from hiski_linker.gazetteer.sites import apart_km
from hiski_linker.linking.geography.prominence import WELL_KNOWN
from hiski_linker.names.forms import shortened_words
from hiski_linker.names.normalise import sound_key, unspaced, words
from hiski_linker.names.vocabulary import AREA_WORDS, ARTICLES, TOWN_WORDS, any_of
from hiski_linker.solver.arrays import Bools, Ints, offsets_of
from hiski_linker.solver.numbering import number

MOST_BEARERS, MOST_HOLDERS = 600, 40  # the best-known of a name's
NEARBY_KM = 25.0  # what is said to be in a town lies in its streets, its parish or its district
SHORTEST_SOUND = 5  # a shorter name sounds like many, and must be spelt just so
TOWN_SIZES = 100.0  # a town this many times smaller than the area of its name is seldom meant

_KIND = any_of((*AREA_WORDS, *TOWN_WORDS))
_ARTICLE = any_of(ARTICLES)
KIND_WORDS = rf"^(?:{_ARTICLE} )?(?:{_KIND} (?:{_ARTICLE} )?)+|^{_ARTICLE} |( {_KIND})+$"
_TEXT = pl.col("text")
_WORDS, _KEY = shortened_words(words(_TEXT)), sound_key(_TEXT).alias("key")
_ALSO_LESS_KIND = unspaced(_TEXT.append(_TEXT.str.replace_all(KIND_WORDS, "")))
_NOBODY = np.empty(0, np.int64)


class WholeNames:
    """A name is whole whatever its accents and its kind words, such as County."""

    def __init__(self, gazetteer: Prepared) -> None:
        self.gazetteer = gazetteer
        self._bearers: dict[str, Ints] = {"": _NOBODY}
        self._as_written: set[str] = set()
        self.holds = cache(self._holds)

    def look_up(self, texts: Iterable[str]) -> None:
        """All that will be asked about, at once."""
        new = list(set(texts) - self._bearers.keys())
        if not new:
            return
        names, table = self.gazetteer.names, pl.DataFrame({"text": new})
        asked = table.select_seq(_WORDS).select_seq(_ALSO_LESS_KIND).with_columns_seq(_KEY)
        spelt, key = (column.to_numpy() for column in asked)
        # The second half is less the kind words, which most names do not have.
        rows = np.flatnonzero((spelt != "") & (spelt != [None] * len(new) + [*spelt[: len(new)]]))
        which, text = names.index.near(key[rows], 0)
        row, is_long = rows[which], np.array([*map(len, key)]) >= SHORTEST_SOUND
        is_spelt = spelt[row] == names.forms.texts.at(text)
        sounds = key[row] == names.forms.sound_keys.at(text)
        same = np.flatnonzero(is_spelt | sounds & is_long[row])
        which, form = names.of_texts(text[same], MOST_BEARERS)
        is_whole = ~names.forms.lose_words(form)
        found, entry = same[which[is_whole]], names.forms.owner[form[is_whole]]
        self._as_written.update(new[n] for n in set(row[found[is_spelt[found]]]) if n < len(new))
        row, entry = np.divmod(number(row[found] % len(new) << 32 | entry)[0], 1 << 32)
        entry = entry[np.lexsort((-self.gazetteer.size[entry], row))]
        ends = pairwise(offsets_of(row, len(new)).tolist())
        self._bearers |= {text: entry[a:b] for text, (a, b) in zip(new, ends, strict=True)}

    def is_name(self, text: str) -> bool:
        return len(self._bearers[text]) > 0

    def is_listed(self, text: str) -> bool:
        """Whether the gazetteer has it letter for letter."""
        return text in self._as_written

    def rank(self, text: str) -> int:
        """That of its best-known bearer, or -1."""
        entry = self._bearers[text]
        return int(self.gazetteer.within.rank[entry[0]]) if len(entry) else -1

    def is_well_known(self, text: str) -> bool:
        entry = self._bearers[text][:1]
        return bool((self.gazetteer.size[entry] * HAMLET >= WELL_KNOWN).any())

    def are_one(self, text: str, other: str) -> bool:
        """Whether some place bears both names."""
        return len(np.intersect1d(self._bearers[text], self._bearers[other])) > 0

    def is_area(self, text: str, wider: str) -> bool:
        """Whether its best-known bearer is a county or more, or `wider` holds one that is."""
        entry = self._bearers[text]
        entry = entry[self.gazetteer.within.rank[entry] >= COUNTY]
        is_held = len(entry) and self.is_name(wider) and self._held(wider, entry).any()
        return bool(is_held) or self.rank(text) >= COUNTY

    def is_town(self, text: str, wider: str) -> bool:
        """Whether a settlement may well be meant, within what is called `wider`."""
        entry, within = self._bearers[text], self.gazetteer.within
        if self.holds(wider, text):
            entry = entry[self._held(wider, entry)]
        rank, size = within.rank[entry], self.gazetteer.size[entry]
        rival = size[rank >= STATE].max(initial=0)
        return bool(((rank == ENTRY) & (size * TOWN_SIZES >= rival)).any())

    def _holds(self, wider: str, text: str) -> bool:
        entry = self._bearers[text]
        return bool(len(entry) and self.is_name(wider) and self._held(wider, entry).any())

    def _held(self, wider: str, entry: Ints) -> Bools:
        gazetteer, within = self.gazetteer, self.gazetteer.within
        holder = self._bearers[wider][:MOST_HOLDERS, None]
        is_member = gazetteer.held_once(holder, within.lies_in[entry])
        km = apart_km(gazetteer.space(holder[:, 0])[:, None], gazetteer.space(entry))
        # Distance speaks where the gazetteer does not say whether the one holds the other.
        cannot_tell = (within.own_area[holder] < 0) | (within.lies_in[entry] < 0)
        cannot_tell |= gazetteer.areas.holds(within.lies_in[entry], within.area[holder])
        is_near = cannot_tell & (km <= np.maximum(within.radius_km[holder], NEARBY_KM))
        is_narrower = (within.rank[entry] <= within.rank[holder]) & (entry != holder)
        return np.asarray(((is_member | is_near) & is_narrower).any(axis=0))
