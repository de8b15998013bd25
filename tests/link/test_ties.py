"""Dates, and the ties between rows that reach the linker."""

from datetime import date

import polars as pl
import pytest

from hiski_linker import InputError
from hiski_linker.files.records import ties, visits
from hiski_linker.files.tables.dates import read_dates
from hiski_linker.runs.inputs import read_inputs
from hiski_linker.runs.options import Request
from hiski_linker.runs.remembered import Recalled


def read(records, **options):
    """The places, and the ties as (kind, name, name, days, count)."""
    inputs = read_inputs(Request.of(records, None, options), Recalled())
    files, places = inputs.files, inputs.places
    shared = ties.shared_rows(files, places)
    found = ties.find_ties(files, places, shared, in_order=options.get("in_order", False))
    names = (places["place"].gather(found[end]).alias(end) for end in ("one", "other"))
    return places, found.with_columns(names).rows()


def dated(cells):
    """Each cell as its day, or as its year and span."""
    dates = read_dates(pl.Series(cells, dtype=pl.String)).cast({"day": pl.Date})
    return [day if span == 0 else year and (year, span) for year, day, span in dates.rows()]


@pytest.mark.parametrize(
    "cell",
    [
        *("1750-03-12", "1750/3/12", "17500312", "1750-03-12 00:00:00", "1750-03-12T10:30"),
        *(
            "12.3.1750",
            "12. 3. 1750",
            "12.III.1750",
            "12 MAR 1750",
            "ABT 12 MAR 1750",
            "12-Mar-1750",
        ),
        *("March 12th, 1750", "12. März 1750", "12 maaliskuuta 1750", "12 de marzo de 1750"),
        *("@#DJULIAN@ 12 MAR 1750", "12 MAR 1749/50", "12 марта 1750", "1750 Mar 12"),
        *("JULIAN 12 MAR 1750", "ABT GREGORIAN 12 MAR 1750", "INT 12 MAR 1750 (Janet's day)"),
    ],
)
def test_a_day_in_the_usual_spellings(cell):
    assert dated([cell]) == [date(1750, 3, 12)]


def test_a_calendars_name_is_no_month():
    assert dated(["JULIAN 12 OCT 1700", "JULIAN 1700"]) == [date(1700, 10, 12), (1700, 365)]


def test_a_date_is_no_more_exact_than_it_is_written():
    years = [
        "1750",
        "c. 1750",
        "1,750",
        "1750/51",
        "1750-00-00",
        "BET 1 MAY 1750 AND 1760",
        "AFT 2 MAY 1750",
    ]
    assert dated(years) == [(1750, 365)] * len(years)
    assert dated(["1750-03", "MAR 1750", "marraskuu 1750"]) == [(1750, 30)] * 3


def test_an_unreadable_date_is_blank():
    cells = ["soon", "12.3.", "45000", "0000-00-00", "500 B.C.", "@#DHEBREW@ 1 TSH 5500", "", None]
    assert dated(cells) == [None] * len(cells)


def test_the_column_shows_whether_days_or_months_come_first():
    assert dated(["3/4/1750", "25/4/1750"])[0] == date(1750, 4, 3)
    assert dated(["3/4/1750", "4/25/1750"])[0] == date(1750, 3, 4)
    assert dated(["3/4/1750"]) == [(1750, 365)]


def test_each_row_is_tied_to_the_next_by_date():
    records = pl.DataFrame(
        [
            ("C", "1750-01-09"),
            ("A", "1750-01-01"),
            ("B", "1750-01-02"),
            (None, "1750-01-05"),
            ("D", "unknown"),
            ("A", "1751"),
        ],
        ["place", "Datum"],
        orient="row",
    )
    places, found = read(records)
    assert found == [("date", "A", "B", 1, 1), ("date", "A", "C", 512, 1), ("date", "B", "C", 8, 1)]
    years = places.drop_nulls("place").select("place", "first_year", "last_year").rows()
    assert years == [("A", 1750, 1751), ("B", 1750, 1750), ("C", 1750, 1750), ("D", None, None)]
    assert read(records, date="")[1] == []
    assert read([records.head(2), records.slice(2)])[1] == found


@pytest.mark.parametrize("months", [[1, 1, None], ["Jan", "January", None]])
def test_a_date_may_stand_in_three_columns(months):
    columns = {"place": [*"ABC"], "Day": [1, 9, None], "Month": months, "Year": 1750}
    assert read(pl.DataFrame(columns))[1] == [("date", "A", "B", 8, 1), ("date", "B", "C", 512, 1)]


def test_rows_of_one_year_are_paired_sparsely_whatever_their_order():
    records = pl.select(place=pl.format("P{}", pl.int_range(200)), year=1750)
    places, found = read(records)
    assert (len(found), {days for *_, days, _ in found}) == (199, {512})
    assert read(records.sample(fraction=1, shuffle=True, seed=1))[1] == found
    # Names that sort together are often neighbours, which equal dates do not show.
    rank = {name: number for number, name in enumerate(places["place"])}
    assert sum(rank[other] - rank[one] == 1 for _, one, other, *_ in found) < 10


def test_ties_stay_within_their_groups():
    records = pl.DataFrame(
        {
            "place": ["A", "B", "C", "D", "E", "F"],
            "year": [1700, 1701, 1702, 1703, None, 1704],
            "person": ["1", "2", "1|2", "2", "1", "?"],
        }
    )
    found = {tie[:3] for tie in read(records, tie="person")[1]}
    assert found == {
        ("date", "A", "C"),
        ("date", "B", "C"),
        ("date", "C", "D"),
        ("person", "A", "E"),
    }
    undated = read(records, tie=["person"], date="")[1]
    assert [(kind, days) for kind, _, _, days, _ in undated] == [("person", None)] * 4
    assert read(records.reverse(), tie=["person"], date="")[1] == undated
    in_order = read(records, tie="person", date="", in_order=True)[1]
    assert ["".join(tie[1:3]) for tie in in_order if tie[0] == "order"] == ["AC", "BC", "CD", "CE"]


def test_the_places_of_one_row_are_tied():
    records = pl.DataFrame(
        {"Birthplace": ["A", "B", "A", "A"], "Deathplace": ["B", "A", "A", None]}
    )
    assert read(records)[1] == [("row", "A", "B", None, 2)]


def test_in_order_each_run_of_rows_is_a_place_of_its_own(monkeypatch):
    records = pl.DataFrame({"place": ["B", "B", None, "B", "A", "B"]})
    places, _ = read(records, in_order=True)
    runs = places.sort("visit").select("place", "visit", "records").rows()
    assert runs == [(None, None, 1), ("B", 1, 3), ("A", 2, 1), ("B", 3, 1)]
    assert read(records)[0]["visit"].count() == 0
    monkeypatch.setattr(visits, "MOST_VISITS", 2)
    with pytest.raises(InputError, match="--in-order takes"):
        read(records, in_order=True)


def test_very_many_ties_are_sampled_but_a_rare_place_keeps_its_own(monkeypatch):
    monkeypatch.setattr(ties, "MOST_PAIRS", 500)
    number = pl.int_range(20_000)
    common = pl.format("P{}", (number % 100).shuffle(seed=1))
    place = pl.when(number == 777).then(pl.lit("Rare")).otherwise(common)
    records = pl.select(place=place, date=number.cast(pl.Date))
    found = read(records)[1]
    assert 100 < sum(count for *_, count in found) < 500
    assert sum(count for *tie, count in found if "Rare" in tie) == 2
    assert read(records.reverse())[1] == found
