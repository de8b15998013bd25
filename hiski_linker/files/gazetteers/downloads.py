"""What `--gazetteer auto` takes of GeoNames' files: what records name, within a budget."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.gazetteers import geonames
from hiski_linker.files.gazetteers.read import ReadOptions, read_download
from hiski_linker.gazetteer.cache import cached, key_of
from hiski_linker.gazetteer.named import NamedGazetteer
from hiski_linker.progress import Progress

# Together with the built-in gazetteer, these are prepared in the memory of a small laptop.
MOST_PLACES = 1_000_000
MOST_MEGABYTES = 200

_BUILDINGS = (
    "FRM|FRMS|FRMQ|HMSD|RNCH|EST|HSE|HSEC|CSTL|PAL|FT|ML"  # where people lived
    "|CH|MSTY|CVNT|MSSN|MSSNQ|SYG|MSQE|TMPL|CMTY|HSP"  # and were born, christened, wed and buried
    "|RUIN|ANS|HSTS"  # and what is left of such buildings
)
KEPT_TYPES = rf"^([AP](\..*)?|L\.(RGN|RGNH|AREA|LCTY)|T\.ISLS?|S\.({_BUILDINGS}))$"


@dataclass
class Downloads:
    """Each is by the country's code."""

    read: dict[str, NamedGazetteer] = field(default_factory=dict)
    cut: dict[str, int] = field(default_factory=dict)  # places that the budget had no room for
    too_large: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)  # why, and what to do


def download(need: Mapping[str, float], places_held: int, progress: Progress) -> Downloads:
    """The countries' files, the most needed first. One that cannot be had stops nothing."""
    found, room, offline = Downloads(), MOST_MEGABYTES * 10**6, ""
    for country in sorted(need, key=lambda country: (-need[country], country)):
        path = geonames.path_of(country)
        if offline and not path.exists():  # or each would wait for the same silent server
            found.failed[country] = offline
            continue
        try:
            read = read_download(country, ReadOptions(types=KEPT_TYPES), progress, room)
        except geonames.TooLargeError:
            found.too_large.append(country)
        except InputError as error:
            found.failed[country] = _reason(error)
            offline = found.failed[country] if isinstance(error, geonames.OfflineError) else offline
        else:
            name = geonames.AUTO_PREFIX + country
            found.read[country] = replace(read, name=name, origin=name)
            room -= path.stat().st_size
    _share_out(found, need, max(MOST_PLACES - places_held, 0))
    return found


def _reason(error: InputError) -> str:
    return "GeoNames has no file." if isinstance(error, geonames.NoFileError) else str(error)


def _share_out(found: Downloads, need: Mapping[str, float], room: int) -> None:
    """Each country gets room by its need, and what a small one leaves goes to the others."""
    waiting = sorted(found.read, key=lambda country: found.read[country].size / need[country])
    while waiting:
        share = int(room * (need[waiting[0]] / sum(need[country] for country in waiting)))
        whole = found.read[country := waiting.pop(0)]
        room -= min(share, whole.size)
        if share < whole.size:
            found.cut[country] = whole.size - share
            found.read[country] = _best_known(whole, share)
    found.read = {country: read for country, read in found.read.items() if read.size}


def _best_known(whole: NamedGazetteer, most: int) -> NamedGazetteer:
    """Areas, then settlements, then the rest; and of each the largest, or the most named."""

    def build() -> NamedGazetteer:
        kind = pl.col("type").str.head(1)
        merit = kind == "A", kind == "P", pl.col("population"), pl.col("alt_names").list.len()
        entries = whole.entries.sort(merit, descending=True, nulls_last=True, maintain_order=True)
        return NamedGazetteer.of(whole.name, whole.credit, entries.head(most).sort("id"))

    key = key_of("best known", whole.sha256, most)
    kept = cached(key, build, NamedGazetteer.save, NamedGazetteer.load)
    return replace(whole, size=kept.size, sha256=kept.sha256, parquet=kept.parquet)
