"""What only the Finnish set can measure: parishes, small files and raw spellings."""

import random
from pathlib import Path

import polars as pl
from scipy.spatial import KDTree

import hiski_linker
from benchmarks.accuracy import scoring
from benchmarks.accuracy.scoring import KM, LINKED, NEAR_KM, link, percent, read, with_error
from hiski_linker.names.normalise import identity
from hiski_linker.solver.geometry import to_space

OUTSIDE_KM = 10  # a parish this far from every entry is outside the gazetteer
FEWEST_VILLAGES_ALONE = 10
DEGREES_IN_200_KM = 1.8

CHURCH_BOOK_ANSWERS = {  # model-labelled
    "Karckula": "Karkkula",
    "Mallux": "Mallusjoki",
    "Packas": "Pakaa",
    "Jerfvis": "Järvikylä",
    "Hetana": "Hietana",
    "Ruha": "Ruha",
}


def _outside(folder: Path) -> pl.Expr:
    parishes, entries = scoring.parish_points(folder), read(folder / "gazetteer.csv")
    tree = KDTree(to_space(entries["lat", "lon"].to_numpy()))
    nearest_km = tree.query(to_space(parishes["lat", "lon"].to_numpy()))[0]
    return pl.col("parish").is_in(parishes["parish"].filter(nearest_km > OUTSIDE_KM).to_list())


def linked_outside(folder: Path, table: pl.DataFrame) -> dict[str, float]:
    """Links for villages whose parish the gazetteer does not reach. Nearly all are false."""
    outside = table.filter(_outside(folder))
    return {
        "parishes": outside["parish"].n_unique(),
        "villages": len(outside),
        "linked": percent(outside, LINKED),
    }


def _located(folder: Path, gazetteer: pl.DataFrame) -> pl.DataFrame:
    located = hiski_linker.locate_parishes(read(folder / "records.csv"), gazetteer).table
    return with_error(located, scoring.parish_points(folder), on="parish")


def parishes_placed(folder: Path) -> dict[str, float]:
    """The other parishes, against their recorded points, which the run does not see."""
    inside = _located(folder, read(folder / "gazetteer.csv")).filter(~_outside(folder))
    return {
        "parishes": len(inside),
        "within 25 km": percent(inside, KM <= NEAR_KM),
        "median km": round(inside.select(KM.median()).item(), 1),
    }


def saaminki_error_km(folder: Path) -> float:
    """The paper's case: the entries that bear the parish's name lie 200 km from its villages."""
    shift = (pl.col("name") == "Sääminki") * DEGREES_IN_200_KM
    moved = read(folder / "gazetteer.csv").with_columns(pl.col("lat") + shift)
    return round(_located(folder, moved).filter(parish="Sääminki")["km"].item(), 1)


def parishes_alone(
    folder: Path, whole: pl.DataFrame, sample: int | None
) -> list[dict[str, object]]:
    """The same parishes in the whole run, and each linked as a file of its own."""
    records, truth = read(folder / "records.csv"), read(folder / "truth.csv")
    large = records.filter(pl.len().over("parish") >= FEWEST_VILLAGES_ALONE)
    files = large.partition_by("parish")
    files = random.Random(0).sample(files, min(sample or len(files), len(files)))
    alone = pl.concat(link(folder, file) for file in files)
    together = whole.join(alone, on="id", how="semi")
    return [
        {"run": run, "parishes": len(files), **scoring.against_truth(table, truth)}
        for run, table in (("whole file", together), ("each alone", alone))
    ]


def parish_spellings(folder: Path) -> dict[str, float]:
    """Parish names as clerks wrote them, matched to the table of parishes."""
    spellings = read(folder / "parish_spellings.csv")
    result = hiski_linker.link(
        spellings.select(parish="written"),
        scoring.prepared(folder / "gazetteer.csv"),
        parishes=folder / "parishes.csv",
    )
    matches = result.villages.join(result.parishes, on="parish_id", suffix="_merged").select(
        "listed_as", written=identity(pl.col("parish"))
    )
    matched = spellings.with_columns(identity(pl.col("written"))).join(
        matches, on="written", how="left"
    )
    return {
        "spellings": len(matched),
        "resolved": percent(matched, pl.col("listed_as").is_not_null()),
        "rightly": percent(
            matched.drop_nulls("listed_as"), pl.col("listed_as") == pl.col("parish")
        ),
    }


def church_book_rows(folder: Path) -> list[dict[str, object]]:
    """Six village cells as HisKi shows them. A namesake in another parish does not count."""
    rows = link(folder, read(folder / "church_book_rows.csv"), parishes=folder / "parishes.csv")
    rows = with_error(rows, scoring.parish_points(folder), on="parish")
    outcomes = []
    for written, meant in CHURCH_BOOK_ANSWERS.items():
        row = rows.filter(village=written).row(0, named=True)
        outcomes.append(
            {
                "written": written,
                "meant": meant,
                "linked to": row["geo_name"],
                "probability": row["geo_probability"],
                "right": row["geo_name"] == meant and row["km"] <= NEAR_KM,
            }
        )
    return outcomes
