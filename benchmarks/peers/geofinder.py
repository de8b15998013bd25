"""GeoFinder's engine. Run this file with a Python of its own that has geodata==1.7.0.

`build` indexes a zipped GeoNames dump in FOLDER. `match` opens that index, matches each distinct
`place` of the records once, and prints the seconds that each took, as JSON.
"""

import argparse
import csv
import json
import logging
import time
import zipfile
from pathlib import Path
from typing import Any

from geodata import Geodata, Loc

QUERY_LIMIT = 50  # as in its own example


class Everything:
    """GeoFinder indexes only the countries and kinds of place that are `in` its lists."""

    def __contains__(self, _: object) -> bool:
        return True


def opened(folder: Path, countries: list[str] | None) -> Any:
    """It builds the index if there is none."""
    (folder / "cache").mkdir(exist_ok=True)
    wanted = {code.lower() for code in countries} if countries else Everything()
    engine = Geodata.Geodata(str(folder), None, False, False, {"en"}, Everything(), wanted)
    engine.open(repair_database=True, query_limit=QUERY_LIMIT)
    return engine


def build(options: argparse.Namespace) -> None:
    options.folder.mkdir(parents=True)
    with zipfile.ZipFile(options.dump) as archive:
        dump = archive.read(max(archive.infolist(), key=lambda member: member.file_size))
    (options.folder / "allCountries.txt").write_bytes(dump)
    with (options.folder / "alternateNamesV2.txt").open("w", encoding="utf-8") as file:
        for line in dump.decode().split("\n")[:-1] if options.alternate_names else ():
            number, _, _, names, *_ = line.split("\t")
            for name in filter(None, names.split(",")):
                print(0, number, "en", name, *[""] * 6, sep="\t", file=file)
    opened(options.folder, options.countries).close()


def match(options: argparse.Namespace) -> None:
    engine = opened(options.folder, options.countries)
    with options.records.open(encoding="utf-8", newline="") as file:
        records = list(csv.DictReader(file))
    answers, seconds = {}, []
    for text in dict.fromkeys(record["place"] for record in records):
        place, started = Loc.Loc(), time.perf_counter()
        found = engine.find_best_match(text, place) and place.georow_list
        seconds.append(time.perf_counter() - started)
        answers[text] = ("linked", place.lat, place.lon) if found else ("not_found", "", "")
    with options.out.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "geo_status", "geo_lat", "geo_lon"])
        writer.writerows([record["id"], *answers[record["place"]]] for record in records)
    print(json.dumps(seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for work, paths in ((build, ("dump", "folder")), (match, ("folder", "records", "out"))):
        command = commands.add_parser(work.__name__)
        command.set_defaults(work=work)
        for path in paths:
            command.add_argument(path, type=Path)
        command.add_argument("--countries", nargs="+", help="two-letter codes; by default all")
        if work is build:
            command.add_argument("--alternate-names", action="store_true")
    options = parser.parse_args()
    logging.disable()
    options.work(options)


if __name__ == "__main__":
    main()
