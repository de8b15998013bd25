"""Which parishes a person should look at."""

import polars as pl

# Below this, more than one link or placement in ten is wrong.
SURE_ENOUGH = 0.9
# With fewer than one in this many villages linked, the gazetteer is thin there or the point is off.
VILLAGES_FOR_A_LINK = 5


def parishes_by_doubt(parishes: pl.DataFrame) -> pl.DataFrame:
    """All parishes with their `doubt` in words, or null. The doubtful and big come first."""
    status = pl.col("geo_status")
    doubt = (
        pl.when((status == "manual") | pl.col("parish").is_null())
        .then(None)
        .when("contradicted")
        .then(pl.lit("Its villages lie far from its recorded point"))
        .when(status == "ambiguous")
        .then(pl.lit("More than one position fits"))
        .when(status == "not_found")
        .then(pl.lit("The gazetteer does not seem to cover it"))
        .when(pl.col("geo_probability") < SURE_ENOUGH)
        .then(pl.lit("Placed, on thin evidence"))
        .when(pl.col("villages") > VILLAGES_FOR_A_LINK * pl.col("linked").clip(1))
        .then(pl.lit("Few of its villages were found"))
    )
    return parishes.with_columns(doubt=doubt).sort(
        pl.col("doubt").is_null(), -pl.col("records"), "parish_id"
    )
