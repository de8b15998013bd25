"""The tables of parishes and of neighbours."""

import pytest

from hiski_linker.files.records.parishes import read_neighbours, read_parishes


@pytest.mark.parametrize(
    "text",
    [
        "Ii,Kemi\nIi,Ala Tornio",
        "parish1,parish2,border km\nIi,Kemi,3\nIi,Ala Tornio,4",
        'parish,neighbours\nIi,"Kemi, Ala Tornio"\nKemi,',
        "id;Srk;Naapurit\n1;Ii;Kemi | Ala Tornio",
    ],
)
def test_neighbours_in_their_usual_shapes(tmp_path, text):
    (tmp_path / "pairs.csv").write_text(text)
    assert read_neighbours(tmp_path / "pairs.csv").rows() == [("Ii", "Ala Tornio"), ("Ii", "Kemi")]


def test_a_repeated_row_is_one_parish_and_not_two_namesakes(tmp_path):
    (tmp_path / "parishes.csv").write_text("name,lat,lon\nIi,65,25\nIi,65,25\nIi,61,27")
    assert read_parishes(tmp_path / "parishes.csv")[0]["lat"].to_list() == [61, 65]
