"""The names under which villages and parishes are looked for, and those that entries bear."""

import polars as pl

from hiski_linker.adapters.villages.hierarchy import Hierarchy
from hiski_linker.adapters.villages.linkage import MAX_NAME_LETTERS
from hiski_linker.names.marks import is_church_village, readings
from hiski_linker.names.normalise import words


def village_readings(hierarchy: Hierarchy) -> pl.DataFrame:
    """`owner` (a village) and `words`. A church village goes by its parish's name."""
    if hierarchy.parishes_only:
        return (
            own_names(hierarchy)
            .join(hierarchy.villages, on="parish_id")
            .select("words", owner="village_id")
            .sort("owner", "words")
        )
    names = readings(hierarchy.villages["village"]).rename({"name": "owner"})
    generic = is_church_village(pl.col("words"))
    parish = pl.lit(hierarchy.villages["parish_id"]).gather(pl.col("owner"))
    churches = names.filter(generic).select("owner", parish_id=parish)
    churches = churches.join(own_names(hierarchy), on="parish_id").select("owner", "words")
    return pl.concat([names.filter(~generic), churches]).unique().sort("owner", "words")


def own_names(hierarchy: Hierarchy) -> pl.DataFrame:
    """What follows a parish's first name, as in "Framland (Leicestershire)", is no name of it."""
    firsts = [
        readings(hierarchy.parishes[column]).unique("name", keep="first")
        for column in ("parish", "listed_as")
    ]
    return pl.concat(firsts).unique().sort("name", "words").rename({"name": "parish_id"})


def entry_names(entries: pl.DataFrame) -> pl.DataFrame:
    """Each entry's distinct names, the main one first: owner, words, alternate and share."""
    numbered = entries.with_columns(owner=pl.int_range(pl.len()))
    name = pl.col("name").str.head(MAX_NAME_LETTERS)
    main = numbered.select("owner", words=words(name), alternate=False, share=1.0)
    others = (
        numbered.filter(pl.col("alt_names").list.len() > 0)
        .select("owner", name="alt_names")
        .explode("name")
        .select("owner", words=words(name), alternate=True)
        .unique(maintain_order=True)
        .filter(pl.col("words") != pl.lit(main["words"]).gather(pl.col("owner")))
        # A city with fifty foreign names is likelier than a hamlet, but not fifty times.
        .with_columns(share=1 / pl.len().over("owner").sqrt())
    )
    return pl.concat([main, others]).filter(pl.col("words") != "")
