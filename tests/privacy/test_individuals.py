import pandas as pd
import pytest

from commute import analyse
from commute.privacy.individuals import KEY_VARIABLE, pseudonyms


def test_a_pseudonym_is_the_hmac_under_the_users_key(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "Jefe")  # RFC 4231, test case 2
    assert pseudonyms(["what do ya want for nothing?"]) == ["5bdcc146bf60754e6a042426089575c7"]


@pytest.mark.parametrize("unset", [True, False])
def test_with_no_key_two_runs_cannot_be_linked(monkeypatch, unset):
    monkeypatch.setenv(KEY_VARIABLE, "")
    if unset:
        monkeypatch.delenv(KEY_VARIABLE)
    first, second = pseudonyms(["47", "47", "0047"]), pseudonyms(["47"])
    assert first[0] == first[1]
    assert len({*first, *second}) == 3


def test_people_are_listed_on_request_alone(town_config):
    config = town_config(2, {"AB": 12}, {"A": 11})
    assert analyse(config).people is None
    given = config["anchors"]["path"].sort_values("user_id", ignore_index=True)
    listed = analyse(config | {"privacy": {"people": "ids"}}).people
    pd.testing.assert_frame_equal(listed.astype({"status": "str"}).drop(columns="key"), given)
    masked = analyse(config | {"privacy": {"people": "pseudonyms"}}).people
    assert masked["user_id"].is_monotonic_increasing
    assert not set(masked["user_id"]) & set(given["user_id"])
    assert sorted(masked["home_lon"]) == sorted(given["home_lon"])
