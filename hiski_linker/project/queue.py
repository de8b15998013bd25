"""The order in which places are worth a person's time."""

from typing import TypedDict

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.linking.tables import LEVELS
from hiski_linker.linking.tree.paths import node_of
from hiski_linker.project.naming import Names, Place
from hiski_linker.project.search import plain_words
from hiski_linker.project.stored_run import StoredRun

STATUSES = ("linked", "ambiguous", "not_found", "manual")

# A false coordinate in a historian's table does more harm than a missing one. A higher cost finds
# few more false links, and pushes the ambiguous villages out of the first tenth of the queue.
FALSE_LINK_COST = 5.0


class Filters(TypedDict, total=False):
    """docs/decisions.md describes each."""

    within: Place | int | Names | None
    status: str | None
    level: str | None
    text: str | None
    min_probability: float | None
    rejected: bool
    wider: bool
    doubtful: bool
    audit: bool


def matching(stored: StoredRun, filters: Filters, sample: pl.DataFrame | None) -> pl.DataFrame:
    """The places that pass all the filters but `status`, in the order in which to look at them."""
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    rows = stored.places.filter(_conditions(stored, filters))
    if sample is not None:
        drawn = sample.select("number", node_of(sample, stored.nodes))
        return rows.join(drawn, on="node_id").sort("number").drop("number")
    order = [-pl.col("records") * _doubt(), -pl.col("records"), pl.col("node_id")]
    if filters.get("wider") or filters.get("doubtful"):
        order[0] = pl.col("doubt").is_null()
    if typed := _typed(filters):
        name = plain_words(pl.col("name"))
        order[:0] = [name != " ".join(typed), ~name.str.contains(typed[0], literal=True)]
    return rows.sort(order)


def of_status(rows: pl.DataFrame, filters: Filters) -> pl.DataFrame:
    """By default the undecided, unless places are being looked up and not worked through."""
    status = filters.get("status")
    if status not in (None, "all", *STATUSES):
        raise InputError(f"There is no status {status!r}. Choose from {', '.join(STATUSES)}.")
    if status in STATUSES:
        return rows.filter(geo_status=status)
    everything = status or any(filters.get(name) for name in ("text", "audit", "wider"))
    return rows if everything else rows.filter(pl.col("geo_status") != "manual")


def _doubt() -> pl.Expr:
    """The chance of error, weighted by its cost."""
    return (
        pl.when(geo_status="linked")
        .then(FALSE_LINK_COST * (1 - pl.col("geo_probability")))
        .when(pl.col("geo_status") != "manual")
        .then(1 - pl.col("absent_probability").fill_null(0))
        .fill_null(0)
    )


def _conditions(stored: StoredRun, filters: Filters) -> list[pl.Expr]:
    conditions: list[pl.Expr] = []
    if (within := filters.get("within")) is not None:
        conditions.append(pl.lit(_inside(stored.nodes, stored.finder.find(within))))
    if level := filters.get("level"):
        if level not in LEVELS:
            raise InputError(f"There is no level {level!r}. Choose from {', '.join(LEVELS)}.")
        conditions.append(pl.coalesce("level", "geo_level") == level)
    if (least := filters.get("min_probability")) is not None:
        conditions.append(pl.col("geo_probability") >= least)
    if filters.get("text"):
        conditions.append(pl.lit(bool(_typed(filters))))
        conditions += (
            plain_words(pl.col("path")).str.contains(word, literal=True) for word in _typed(filters)
        )
    flags = {
        "rejected": pl.col("rejections") > 0,
        "wider": pl.col("children") > 0,
        "doubtful": pl.col("doubt").is_not_null(),
    }
    conditions += (condition for name, condition in flags.items() if filters.get(name))
    if not any(filters.get(name) for name in (*flags, "level", "text")):
        conditions.append((pl.col("own_records") > 0) | (pl.col("level") == "village"))
    return conditions


def _inside(nodes: pl.DataFrame, node_id: int) -> pl.Series:
    """The node, its other spellings, and all below them."""
    main = nodes["same_as"].fill_null(nodes["node_id"])
    inside, above = main == main[node_id], nodes["parent_id"]
    while above.count():
        inside |= (main.gather(above) == main[node_id]).fill_null(False)
        above = nodes["parent_id"].gather(above)
    return inside


def _typed(filters: Filters) -> list[str]:
    return pl.select(plain_words(pl.lit(filters.get("text") or ""))).item().split()
