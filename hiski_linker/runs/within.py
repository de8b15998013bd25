"""From the names that `--within` gives to areas of the gazetteer."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process, utils

from hiski_linker.errors import InputError
from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.names.forms import forms
from hiski_linker.names.normalise import sound_key, words
from hiski_linker.solver.arrays import Bools, Ints

MOST_CHOICES, NEAREST_SHOWN = 12, 5
LEAST_LIKENESS = 60  # of 100: a name less alike is no misspelling


def area_ids(texts: Sequence[str], gazetteer: Prepared) -> tuple[str, ...]:
    """Each text is an id, a name, or a name and those of wider areas: "Georgia, United States"."""
    entries = dict.fromkeys(_area(text.strip(), gazetteer) for text in texts)
    return tuple(gazetteer.id.gather(np.array([*entries], int)))


def _area(text: str, gazetteer: Prepared) -> int:
    entry, is_main = _meant(text, gazetteer)
    is_area = gazetteer.within.rank[entry] > ENTRY
    is_old = gazetteer.within.own_area[entry] >= gazetteer.areas.nested
    # Washington is the state, though counties are called so too, and Sverige is today's Sweden.
    readings = (entry[is_area & is_main], entry[is_area & ~is_old], entry[is_area])
    areas = next(filter(len, readings), entry[:0])
    if len(areas) == 1:
        return int(areas[0])
    if len(areas):
        raise InputError(
            f"--within: the gazetteer has {len(areas)} areas called {text!r}. Give the one that "
            f"you mean by its id, or with a wider area after a comma:\n{_listed(areas, gazetteer)}"
        )
    message = f"--within: the gazetteer has no country or area called {text!r}."
    if holders := gazetteer.rows(entry[:1])["within"].drop_nulls().to_list():
        message += f" It has a place of that name in {holders[0]}."
    if len(nearest := _nearest(text, gazetteer)):
        listed = _listed(nearest, gazetteer)
        raise InputError(f"{message} Give a wider area, or one of these:\n{listed}")
    raise InputError(f"{message} Check the spelling, or give a wider area.")


def _meant(text: str, gazetteer: Prepared) -> tuple[Ints, Bools]:
    """The entries that a text may mean, the best-known first, and whether by their main names."""
    if (by_id := gazetteer.rows_of_ids(pl.Series([text])))[0] >= 0:
        return by_id, np.array([True])
    entry, is_main = _called(text, gazetteer)
    if len(entry) or "," not in text:
        return entry, is_main
    name, *wider = text.split(",")
    entry, is_main = _called(name, gazetteer)
    for part in wider:
        holders, area = _called(part, gazetteer)[0], gazetteer.within.area[entry]
        held = gazetteer.holds(holders.repeat(len(area)), np.tile(area, len(holders)))
        kept = held.reshape(len(holders), len(area)).any(axis=0)
        entry, is_main = entry[kept], is_main[kept]
    return entry, is_main


def _called(name: str, gazetteer: Prepared) -> tuple[Ints, Bools]:
    names, asked = gazetteer.names, pl.select(words=words(pl.lit(name)), most_dropped=0)
    whole = forms(asked, written=False).head(1).select("text", key=sound_key(pl.col("text")))
    texts = np.unique(names.index.near(whole["key"].to_numpy(), 0)[1])
    texts = texts[names.forms.texts.gather(texts).is_in(whole["text"].implode()).to_numpy()]
    rows = names.of_texts(texts, names.bearers(texts))[1]
    rows = rows[names.forms.is_kind(rows, "whole", "phrase")]
    found = pl.DataFrame(
        {"entry": names.forms.owner[rows], "is_main": ~names.alternate[names.forms.name[rows]]}
    )
    found = found.group_by("entry", maintain_order=True).max()
    return found["entry"].to_numpy(), found["is_main"].to_numpy()


def _nearest(text: str, gazetteer: Prepared) -> Ints:
    """The areas whose names are most like it, and of equals the widest."""
    rank = gazetteer.within.rank
    areas = np.flatnonzero(rank > ENTRY)
    areas = areas[np.argsort(-rank[areas], kind="stable")]
    best = process.extract(
        text.split(",")[0],
        gazetteer.name.gather(areas).to_list(),
        scorer=fuzz.ratio,
        processor=utils.default_process,
        limit=NEAREST_SHOWN,
        score_cutoff=LEAST_LIKENESS,
    )
    return areas[[row for _, _, row in best]]


def _listed(areas: Ints, gazetteer: Prepared) -> str:
    whole = pl.concat_str("name", "within", separator=", ", ignore_nulls=True)
    rows = gazetteer.rows(areas[:MOST_CHOICES]).select(whole, "id").rows()
    lines = [f"  {name} (id {identifier})" for name, identifier in rows]
    if len(areas) > MOST_CHOICES:
        lines.append(f"  and {len(areas) - MOST_CHOICES:,} more")
    return "\n".join(lines)
