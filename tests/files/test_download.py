"""`geonames:FI`, against a server on loopback."""

import pytest

from hiski_linker import InputError
from hiski_linker.files.gazetteers.read import read_gazetteers


def damaged(archive):
    return archive[:500] + b"?" + archive[501:]


def test_a_busy_server_is_asked_again(geonames):
    geonames.busy_for = 2
    assert read_gazetteers("geonames:FI")[0].size == 144
    assert geonames.requests == ["/FI.zip"] * 3


def test_a_damaged_download_in_the_cache_is_fetched_again(geonames):
    (geonames.cache / "FI.zip").write_bytes(damaged(geonames.body))
    assert read_gazetteers("geonames:FI")[0].size == 144
    assert (geonames.cache / "FI.zip").read_bytes() == geonames.body


def test_a_country_is_downloaded_once_with_progress_and_credit(geonames):
    steps = []
    [first] = read_gazetteers("geonames:FI", progress=lambda *step: steps.append(step))
    [again] = read_gazetteers("geonames:fi")
    assert geonames.requests == ["/FI.zip"]
    assert ("Downloading FI.zip from GeoNames", len(geonames.body), len(geonames.body)) in steps
    assert (first.name, first.entries.height) == ("geonames:FI", 144)
    assert "GeoNames" in first.credit
    assert again.entries.equals(first.entries)


@pytest.mark.parametrize("fault", ["cut short", "damaged", "a login page", "offline"])
def test_a_failed_download_names_the_file_to_fetch_and_caches_nothing(geonames, fault):
    if fault == "cut short":
        geonames.missing_bytes = 10
    elif fault == "damaged":
        geonames.body = damaged(geonames.body)
    elif fault == "a login page":
        geonames.body = b"<html>Sign in to use this network</html>"
    else:
        geonames.shutdown()
        geonames.server_close()
    with pytest.raises(InputError, match=r"Fetch http://127.0.0.1:\d+/FI.zip by hand"):
        read_gazetteers("geonames:FI")
    assert list(geonames.cache.iterdir()) == []


@pytest.mark.parametrize("code", ["XX", "Finland", ""])
def test_an_unknown_country_is_refused(geonames, code):
    with pytest.raises(InputError, match="country code"):
        read_gazetteers(f"geonames:{code}")
