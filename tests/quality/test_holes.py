"""Absent districts in tables of homes and workplaces, on a board of square zones."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import commute


def named(people_by_zone, min_count=1):
    """Everybody lives and works in one zone. Zones are named by their row and column."""
    cells = list(np.ndindex(people_by_zone.shape))
    corners = np.array(cells)[:, ::-1] * 0.02 + (10, 50)
    names = [f"r{row}c{column}" for row, column in cells]
    zones = gpd.GeoDataFrame(
        {"name": names}, geometry=shapely.box(*corners.T, *(corners + 0.02).T), crs=4326
    )
    ends = np.tile(corners.repeat(people_by_zone.ravel(), axis=0), 2)
    ends += np.random.default_rng(0).uniform(0.001, 0.019, ends.shape)
    table = pd.DataFrame(ends, columns=["home_lon", "home_lat", "work_lon", "work_lat"])
    config = {
        "timezone": "Europe/Berlin",
        "anchors": {"path": table, "datum": "wgs84"},
        "districts": {"path": zones, "name": "name"},
        "privacy": {"min_count": min_count},
    }
    doubts = commute.analyse(config).published.doubts
    return [doubt.values["names"] for doubt in doubts if doubt.key == "absent_zones"]


@pytest.mark.parametrize("min_count", [1, 10])
def test_an_empty_zone_among_major_ones_is_named(min_count):
    assert named(np.array([[60, 90, 60], [80, 0, 70]]), min_count) == ["r1c1"]


@pytest.mark.parametrize(
    "people",
    [
        np.array([[900, 200, 22, 0]]),  # the city thins out
        np.array([[5, 0, 60]]),  # a few people, nearly all from one place
        np.array([[8, 9, 0], [7, 12, 6]]),  # too few people to tell
        np.random.default_rng(0).poisson(3.25, (20, 20)),  # small zones, some empty by chance
    ],
)
def test_a_zone_may_be_empty_of_itself(people):
    assert not named(people)
