"""`--gazetteer auto`, with a small stand-in for the built-in gazetteer and a server on loopback."""

import io
import zipfile

import polars as pl
import pytest

from hiski_linker import Gazetteer, InputError, Project, link
from hiski_linker.files.gazetteers import downloads
from hiski_linker.runs import linker
from hiski_linker.runs.needs import needs_of
from tests.linking.sketches import ids

FI, SE, SAVO = "country:#FI", "country:#SE", "admin1:#11|country:#FI"
BUILT_IN = pl.DataFrame(
    [
        ("gn:1", "Savo", 62.9, 27.7, "A.ADM1", SAVO, True, 90.0),
        ("gn:2", "Kuopio", 62.89, 27.68, "P", SAVO, False, None),
        ("gn:3", "Uppsala", 59.86, 17.64, "P", SE, False, None),
        ("post:1", "Vehmersalmi", 62.7, 28.0, "P", SAVO, False, 6.0),
        ("post:2", "Riistavesi Kk", 62.9, 28.15, "P", SAVO, False, None),
    ],
    ["id", "name", "lat", "lon", "type", "within", "is_area", "radius_km"],
    orient="row",
)
FINLAND = [
    (1, "Savon Maakunta", 63.1, 27.0, "A.ADM1", 0),
    (2, "Kuopio", 62.892, 27.677, "P.PPLA", 100_000),
    (11, "Hirvilahti", 62.95, 27.3, "P.PPL", 0),
    (12, "Kurkimäki", 62.77, 27.53, "P.PPL", 900),
    (13, "Puutossalmi", 62.7, 27.75, "S.FRM", 0),
    (14, "Kallavesi", 62.8, 27.8, "H.LK", 0),
    (15, "Vehmersalmi", 62.77, 28.02, "P.PPL", 0),  # 8 km from the post's rough point
    (16, "Riistavesi-kk", 63.02, 28.15, "P.PPL", 0),  # 13 km from one that is said to be exact
]
FINNISH = ["Hirvilahti", "Kurkimäki", "Puutossalmi", "Kuopio"]
RECORDS = pl.DataFrame({"place": [f"{name}, Finland" for name in FINNISH]})
FOUND, BEFORE = ["gn:11", "gn:12", "gn:13", "gn:2"], [None, None, None, "gn:2"]
BOTH = pl.concat([RECORDS, pl.DataFrame({"place": ["Vaksala, Sweden"]})])


def archive(country, rows):
    lines = [
        [number, name, name, "", lat, lon, *kind.split("."), country, "", "11", "", "", "", people]
        for number, name, lat, lon, kind, people in rows
    ]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as members:
        text = "".join("\t".join(map(str, line)) + "\t\t\t\t\n" for line in lines)
        members.writestr(f"{country}.txt", text)
    return packed.getvalue()


@pytest.fixture(autouse=True)
def server(geonames, as_built_in):
    as_built_in(BUILT_IN)
    geonames.body = archive("FI", FINLAND)
    return geonames


@pytest.fixture
def with_sweden(server):
    server.files["/SE.zip"] = archive("SE", [(21, "Vaksala", 59.87, 17.69, "P.PPL", 0)])


def linked(result):
    return ids(result.table.to_dicts())


def names(result):
    return [each.name for each in result.gazetteers]


def noted(result, words):
    [note] = (note for note in result.notes if words in note)
    return note


def test_the_places_countries_are_downloaded_and_only_what_records_name_is_kept(server):
    result = link(RECORDS, "auto")
    assert (linked(result), names(result)) == (FOUND, ["built-in", "auto:FI"])
    assert server.requests == ["/FI.zip"]
    assert "gn:14" not in result.gazetteers[1].entries["id"]
    assert "left out of the downloads: 1." in noted(result, "Streams")
    assert "gn:14" in link(RECORDS, "geonames:FI").gazetteers[0].entries["id"]


def test_a_second_run_downloads_nothing_and_links_once(server, monkeypatch):
    first, calls, link_places = link(RECORDS, "auto"), [], linker.link_places
    monkeypatch.setattr(
        linker, "link_places", lambda *given, **more: calls.append(1) or link_places(*given, **more)
    )
    assert link(RECORDS, "auto").table.equals(first.table)
    assert (server.requests, len(calls)) == (["/FI.zip"], 1)


def test_a_missing_file_is_asked_for_once_and_the_run_goes_on(server):
    result = link(BOTH, "auto")
    assert (linked(result), server.requests) == ([*FOUND, None], ["/FI.zip", "/SE.zip"])
    assert noted(result, "Sweden") == "Linked without a download for Sweden: GeoNames has no file."


def test_offline_the_server_is_tried_for_one_country_only(server):
    server.shutdown()
    server.server_close()
    result = link(BOTH, "auto")
    assert linked(result) == [*BEFORE, None]
    assert "Finland, Sweden: GeoNames cannot be reached" in noted(result, "FI.zip by hand")


def test_past_the_budget_of_places_the_least_known_go_and_every_country_has_a_share(
    with_sweden, monkeypatch
):
    monkeypatch.setattr(downloads, "MOST_PLACES", 5)
    result = link(BOTH, "auto")
    kept = [each.entries["id"].to_list() for each in result.gazetteers[1:]]
    assert kept == [["gn:1", "gn:11", "gn:12", "gn:2"], ["gn:21"]]
    assert "left out: 3 of Finland" in noted(result, "within 5 downloaded places")


def test_a_file_past_the_budget_of_bytes_is_not_kept(server, with_sweden, monkeypatch):
    monkeypatch.setattr(downloads, "MOST_MEGABYTES", (len(server.body) + 10) / 10**6)
    result = link(BOTH, "auto")
    assert linked(result) == [*FOUND, None]
    assert "left out: Sweden" in noted(result, "geonames:SE")
    assert [path.name for path in server.cache.glob("*.zip")] == ["FI.zip"]


def test_within_says_what_to_download_where_no_name_does(server):
    bare = pl.DataFrame({"place": FINNISH[:2]})
    assert "--within" in noted(link(bare, "auto"), "cannot tell which country")
    assert server.requests == []
    assert linked(link(bare, "auto", within="Savo")) == FOUND[:2]


def test_ones_own_gazetteer_has_the_last_word_and_a_whole_file_is_not_taken_twice():
    own = pl.DataFrame({"id": ["mine"], "name": ["Hirvilahti"], "lat": [62.96], "lon": [27.3]})
    assert linked(link(RECORDS, [own, "auto"])) == ["mine", *FOUND[1:]]
    assert names(link(RECORDS, ["auto", "geonames:FI"])) == ["built-in", "geonames:FI"]


def test_a_download_adds_names_to_a_built_in_area_and_replaces_a_postal_village():
    entries = Gazetteer(["built-in", "geonames:FI"]).prepared.entries
    area = entries.filter(within=SAVO, is_area=True)
    assert area.select("name", "alt_names", "lat", "radius_km").rows() == [
        ("Savo", ["Savon Maakunta"], 62.9, 90)
    ]
    villages = entries.filter(pl.col("name").str.contains("Vehmersalmi|Riistavesi"))
    assert villages.select("id", "radius_km").rows() == [("gn:15", None), ("gn:16", None)]


def test_a_gazetteer_without_records_cannot_be_auto():
    with pytest.raises(InputError, match="only `link` and `locate parishes` take it"):
        Gazetteer("auto")


def test_a_stray_link_is_no_reason_to_download_its_country():
    def countries(*rows):
        geo = pl.DataFrame(rows, ["geo_status", "geo_within"], orient="row")
        blank = pl.lit(None, pl.String)
        geo = geo.with_columns(geo_name=blank, geo_lat=blank, geo_lon=blank)
        return [*needs_of(geo.with_row_index("node_id"), Gazetteer().prepared, ()).by_country]

    stray, lost = ("linked", "Lima, Peru"), ("not_found", "Finland")
    assert countries(stray, stray, *[lost] * 5) == ["FI"]
    assert countries(*[stray] * 10, lost, lost) == ["FI", "PE"]


def test_a_store_repeats_auto_from_its_copies_and_adds_new_countries(server, with_sweden, tmp_path):
    store = tmp_path / "project.db"
    link(RECORDS, "auto", store=store)
    (server.cache / "FI.zip").unlink()
    assert linked(link(BOTH, store=store)) == [*FOUND, "gn:21"]
    assert server.requests == ["/FI.zip", "/SE.zip"]
    Project(store).forget_gazetteer("auto:SE")
    assert names(link(BOTH, store=store)) == ["built-in", "auto:FI"]
    assert names(link(BOTH, "auto", store=store)) == ["built-in", "auto:FI", "auto:SE"]


def test_a_store_that_forgets_auto_downloads_no_more(server, tmp_path):
    link(RECORDS, "auto", store=tmp_path / "project.db")
    result = link(BOTH, store=tmp_path / "project.db", forget="auto")
    assert (names(result), server.requests) == (["built-in", "auto:FI"], ["/FI.zip"])


@pytest.fixture
def command(run, tmp_path, monkeypatch):
    """Run `link` with a store, in a terminal where `typed` is typed, or else in a script."""
    RECORDS.write_csv(tmp_path / "records.csv")
    monkeypatch.chdir(tmp_path)

    def call(*options, typed=None):
        monkeypatch.setattr("sys.stdin", io.StringIO("y\n" if typed is None else typed))
        for stream in ("stdin", "stderr"):
            monkeypatch.setattr(f"sys.{stream}.isatty", lambda: typed is not None)
        outcome = run("link", "records.csv", "-o", "out.csv", "--store", "project.db", *options)
        assert outcome.code == 0, outcome.err
        return ids(pl.read_csv("out.csv").to_dicts()), outcome.err

    return call


OFFER = "and link again?"


def test_no_download_is_advised_where_every_place_is_linked():
    def advice(*places):
        notes = link(pl.DataFrame({"place": places})).notes
        return [note for note in notes if "--gazetteer auto" in note]

    assert len(advice("Kuopio, Finland", "Hirvilahti, Finland")) == 1
    assert advice("Kuopio, Finland") == []


def test_a_script_is_only_told_of_the_download(server, command):
    found, said = command()
    assert (found, server.requests, OFFER in said) == (BEFORE, [], False)
    assert "those of Finland (about 15 MB), add --gazetteer auto." in said


@pytest.mark.parametrize(
    ("typed", "found", "requests"), [("y\n", FOUND, ["/FI.zip"]), ("\n", BEFORE, [])]
)
def test_a_terminal_is_asked_once_and_the_store_keeps_the_answer(
    server, command, typed, found, requests
):
    first, again = command(typed=typed), command(typed="y\n")
    assert "for Finland (about 15 MB)." in first[1]
    assert (first[1].count(OFFER), again[1].count(OFFER)) == (1, 0)
    assert (first[0], again[0], server.requests) == (found, found, requests)


def test_nothing_is_offered_beside_a_given_gazetteer_or_for_little_gain(command):
    assert OFFER not in command("--gazetteer", "built-in", typed="y\n")[1]
    RECORDS.tail(2).write_csv("records.csv")
    assert OFFER not in command(typed="y\n")[1]
