"""The order in which villages are worth a person's time."""

import polars as pl
import sqlalchemy as sa

from hiski_linker.store.results import VILLAGE_ROWS
from hiski_linker.store.schema import read_frame, results, villages

# A false coordinate in a historian's table does more harm than a missing one. A higher cost finds
# few more false links, and pushes the ambiguous villages out of the first tenth of the queue.
FALSE_LINK_COST = 5.0

_DOUBT = sa.case(
    (results.c.geo_status == "linked", FALSE_LINK_COST * (1 - results.c.geo_probability)),
    (results.c.geo_status != "manual", 1 - sa.func.coalesce(results.c.absent_probability, 0.0)),
    else_=0.0,
)


def _named(parish_id: int | None) -> sa.Select:
    """A blank village needs no review, unless all are blank and the parishes are what is linked."""
    any_named = sa.exists().where(villages.alias().c.village.is_not(None))
    query = VILLAGE_ROWS.where(villages.c.village.is_not(None) | ~any_named)
    return query if parish_id is None else query.where(villages.c.parish_id == parish_id)


def load(
    db: sa.Connection, parish_id: int | None, status: str | None, limit: int | None
) -> pl.DataFrame:
    """The named villages by expected harm: records, times the cost-weighted chance of error."""
    harm = sa.func.coalesce(villages.c.records * _DOUBT, 0.0)
    order = (harm.desc(), villages.c.records.desc(), villages.c.village_id)
    wanted = results.c.geo_status == status if status else results.c.geo_status != "manual"
    return read_frame(db, _named(parish_id).where(wanted).order_by(*order).limit(limit))


def count_by_status(db: sa.Connection, parish_id: int | None) -> dict[str, int]:
    query = _named(parish_id).with_only_columns(results.c.geo_status, sa.func.count())
    return dict(db.execute(query.group_by(results.c.geo_status)).all())
