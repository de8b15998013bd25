"""`link` and `locate parishes` on the example."""

import json
import unicodedata
from pathlib import Path

import polars as pl
import polars.selectors as cs
import pytest

import hiski_linker
from hiski_linker.graphs.methods import METHODS
from hiski_linker.linking.tables import GEO

GEO_COLUMNS = cs.starts_with("geo_")


def test_every_row_comes_back_with_its_link_and_nothing_else_is_left(link, records):
    before = set(Path().iterdir())
    out, summary = link("records.csv")
    assert out.columns == [*records.columns, *GEO]
    assert out.select(records.columns).equals(records)
    assert out.filter(village="Hauckala")["geo_name"].item() == "Haukkala"
    assert set(Path().iterdir()) - before == {Path("out.csv")}
    linked = (out["geo_status"] == "linked").sum()
    assert f"Of 41 villages: linked {linked} " in " ".join(summary.split())
    assert "village = 'village'" in summary
    assert "hiski-linker review" in summary


@pytest.mark.parametrize("method", METHODS[1:])
def test_the_other_methods(link, method):
    out, _ = link("records.csv", "--method", method)
    assert out.filter(village="Hauckala")["geo_name"].item() == "Haukkala"


def test_a_finnish_excel_file_comes_back_as_one(link, records):
    clean, _ = link("records.csv")
    finnish = records.rename({"village": "KYLÄ", "parish": "Srk", "region": "Lääni"})
    text = "Kastetut\r\n\r\n" + finnish.write_csv(separator=";", line_terminator="\r\n") + ";;\r\n"
    Path("excel.csv").write_bytes(text.encode("cp1252"))
    out, summary = link("excel.csv", separator=";")
    assert out.select(finnish.columns).equals(finnish)
    assert out["geo_lat"].equals(clean["geo_lat"].str.replace(".", ",", literal=True))
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfid;")
    assert "Dropped 3 title or empty rows" in summary


def test_accents_spaces_capitals_and_order_change_no_link(link, records):
    clean, _ = link("records.csv")
    untidy = pl.col("village", "parish").str.to_uppercase() + "\xa0 "
    text = records.with_columns(untidy).reverse().write_csv()
    Path("untidy.csv").write_text(unicodedata.normalize("NFD", text), "utf-8")
    assert link("untidy.csv")[0].reverse().select(GEO_COLUMNS).equals(clean.select(GEO_COLUMNS))


def test_odd_headers_and_cells_come_back_as_they_were(run):
    lines = [",village,*,x,x", "0366, Niemi ,=1+1,1.50,NA", '2,,"a,""b""",,']
    Path("odd.csv").write_text("\n".join(lines))
    assert run("link", "odd.csv", "--gazetteer", "gazetteer.csv", "-o", "out.csv").code == 0
    written = Path("out.csv").read_text("utf-8-sig").splitlines()
    assert [line[: len(given) + 1] for line, given in zip(written, lines, strict=True)] == [
        f"{given}," for given in lines
    ]


def test_a_gazetteers_text_never_opens_as_a_formula(link):
    Path("gazetteer.csv").write_text("id,name,lat,lon\n=A1,+Hauckala,-61,24\n")
    Path("one.csv").write_text("village\n+Hauckala\n")
    out, _ = link("one.csv", "--method", "paper")
    assert out.select("village", "geo_id", "geo_name", "geo_lat").row(0) == (
        *("+Hauckala", "'=A1", "'+Hauckala", "-61.0"),
    )


@pytest.mark.parametrize("out", ["out.csv", "out.tsv"])
def test_only_the_users_own_table_may_open_as_a_formula(out):
    Path("own.csv").write_text("person,place\n=1+1,=Niemi\n")
    Path("t.ged").write_text("0 HEAD\n0 @I1@ INDI\n1 NAME =1+1\n1 BIRT\n2 PLAC =Niemi\n0 TRLR\n")
    Path("page.html").write_text(
        "<html><h2>Nastola - kastetut</h2><table><tr><th>Synt.<th>Kylä<th>Talo<th>=Isä"
        "<tr><td>1.1.1750<td>+Niemi<td>Aho<td>@Matti</table>",
        "utf-8",
    )
    result = hiski_linker.link(["own.csv", "t.ged", "page.html"], "gazetteer.csv", out=out)
    written = pl.read_csv(out, separator="\t" if out == "out.tsv" else ",")
    assert written.select("person", "place", "Kylä", "'=Isä").rows() == [
        ("=1+1", "=Niemi", None, None),
        ("'=1+1", "'=Niemi", None, None),
        (None, None, "'+Niemi", "'@Matti"),
    ]
    assert result.table["place"].to_list() == ["=Niemi", "=Niemi", None]


def test_an_earlier_output_has_its_columns_renewed(link):
    out, _ = link("records.csv")
    first = Path("out.csv").read_bytes()
    out.with_columns(geo_name=pl.lit("stale")).write_csv("earlier.csv")
    link("earlier.csv")
    assert Path("out.csv").read_bytes() == first


def test_several_files_are_solved_together(link, records):
    clean, _ = link("records.csv")
    records.head(5).write_csv("a.csv")
    rest = records.slice(5).rename({"village": "By"}).cast({"year": int})
    rest.write_parquet("b.parquet")
    out, _ = link("a.csv", "b.parquet")
    assert out.columns == [*records.columns, "By", *GEO]
    assert out.drop("village", "By").equals(clean.drop("village"))


def test_place_levels_split_a_place_column(link, records):
    clean, _ = link("records.csv", "--date", "")
    records.select(at=pl.format("{},{},?,{}", "region", "parish", "village")).write_csv("at.csv")
    out, _ = link("at.csv", "--place", "at", "--place-levels", "region,parish,,village")
    assert out.select(GEO_COLUMNS).equals(clean.select(GEO_COLUMNS))


def test_columns_can_be_named_and_left_out(link, records):
    records.rename({"village": "Residence", "parish": "Book"}).write_csv("named.csv")
    out, summary = link("named.csv", "--village", "residence", "--parish", "Book", "--region", "")
    assert "Columns: parish = 'Book', village = 'Residence', date = 'year'." in summary
    assert out["geo_name"][3] == "Haukkala"


def test_the_summary_names_a_column_that_was_passed_over(link, records):
    records.rename({"village": "place"}).with_columns(By=pl.lit("JS")).write_csv("initials.csv")
    assert "Not used as places: 'By'." in link("initials.csv")[1]
    assert "Columns" not in link("tree.ged")[1]


def test_the_summary_does_not_count_a_village_as_a_linked_farm(link, records):
    records.with_columns(farm=pl.lit("Zzyzx")).write_csv("farms.csv")
    _, summary = link("farms.csv")
    assert "Of 41 places:" in summary
    assert "Linked: towns and villages " in summary


def test_an_empty_file_among_others_is_skipped(link, records):
    records.clear().write_csv("empty.csv")
    out, summary = link("empty.csv", "records.csv")
    assert (out.height, "empty.csv has no rows" in summary) == (41, True)


def test_blanks_are_ordinary(link, records):
    more = pl.DataFrame(
        {"village": [None, "Hauckala", "Zzyzx"], "parish": ["Haukivesi", None, None]}
    )
    pl.concat([records.select("village", "parish"), more]).write_csv("blanks.csv")
    blank, _, unknown = link("blanks.csv")[0].tail(3).select("geo_status", "geo_level").rows()
    assert (blank, unknown) == (("linked", "parish"), ("not_found", None))
    records.select("village").write_csv("villages.csv")
    out, summary = link("villages.csv")
    assert (out.height, "--parish" in summary) == (41, True)


@pytest.mark.parametrize(("header", "level"), [("parish", "parish"), ("Talo", "farm")])
def test_without_villages_the_finest_level_is_linked(link, records, header, level):
    records.select(pl.col("village").alias(header), region="parish").write_csv("coarse.csv")
    out, _ = link("coarse.csv", "--method", "paper")
    assert set(out.filter(geo_status="linked")["geo_level"]) == {level}


def test_a_key_keeps_namesakes_apart_and_known_points_are_kept(link, records):
    second = records.head(1).with_columns(half=pl.lit("north"), y=pl.lit("61,2"), x=pl.lit("24"))
    pl.concat([records, second], how="diagonal").write_csv("keyed.csv")
    out, summary = link("keyed.csv", "--key", "half", "--lat", "y", "--lon", "x")
    assert "Of 42 villages" in summary
    assert out.select("geo_status", "geo_lat", "geo_lon").row(-1) == ("manual", "61.2", "24.0")
    assert (out["geo_status"][0], out["geo_probability"][-1]) == ("linked", "1.0")


def test_threshold_and_max_edits(link):
    strict, _ = link("records.csv", "--threshold", "0.99")
    assert strict.filter(geo_status="linked")["geo_probability"].cast(float).min() >= 0.99
    assert "ambiguous" in strict["geo_status"]
    exact, _ = link("records.csv", "--max-edits", "0")
    assert exact.filter(village="Hauckala")["geo_status"].item() == "not_found"


def test_a_saved_model_is_used_as_it_is(link, records):
    link("records.csv", "--save-model", "model.json")
    records.head(9).write_csv("one.csv")
    link("one.csv", "--model", "model.json", "--save-model", "again.json")
    link("one.csv", "--save-model", "own.json")
    model, again, own = (
        json.loads(Path(f"{name}.json").read_text("utf-8")) for name in ("model", "again", "own")
    )
    assert model == again != own


def test_a_second_gazetteer_of_the_same_places_changes_no_link(link):
    alone, _ = link("records.csv")
    moved = pl.read_csv("gazetteer.csv").with_columns(pl.col("lat") + 0.03)
    moved.drop("id").write_csv("other.csv")
    both, _ = link("records.csv", "--gazetteer", "other.csv")
    assert both.select("geo_status", "geo_id").equals(alone.select("geo_status", "geo_id"))


def test_a_store_keeps_the_gazetteer(link, run):
    link("records.csv", "--store", "project.db")
    outcome = run("link", "records.csv", "--store", "project.db", "-o", "again.csv")
    assert "review --store project.db" in outcome.err
    assert Path("again.csv").read_bytes() == Path("out.csv").read_bytes()


def test_locate_parishes_reports_wrong_points_and_unmatched_names(run):
    listed = pl.read_csv("parishes.csv").filter(pl.col("name") != "Sälvik")
    listed.with_columns(pl.col("lat") + 3 * (pl.col("name") == "Haukivesi")).write_csv("wrong.csv")
    Path("neighbours.csv").write_text("Haukivesi;Korpisalo\n")
    outcome = run(
        *("locate", "parishes", "records.csv", "--gazetteer", "gazetteer.csv", "-o", "out.csv"),
        *("--parishes", "wrong.csv", "--neighbours", "neighbours.csv"),
    )
    assert "far from the point in --parishes: Haukivesi." in outcome.err
    assert "not matched to a name in --parishes: Sälvik." in outcome.err
    out = pl.read_csv("out.csv")
    assert (out.height, out.columns[0]) == (5, "parish")
    assert out.filter(parish="Haukivesi")["geo_lat"].item() == pytest.approx(61.05, abs=0.1)


def test_the_real_records_give_the_same_links_in_each_format(shared_data, link):
    records = pl.read_csv(shared_data / "finland" / "records.csv").head(1500)
    Path("gazetteer.csv").write_bytes((shared_data / "finland" / "gazetteer.csv").read_bytes())
    records.write_csv("plain.csv")
    records.write_excel("book.xlsx")
    records.write_parquet("table.parquet")
    Path("excel.csv").write_bytes(records.write_csv(separator=";").encode("cp1252"))
    plain, _ = link("plain.csv")
    assert link("book.xlsx")[0].equals(plain)
    assert link("table.parquet")[0].equals(plain)
    assert link("excel.csv", separator=";")[0]["geo_id"].equals(plain["geo_id"])


def test_the_summary_says_what_became_of_rows_without_villages(link, records):
    records.drop("village").write_csv("none.csv")
    _, summary = link("none.csv", "records.csv")
    assert "There is no column of villages or towns" in summary
    assert "Of 46 places" in summary
    records.with_columns(village=None).write_csv("blank.csv")
    assert "villages are all blank, so the wider places are linked" in link("blank.csv")[1]


def test_a_parish_with_only_its_regions_centre_is_said_to_be_unplaced(link, records, run):
    lost = pl.DataFrame({"village": "Zzyzx", "parish": "Qqq", "region": "Lounasmaa"})
    pl.concat([records, lost], how="diagonal").write_csv("lost.csv")
    out, summary = link("lost.csv", "--store", "p.db")
    assert out["geo_level"][-1] == "region"
    assert "1 parish could not be placed, perhaps for lying outside the gazetteer: Qqq." in summary
    assert "only a rough point" in run("explain", "--parish", "Qqq", "--store", "p.db").out


def test_an_earlier_output_keeps_its_header_whatever_its_cells_say(link, example):
    (example / "kinds.csv").write_text('place,kind\n"Koski, Haukivesi",farm\n', encoding="utf-8")
    first, _ = link("kinds.csv")
    first.write_csv("again.csv")
    assert link("again.csv")[0].equals(first)


@pytest.mark.parametrize("mark", ["?", "Unknown", "-"])
def test_a_parish_that_names_nothing_is_blank(link, records, mark):
    scattered = pl.int_range(pl.len()) % 8 == 0
    for name, cell in (("marked.csv", mark), ("blank.csv", None)):
        parish = pl.when(scattered).then(pl.lit(cell)).otherwise("parish")
        records.with_columns(parish=parish).write_csv(name)
    marked, summary = link("marked.csv")
    assert marked.drop("parish").equals(link("blank.csv")[0].drop("parish"))
    assert "parish is given as unknown, and was taken as blank: 6, such as row 2" in summary


def test_ditto_marks_give_the_links_of_the_names_and_come_back_as_they_were(link, records):
    clean, _ = link("records.csv")
    marked = records.with_columns(
        pl.when(pl.col(name) == pl.col(name).shift()).then(pl.lit(mark)).otherwise(name).alias(name)
        for name, mark in (("parish", '"'), ("region", "do."))
    )
    marked.write_csv("marked.csv")
    out, summary = link("marked.csv")
    assert out.equals(marked.hstack(clean.select(GEO_COLUMNS)))
    assert "ditto mark, which repeats the cell above" in summary


@pytest.fixture
def marriages(records):
    """The example's villages, each row with its own and the next of its parish."""
    bride = pl.col("village").shift(-1).over("parish")
    records.select("parish", "region", Kylä="village", Koti=bride).write_csv("marriages.csv")


def test_one_place_has_one_answer_in_either_set(link, marriages):
    out, summary = link("marriages.csv", "--village", "groom=Kylä", "--village", "bride=Koti")
    assert out.columns[4:] == [f"{name}_{column}" for name in ("groom", "bride") for column in GEO]
    grooms = out.select(pl.col("^groom_.*$").shift(-1).over("parish"))
    named = out["Koti"].is_not_null()
    assert out.select("^bride_.*$").filter(named).rows() == grooms.filter(named).rows()
    assert out.filter(~named).select("bride_geo_status", "bride_geo_lat").unique().rows() == [
        ("not_found", None)
    ]
    assert out.filter(Koti="Hauckala")["bride_geo_name"].item() == "Haukkala"
    assert (
        "Columns for bride_geo_*: region = 'region', parish = 'parish', village = 'Koti'."
        in summary
    )


def test_moves_between_lost_farms_are_moves_between_their_villages(link, run):
    rows = [f"Hauckala,{farm},Koski,Zzyzx,Haukivesi" for farm in ("Qqq", "Xxx")]
    Path("moves.csv").write_text("\n".join(["Kylä,Talo,Kylä,Talo,Srk", *rows]), "utf-8")
    link("moves.csv", "--store", "p.db")
    assert run("export", "moves", "--store", "p.db", "-o", "pairs.csv").code == 0
    pairs = pl.read_csv("pairs.csv").select("from_place", "to_place", "count").rows()
    assert pairs == [("Hauckala, Haukivesi", "Koski, Haukivesi", 2)]


def test_a_set_that_one_file_lacks_is_blank_there(link):
    Path("two.csv").write_text("Kylä,Kylä\nHauckala,Koski\n", "utf-8")
    Path("one.csv").write_text("Kylä\nHauckala\n", "utf-8")
    out, _ = link("two.csv", "one.csv")
    assert out.select("second_geo_status", "second_geo_lat").row(1) == ("not_found", None)
    Path("out.csv").rename("earlier.csv")
    assert "--place third=COLUMN" in link("earlier.csv")[1]


def test_a_map_shows_the_first_set(run, marriages):
    sets = ("--village", "groom=Kylä", "--village", "bride=Koti")
    assert run("link", "marriages.csv", "-g", "gazetteer.csv", "-o", "m.geojson", *sets).code == 0
    first = json.loads(Path("m.geojson").read_text("utf-8"))["features"][0]
    point = [first["properties"][f"groom_geo_{axis}"] for axis in ("lon", "lat")]
    assert first["geometry"]["coordinates"] == point


def test_an_earlier_output_can_keep_its_columns_and_gain_a_set(link, marriages):
    first, summary = link("marriages.csv")
    assert "earlier output" not in summary
    first.drop("geo_within").write_csv("earlier.csv")
    renewed, summary = link("earlier.csv")
    assert renewed.equals(first)
    assert "are renewed. To keep them and add a second set" in summary
    out, summary = link("earlier.csv", "--village", "second=Koti")
    assert out.select(~cs.starts_with("second_")).equals(first.drop("geo_within"))
    assert out.filter(Koti="Hauckala")["second_geo_name"].item() == "Haukkala"
    assert "earlier output" not in summary
