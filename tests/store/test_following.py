"""A decision follows its place when a level comes or goes, and never goes to another place."""

import polars as pl
import pytest

import hiski_linker
from hiski_linker.linking.tables import PLACE
from hiski_linker.linking.tree.paths import namesakes, node_of


def places(*texts):
    """Each is like "Niemi/Hollola", with any level after a colon and any key after #."""
    rows = []
    for text in texts:
        rest, _, key = text.partition("#")
        path, _, level = rest.partition(":")
        rows.append((path.replace("/", "\n"), level or None, key or None))
    return pl.DataFrame(rows, PLACE, orient="row").with_columns(node_id=pl.int_range(pl.len()))


@pytest.mark.parametrize(
    ("decided", "others", "nodes", "found"),
    [
        (["NIEMI/ a"], [], ["Niemi/A/R", "Niemi/A"], [1]),
        (["Niemi/A"], [], ["Niemi/B/R", "Niemi/A/R"], [1]),
        (["Niemi/A/R"], [], ["Niemi/R", "Niemi/S"], [0]),
        (["Niemi"], [], ["Niemi/A", "Niemi/B/R"], [None]),
        (["Niemi/A"], [], ["Niemi/B", "Saari/A"], [None]),
        (["Niemi/A", "Niemi/B"], [], ["Niemi"], [None, None]),
        (["Niemi/A"], ["Niemi/B"], ["Niemi"], [None]),
        (["Niemi/A/R"], ["Niemi/R"], ["Niemi/R"], [None]),
        (["Niemi/A", "Niemi/A/R"], [], ["Niemi/A/R"], [None, 0]),
        (["Niemi/R", "Niemi/A/R"], [], ["Niemi/A", "Niemi"], [1, 0]),
        (["Niemi/A#1"], ["Niemi/A#2"], ["Niemi#2", "Niemi#1"], [1]),
        (["Niemi/A#1"], [], ["Niemi/A"], [None]),
        (["Koski/R:parish", "Koski/R:village"], [], ["Koski/R:village", "Koski/R:parish"], [1, 0]),
        (["Koski:village"], [], ["Koski:parish", "Koski/Koski:village"], [1]),
        (["Koski/A:village"], [], ["Koski/A:farm"], [0]),
        (["Koski:village"], ["Koski:parish"], ["Koski/Finland"], [0]),
        (["Perth:village"], ["Perth/Tayside:village"], ["Perth/Tayside/UK", "Perth/UK"], [1]),
        (["/A:village"], [], ["A:parish"], [None]),
    ],
)
def test_the_node_of_a_place(decided, others, nodes, found):
    asked = places(*decided)
    asked = asked.with_columns(namesakes(asked, places(*decided, *others)))
    assert node_of(asked, places(*nodes)).to_list() == found


def decided(records, store, **options):
    table = hiski_linker.link(records, store=store, **options).table
    return table.filter(geo_status="manual")["id"].to_list()


def test_decisions_and_their_history_follow_a_level_out_and_back_in(project, store, example):
    project.decide("Niemi", "Haukivesi", accept="x133")
    project.decide("Niemi", "Haukivesi", absent=True)
    records = pl.read_csv(example / "records.csv")
    assert decided(records.drop("region"), store) == [1]
    assert project.decisions()["region"].to_list() == [None]
    project.undo()
    assert project.explain("Niemi", "Haukivesi").node["geo_id"] == "x133"
    as_text = records.select("id", place=pl.concat_str("village", "parish", separator=", "))
    assert decided(as_text, store) == [1]
    assert decided(records, store) == [1]


def test_a_decision_waits_while_its_place_is_merged_with_namesakes(project, store, example):
    project.decide("Niemi", "Haukivesi", accept="x133")
    project.decide("Ketunpesä", point=(63.2, 28.1))
    records = pl.read_csv(example / "records.csv")
    for _ in range(2):
        assert decided(records.select("id", "village"), store) == [41]
    assert decided(records, store) == [1, 41]


def test_a_sheet_from_a_run_with_another_level_imports(project, store, example, linked_bytes):
    project.decide("Niemi", "Haukivesi", absent=True)
    with_region = project.decisions()
    store.write_bytes(linked_bytes)
    hiski_linker.link(pl.read_csv(example / "records.csv").drop("region"), store=store)
    assert not project.import_decisions(with_region).unknown
    without_region = project.decisions()
    store.write_bytes(linked_bytes)
    assert not project.import_decisions(without_region).unknown
    assert project.explain("Niemi", "Haukivesi").node["geo_status"] == "manual"
