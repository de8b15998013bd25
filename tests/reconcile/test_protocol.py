"""The service keeps to the Reconciliation API 0.2, with a gazetteer alone."""

import json
from urllib.parse import quote

import pytest


def matched(found):
    return [candidate["id"] for candidate in found if candidate["match"]]


def test_every_address_in_the_manifest_answers(client):
    manifest = client.get("/").json
    assert "0.2" in manifest["versions"]
    assert all(isinstance(manifest[key], str) for key in ("name", "identifierSpace", "schemaSpace"))
    assert client.get("/reconcile").json == manifest

    def get(service, **asked):
        return client.get(service["service_url"] + service["service_path"], query_string=asked).json

    suggest = manifest["suggest"]
    assert get(suggest["type"], prefix="pl")["result"] == manifest["defaultTypes"]
    assert get(suggest["property"], prefix="PAR")["result"] == [{"id": "parish", "name": "Parish"}]
    assert get(suggest["entity"], prefix="Branth")["result"][0]["id"] == "p3"
    proposed = get(manifest["extend"]["propose_properties"], type="place", limit=2)
    assert [each["id"] for each in proposed["properties"]] == ["lat", "lon"]
    for page in (manifest["view"], manifest["preview"]):
        assert "Marlshire" in client.get(page["url"].replace("{{id}}", "p3")).text


def test_a_name_of_its_own_is_matched(ask):
    best = ask("Brantham Cross")[0]
    assert 0.95 <= best.pop("score") <= 1
    assert best == {
        "id": "p3",
        "name": "Brantham Cross",
        "description": "town · Marlshire · 52.140, -1.250",
        "type": [{"id": "place", "name": "Place"}],
        "match": True,
    }


def test_namesakes_share_the_probability_and_neither_is_matched(ask):
    found = ask("Aldwick")
    assert {candidate["id"] for candidate in found[:2]} == {"p1", "p2"}
    assert found[0]["score"] >= found[1]["score"] > 0.2
    assert sum(candidate["score"] for candidate in found) <= 1.001
    assert matched(found) == []


@pytest.mark.parametrize(
    ("text", "wider"),
    [
        ("Aldwick, Fellshire", {}),
        ("Aldwick", {"county": "Fellshire"}),
        ("Aldwick", {"Parish": "Corriby"}),
        ("Aldwick", {"county": "Fellshire", "parish": "Corriby"}),
        ("Aldwick", {"within": ["Corriby", "Fellshire"]}),
        ("Aldwick", {"parish": {"id": "p4"}}),
        ("Aldwick", {"parish": {"id": "Gorsey", "name": "Gorsey"}}),
        ("Aldwyck", {"county": "Fellshire"}),
    ],
)
def test_a_wider_place_settles_namesakes(ask, text, wider):
    best, *rivals = ask(text, **wider)
    assert best["id"] == "p2"
    assert best["score"] > 0.7 > 0.1 > sum(rival["score"] for rival in rivals)


def test_a_query_does_not_depend_on_its_batch_or_on_earlier_ones(client, ask):
    texts = ["Aldwick", "Corriby", "Aldwick, Fellshire", "Eskerdale, Fellshire", "Dunmear", ""]
    alone = {text: {"result": ask(text)} for text in texts}
    for order in (texts, texts[::-1]):
        batch = json.dumps({text: {"query": text} for text in order})
        assert client.post("/", data={"queries": batch}).json == alone
        assert client.get("/", query_string={"queries": batch}).json == alone


def test_an_id_gives_its_entity_unless_it_may_mean_something_else(ask):
    assert matched(ask("p2")) == ["p2"]
    assert [(found["id"], found["match"]) for found in ask("77")] == [("77", False)]
    assert {found["id"] for found in ask("Gorsey")} == {"Gorsey", "p9"}


@pytest.mark.parametrize("text", ["", " , ", "?", "Zzyzxqq", "a" * 5000, "a," * 5000, "\0", "🙂"])
def test_a_cell_that_is_no_place_matches_nothing_and_spoils_no_batch(ask, text):
    assert matched(ask(text)) == []


def test_limit_and_type_are_taken(client):
    query = {"query": "Aldwick", "limit": 1, "type": "place", "type_strict": "should"}
    assert (
        len(client.post("/", data={"queries": json.dumps({"q": query})}).json["q"]["result"]) == 1
    )


def test_extension_gives_a_typed_cell_for_each_value(extend):
    reply = extend(["p1", "p5", "gone"], "lat", "within", "population", "alt_names")
    assert reply["meta"][0] == {"id": "lat", "name": "Latitude"}
    assert reply["rows"]["p1"] == {
        "lat": [{"float": 52.1}],
        "within": [{"str": "Marlshire"}],
        "population": [{"int": 300}],
        "alt_names": [{"str": "Aldewyk"}, {"str": "Old Wick"}],
    }
    assert reply["rows"]["p5"]["population"] == []
    assert reply["rows"]["gone"] == {"lat": [], "within": [], "population": [], "alt_names": []}


def test_a_name_that_begins_with_the_prefix_is_suggested_before_a_larger_place(client):
    found = client.get("/suggest/entity?prefix=dunm").json["result"]
    assert [each["name"] for each in found[:2]] == ["Dunmere", "Great Dunmow"]


def test_suggestions_go_on_from_a_cursor(client):
    first, rest = (client.get(f"/suggest/entity?prefix=Aldw&cursor={n}").json for n in (0, 1))
    assert first["result"][1:2] == rest["result"][:1] != []
    assert client.get("/suggest/entity").json == {"result": []}


def test_a_name_stays_text_in_a_preview(client):
    page = client.get("/entity?id=" + quote("a/b?&c", safe=""))
    assert "&lt;script&gt;" in page.text
    assert "<script>" not in page.text
    assert client.get("/entity?id=gone").status_code == 404


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({}, "the field `queries` or `extend`"),
        ({"queries": "{"}, "not valid JSON"),
        ({"queries": "[" * 100_000}, "not valid JSON"),
        ({"queries": '{"q": {"query": "\\ud800"}}'}, "not valid JSON"),
        ({"queries": "[]"}, "`queries` is missing, or has the wrong type"),
        ({"queries": '{"q": {}}'}, "'q' needs `query` or `properties`"),
        ({"queries": '{"q": {"query": 5}}'}, "'q': `query`"),
        ({"queries": '{"q": {"query": "a", "limit": NaN}}'}, "0 or more"),
        ({"queries": '{"q": {"properties": [{"pid": "year", "v": 1}]}}'}, "Use village, parish"),
        ({"queries": '{"q": {"properties": [{"pid": "parish"}]}}'}, "'q': `v`"),
        ({"extend": '{"ids": [1], "properties": []}'}, "Each id"),
        ({"extend": '{"ids": [], "properties": [{"id": "note"}]}'}, "Use lat, lon"),
    ],
)
def test_a_malformed_request_is_told_why(client, form, message):
    reply = client.post("/", data=form)
    assert reply.status_code == 400
    assert message in reply.json["message"]


def test_a_batch_past_the_stated_size_is_refused(client):
    size = client.get("/").json["batchSize"]
    for count, status in ((size, 200), (size + 1, 413)):
        batch = json.dumps({number: {"query": "p1"} for number in range(count)})
        assert client.post("/", data={"queries": batch}).status_code == status
