"""Which wider places a person should look at before those in them."""

import polars as pl

# Below this, more than one link or placement in ten is wrong.
SURE_ENOUGH = 0.9
# With fewer than one in this many places linked, the gazetteer is thin there or the point is off.
PLACES_FOR_A_LINK = 5


def doubt() -> pl.Expr:
    """Of a node with its `children` and `linked_children` counted: in words, or null."""
    status = pl.col("geo_status")
    few_found = pl.col("children") > PLACES_FOR_A_LINK * pl.col("linked_children").clip(1)
    # An older store has no results for regions.
    unsolved = (pl.col("level") == "region") & pl.col("absent_probability").is_null()
    return (
        pl.when((status == "manual") | (pl.col("children") == 0))
        .then(None)
        .when("contradicted")
        .then(pl.lit("Its places lie far from its recorded point"))
        .when(status == "ambiguous")
        .then(pl.lit("More than one position fits"))
        .when((status == "not_found") & unsolved)
        .then(None)
        .when(status == "not_found")
        .then(pl.lit("The gazetteer does not seem to cover it"))
        .when(pl.col("geo_probability") < SURE_ENOUGH)
        .then(pl.lit("Placed, on thin evidence"))
        .when(few_found)
        .then(pl.lit("Few of its places were found"))
    )
