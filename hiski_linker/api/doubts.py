"""Which parishes a person should look at."""

import polars as pl

# Below this, one placement in ten or more is wrong, and with it all of a parish's links.
SURE_ENOUGH = 0.9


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
    )
    return parishes.with_columns(doubt=doubt).sort(
        pl.col("doubt").is_null(), -pl.col("records"), "parish_id"
    )
