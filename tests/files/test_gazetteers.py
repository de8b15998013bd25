"""Every kind of gazetteer gives the same entries."""

import json
import zipfile

import numpy as np
import polars as pl
import pyogrio
import pytest
import shapely

from hiski_linker import InputError
from hiski_linker.files.gazetteers.duplicates import merge_gazetteers
from hiski_linker.files.gazetteers.read import read_gazetteers
from hiski_linker.gazetteer.tables import PLAIN_ENTRIES

# On the central meridian of EPSG:3067, 60° N is 0.9996 of the meridian arc, 6,654,072.8 m.
EAST, NORTH = 500_000, 6_651_411.2


def only_point(gazetteer):
    [(name, *point)] = gazetteer.entries.select("name", "lat", "lon").rows()
    return name, *(round(value, 4) for value in point)


def plain(entries):
    return entries.select(*PLAIN_ENTRIES).rows()


def layer(path, crs="EPSG:3067", shape=None, name="Öby", **options):
    shape = shape or shapely.Point(EAST, NORTH)
    names = [np.array([name], dtype=object)]
    geometry = shapely.to_wkb(np.array([shape]))
    pyogrio.raw.write(
        path, geometry, names, ["nimi"], crs=crs, geometry_type=shape.geom_type, **options
    )
    return path


def collection(*features, **members):
    return {"type": "FeatureCollection", "features": list(features), **members}


def feature(x, y, **properties):
    geometry = {"type": "Point", "coordinates": [x, y]}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


@pytest.mark.parametrize(
    ("text", "crs"),
    [
        ("name,lat,lon\nÖby,60,27\n", None),
        ("name,lat,lon\nÖby,60,27\n", "EPSG:3067"),
        ("Nimi;Pituusaste;Leveysaste\nÖby;27,0;60,0\n", None),
        ("NAMN\tY\tX\nÖby\t60\t27\n", None),
        ("name;lat;lon\nÖby;59°60′ N;E 26° 59' 60''\n", None),
        ("name,WKT\nÖby,Point(27 60)\n", None),
        (f"name,x,y\nÖby,{EAST},{NORTH}\n", "EPSG:3067"),
        ("nimi;N;E\nÖby;6\xa0651\xa0411,2;500\xa0000\n", "3067"),
    ],
)
def test_coordinates_as_tables_write_them(read, text, crs):
    assert only_point(read(text, crs=crs)) == ("Öby", 60, 27)


def test_south_and_west_are_negative(read):
    assert only_point(read("name;lat;lon\nA;12°30' S;−3,5\n")) == ("A", -12.5, -3.5)


@pytest.mark.parametrize(
    ("text", "crs", "message"),
    [
        (f"name,x,y\nA,{EAST},{NORTH}\n", None, "row 2, column 'y'.*--crs"),
        (f"name,y,x\nA,{EAST},{NORTH}\n", "EPSG:3067", "outside the area"),
        (f"name,x,y\nA,{EAST},{NORTH}\n", "EPSG:4326", "row 2, column 'y'"),
        (f"name,x,y\nA,{EAST},{NORTH}\n", "Finland", "'Finland' is unknown"),
        ("name,lat,lon\nA,60,27\nB,60,181\n", None, "row 3, column 'lon': '181' is not between"),
        ("name,lat,lon\nA,60,27\nB,610,27\n", "EPSG:3067", "row 3, column 'lat'"),
        ("name,lat,lon\nA,north,27\n", None, "row 2, column 'lat': 'north'"),
        ("name,lat,lon\nA,27 E,60 N\n", None, "row 2, column 'lat': '27 E'"),
        ("name,lat\nA,60\n", None, "no coordinates.*--gazetteer-columns lat="),
        ("name,type\nA,village\n", None, "no coordinates"),
        ("lat,lon\n60,27\n", None, "no name column"),
        ("name,lat,lon\n", None, "has no places"),
        ("name,lat,lon\nA,,\n", None, "no place with both"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(read, text, crs, message):
    with pytest.raises(InputError, match=f"places.csv.*{message}"):
        read(text, crs=crs)


def test_names_in_other_languages_are_alternate_names(read):
    entries = read('name_sv,name_fi,aliases,lat,lon\nÖby,Saari,"A, B",60,27\n,C,,61,27\n').entries
    assert entries.select("name", "alt_names").rows() == [("C", []), ("Saari", ["A", "B", "Öby"])]


def test_unlocated_rows_are_counted(read):
    gazetteer = read("name,lat,lon\nA,60,27\nB,,\nC,NA,NA\nD,0,0\n,61,27\nE,0,27\n")
    assert (gazetteer.entries["name"].to_list(), gazetteer.unlocated) == (["A", "E"], 4)


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".geojson", ".gml", ".fgb"])
def test_a_layer_is_read_in_its_own_projection_and_nothing_is_left_beside_it(tmp_path, suffix):
    path = layer(tmp_path / f"places{suffix}")
    path.with_suffix(".xsd").unlink(missing_ok=True)
    before = set(tmp_path.iterdir())
    assert only_point(read_gazetteers(path, crs="EPSG:27700")[0]) == ("Öby", 60, 27)
    assert set(tmp_path.iterdir()) == before


def test_a_zipped_shapefile_of_areas(tmp_path):
    layer(tmp_path / "places.shp", shape=shapely.Point(EAST, NORTH).buffer(1))
    parts = list(tmp_path.iterdir())
    with zipfile.ZipFile(tmp_path / "map.zip", "w") as archive:
        for part in parts:
            archive.write(part, f"map/{part.name}")
    assert only_point(read_gazetteers(tmp_path / "map.zip")[0]) == ("Öby", 60, 27)


@pytest.mark.parametrize("encoding", ["UTF-8", "CP1252"])
@pytest.mark.parametrize("stated", [True, False])
def test_a_shapefile_keeps_its_letters(tmp_path, encoding, stated):
    name = "Vähä Mäntylä"  # one accent in three letters is too little to guess an encoding from
    path = layer(tmp_path / "places.shp", name=name, encoding=encoding)
    if not stated:
        path.with_suffix(".cpg").unlink()
    assert only_point(read_gazetteers(path)[0]) == (name, 60, 27)


def test_metres_with_no_stated_system_need_one(tmp_path):
    path = layer(tmp_path / "places.shp")
    path.with_suffix(".prj").unlink()
    (tmp_path / "places.geojson").write_text(
        json.dumps(collection(feature(EAST, NORTH, name="Öby")))
    )
    for source in (path, tmp_path / "places.geojson"):
        with pytest.raises(InputError, match="--crs"):
            read_gazetteers(source)
        assert only_point(read_gazetteers(source, crs="EPSG:3067")[0]) == ("Öby", 60, 27)


def test_one_of_several_layers_must_be_named(tmp_path):
    path = layer(tmp_path / "map.gpkg", layer="villages")
    layer(path, layer="lakes")
    with pytest.raises(InputError, match="several layers"):
        read_gazetteers(path)
    assert read_gazetteers(f"{path}#villages")[0].name == "map.gpkg#villages"


def test_a_geonames_dump_has_no_quoting(read):
    rest = "\tFI" + "\t" * 10
    gazetteer = read(
        f'1\t"Iso Niemi\tIso Niemi\tNäs,Udden\t60\t27\tP\tPPL{rest}\n'
        f'2\tPyhä"\tPyha\t\t61\t26\tH\tLK{rest}\n',
        "FI.txt",
    )
    assert plain(gazetteer.entries) == [
        ("gn:1", '"Iso Niemi', 60, 27, "P.PPL", ["Näs", "Udden"]),
        ("gn:2", 'Pyhä"', 61, 26, "H.LK", []),
    ]
    assert "GeoNames" in gazetteer.credit


def test_geonames_says_what_holds_each_place_and_airport_codes_are_not_names(read):
    rows = [
        "1;Namibia;;NAM;-22;17;A;PCLI;NA;;00;;;;2500000",
        "2;Khomas;;KH;-22;17;A;ADM1;NA;;21;7;;;0",
        "3;Windhoek;;WDH,FYWH,Windhuk;-22;17;P;PPLC;NA;;21;;9;;386219",
        "4;Old Khomas;;;-22;17;A;ADM1H;NA;;21;;;;",
        "5;Uncoded;;;-22;17;A;ADM2;NA;;21;;;;",
        "6;Atlantic;;;-22;7;H;OCN;;;00;;;;",
    ]
    entries = read("".join(f"{row};;;;\n" for row in rows).replace(";", "\t"), "NA.txt").entries
    assert entries.select("alt_names", "population", "within", "is_area").rows() == [
        (["NAM"], 2_500_000, "country:#NA", True),
        (["KH"], None, "admin1:#21|country:#NA", True),
        (["Windhuk"], 386_219, "admin3:#9|admin1:#21|country:#NA", False),
        ([], None, "admin1:#21|country:#NA", False),
        ([], None, "admin1:#21|country:#NA", False),
        ([], None, None, False),
    ]


def test_a_geonames_dump_saved_from_a_spreadsheet(read):
    entries = read("1;Öby;Oby;Näs,Ö;60,5;27;P;PPL;FI" + ";" * 10, "FI.csv").entries
    assert plain(entries) == [("gn:1", "Öby", 60.5, 27, "P.PPL", ["Näs", "Ö"])]


def test_the_land_surveys_rows_of_one_place_are_one_entry(read):
    names = [("Borgby", "swe"), ("Linnanpelto", "fin")]
    members = "".join(
        f'<gml:featureMember><n:PlaceName gml:id="N{index}"><n:placeId>7</n:placeId>'
        f"<n:placeType>3010110</n:placeType><n:spelling>{name}</n:spelling>"
        f'<n:language>{language}</n:language><n:placeLocation><gml:Point srsName="EPSG:3067">'
        f"<gml:pos>{EAST} {NORTH}</gml:pos></gml:Point></n:placeLocation>"
        "</n:PlaceName></gml:featureMember>"
        for index, (name, language) in enumerate(names)
    )
    spaces = 'xmlns:gml="http://www.opengis.net/gml" xmlns:n="urn:names"'
    place = {"placeId": 7, "placeType": 3010110}
    listed = [{"spelling": name, "language": language} for name, language in names[::-1]]
    flat = (feature(27, 60, **place, spelling=name, language=code) for name, code in names)
    for gazetteer in (
        read(f"<gml:FeatureCollection {spaces}>{members}</gml:FeatureCollection>", "names.xml"),
        read(collection(feature(27, 60, **place, name=listed)), "places.json"),
        read(collection(*flat), "names.json"),
    ):
        assert only_point(gazetteer) == ("Linnanpelto", 60, 27)
        assert gazetteer.entries.select("id", "type", "alt_names").row(0) == (
            *("7", "3010110"),
            ["Borgby"],
        )
        assert "National Land Survey" in gazetteer.credit


def test_linked_places_and_lp_tsv(read):
    place = {
        **feature(27, 60, title="Öby"),
        "@id": "urn:x:1",
        "names": [{"toponym": "Öby"}, {"toponym": "Saari, Iso"}],
        "types": [{"label": "village"}],
    }
    place["geometry"] = {"type": "GeometryCollection", "geometries": [place["geometry"]]}
    lost = {**place, "@id": "urn:x:2", "geometry": None}
    table = "id\ttitle\tvariants\ttypes\tlon\tlat\n"
    table += "urn:x:1\tÖby\tSaari, Iso@fi;\tvillage\t27\t60\nb\tB\t\t\t\t\n"
    for gazetteer in (read(collection(place, lost), "a.json"), read(table, "a.tsv")):
        assert plain(gazetteer.entries) == [("urn:x:1", "Öby", 60, 27, "village", ["Saari, Iso"])]
        assert gazetteer.unlocated == 1


@pytest.mark.parametrize(
    ("text", "message"), [('{"features": [', "not valid JSON"), ('{"a": 1}', "not a GeoJSON")]
)
def test_other_json_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "a.json")


def test_ids_are_unique_whatever_the_order_of_the_rows():
    rows = pl.DataFrame(
        {
            "id": ["1", "1", "1#2", None, None],
            "name": list("ABCDD"),
            "lat": [1, 2, 3, 4, 4],
            "lon": 9,
        }
    )
    [forward], [backward] = read_gazetteers(rows), read_gazetteers(rows.reverse())
    assert forward.entries.equals(backward.entries)
    assert forward.entries["id"].n_unique() == forward.entries.height == 4


def test_gazetteers_combine_with_their_ids_apart_and_shared_entries_once():
    first = pl.DataFrame({"id": [1, 2], "name": ["A", "B"], "lat": [60, 61], "lon": 27})
    second = pl.DataFrame({"id": [1, 2], "name": ["A", "C"], "lat": [60, 62], "lon": 27})
    gazetteers = read_gazetteers([first, second])
    entries = merge_gazetteers(gazetteers)
    assert dict(entries.select("name", "id").rows()) == {
        "A": "1",
        "B": "gazetteer:2",
        "C": "gazetteer (2):2",
    }
    assert entries.equals(merge_gazetteers(gazetteers[::-1]))


def test_a_place_that_two_gazetteers_hold_is_one_entry_but_its_lake_is_another():
    columns = ["id", "name", "alt_names", "type", "lat"]
    first = [("a1", "Saari", None, None, 60.0), ("a2", "Pyhäjärvi", None, "lake", 61.0)]
    second = [
        ("b1", "Öby", "SAARI", "P.PPL", 60.03),
        ("b2", "Saari", None, "P.PPL", 60.1),
        ("b3", "Pyhäjärvi", None, "P.PPL", 61.01),
    ]
    frames = [pl.DataFrame(rows, columns, orient="row") for rows in (second, first)]
    entries = merge_gazetteers(read_gazetteers([frame.with_columns(lon=27) for frame in frames]))
    assert entries["id"].to_list() == ["a1", "a2", "b2", "b3"]
    assert plain(entries)[0] == ("a1", "Saari", 60, 27, "P.PPL", ["SAARI", "Öby"])


@pytest.mark.parametrize(
    ("name", "located", "unlocated"),
    [
        ("geonames_cities.txt", 495, 0),
        ("geonames_gb.txt", 47, 0),
        ("linked_places_hollar.json", 94, 0),
        ("linked_places_sample.geojson", 1, 0),
        ("lp_tsv_sample.tsv", 69, 31),
        ("nls_places.json", 2, 0),
    ],
)
def test_real_samples_load_whole(shared_data, name, located, unlocated):
    [gazetteer] = read_gazetteers(shared_data / "formats" / name)
    assert (gazetteer.entries.height, gazetteer.unlocated) == (located, unlocated)
