"""Match the records' parish names to the user's table of parishes. In doubt, match nothing."""

from collections import defaultdict

import numpy as np
import polars as pl

from hiski_linker.gazetteer.names import entry_names
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.tables import LISTED_PARISHES
from hiski_linker.names.aliases import abbreviated, respelt
from hiski_linker.names.normalise import identity, plain_code, unspaced, words
from hiski_linker.solver.geometry import great_circle_km

SAME_PARISH_KM = 25.0  # a gazetteer entry this near a parish's point may lend it other names
VOCABULARY = 20_000  # gazetteer names enough to show what names look like
# Words that say only "parish". Those for a town and for its country parish tell two apart.
_PARISH_WORD = (
    r"[ ,]+(so[ck]+e?n|s[:.]?n?|ka?p+(el+)?|cap+(el+)?|f(ö|o)rs(aml(ing)?)?|seurak(unta)?|srk"
    r"|pit(äj?ä?)?|kappeli|parish)[.:]*$"
)
_FINNISH_FROM = r"([aeiouyäö])[sl]t[aä]$"
Found = list[set[int]]


def match_parishes(
    written: pl.DataFrame, listed: pl.DataFrame | None, gazetteer: Prepared
) -> pl.DataFrame:
    """For each `region` and `parish` that is matched: their identities, and its listed row."""
    asked = written.select(_identities("region", "parish")).unique().sort(pl.all())
    asked = asked.filter(pl.col("parish_is") != "")
    table = pl.DataFrame(schema=LISTED_PARISHES) if listed is None else listed
    table = table.sort("name", "region", "id", "lat", "lon").with_columns(_identities("region"))
    rows = _match(asked, table, gazetteer) if len(table) and len(asked) else [None] * len(asked)
    table = table.select(
        listed=pl.int_range(pl.len()),
        listed_as="name",
        listed_region="region_is",
        recorded_lat="lat",
        recorded_lon="lon",
    )
    matched = asked.with_columns(listed=pl.Series(rows, dtype=pl.Int64)).join(table, on="listed")
    # One name in two regions is two parishes, and a table that does not say which has neither.
    region = pl.col("region_is")
    regions = region.filter(region != "").n_unique().over("listed")
    return matched.filter((regions <= 1) | (region == pl.col("listed_region"))).drop(
        "listed_region"
    )


def _identities(*columns: str) -> list[pl.Expr]:
    return [identity(pl.col(column)).alias(f"{column}_is") for column in columns]


def _match(asked: pl.DataFrame, table: pl.DataFrame, prepared: Prepared) -> list[int | None]:
    entries = prepared.entries.filter(~prepared.is_added)
    regions = table["region_is"].to_list()
    known_regions = set(regions) - {""}
    wanted = [region if region in known_regions else "" for region in asked["region_is"]]
    found: Found = [set() for _ in wanted]

    def offer(suggestions: Found) -> None:
        """Earlier evidence stands. Later evidence fills a gap, or chooses among the earlier."""
        for number, rows in enumerate(suggestions):
            rows = {
                row for row in rows if not wanted[number] or regions[row] in ("", wanted[number])
            }
            found[number] = (found[number] & rows or found[number]) if found[number] else rows

    name = pl.col("parish_is")
    numbered = table.with_columns(owner=pl.int_range(pl.len()))
    alternates = numbered.select("owner", name="alt_names").explode("name").drop_nulls()
    for names, column in ((numbered, "name"), (alternates, "name"), (numbered, "id")):
        offer(_look_up(asked, plain_code(name), names, plain_code(identity(pl.col(column)))))
    own = entry_names(table).select("owner", "words")
    # Korpisalon seurakunta is Korpisalo.
    titled = own.filter(pl.col("words").str.contains(_PARISH_WORD))
    titled = titled.with_columns(pl.col("words").str.replace(_PARISH_WORD, ""))
    untitled = pl.concat([titled, titled.with_columns(pl.col("words").str.strip_suffix("n"))])
    gazetteer = entry_names(entries)
    aliases = pl.concat([own, untitled, _lent_names(own, table, gazetteer, entries)])
    aliases = aliases.select("owner", text=unspaced(pl.col("words"))).unique().sort("text", "owner")
    bare = name.str.replace(_PARISH_WORD, "").str.replace(_FINNISH_FROM, "${1}")
    for form in (name, bare):
        unmatched = [not rows for rows in found]
        for names, text in ((own, unspaced(pl.col("words"))), (aliases, pl.col("text"))):
            hits = _look_up(asked, unspaced(words(form)), names, text)
            offer([rows if free else set() for rows, free in zip(hits, unmatched, strict=True)])
    # A name that the gazetteer knows as it stands is a place of its own, and no slip for another.
    is_place = words(bare).is_in(gazetteer["words"].implode())
    left = asked.select(number=pl.int_range(pl.len()), bare=bare, text=unspaced(words(bare)))
    left = left.filter(
        pl.Series([not rows for rows in found]) & ~asked.select(is_place).to_series()
    )
    if len(left) and len(aliases):
        offer(_guesses(left, aliases, gazetteer, len(found)))
    return [min(rows) if len(rows) == 1 else None for rows in found]


def _guesses(
    left: pl.DataFrame, aliases: pl.DataFrame, gazetteer: pl.DataFrame, count: int
) -> Found:
    names, owners = aliases["text"], aliases["owner"].to_list()
    vocabulary = gazetteer["words"].gather_every(1 + len(gazetteer) // VOCABULARY)
    shortened = abbreviated(left["bare"].to_list(), names, owners)
    spelt = respelt(left["text"], names, owners, pl.concat([names, vocabulary]))
    found: Found = [set() for _ in range(count)]
    # The 3rd and 7th battalions are two parishes, and so are Pyhäjärvi and Pyhäjärvi Vl.
    exact = left["text"].str.contains(r"\d|^.{0,4}$").to_numpy()  # and a short name says too little
    phrase = left["bare"].str.contains(" ").to_numpy()
    for place, number in enumerate(left["number"]):
        if not exact[place]:
            row = None if phrase[place] else spelt[place]
            found[number] = shortened[place] or ({row} if row is not None else set())
    return found


def _lent_names(
    own: pl.DataFrame, table: pl.DataFrame, gazetteer: pl.DataFrame, entries: pl.DataFrame
) -> pl.DataFrame:
    """The other names of the gazetteer entries that bear a listed parish's name, near its point."""
    names = gazetteer.select("words", entry="owner")
    pairs = own.join(names, on="words")
    a = table[pairs["owner"]].select("lat", "lon").to_numpy().astype(float)
    b = entries[pairs["entry"]].select("lat", "lon").to_numpy()
    near = pairs.filter(np.nan_to_num(great_circle_km(a, b)) <= SAME_PARISH_KM)
    lent = near.select("owner", "entry").join(names, on="entry").select("owner", "words")
    # A town that swallowed its neighbour lists that name too, yet the two were different parishes.
    main = gazetteer.filter(~pl.col("alternate")).select("words", entry="owner")
    others = lent.join(main, on="words").join(near, on=["owner", "entry"], how="anti")
    return lent.join(others, on=["owner", "words"], how="anti")


def _look_up(asked: pl.DataFrame, key: pl.Expr, names: pl.DataFrame, name_key: pl.Expr) -> Found:
    owners: dict[str, set[int]] = defaultdict(set)
    for owner, value in names.select("owner", name_key).iter_rows():
        if value:
            owners[value].add(owner)
    return [owners[value] for value in asked.select(key).to_series()]
