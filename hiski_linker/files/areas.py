"""Which areas hold each row of a gazetteer, as its columns say."""

import polars as pl

from hiski_linker.files.table import Table

ADMIN_LEVELS = (4, 3, 2, 1)
# Not PCLH, nor ADM1H and its like: the codes of a past area are those of today's that hold it.
_COUNTRY_CODES = ("PCLI", "PCLD", "PCLF", "PCLS", "PCL", "TERR", "PCLIX")


def geonames_areas(table: Table) -> pl.DataFrame:
    """`within` and `is_area` from GeoNames' codes."""
    kinds = {f"admin{level}": [f"ADM{level}"] for level in ADMIN_LEVELS}
    kinds["country"] = [*_COUNTRY_CODES]
    codes = {kind: table.text(table.find([f"{kind} code"])) for kind in kinds}
    # Namibia's code is how other tables write a blank.
    if column := table.find(["country code"]):
        codes["country"] = table.frame[column].cast(pl.String).str.strip_chars()
    frame = pl.DataFrame({**codes, "feature": table.text(table.find(["feature code"]))})
    parts, is_area, wider = [], pl.lit(False), [code for own in kinds.values() for code in own]
    for kind, own in kinds.items():
        wider = wider[len(own) :]
        given = ~pl.col(kind).is_in(["", "00"]) & ~pl.col("feature").is_in(wider).fill_null(False)
        parts.append(pl.when(given).then(f"{kind}:#" + pl.col(kind)))
        is_area |= given & pl.col("feature").is_in(own)
    return frame.select(
        within=pl.concat_str(parts, separator="|", ignore_nulls=True).replace("", None),
        is_area=is_area.fill_null(False),
    )
