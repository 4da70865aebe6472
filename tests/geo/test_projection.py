import numpy as np
import pyproj
import pytest

from commute.errors import InputError
from commute.geo.projection import Projection


@pytest.mark.parametrize(
    ("lon", "lat"),
    [
        ([118.4, 120.7], [29.2, 30.6]),
        ([-1.8, -1.3], [53.7, 53.9]),
        ([151.0, 151.3], [-34.0, -33.7]),
        ([179.8, -179.9], [-16.9, -16.7]),
        ([100.0, 120.0], [25.0, 35.0]),
        ([10.0, 11.0], [85.0, 85.1]),
    ],
)
def test_lengths_are_true_and_positions_come_back(lon, lat):
    projection = Projection.around(lon, lat)
    xy = projection.forward(lon, lat)
    metres = pyproj.Geod(ellps="WGS84").line_length(lon, lat)
    assert np.linalg.norm(xy[0] - xy[1]) == pytest.approx(metres, rel=0.002)
    assert np.array(projection.inverse(xy)) == pytest.approx(np.array([lon, lat]), abs=1e-8)


def test_a_stray_position_neither_moves_the_choice_nor_becomes_infinite():
    lon, lat = np.r_[np.full(500, 121.0), 33, np.nan], np.r_[np.full(500, 30.0), 0, np.nan]
    projection = Projection.around(lon, lat)
    xy = projection.forward(lon, lat)
    assert projection.name == "EPSG:32651"
    assert np.isfinite(xy[:-1]).all()
    assert np.isnan(xy[-1]).all()


def test_a_named_crs_is_kept():
    assert Projection.around([120.1], [30.2], "EPSG:4549").name == "EPSG:4549"


@pytest.mark.parametrize(
    ("crs", "cause"),
    [
        ("wgs84", "metres"),
        ("EPSG:4490", "metres"),
        ("EPSG:2263", "metres"),
        ("EPSG:3857", "distorts"),
        ("EPSG:27700", "distorts"),
    ],
)
def test_an_unsuitable_crs_is_refused(crs, cause):
    with pytest.raises(InputError, match=f"{crs} (does not measure in )?{cause}"):
        Projection.around([120.1], [30.2], crs)
