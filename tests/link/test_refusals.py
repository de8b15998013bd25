"""A mistake gives one clear message, and changes nothing on disk."""

import re
from pathlib import Path

import polars as pl
import pytest

from hiski_linker import StoreError
from hiski_linker.linking.tables import GEO
from hiski_linker.project import saving

EARLIER = f"village,{','.join(GEO)}\n"
FILES = {
    "people.csv": "name,year\nAnna,1750\n",
    "initials.csv": "By\nJS\nMK\n",
    "twice.csv": "village,Village\nAho,Niemi\n",
    "header.csv": "village,parish\n",
    "clash.csv": "village,geo_lat\nNiemi,61\n",
    "long.csv": f"village\nNiemi\n{'a' * 201}\n",
    "ditto.csv": 'village,parish\nNiemi,A\n",A\n",A\n',
    "empty.csv": "name,lat,lon\n",
    "far.csv": "name,lat,lon\nA,60,20\nB,91,20\n",
    "text.csv": "name,lat,lon\nA,60,east\n",
    "model.json": "{}",
    "out.csv": EARLIER,
}
MISTAKES = {
    "none.csv -g gazetteer.csv": "none.csv: there is no such file",
    "records.csv -g none.csv": "none.csv: there is no such file",
    "records.csv -g none.gpkg": "none.gpkg: there is no such file",
    "people.csv -g gazetteer.csv": "people.csv has no column of places.*'name', 'year'.*--village",
    "initials.csv -g gazetteer.csv": "The cells under 'By' do not look like names",
    "twice.csv -g gazetteer.csv": "twice.csv.*could both be.*--village",
    "header.csv -g gazetteer.csv": "header.csv has no rows",
    "clash.csv -g gazetteer.csv": "clash.csv has a column 'geo_lat'.*Rename",
    "long.csv -g gazetteer.csv": "long.csv, row 3, column 'village'.*200 letters",
    "ditto.csv -g gazetteer.csv": "ditto.csv, row 3, column 'village'.*quotation mark",
    "records.csv -g empty.csv": "empty.csv has no places",
    "records.csv -g far.csv": "far.csv, row 3, column 'lat': '91'",
    "records.csv -g text.csv": "text.csv, row 2, column 'lon': 'east'",
    **{
        f"records.csv -g gazetteer.csv {options}": message
        for options, message in {
            "--village Kyla": "records.csv has no column 'Kyla'",
            "--parishes far.csv": "far.csv, row 3, column 'lat'",
            "--neighbours records.csv": "records.csv has no neighbour column",
            "--village village --village id": "--village is given twice.*groom=village",
            "--date bride=year": "no place of its own is given for 'bride'",
            "--parishes parishes.csv --parishes far.csv": "--parishes is given twice",
            "--tie person": "records.csv has no column 'person'",
            "--gazetteer-columns name": "--gazetteer-columns cannot take 'name'",
            "--forget parishs": "--forget cannot take 'parishs'",
            "--lat year": "both --lat and --lon",
            "--lat year --lon id": "records.csv, row 2, column 'year'",
            "--place-levels village,town": "--place-levels takes",
            "--method best": "joint, paper",
            "--threshold 50": "--threshold",
            "--max-edits 9": "--max-edits",
            "--model model.json": "model.json",
            "--model records.csv": "records.csv is not valid JSON",
            "--method paper --save-model new.json": "Only --method joint",
            "-o records.csv": "records.csv is also an input",
            "-o gazetteer.csv": "gazetteer.csv is also an input",
            "--parishes parishes.csv -o parishes.csv": "parishes.csv is also an input",
            "--save-model records.csv": "records.csv is also an input",
            "--save-model out.csv": "out.csv is also an input or another output",
            "--save-model new.db": "new.db is also an input or another output",
            "--store new.csv -o new.csv": "new.csv is also an input or another output",
            "--store records.csv": "records.csv",
            "-o none/out.csv": "there is no folder",
            "-o out.doc": "extension",
        }.items()
    },
}


def on_disk():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("arguments", MISTAKES)
def test_a_mistake(run, arguments):
    for name, text in FILES.items():
        Path(name).write_text(text)
    before = on_disk()
    outcome = run("link", "-o", "out.csv", "--store", "new.db", *arguments.split())
    assert outcome.code == 1
    assert re.fullmatch(f"Error: .*{MISTAKES[arguments]}.*\n", outcome.err)
    assert on_disk() == before


def test_too_many_rows_for_excel_are_refused_before_the_gazetteer_is_read(run):
    pl.select(village=pl.repeat("Niemi", 2**20)).write_parquet("many.parquet")
    outcome = run("link", "many.parquet", "-g", "none.csv", "-o", "out.xlsx")
    assert "Excel holds 1,048,575 rows, and there are 1,048,576" in outcome.err


@pytest.mark.parametrize(
    ("fault", "message"), [(StoreError("locked"), "locked"), (KeyboardInterrupt(), "Interrupted")]
)
def test_a_fault_in_the_last_step_leaves_the_earlier_output(run, monkeypatch, fault, message):
    def fail(*arguments, **options):
        raise fault

    monkeypatch.setattr(saving, "save_run", fail)
    Path("out.csv").write_text(EARLIER)
    before = on_disk()
    outcome = run(
        *("link", "records.csv", "-g", "gazetteer.csv", "-o", "out.csv"),
        *("--store", "new.db", "--save-model", "model.json"),
    )
    assert outcome.code != 0
    assert message in outcome.err
    assert on_disk() == before
