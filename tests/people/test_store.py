import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pyproj
import pytest

import commute
from commute.errors import Doubt, Gravity
from commute.people import store
from commute.people.observed import Observed

# 200 simulated people over a week, as format 1 was first written. Never write it again.
FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.mark.parametrize(("method", "language"), [("improved", "en"), ("paper", "zh")])
def test_a_stored_copy_of_format_1_gives_every_output(tmp_path, method, language):
    privacy = {"min_count": 1, "people": "pseudonyms"}
    config = {"timezone": "Asia/Shanghai", "keep": FORMAT_1, "privacy": privacy}
    study = commute.analyse(config | {"method": method, "language": language})
    assert {"report.html", "day_heat.html"} <= {path.name for path in study.write(tmp_path)}

    summary, people = study.summary, pd.read_parquet(FORMAT_1 / "people.parquet")
    both = people.dropna(subset=["home_lon", "work_lon"])
    ends = (both[name].to_numpy() for name in ("home_lon", "home_lat", "work_lon", "work_lat"))
    km = pyproj.Geod(ellps="WGS84").inv(*ends)[2] / 1000
    assert summary["people"]["seen"] == len(people)
    assert summary["city"]["mean_commute_km"] == pytest.approx(km.mean(), abs=0.01)
    assert summary["city"]["mean_commute_min"] == pytest.approx(both["commute_min"].mean(), abs=0.1)
    assert summary["simulated"]
    assert summary["settings"]["windows"]["sleep"] == "22:30-06:00"
    assert "under_two_weeks" in [doubt.key for doubt in study.published.doubts]
    assert {"03", "peak"} <= set(study.published.grid["layer"])
    assert set(study.people["user_id"]) == set(pd.read_parquet(FORMAT_1 / "ids.parquet")["user_id"])


def test_every_field_and_any_column_comes_back(tmp_path):
    people = pd.DataFrame(
        {"status": pd.Categorical(["b", "a"], ["c", "b", "a"]), "new": np.float32([0.1, np.nan])}
    )
    doubts = [Doubt("trial", Gravity.GRAVE, {"percent": "1%", "share": np.float32(0.5)})]
    ids = pd.Series(["007", "张"], name="user_id")
    observed = Observed(people, {"日": [1, None]}, ids=ids, simulated=True, doubts=doubts)
    store.store(tmp_path, observed, {})
    with store.opened(tmp_path) as stored:
        loaded = stored.load()
    pd.testing.assert_frame_equal(loaded.people, people)
    pd.testing.assert_series_equal(loaded.ids, ids)
    tables = {"people": None, "ids": None}
    assert dataclasses.replace(loaded, **tables) == dataclasses.replace(observed, **tables)
