import math

import numpy as np
import pytest

from commute.errors import InputError
from commute.geo.datum import from_wgs84, to_wgs84

M_PER_DEGREE = 111_320


def bd09_by_angles(lon, lat):
    """BD-09 from GCJ-02 in its published polar form."""
    frequency = math.pi * 3000 / 180
    radius = math.hypot(lon, lat) + 2e-5 * math.sin(lat * frequency)
    angle = math.atan2(lat, lon) + 3e-6 * math.cos(lon * frequency)
    return radius * math.cos(angle) + 0.0065, radius * math.sin(angle) + 0.006


@pytest.fixture
def china():
    rng = np.random.default_rng(1)
    return rng.uniform(74, 135, 40_000), rng.uniform(18, 53, 40_000)


@pytest.mark.parametrize(
    ("wgs84", "gcj02"),
    [
        ((116.404, 39.915), (116.4102445, 39.9164043)),
        ((121.5272106, 31.1774276), (121.5315419, 31.1753040)),
        ((113.912316, 22.543847), (113.9171764, 22.5407961)),
    ],
)
def test_gcj02_matches_known_pairs(wgs84, gcj02):
    assert from_wgs84(*wgs84, "gcj02") == pytest.approx(gcj02, abs=3e-7)
    assert to_wgs84(*gcj02, "gcj02") == pytest.approx(wgs84, abs=1e-6)


def test_bd09_matches_its_polar_form(china):
    lon, lat = (axis[:500] for axis in china)
    expected = [bd09_by_angles(*point) for point in np.column_stack(from_wgs84(lon, lat, "gcj02"))]
    assert np.column_stack(from_wgs84(lon, lat, "bd09")) == pytest.approx(
        np.array(expected), abs=0.05 / M_PER_DEGREE
    )


@pytest.mark.parametrize("datum", ["gcj02", "bd09"])
def test_there_and_back_within_ten_centimetres(china, datum):
    back = to_wgs84(*from_wgs84(*china, datum), datum)
    assert np.hypot(*np.subtract(back, china)).max() * M_PER_DEGREE < 0.1


@pytest.mark.parametrize("datum", ["gcj02", "bd09", "EPSG:4214"])
def test_a_position_converts_alike_in_any_company(china, datum):
    rows = np.random.default_rng(2).integers(0, 3000, 50_000)
    repeated = to_wgs84(china[0][rows], china[1][rows], datum)
    assert np.array_equal(repeated, np.array(to_wgs84(*china, datum))[:, rows])


@pytest.mark.parametrize("datum", ["wgs84", "gcj02", "bd09"])
def test_positions_beyond_china_and_missing_ones_stay(datum):
    lon, lat = [0, -1.55, np.nan, 30.2, 1e300], [0, 53.8, np.nan, 120.1, 30]
    np.testing.assert_array_equal(to_wgs84(lon, lat, datum), (lon, lat))


def test_cgcs2000_is_easting_first():
    # On the central meridian, 120° E, the arc from the equator to 30° N is 3,320,113.4 m.
    assert from_wgs84(120, 30, "EPSG:4549") == pytest.approx((500_000, 3_320_113.4), abs=0.1)
    assert to_wgs84(500_000, 3_320_113.4, "EPSG:4549") == pytest.approx((120, 30), abs=1e-6)
    assert to_wgs84(120, 30, "EPSG:4490") == pytest.approx((120, 30))


@pytest.mark.parametrize("datum", ["gcj02", "EPSG:4549"])
def test_no_positions(datum):
    assert [len(axis) for axis in to_wgs84([], [], datum)] == [0, 0]


@pytest.mark.parametrize("code", ["EPSG:999999", "EPSG:5703"])
def test_a_code_that_is_no_map_system_is_refused(code):
    with pytest.raises(InputError, match=code):
        to_wgs84([1], [2], code)
