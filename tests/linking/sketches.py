"""Small made-up gazetteers, drawn in kilometres east and north of one point."""

import itertools
import random

import numpy as np
import polars as pl

from hiski_linker import link
from hiski_linker.solver.geometry import great_circle_km

LAT, LON, KM_PER_DEGREE = 52.0, 20.0, 111.195
WIDTH_KM = 600


def point(east, north):
    lat = LAT + north / KM_PER_DEGREE
    return lat, LON + east / (KM_PER_DEGREE * float(np.cos(np.radians(lat))))


def entry(id, east, north, **columns):
    """Namesakes get ids such as Zalesie/far, whose name is the part before the slash."""
    lat, lon = point(east, north)
    return {"id": id, "name": id.split("/")[0], "lat": lat, "lon": lon, **columns}


def ring(names, east=0, north=0, km=4, **columns):
    angles = np.linspace(0, 2 * np.pi, len(names), endpoint=False)
    return [
        entry(name, east + km * np.cos(angle), north + km * np.sin(angle), **columns)
        for name, angle in zip(names, angles, strict=True)
    ]


def _invented_names():
    starts, vowels = "bdfghklmnprstvz", "aeiou"
    syllables = ["".join(letters) for letters in itertools.product(starts, vowels)]
    rng = random.Random(0)
    return list(dict.fromkeys("".join(rng.choices(syllables, k=4)).title() for _ in range(3000)))


_INVENTED = _invented_names()
NAMES, _BYSTANDERS = _INVENTED[:1000], _INVENTED[1000:]
"""No two are alike, and none is like a real name."""


def land(*entries, bystanders=1000):
    """A gazetteer of these entries, among others that no record names."""
    spots = np.random.default_rng(0).uniform(-WIDTH_KM / 2, WIDTH_KM / 2, (bystanders, 2))
    others = [entry(name, *spot) for name, spot in zip(_BYSTANDERS, spots, strict=False)]
    return pl.DataFrame([*entries, *others], infer_schema_length=None)


VILLAGES = ["Jabłonna", "Krzywda", "Ostrówek", "Trzcianka", "Wiśniew", "Cieciory"]
PARISH = ring(VILLAGES)
"""Enough villages to show that their parish lies at (0, 0)."""


def in_parish(names, gazetteer, **options):
    """The answers for `names`, as further villages of PARISH."""
    records = pl.DataFrame({"village": [*VILLAGES, *names], "parish": "Bezimienna"})
    return link(records, gazetteer, **options).table.tail(len(names)).to_dicts()


def written(places, gazetteer, **columns):
    """The answers for cells of free text."""
    return link(pl.DataFrame({"place": places, **columns}), gazetteer).table.to_dicts()


def ids(rows):
    """The entry that each row is linked to, or None."""
    return [row["geo_id"] if row["geo_status"] == "linked" else None for row in rows]


def km_from(row, lat, lon):
    found = np.array([row["geo_lat"], row["geo_lon"]], float)
    return float(great_circle_km(found, np.array([lat, lon])))


def holds(row, lat, lon, most_km):
    return km_from(row, lat, lon) <= row["geo_radius_km"] <= most_km
