"""Comparisons of samples of simulated people."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from commute import InputError, compare
from commute.comparison.likeness import unlike

ANCHORS = ["home_lon", "home_lat", "work_lon", "work_lat"]


@pytest.fixture(scope="module")
def timed(population):
    km = 100 * np.hypot(
        *(population[f"home_{a}"] - population[f"work_{a}"] for a in ("lon", "lat"))
    )
    return population.assign(
        minutes=(12 + 2.5 * km) * np.random.default_rng(0).lognormal(0, 0.3, len(km))
    )


@pytest.fixture(scope="module")
def samples(study_of, hangzhou, timed):
    """Ten studies of 10,000 different people each."""
    people = timed[[*ANCHORS, "minutes"]].sample(frac=1, random_state=0)
    return [study_of(people.iloc[i::10], 10, districts=hangzhou) for i in range(10)]


def test_about_one_figure_in_twenty_of_an_unchanged_city_is_called_changed(samples):
    pairs = [compare(a, b).changes for a, b in pairwise(samples)]
    changes = pd.concat(pairs)
    assert 0.03 <= changes["verdict"].dropna().isin(["rose", "fell"]).mean() <= 0.07
    assert sum(each["clear"].any() for each in pairs) <= 2  # of nine, at a risk of 5% each
    raw = changes[changes["indicator"].isin(["home_users", "commuters", "inflow"])]
    assert raw["change"].notna().any()
    assert raw[["change_low", "change_high", "verdict"]].isna().all(axis=None)


def test_commutes_a_tenth_longer_are_found_among_2000(study_of, hangzhou, timed):
    commuters = timed.query("home == '上城区' and status == 'commuter'")[[*ANCHORS, "minutes"]]
    before, after = commuters.iloc[:2000], commuters.iloc[2000:4000].copy()
    for axis in ("lon", "lat"):
        after[f"work_{axis}"] += 0.1 * (after[f"work_{axis}"] - after[f"home_{axis}"])
    after["minutes"] *= 1.1
    changes = compare(*(study_of(each, 10, districts=hangzhou) for each in (before, after))).changes
    found = changes.set_index(["level", "zone", "indicator"]).loc["districts", "上城区", :]
    assert found.loc[["resident_mean_km", "resident_mean_min"], "verdict"].tolist() == [
        "rose",
        "rose",
    ]
    row = found.loc["resident_mean_min"]
    assert row["clear"]
    assert row["change_low"] < 0.1 * row["before"] < row["change_high"]


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ({"A": (0, 0.1), "D": (0.1, 0.2)}, "only one study has B, D"),
        ({"A": (0, 0.12), "B": (0.12, 0.2)}, "borders differ in A, B"),
    ],
)
def test_zones_that_differ_are_refused(study_of, strips, edges, message):
    people = pd.DataFrame([(0.05, 0.01, 0.15, 0.01)], columns=ANCHORS)
    first = study_of(people, districts=strips(A=(0, 0.1), B=(0.1, 0.2)))
    with pytest.raises(InputError, match=message):
        compare(first, study_of(people, districts=strips(**edges)))


def test_grids_are_compared_where_both_have_people_and_the_rest_is_named(study_of, strips):
    people = pd.DataFrame([(0.05, 0.01, 0.15, 0.01), (0.25, 0.01, 0.15, 0.01)], columns=ANCHORS)
    levels = {"grid": {"grid_m": 1000}}
    found = compare(
        study_of(people[:1], levels=levels), study_of(people, levels=levels, core=["A"])
    )
    assert found.changes.groupby("level")["zone"].nunique().to_dict() == {
        "city": 1,
        "districts": 3,
        "grid": 2,
    }
    assert [(doubt.key, doubt.values) for doubt in found.doubts] == [
        ("not_in_both", {"names": "core"})
    ]


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({}, None),
        ({"period": {"from": "2025-03-10", "to": "2025-03-23", "days": 14}}, None),
        ({"period": {"from": "2024-08-01", "to": "2024-08-14", "days": 14}}, "unlike_seasons"),
        ({"period": {"from": "2023-03-04", "to": "2023-03-17", "days": 14}}, "backwards"),
        ({"period": {"from": "2025-03-01", "to": "2025-03-31", "days": 31}}, "unlike_lengths"),
        ({"quality": {"median_gap_min": 8}}, "unlike_records"),
        ({"records": {}}, "unlike_sources"),
        ({"city": {"expanded_commuters": 5}}, "unlike_weights"),
        ({"settings": {"windows": {"work": "08:00-16:00"}}}, "unlike_settings"),
    ],
)
def test_what_makes_two_studies_unlike_is_named(samples, change, key):
    study = samples[0].published
    period = {"from": "2024-03-04", "to": "2024-03-17", "days": 14}
    summary = study.summary | {"period": period, "quality": {"median_gap_min": 55}}
    doubts = unlike(replace(study, summary=summary), replace(study, summary=summary | change))
    assert [doubt.key for doubt in doubts] == [key] * bool(key)
