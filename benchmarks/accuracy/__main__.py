"""Score every method on every set in a folder. docs/accuracy.md explains the figures."""

import argparse
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.accuracy import calibration, finland, generated, scoring
from benchmarks.accuracy.scoring import link
from benchmarks.markdown import print_table
from hiski_linker.graphs.methods import METHODS

PARTS = ("methods", "finland", "generated")
WITH_PROBABILITIES = ("joint", "paper")


def geocode(folder: Path, method: str) -> pl.DataFrame:
    if method != "splink":
        return link(folder, method=method)
    from benchmarks.peers import splink_names

    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out.csv")
        splink_names.link(str(folder / "records.csv"), str(folder / "gazetteer.csv"), str(out))
        return scoring.read(out)


def compare_methods(sets: list[Path], methods: list[str], plot: Path) -> None:
    rows, scored = [], {}
    for folder in sets:
        truth = scoring.read(folder / "truth.csv")
        for method in methods:
            table = geocode(folder, method)
            rows.append({"set": folder.name, "method": method, **scoring.score(table, folder)})
            if method in WITH_PROBABILITIES:
                scored.setdefault(folder.name, {})[method] = scoring.with_error(table, truth)
    print_table("Methods", rows)
    if scored:
        calibration.draw(scored, plot)
        print(f"The calibration plot is {plot}.\n")


def study_finland(folder: Path, sample: int | None) -> None:
    whole = link(folder)
    helped = link(folder, parishes=folder / "parishes.csv")
    print_table(
        "Recorded parish points",
        [
            {"--parishes": given, **scoring.score(table, folder)}
            for given, table in (("no", whole), ("yes", helped))
        ],
    )
    print_table("Parishes outside the gazetteer", [finland.linked_outside(folder, whole)])
    saaminki = {"Sääminki km": finland.saaminki_error_km(folder)}
    print_table("Parishes placed", [finland.parishes_placed(folder) | saaminki])
    print_table("Parish spellings", [finland.parish_spellings(folder)])
    print_table("Church book rows", finland.church_book_rows(folder))
    print_table("One parish at a time", finland.parishes_alone(folder, whole, sample))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    add = parser.add_argument
    add(
        "data", type=Path, help="a set (records.csv, gazetteer.csv, truth.csv), or a folder of sets"
    )
    add("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
    add("--methods", nargs="+", choices=[*METHODS, "splink"], default=[*METHODS, "splink"])
    add("--plot", type=Path, default=Path("calibration.png"))
    add("--alone", type=int, metavar="N", help="link a seeded sample of N parishes alone, not all")
    add("--villages", type=int, default=5000, help="in each generated country")
    options = parser.parse_args(arguments)
    found = [*options.data.glob("truth.csv"), *options.data.glob("*/truth.csv")]
    sets = sorted(truth.parent for truth in found)
    if not sets:
        parser.error(f"neither {options.data} nor a folder in it has a truth.csv")
    if "methods" in options.only:
        compare_methods(sets, options.methods, options.plot)
    if "finland" in options.only:
        for folder in sets:
            if folder.name == "finland":
                study_finland(folder, options.alone)
    if "generated" in options.only:
        print_table("Generated countries: old spellings", generated.old_spellings(options.villages))
        print_table("Generated countries: farms", generated.farms(options.villages))


if __name__ == "__main__":
    main()
