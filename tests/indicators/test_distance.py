import numpy as np
import pyproj
import pytest

from commute.indicators.distance import radius_km, straight_km


def test_within_a_metre_of_the_geodesic_anywhere():
    rng = np.random.default_rng(0)
    lon, lat, bearing, km = rng.uniform((-180, -80, 0, 0), (180, 80, 360, 95), (2000, 4)).T
    to_lon, to_lat, _ = pyproj.Geod(ellps="WGS84").fwd(lon, lat, bearing, km * 1000)
    assert straight_km(lon, lat, to_lon, to_lat) == pytest.approx(km, abs=0.001)


def test_the_radius_of_a_normal_cloud():
    xy = np.random.default_rng(0).normal(0, (8000, 3000), (100_000, 2)) @ [[0.6, 0.8], [-0.8, 0.6]]
    assert radius_km(xy, np.ones(len(xy))) == pytest.approx(8 * np.sqrt(-2 * np.log(0.1)), rel=0.01)
