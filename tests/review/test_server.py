"""Who may talk to the review server, and what it says to a faulty request."""

import socket

import pytest

from hiski_linker.review import server
from hiski_linker.review.app import create_app

ABSENT = {"village": "Hauckala", "absent": True}


@pytest.fixture
def client(project):
    """Calls the application directly: no request leaves the process."""
    return create_app(project, "archivist", None).test_client()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_are_refused(client, project, headers):
    for path in ("/api/queue", "/download/villages.csv"):
        assert client.get(path, headers=headers).status_code in (400, 403)
    assert client.post("/api/decide", json=ABSENT, headers=headers).status_code in (400, 403)
    assert project.decisions().is_empty()


def test_the_page_itself_is_served_and_cannot_be_framed(client):
    answer = client.post("/api/decide", json=ABSENT, headers={"Origin": "http://localhost"})
    assert answer.json["explanation"]["village"]["geo_status"] == "manual"
    assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]
    assert "Access-Control-Allow-Origin" not in answer.headers


@pytest.mark.parametrize(
    "body",
    [[], {}, {"village": 5, "absent": True}, {"village": "Hauckala", "lat": "61", "lon": 24}],
)
def test_a_faulty_decision_gets_a_message(client, project, body):
    answer = client.post("/api/decide", json=body)
    assert (answer.status_code, bool(answer.json["error"])) == (400, True)
    assert project.decisions().is_empty()


def test_it_listens_on_loopback_and_steps_aside_from_a_taken_port(store, run, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "is taken" in run("review", "--store", store, "--port", port).err
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.listen(None) as listener:
            assert listener.getsockname()[0] == "127.0.0.1"
            assert listener.getsockname()[1] != port


def test_a_view_may_cross_the_180th_meridian(client):
    def ids(west, east):
        box = {"south": 61, "north": 61.1, "west": west, "east": east}
        return {
            entry["id"] for entry in client.get("/api/entries", query_string=box).json["entries"]
        }

    assert "x014" in ids(170, 384)
    assert "x101" not in ids(170, 384)
    assert ids(170, 190) == set()
