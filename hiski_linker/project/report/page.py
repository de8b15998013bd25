"""Gather what the report says, and fill in its template."""

from typing import Any

import polars as pl
import sqlalchemy as sa
from jinja2 import Environment, PackageLoader

from hiski_linker.project.decision_text import verdict_text
from hiski_linker.project.doubts import SURE_ENOUGH, parishes_by_doubt
from hiski_linker.project.report.atlas import Sheet, dots, labels
from hiski_linker.project.stored_run import StoredRun, label
from hiski_linker.store import decisions, gazetteers, results
from hiski_linker.wording import counted, percent

STATUSES = {
    "linked": ("Linked", "One entry of the gazetteer is likely enough."),
    "manual": ("Decided", "A person decided, or the records gave a point."),
    "ambiguous": ("Ambiguous", "Probably in the gazetteer, but no one entry is likely enough."),
    "not_found": ("Not found", "Probably not in the gazetteer, or not named in the records."),
}
# Longer tables belong in an export.
MOST_ROWS = 200
MOST_SPELLINGS = 24


def report_page(db: sa.Connection, stored: StoredRun) -> str:
    villages, parishes = results.load_villages(db), parishes_by_doubt(results.load_parishes(db))
    parishes = parishes.filter(pl.col("parish").is_not_null())
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True
    )
    templates.filters |= {"percent": percent, "counted": counted, "number": "{:,}".format}
    templates.filters |= {"label": label, "verdict": verdict_text}
    return templates.get_template("report.html").render(
        run=stored.run,
        villages=villages.height,
        records=villages["records"].sum(),
        parishes=parishes.height,
        statuses=_statuses(villages),
        **_sureness(villages),
        map=_map(villages, parishes, stored.entries(db)),
        spellings=stored.run.model.get("spellings", [])[:MOST_SPELLINGS],
        doubtful=parishes.drop_nulls("doubt").to_dicts(),
        decisions=decisions.history(db).filter("in_force").reverse().to_dicts(),
        gazetteers=gazetteers.catalogue(db).drop_nulls("position").to_dicts(),
        most_rows=MOST_ROWS,
    )


def _statuses(villages: pl.DataFrame) -> list[dict[str, Any]]:
    rows = []
    for status, (name, meaning) in STATUSES.items():
        some = villages.filter(geo_status=status)
        counts = {"villages": some.height, "records": some["records"].sum()}
        rows.append({"status": status, "name": name, "meaning": meaning, **counts})
    return rows


def _sureness(villages: pl.DataFrame) -> dict[str, Any]:
    chance = villages.filter(geo_status="linked")["geo_probability"]
    unsure = (chance < SURE_ENOUGH).sum()
    return {"unsure": unsure, "links": chance.len(), "expected_false": round((1 - chance).sum())}


def _map(
    villages: pl.DataFrame, parishes: pl.DataFrame, entries: pl.DataFrame
) -> dict[str, Any] | None:
    villages, parishes = villages.drop_nulls("geo_lat"), parishes.drop_nulls("geo_lat")
    points = pl.concat(rows.select("geo_lat", "geo_lon") for rows in (villages, parishes))
    if points.is_empty():
        return None
    sheet = Sheet.around(points.to_numpy())
    own = sheet.place(villages.filter(pl.col("geo_status").is_in(["linked", "manual"])))
    sure = pl.col("geo_probability") >= SURE_ENOUGH
    placed = sheet.place(parishes)
    return {
        "sheet": sheet,
        "backdrop": sheet.backdrop(entries),
        # Dots shrink as they crowd.
        "dot": round(min(8, max(2.4, 260 / (own.height + 1) ** 0.5)), 1),
        "sure": dots(own.filter(sure, geo_status="linked")),
        "unsure": dots(own.filter(~sure, geo_status="linked")),
        "manual": dots(own.filter(geo_status="manual")),
        "parishes": placed.to_dicts(),
        "labels": labels(placed),
    }
