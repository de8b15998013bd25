"""Gazetteers as people have them: their own headers, areas, periods and packing."""

import json
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyogrio
import pyproj
import pytest
import shapely

from hiski_linker import InputError
from hiski_linker.files.gazetteers.duplicates import merge_gazetteers
from hiski_linker.files.gazetteers.read import read_gazetteers
from hiski_linker.files.records.parishes import read_parishes


def rows(gazetteer, *columns):
    return gazetteer.entries.select(columns or ("name", "lat", "lon")).rows()


def within(*gazetteers):
    return dict(merge_gazetteers(gazetteers).select("name", "within").rows())


def collection(*features, **members):
    return {"type": "FeatureCollection", "features": list(features), **members}


def feature(shape, **properties):
    return {"type": "Feature", "geometry": shape.__geo_interface__, "properties": properties}


def shapefile(path, encoding="UTF-8", **fields):
    point = shapely.to_wkb(np.array([shapely.Point(27, 60)]))
    cells = [np.array([cell], dtype=object) for cell in fields.values()]
    options = {"crs": "EPSG:4326", "geometry_type": "Point", "encoding": encoding}
    pyogrio.raw.write(path, point, cells, list(fields), **options)
    return path


@pytest.mark.parametrize(
    "text",
    [
        "Ortsname;Art;Breite;Länge\nÖby;village;60,0;27,0\n",
        "nom,longitude,latitude\nÖby,27,60\n",
        "Nazwa,Szerokość,Długość\nÖby,60,27\n",
        "By,sted,breddegrad,lengdegrad\nJS,Öby,60,27\n",
        "place,kylä,lat,lon\nhttps://example.org/1,Öby,60,27\n",
        "parish,lat,lon\nÖby,60,27\n",
        "name,wo\nÖby,Point(27 60)\n",
        "name,geom\nÖby,SRID=4326;POINT Z (27 60 5)\n",
        'name,coordinates\nÖby,"60.0, 27.0"\n',
        "name,lat,lon,geowkt\nÖby,,,POINT (27 60)\n",
        "name,lat,lon\nÖby\0\0,60,27\n",
    ],
)
def test_columns_are_found_by_their_headers_and_values(read, text):
    assert rows(read(text)) == [("Öby", 60, 27)]


OWN = "Nr;Bezeichnung;Sorte;GeoBr;GeoLg;Amt A;Amt B;Leute;Ab\n"
OWN += "7;Öby;village;60,0;27,0;A;B;1.200;um 1540\n"


def test_the_user_names_the_columns(read):
    columns = {"id": "Nr", "name": "Bezeichnung", "lat": "GeoBr", "lon": "GeoLg", "type": "Sorte"}
    columns |= {"within": "Amt A+Amt B", "population": "Leute", "start": "Ab"}
    found = rows(read(OWN, columns=columns), *columns)
    assert found == [("7", "Öby", 60, 27, "village", "area:A|area:B", 1200, 1540)]


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (OWN, {}, "'Bezeichnung'.*--gazetteer-columns name="),
        ("Bezeichnung,parish,lat,lon\nAby,Sälvik,60,27\n", {}, "no name column"),
        (OWN, {"nimi": "Nr"}, "no role 'nimi'"),
        (OWN, {"lat": "GeoBr"}, "both lat and lon"),
        ("name,lat,lon\nA,60,27\n", {"type": "Sort"}, "no gazetteer has the column 'Sort'"),
        ("Öby,60.1,27.1\nBy,60.2,27.2\n", {}, "add a header"),
        ("name,wkt\nA,POINT (27 60)\nB,POINT (27)\n", {}, "row 3, column 'wkt'"),
    ],
)
def test_columns_that_cannot_be_found_are_named(read, text, columns, message):
    with pytest.raises(InputError, match=message):
        read(text, columns=columns)


def test_openstreetmap_as_overpass_and_its_own_xml_give_it(read):
    tags = {"name": "Psie Pole", "name:de": "Hundsfeld", "old_name:-1945": "Alt;Älter"}
    tags |= {"place": "suburb", "geonameid": "5"}
    table = f"@id,@type,{','.join(tags)},@lat,@lon\n1,node,{','.join(tags.values())},51,17\n"
    reply = {"elements": [{"type": "node", "id": 1, "lat": 51, "lon": 17, "tags": tags}]}
    listed = "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags.items())
    xml = f'<osm version="0.6"><node id="1" lat="51" lon="17">{listed}</node></osm>'
    for gazetteer in (read(table), read(reply, "a.json"), read(xml, "a.osm")):
        [(name, kind, others, dated)] = rows(gazetteer, "name", "type", "alt_names", "dated_names")
        assert (name, kind, others) == ("Psie Pole", "suburb", ["Hundsfeld", "Alt", "Älter"])
        assert dated[0] == {"name": "Alt", "start": None, "end": 1945}
        assert "OpenStreetMap" in gazetteer.credit


def test_wikidatas_results(read):
    row = {
        "x": "http://www.wikidata.org/entity/Q1",
        "xLabel": "Öby",
        "xAltLabel": "Saari, Ö",
        "country": "http://www.wikidata.org/entity/Q33",
        "countryLabel": "Finland",
        "at": "Point(27 60)",
    }
    listed = [row, row | {"x": row["x"] + "2", "xLabel": "Q12"}]
    bindings = [{key: {"value": value} for key, value in each.items()} for each in listed]
    verbose = {"head": {"vars": list(row)}, "results": {"bindings": bindings}}
    for found in (read(pl.DataFrame(listed).write_csv()), read(listed), read(verbose)):
        assert rows(found, "id", "name", "alt_names", "within", "lat") == [
            ("wd:Q1", "Öby", ["Saari", "Ö"], "country:#FI", 60)
        ]
        assert "Wikidata" in found.credit


def test_variants_may_be_parted_by_commas(read):
    found = read("title\tvariants\tlat\tlon\nA\tB@fi, C@sv\t60\t27\nD\tE;F\t61\t27\n")
    assert rows(found, "alt_names") == [(["B", "C"],), (["E", "F"],)]


def test_a_shapefiles_cut_headers(tmp_path):
    path = shapefile(tmp_path / "a.shp", village_na="A", alternate_="B|C", municipali="M")
    [found] = read_gazetteers(path)
    assert rows(found, "name", "alt_names", "within") == [("A", ["B", "C"], "municipality:M")]


@pytest.mark.parametrize(
    ("name", "written", "stated"),
    [
        ("Vähä Mäntylä", "CP1252", "UTF-8"),
        ("Vähä Mäntylä", "UTF-8", "1252"),
        ("Vähä Mäntylä", "CP1252", "nonsense"),
        ("Łódź", "CP1250", "1250"),
    ],
)
def test_a_shapefiles_bytes_count_for_more_than_its_cpg(tmp_path, name, written, stated):
    path = shapefile(tmp_path / "a.shp", written, name=name)
    path.with_suffix(".cpg").write_text(stated)
    assert rows(read_gazetteers(path)[0]) == [(name, 60, 27)]


def test_a_zip_may_describe_its_data(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("info.xml", "a/LICENSE.txt", "a/places-metadata.json", "guide.pdf"):
            archive.writestr(name, "<about/>")
        archive.writestr("a/places.csv", "name,lat,lon\nÖby,60,27\n")
    assert rows(read_gazetteers(tmp_path / "a.zip")[0]) == [("Öby", 60, 27)]


def test_a_gpx_gives_its_waypoints(read):
    gpx = '<gpx version="1.1"><wpt lat="60" lon="27"><name>Öby</name></wpt></gpx>'
    assert rows(read(f'<?xml version="1.0"?>{gpx}', "a.gpx")) == [("Öby", 60, 27)]


def test_columns_of_areas_nest_by_their_values(read):
    text = "name,type,country,county,parish,lat,lon\nA,,Suomi,C,P,60,27\nB,,England,C,Q,61,27\n"
    gazetteer = read(text + "C,county,Suomi,,,62,27\n")
    assert rows(gazetteer, "within", "is_area") == [
        ("parish:P|county:C|country:#FI", False),
        ("parish:Q|county:C|admin1:#ENG|country:#GB", False),
        ("county:C|country:#FI", True),
    ]


def test_the_land_surveys_municipalities_and_parallel_names(read):
    place = {"municipality": "638", "region": "01", "language": "fin"}
    parallel = [{"spelling": "Borgå", "language": "swe"}]
    features = [
        feature(shapely.Point(25, 60), placeId=1, placeType=3010110, spelling="Kylä", **place),
        feature(shapely.Point(25, 61), placeId=2, placeType=4010125, spelling="Porvoo", **place),
    ]
    features[1]["properties"]["parallelName"] = parallel
    holder = "municipality:#638|region:#01|country:#FI"
    found = rows(read(collection(*features), "a.json"), "alt_names", "within", "is_area")
    assert found == [([], holder, False), (["Borgå"], holder, True)]


def test_linked_places_parents_and_periods(read):
    def place(name, **more):
        return feature(shapely.Point(27, 60), title=name, ccodes=["FI"]) | {"@id": name, **more}

    def part_of(label, **more):
        return [{"relationType": "gvp:broaderPartitive", "label": label, **more}]

    old = {"toponym": "Gammal", "when": {"timespans": [{"end": {"in": "1809-09"}}]}}
    when = {"timespans": [{"start": {"earliest": "1540"}, "end": {"in": "1944"}}]}
    village = place("A", relations=part_of("its parish", relationTo="B"), names=[old], when=when)
    parish = place("B", relations=part_of("part of Savo (Finland)", relationTo="urn:x"))
    found = read(collection(village, parish), "a.json")
    assert rows(found, "is_area", "start", "end", "dated_names") == [
        (False, 1540, 1944, [{"name": "Gammal", "start": None, "end": 1809}]),
        (True, None, None, []),
    ]
    assert within(found) == dict.fromkeys("AB", "area:B|area:Savo|country:#FI")


def test_lp_tsv_parents_even_in_a_circle(read):
    text = 'id,title,parent_name,parent_id,lat,lon\n1,A,B,#2,60,27\n2,B,"C, D",urn:c,61,27\n'
    found = within(read(text + "3,E,E,#3,62,27\n"))
    assert found == {**dict.fromkeys("AB", "area:B|area:C|area:D"), "E": "area:E"}


@pytest.mark.parametrize(
    ("text", "year"),
    [("1.5.1830", 1830), ("18300501", 1830), ("-0320-01", -320), ("980", 980), ("16334", None)],
)
def test_a_period_is_in_years(read, text, year):
    assert rows(read(f"name,start,lat,lon\nA,{text},60,27\n"), "start") == [(year,)]


def test_rows_for_a_places_successive_names(read):
    found = read("id,name,start,end,lat,lon\n1,Old,1500,1809,60,27\n1,New,1.1.1810,,60,27\n")
    [(name, start, end, dated)] = rows(found, "name", "start", "end", "dated_names")
    assert (name, start, end) == ("New", 1500, None)
    assert [tuple(each.values()) for each in dated] == [("New", 1810, None), ("Old", 1500, 1809)]


CRESCENT = shapely.Point(27, 60).buffer(1).difference(shapely.Point(27.2, 60).buffer(0.9))


def test_a_polygons_point_is_inside_it_in_a_gazetteer_and_among_parishes(read, tmp_path):
    table = f'name,wkt\nA,"{CRESCENT.wkt}"\n'
    for name, text in (("a.json", collection(feature(CRESCENT, name="A"))), ("a.csv", table)):
        [(lat, lon, is_area)] = rows(read(text, name), "lat", "lon", "is_area")
        assert is_area
        assert CRESCENT.contains(shapely.Point(lon, lat))
        assert read_parishes(tmp_path / name)[0].select("lat", "lon").rows() == [(lat, lon)]


def test_points_are_within_the_polygons_that_hold_them_in_whatever_projection(read):
    boxes = {"Parish": (490e3, 6640e3, 510e3, 6660e3), "Shire": (400e3, 6600e3, 600e3, 6900e3)}
    features = (feature(shapely.box(*box), id=name, name=name) for name, box in boxes.items())
    areas = read(collection(*features), "a.json", crs="EPSG:3067")
    points = read("name,lat,lon\nA,60,27\nB,61,27\nC,65,27\n")
    assert within(areas, points) == {
        **dict.fromkeys(("A", "Parish"), "area:#Parish|area:#Shire"),
        **dict.fromkeys(("B", "Shire"), "area:#Shire"),
        "C": None,
    }


def test_a_polygon_nests_among_the_areas_that_its_points_have(read):
    areas = read(collection(feature(shapely.box(26, 59, 28, 62), id=1, name="Land")), "a.json")
    text = "name,parish,county,lat,lon,type\nA,P,C,60,27,\nB,Q,C,61,27,\nD,Q,C,63,27,\n"
    assert within(areas, read(text + "C,,C,60.5,27,county\n")) == {
        "C": "county:C",
        "A": "parish:P|area:#1|county:C",
        "B": "area:#1|county:C",
        "D": "parish:Q|county:C",
        "Land": "area:#1|county:C",
    }


def test_the_outline_of_a_village_does_not_make_it_an_area(read):
    def drawn(name, lat, degrees, kind=None):
        return feature(shapely.Point(27, lat).buffer(degrees), name=name, type=kind)

    features = [drawn("Small", 60, 0.005), drawn("Large", 61, 0.1), drawn("Full", 62, 0.005)]
    features += [drawn("Town", 63, 0.1, "town"), drawn("Tiny", 64, 0.005, "parish")]
    points = read("name,lat,lon\nSmall,60,27\nHouse,62,27\nHouse,63,27\n")
    entries = merge_gazetteers([read(collection(*features), "a.json"), points])
    assert entries.filter("is_area")["name"].to_list() == ["Full", "Large", "Tiny"]


@pytest.mark.parametrize("own", ["items?bbox=1,2&next=3", "items?next=3&bbox=1%2C2"])
def test_a_paged_reply_needs_all_its_pages(tmp_path, own):
    paths = [tmp_path / "1.json", tmp_path / "2.json"]
    links = [{"rel": "self", "href": own}], [{"rel": "next", "href": "items?bbox=1,2&next=3"}]
    for number, (path, listed) in enumerate(zip(paths, reversed(links), strict=True)):
        page = collection(feature(shapely.Point(27, 60 + number), name="A"), links=listed)
        path.write_text(json.dumps(page))
    with pytest.raises(InputError, match=r"1\.json is only one page"):
        read_gazetteers(paths[0])
    assert merge_gazetteers(read_gazetteers(paths)).height == 2


@pytest.mark.parametrize("name", ["places.jsonl", "places.json", "places.zip"])
def test_linked_places_with_a_feature_to_a_line(tmp_path, name):
    places = (
        feature(shapely.Point(27, lat), title=title) | {"@id": title, "names": [{"toponym": old}]}
        for title, old, lat in (("Turku", "Åbo", 60), ("Pori", "Björneborg", 61))
    )
    lines = "\ufeff" + "\r\n\r\n".join(map(json.dumps, places)) + "\r\n"
    path = tmp_path / name
    path.write_text(lines, "utf-8")
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("places.jsonl", lines)
            archive.writestr("licence.txt", "Made up.")
    found = read_gazetteers(path)[0].entries.select("name", "lat", "alt_names").rows()
    assert found == [("Pori", 61, ["Björneborg"]), ("Turku", 60, ["Åbo"])]


def test_a_broken_line_of_json_is_named(read):
    line = json.dumps(feature(shapely.Point(27, 60), name="A"))
    with pytest.raises(InputError, match=r"not valid JSON.*line 3"):
        read(f"{line}\n{line}\n{line[:-9]}", "places.jsonl")


class GeoFrame(pd.DataFrame):
    """What we use of a GeoDataFrame."""

    active_geometry_name, crs = "shape", pyproj.CRS("EPSG:3067")


@pytest.mark.parametrize("crs", [None, "EPSG:32634"])
def test_a_geodataframe_is_read_in_its_own_system(crs):
    frame = GeoFrame({"name": ["A", "B"], "shape": [shapely.Point(500_000, 6_651_411), None]})
    for places in (read_gazetteers(frame, crs=crs)[0].entries, read_parishes(frame, crs=crs)[0]):
        assert places.select("lat", "lon").row(0) == pytest.approx((60, 27), abs=1e-4)


@pytest.mark.parametrize("comma", [",", ".", " ", "\xa0", "'"])
def test_years_that_a_spreadsheet_wrote_as_numbers(read, comma):
    years = "A\t60\t27\t1,550\t1,809.00\nB\t61\t27\t-1,200\t1.5.1830\n".replace(",", comma)
    found = read(f"title\tlat\tlon\tstart\tend\n{years}", "places.tsv").entries
    assert found.select("start", "end").rows() == [(1550, 1809), (-1200, 1830)]


def test_swapped_axes_in_the_british_grid_are_refused(read):
    towns = "A,530000,180000\nB,498000,304000\nC,615000,157000\nD,451000,206000\n"
    assert round(rows(read(f"name,x,y\n{towns}", crs="EPSG:27700"))[0][1], 1) == 51.5
    with pytest.raises(InputError, match="'y' seems to hold the eastings"):
        read(f"name,y,x\n{towns}", crs="EPSG:27700")


@pytest.mark.parametrize("name", ["a_places.csv", "z_places.csv"])
def test_the_later_gazetteer_gives_the_point_whatever_its_name(read, name):
    big = read("id,name,lat,lon\n1,A,60,27\n2,B,61,27\n3,C,62,27\n", "gazetteer.csv")
    own = read("id,name,lat,lon\n,A,60.02,27\n2,B,61.2,27\n", name)
    found = merge_gazetteers([big, own]).select("id", "lat").rows()
    assert found == [("1", 60.02), ("2", 61.2), ("3", 62)]
    assert merge_gazetteers([own, big])["lat"].to_list() == [60, 61, 62]
