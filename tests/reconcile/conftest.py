"""A small made-up gazetteer behind the service, and a way to ask it."""

import json

import pytest

from hiski_linker import Gazetteer
from hiski_linker.reconcile.app import create_app
from hiski_linker.reconcile.sources import GazetteerSource

PLACES = """id,name,lat,lon,type,population,county,alt_names
p1,Aldwick,52.10,-1.20,village,300,Marlshire,Aldewyk|Old Wick
p2,Aldwick,54.60,-2.90,village,300,Fellshire,
p3,Brantham Cross,52.14,-1.25,town,9000,Marlshire,
p4,Corriby,54.63,-2.85,town,7000,Fellshire,
p5,Dunmere,52.05,-1.15,village,,Marlshire,
p6,Eskerdale,54.55,-2.95,village,200,Fellshire,
p7,Great Dunmow,52.3,-1.0,town,90000,Marlshire,
77,Fernlow,52.20,-1.10,village,100,Marlshire,
Gorsey,Gorsey,54.50,-2.80,village,100,Fellshire,
p9,Gorsey,52.00,-1.30,village,100,Marlshire,
a/b?&c,<script>alert(1)</script>,54.7,-2.7,village,100,Fellshire,
"""


@pytest.fixture(scope="session")
def places(tmp_path_factory):
    path = tmp_path_factory.mktemp("reconcile") / "places.csv"
    path.write_text(PLACES)
    return path


@pytest.fixture(scope="session")
def source(places):
    return GazetteerSource(Gazetteer(places))


@pytest.fixture
def client(source):
    return create_app(source).test_client()


@pytest.fixture
def ask(client):
    """The candidates of one query, whose keywords are its properties."""

    def call(text, **wider):
        query = {"query": text, "properties": [{"pid": p, "v": v} for p, v in wider.items()]}
        reply = client.post("/", data={"queries": json.dumps({"q0": query})})
        assert reply.status_code == 200, reply.text
        return reply.json["q0"]["result"]

    return call


@pytest.fixture
def extend(client):
    def call(ids, *properties):
        wanted = {"ids": ids, "properties": [{"id": name} for name in properties]}
        return client.post("/", data={"extend": json.dumps(wanted)}).json

    return call
