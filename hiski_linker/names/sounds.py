"""What is known of letters before anything is learnt: which are accented, and which sound alike."""

import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np

from hiski_linker.names.letters import Letters
from hiski_linker.solver.arrays import Ints, frozen

LETTER_BITS = 12  # holds the alphabets up to Tibetan; later scripts share the upper half
VOWEL = 1
_ALIKE = (
    "aeiouyjæøœıаеиоуыэюяіѣѵйъьєαεηιουω",
    *("ckqgx", "dtþð", "bp", "vwf", "szßſ", "mn", "lłr"),
    *("кгх", "дт", "бп", "вфѳ", "сзц", "шжщч", "мн", "лр", "σς"),
)


@frozen
class Sounds:
    """Tables over letter codes."""

    unaccented: Ints
    family: Ints  # equal for letters that sound alike; VOWEL for vowels


@cache
def sounds() -> Sounds:
    unaccented = np.arange(1 << LETTER_BITS, dtype=np.int16)
    for point in range(0xC0, 0x530):
        unaccented[point + 1] = ord(unicodedata.normalize("NFD", chr(point))[0]) + 1
    unaccented[[ord("ø") + 1, ord("ł") + 1]] = ord("o") + 1, ord("l") + 1
    family = np.arange(1 << LETTER_BITS, dtype=np.int16) + len(_ALIKE) + VOWEL
    for number, letters in enumerate(_ALIKE, VOWEL):
        family[[ord(letter) + 1 for letter in letters]] = number
    return Sounds(unaccented, family[unaccented])


def short_letters(names: Iterable[str]) -> Letters:
    """Names in codes of LETTER_BITS bits, so that a letter and its context fit one integer."""
    letters = Letters.of(names)
    half = 1 << (LETTER_BITS - 1)
    codes = np.where(letters.codes < 2 * half, letters.codes, letters.codes % half + half)
    return Letters(codes.astype(np.int16), letters.starts, letters.lengths)
