import numpy as np
import pyproj
import pytest

from commute.indicators.distance import distance_bands, straight_km


def test_within_a_metre_of_the_geodesic_anywhere():
    rng = np.random.default_rng(0)
    lon, lat, bearing, km = rng.uniform((-180, -80, 0, 0), (180, 80, 360, 95), (2000, 4)).T
    to_lon, to_lat, _ = pyproj.Geod(ellps="WGS84").fwd(lon, lat, bearing, km * 1000)
    assert straight_km(lon, lat, to_lon, to_lat) == pytest.approx(km, abs=0.001)


def test_bands_hold_every_known_distance_once():
    km = np.r_[0, np.random.default_rng(0).exponential(9, 1000), 5, np.nan]
    bands = distance_bands(km)
    assert bands["commuters"].sum() == 1002
    assert bands.loc[bands["to_km"] <= 5, "commuters"].sum() == (km <= 5).sum()
