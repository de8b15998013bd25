"""The order in which villages are worth a person's time."""

import polars as pl
import sqlalchemy as sa

from hiski_linker.store.results import VILLAGE_ROWS
from hiski_linker.store.schema import read_frame, results, villages

# A false coordinate in a historian's table does more harm than a missing one.
FALSE_LINK_COST = 10.0

_STATUS = results.c.geo_status
_DOUBT = sa.case(
    (_STATUS == "linked", FALSE_LINK_COST * (1 - results.c.geo_probability)),
    (_STATUS != "manual", 1 - sa.func.coalesce(results.c.absent_probability, 0.0)),
    else_=0.0,
)


def _chosen(parish_id: int | None, status: str | None) -> sa.Select:
    query = VILLAGE_ROWS.where(villages.c.village.is_not(None))
    if parish_id is not None:
        query = query.where(villages.c.parish_id == parish_id)
    return query.where(_STATUS == status if status else _STATUS != "manual")


def load(
    db: sa.Connection, parish_id: int | None, status: str | None, limit: int | None
) -> pl.DataFrame:
    """The named villages by expected harm: records, times the cost-weighted chance of error."""
    harm = sa.func.coalesce(villages.c.records * _DOUBT, 0.0)
    order = (harm.desc(), villages.c.records.desc(), villages.c.village_id)
    return read_frame(db, _chosen(parish_id, status).order_by(*order).limit(limit))


def count_by_status(db: sa.Connection, parish_id: int | None) -> dict[str, int]:
    query = VILLAGE_ROWS.with_only_columns(_STATUS, sa.func.count()).group_by(_STATUS)
    query = query.where(villages.c.village.is_not(None))
    if parish_id is not None:
        query = query.where(villages.c.parish_id == parish_id)
    return {status: count for status, count in db.execute(query)}
