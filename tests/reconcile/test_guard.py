"""Who may ask. These requests never leave the process."""

import pytest

from hiski_linker import InputError
from hiski_linker.reconcile.app import create_app

ALLOW = "Access-Control-Allow-Origin"
PATHS = ["/", "/entity?id=p1", "/properties", "/suggest/entity?prefix=a", "/?queries=x", "/none"]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("origin", ["http://127.0.0.1:3333", "http://localhost:3333"])
def test_a_page_on_this_computer_may_read_every_reply(client, origin, path):
    assert client.get(path, headers={"Origin": origin}).headers[ALLOW] == origin


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(
    "origin", ["https://site.example", "http://localhost.example", "null", "//["]
)
def test_any_other_page_is_refused(client, origin, path):
    reply = client.get(path, headers={"Origin": origin})
    assert reply.status_code == 403
    assert ALLOW not in reply.headers


def test_a_preflight_is_granted_its_headers(client):
    asked = {"Origin": "http://127.0.0.1:3333", "Access-Control-Request-Headers": "x-csrf"}
    assert client.options("/", headers=asked).headers["Access-Control-Allow-Headers"] == "x-csrf"


def test_a_site_that_points_its_name_at_this_computer_is_refused(client):
    assert client.get("/", headers={"Host": "site.example:8766"}).status_code == 400


def test_no_reply_can_be_loaded_as_a_script(client):
    reply = client.get("/?callback=steal")
    assert (reply.mimetype, reply.headers["X-Content-Type-Options"]) == (
        "application/json",
        "nosniff",
    )
    assert "steal" not in reply.text


def test_a_named_site_is_allowed_and_no_other(source):
    client = create_app(source, ["https://Refine.example/app/"]).test_client()
    assert client.get("/", headers={"Origin": "https://refine.example"}).status_code == 200
    assert client.get("/", headers={"Origin": "https://other.example"}).status_code == 403
    with pytest.raises(InputError, match="not one site's address"):
        create_app(source, ["*"])
