"""`--gazetteer auto`: the countries that matter are downloaded, and the places linked again.

Nothing reaches the network before the user's yes, and after it only the names of countries' files.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from hiski_linker.files.gazetteers import downloads, geonames
from hiski_linker.files.gazetteers.downloads import Downloads
from hiski_linker.gazetteer.countries import countries
from hiski_linker.gazetteer.named import NamedGazetteer
from hiski_linker.runs.linker import Linker
from hiski_linker.runs.needs import Needs
from hiski_linker.runs.remembered import AutoChoice
from hiski_linker.wording import counted

# A run with fewer misses than these would gain too little to be interrupted.
FEWEST_MISSES, LEAST_MISSED_SHARE = 3, 0.1
COUNTRIES_NAMED = 4  # in the note on what a download would add
_NO_COUNTRY = "Say where the places lie, as in --within Finland"


@dataclass(frozen=True)
class Chosen:
    gazetteers: list[NamedGazetteer]
    choice: AutoChoice
    notes: list[str]


def with_downloads(used: list[NamedGazetteer], linker: Linker, last: AutoChoice) -> Chosen:
    """`used`, with any downloads that the user wants: in this run, or as the store remembers."""
    request = linker.request
    if request.auto or last.is_wanted:
        return _downloaded(used, linker.needs(used), linker, last)
    if not any(each.is_built_in for each in used):
        return Chosen(used, last, [])
    needs = linker.link(used).needs()
    lacking = _lacking(needs, used)
    is_default = not request.gazetteers and all(each.is_built_in for each in used)
    gains_much = needs.misses >= max(FEWEST_MISSES, LEAST_MISSED_SHARE * needs.places)
    if request.ask and last.is_wanted is None and is_default and gains_much and lacking:
        if request.ask(_offer(needs)):
            return _downloaded(used, needs, linker, last)
        last = AutoChoice(is_wanted=False)
    return Chosen(used, last, [*_advice(needs, lacking)] if needs.misses else [])


def _lacking(needs: Needs, used: Sequence[NamedGazetteer]) -> dict[str, float]:
    held = {geonames.country_of(each) for each in used}
    return {country: need for country, need in needs.by_country.items() if country not in held}


def _downloaded(
    used: list[NamedGazetteer], needs: Needs, linker: Linker, last: AutoChoice
) -> Chosen:
    request, stored = linker.request, [*filter(geonames.is_auto, used)]
    # One that the store had and has no more was forgotten, and stays so until auto is given anew.
    earlier = [] if request.auto else last.countries
    wanted = {code: need for code, need in _lacking(needs, used).items() if code not in earlier}
    found = downloads.download(wanted, sum(each.size for each in stored), request.progress)
    others = [each for each in used if not geonames.is_auto(each)]
    # They follow the built-in one, so that a gazetteer of the user's own has the last word.
    at = next((number for number, each in enumerate(others, 1) if each.is_built_in), 0)
    own = sorted([*stored, *found.read.values()], key=lambda each: each.name)
    notes = [*_left_out(found)]
    if not needs.by_country:
        notes.append(f"--gazetteer auto cannot tell which country to download. {_NO_COUNTRY}.")
    if last.is_wanted and not request.auto:
        notes.append("The store remembers --gazetteer auto. To download no more: --forget auto.")
    taken = {*last.countries, *found.read}
    return Chosen([*others[:at], *own, *others[at:]], AutoChoice(True, sorted(taken)), notes)


def _offer(needs: Needs) -> str:
    return (
        f"{needs.misses:,} of {counted(needs.places, 'place')} are not linked. GeoNames has more "
        f"villages, farms and churches for {_with_sizes(needs.by_country)}. It would be asked "
        "only for those files, and no name from your records leaves this computer.\n"
        f"Download them ({downloads.MOST_MEGABYTES} MB at most), and link again?"
    )


def _advice(needs: Needs, lacking: dict[str, float]) -> Iterator[str]:
    start = "The built-in gazetteer lacks many small places."
    if lacking:
        more = len(lacking) - COUNTRIES_NAMED
        named = _with_sizes([*lacking][:COUNTRIES_NAMED]) + f" and {more} more" * (more > 0)
        yield f"{start} To download those of {named}, add --gazetteer auto."
    elif not needs.by_country:
        yield f"{start} {_NO_COUNTRY}, and add --gazetteer auto to download them."


def _left_out(found: Downloads) -> Iterator[str]:
    others = {code: each.of_other_types for code, each in found.read.items()}
    if any(others.values()):
        fullest = max(others, key=others.__getitem__)
        yield (
            f"Streams, hills and the like, left out of the downloads: {sum(others.values()):,}. "
            f"--gazetteer {geonames.PREFIX}{fullest} gives a whole file."
        )
    if found.cut:
        counts = ", ".join(f"{count:,} of {_name(code)}" for code, count in found.cut.items())
        yield (
            f"To stay within {downloads.MOST_PLACES:,} downloaded places, the least known were "
            f"left out: {counts}. To have them, add --gazetteer {geonames.PREFIX}{min(found.cut)}."
        )
    if codes := found.too_large:
        yield (
            f"To stay within {downloads.MOST_MEGABYTES} MB, these were left out: {_names(codes)}. "
            f"To have one, add --gazetteer {geonames.PREFIX}{codes[0]}."
        )
    for reason in dict.fromkeys(found.failed.values()):
        codes = [code for code, own in found.failed.items() if own == reason]
        yield f"Linked without a download for {_names(codes)}: {reason}"


def _with_sizes(codes: Iterable[str]) -> str:
    return ", ".join(f"{_name(code)} ({geonames.size_in_words(code)})" for code in codes)


def _names(codes: Iterable[str]) -> str:
    return ", ".join(map(_name, codes))


def _name(code: str) -> str:
    return str(countries().filter(pl.col("within") == f"country:#{code}")["name"][0])
