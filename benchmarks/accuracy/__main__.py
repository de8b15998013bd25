"""Score every method on every set in a folder. docs/accuracy.md explains the figures."""

import argparse
from pathlib import Path

from benchmarks.accuracy import calibration, conditions, finland, generated, methods, scoring
from benchmarks.accuracy.scoring import link
from benchmarks.markdown import print_table

PARTS = ("methods", "doubt", "ties", "finland", "generated")
WITH_PROBABILITIES = ("joint", "paper")


def compare_methods(sets: list[Path], names: list[str], geofinder: Path | None, plot: Path) -> None:
    rows, scored = [], {}
    for folder in sets:
        truth = scoring.read(folder / "truth.csv")
        is_right = scoring.KM.le(scoring.right_km(folder))
        for method, table in methods.geocode(folder, names, geofinder):
            rows.append({"set": folder.name, "method": method, **scoring.score(table, folder)})
            if method in WITH_PROBABILITIES:
                known = scoring.with_error(table, truth).with_columns(right=is_right)
                scored.setdefault(folder.name, {})[method] = known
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
    add("data", type=Path, help="a set (a folder with records.csv and truth.csv), or one of sets")
    add("--sets", nargs="+", metavar="NAME", help="those to score, if not all")
    add("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
    add("--methods", nargs="+", choices=methods.NAMES, default=methods.NAMES)
    add("--geofinder", type=Path, metavar="PYTHON", help="an interpreter that has geodata 1.7.0")
    add("--plot", type=Path, default=Path("calibration.png"))
    add("--alone", type=int, metavar="N", help="link a seeded sample of N parishes alone, not all")
    add("--villages", type=int, default=5000, help="in each generated country")
    options = parser.parse_args(arguments)
    found = [*options.data.glob("truth.csv"), *options.data.glob("*/truth.csv")]
    # Sets that share a gazetteer come together, so that it is prepared once.
    sets = sorted((truth.parent for truth in found), key=lambda s: (scoring.is_written(s), s))
    if not sets:
        parser.error(f"neither {options.data} nor a folder in it has a truth.csv")
    if unknown := set(options.sets or ()) - {folder.name for folder in sets}:
        parser.error(f"{options.data} has no set named {min(unknown)}")
    sets = [folder for folder in sets if not options.sets or folder.name in options.sets]
    if "methods" in options.only:
        compare_methods(sets, options.methods, options.geofinder, options.plot)
    if "doubt" in options.only:
        print_table("Doubt", (row for folder in sets for row in conditions.doubt(folder)))
    if "ties" in options.only:
        print_table("Ties", (row for folder in sets for row in conditions.ties(folder)))
    if "finland" in options.only:
        for folder in sets:
            if folder.name == "finland":
                study_finland(folder, options.alone)
    if "generated" in options.only:
        print_table("Generated countries: old spellings", generated.old_spellings(options.villages))
        print_table("Generated countries: farms", generated.farms(options.villages))


if __name__ == "__main__":
    main()
