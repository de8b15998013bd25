"""`locate users`."""

import gzip
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from benchmarks.users import trial
from fixtures.networks import SHAPES, generate_network
from hiski_linker import InputError, locate_users
from hiski_linker.graphs.locate_users import read_users
from hiski_linker.graphs.methods import METHODS
from hiski_linker.graphs.users import answers
from hiski_linker.graphs.users.friends import Friends
from hiski_linker.solver.geometry import great_circle_km


def tried(network, method):
    edges, homes = network
    table = locate_users(edges, homes.gather_every(5), method=method).table
    error = great_circle_km(table.select("geo_lat", "geo_lon").to_numpy(), homes[:, 1:].to_numpy())
    return table.with_columns(right=error <= 40).filter(pl.col("geo_status") != "manual")


def test_joint_beats_the_paper_which_beats_jurgens(network):
    right = {method: tried(network, method)["right"].mean() for method in METHODS}
    assert right["joint"] > right["paper"] > right["jurgens"] > 0.2
    assert right["joint"] > 0.7


def shaped(name):
    users = read_users(*generate_network(replace(SHAPES[name], users=2000)), None, None, None)
    return users.friends, users.homes


@pytest.mark.parametrize("name", SHAPES)
def test_joint_beats_the_paper_and_knows_how_well_it_does_on_any_shape(name):
    figures = trial(*shaped(name), known=0.3, seed=0)
    assert figures["gain"] > 1
    assert figures["stated"] == pytest.approx(figures["joint"], abs=5)


def test_the_known_homes_overrule_weights_that_do_not_suit_the_network(monkeypatch):
    def right():
        return trial(*shaped("countryside"), known=0.5, seed=0)["joint"]

    usual = right()
    monkeypatch.setattr(answers, "USUAL_WEIGHTS", np.array([3.0, 0, 0, 0, 0, 0, 0, 0]))
    assert right() > usual - 1.5
    monkeypatch.setattr(answers, "STIFFNESS", 1e9)  # so that nothing is learnt
    assert right() < usual - 10


def test_a_user_with_friends_in_two_neighbouring_towns_is_put_within_reach_of_both():
    homes = pl.DataFrame({"user": [*"abc"], "lat": [60.0, 60.5, 40.0], "lon": 25.0})
    table = locate_users(pl.DataFrame({"user": "x", "friend": [*"ab"]}), homes).table
    assert table["geo_lat"][-1] == pytest.approx(60.25, abs=0.05)


def test_joints_probabilities_match_how_often_it_is_right(network):
    found = tried(network, "joint")
    assert found["geo_probability"].mean() == pytest.approx(found["right"].mean(), abs=0.12)


@pytest.mark.parametrize("method", METHODS)
def test_the_order_and_direction_of_rows_change_nothing(network, method):
    edges, homes = network[0], network[1].gather_every(3)
    both = pl.concat([edges.select(user="friend", friend="user"), edges.head(100)]).reverse()
    again = locate_users(both, homes.reverse(), method=method).table
    assert locate_users(edges, homes, method=method).table.equals(again)


@pytest.mark.parametrize("method", METHODS)
def test_snap_files_give_median_homes_and_reach_all_who_are_connected(run, write, method):
    chain = "".join(f"{n}\t{n + 1}\n{n + 1}\t{n}\n" for n in range(11))
    edges = write("edges.txt.gz", "")
    edges.write_bytes(gzip.compress(f"# Friends\n{chain}20\t21\n".encode()))
    positions = ["60.1\t24.9", "0.0\t0.0", "60.3\t25.1", "\t", "10.0\t24.0"]
    lines = (f"0\t2010-10-17T01:48:53Z\t{position}\tabc\n" for position in positions)
    checkins, out = write("checkins.txt", "".join(lines)), edges.with_name("out.csv")
    done = run(
        "locate", "users", "--edges", edges, "--checkins", checkins, "-o", out, "--method", method
    )
    assert done.code == 0
    assert "Without a position: 2." in done.err
    table = pl.read_csv(out)
    assert table.row(0) == (0, "manual", 60.1, 24.9, 1)
    assert table.select("geo_lat", "geo_lon").rows() == [(60.1, 24.9)] * 12 + [(None, None)] * 2
    assert table.row(-1) == (21, "not_found", None, None, None)


def test_checkins_across_the_180th_meridian_and_a_rare_impossible_one():
    lon = [179.8, -179.6] * 100 + [20]
    checkins = pl.DataFrame({"user": "a", "lat": [-17.0] * 200 + [405.0], "lon": lon})
    table = locate_users(pl.DataFrame({"x": ["a"], "y": ["b"]}), checkins=checkins).table
    assert table["geo_lon"].to_list() == pytest.approx([-179.9, -179.9])


def test_a_network_within_one_city_is_placed_by_district(network):
    edges, homes = network
    small = homes.with_columns(lat=60 + pl.col("lat") / 200, lon=pl.col("lon") / 200)
    table = locate_users(edges, small.gather_every(2)).table
    error = great_circle_km(table.select("geo_lat", "geo_lon").to_numpy(), small[:, 1:].to_numpy())
    assert np.median(error[1::2]) < 0.3


@pytest.mark.parametrize("known", [1, 2, 3])
def test_one_known_home_is_enough_and_all_may_be_known(known):
    homes = pl.DataFrame({"user": [*"abc"], "lat": [60.0, -60, 0], "lon": [25.0, -155, 180]})
    edges = pl.DataFrame({"user": [*"ab"], "friend": [*"bc"]})
    points = locate_users(edges, homes.head(known)).table.select("geo_lat", "geo_lon").rows()
    assert points[:known] == homes[:known, 1:].rows()
    assert set(points) == set(points[:known])


def test_ids_match_however_their_accents_are_encoded():
    homes = pl.DataFrame({"user": ["A\u030asa"], "lat": [60.0], "lon": [25.0]})
    table = locate_users(pl.DataFrame({"user": ["Åsa"], "friend": ["Bo"]}), homes).table
    assert table.select("id", "geo_lat").rows() == [("Bo", 60), ("Åsa", 60)]


def test_common_friends_are_counted():
    friends = Friends.of(5, np.array([0, 0, 1, 1, 2, 3, 2]), np.array([1, 2, 2, 3, 3, 4, 2]))
    assert friends.common.tolist() == [1, 1, 2, 1, 1, 0]


def test_pandas_comes_back_with_ids_that_join(network):
    edges, homes = (frame.to_pandas() for frame in network)
    table = locate_users(edges, homes[:300]).table
    assert len(homes.merge(table, left_on="user", right_on="id")) == 900


@pytest.mark.parametrize(
    ("edges", "homes", "message"),
    [
        ("a,b\n", "user,lat,lon\nA,60,25\n", "write their ids alike"),
        ("a,b\n", "user,lat,lon\na,60,25\na,61,25\n", "row 3, column 'user': 'a' has another home"),
        ("a,b\n", "user,lat,lon\na,,\n", "no row with coordinates"),
        ("a,b\n", "user,lat,lon\na,95,25\n", "row 2, column 'lat'"),
        ("user,friend\na,b\nc,\n", "a,60,25\n", "row 3, column 'friend': a blank"),
        ("user\na\n", "a,60,25\n", "Head them 'source' and 'target'"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(run, write, tmp_path, edges, homes, message):
    files = ("--edges", write("e.csv", edges), "--homes", write("h.csv", homes))
    done = run("locate", "users", *files, "-o", tmp_path / "out.csv")
    assert done.code == 1
    assert message in done.err
    assert not (tmp_path / "out.csv").exists()


def test_an_input_is_never_overwritten(write):
    edges, homes = write("e.csv", "a,b\n"), write("h.csv", "a,60,25\n")
    with pytest.raises(InputError, match="also an input"):
        locate_users(edges, homes).write(homes)
    with pytest.raises(InputError, match="either --homes or --checkins"):
        locate_users(edges)
