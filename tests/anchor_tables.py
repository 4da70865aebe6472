"""Fixtures for studies that start from a table of homes and workplaces."""

import geopandas as gpd
import numpy as np
import pytest
from shapely import box

from commute import analyse
from commute.people.table import ANCHOR_COLUMNS
from commute.simulate import city
from commute.simulate.people import make_people


@pytest.fixture(scope="session")
def strips():
    """Make zones across the equator, each from its western to its eastern longitude."""

    def make(**edges):
        squares = [box(west, -0.05, east, 0.05) for west, east in edges.values()]
        return {"path": gpd.GeoDataFrame({"name": list(edges)}, geometry=squares, crs=4326)}

    return make


@pytest.fixture(scope="session")
def study_of(strips):
    """Study a table of people, by default with exact figures, in the districts A, B and C."""

    def run(people, min_count=1, **settings):
        return analyse(
            {
                "timezone": "UTC",
                "anchors": {"path": people, "datum": "wgs84"},
                "districts": strips(A=(0, 0.1), B=(0.1, 0.2), C=(0.2, 0.3)),
                "privacy": {"min_count": min_count},
                **settings,
            }
        )

    return run


@pytest.fixture(scope="session")
def hangzhou():
    return {"path": city.districts(), "name": "name", "datum": "wgs84"}


@pytest.fixture(scope="session")
def population(hangzhou):
    """100,000 simulated people, with the districts in which they sleep and spend the day."""
    people = make_people(100_000, seed=5)[list(ANCHOR_COLUMNS)].round(6)
    outlines = hangzhou["path"][["name", "geometry"]]
    for side in ("home", "work"):
        lon, lat = (
            people[f"{side}_{axis}"].fillna(people[f"home_{axis}"]) for axis in ("lon", "lat")
        )
        points = gpd.GeoDataFrame(geometry=gpd.points_from_xy(lon, lat), crs=4326)
        people[side] = points.sjoin(outlines, how="left")["name"].groupby(level=0).first()
    return people.assign(status=np.where(people["work_lon"].isna(), "no_workplace", "commuter"))
