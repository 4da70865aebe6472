import numpy as np
import shapely

from commute.geo.polygons import PolygonIndex


def test_crowds_of_points_go_to_the_smallest_polygon_that_holds_each():
    """With this many, whole tiles are settled at once. The polygons overlap, and one has a hole."""
    disc = shapely.Point(0.5, 0.5).buffer(0.3)
    ring = shapely.box(0.1, 0.1, 0.9, 0.9).difference(shapely.Point(0.2, 0.2).buffer(0.08))
    polygons = np.array([ring, shapely.box(0.5, 0.5, 0.505, 0.505), disc])
    lon, lat = np.random.default_rng(0).integers(0, 1000, (2, 200_000)) / 1000 + 0.000_37
    expected = np.full(len(lon), -1)
    for row in (0, 2, 1):
        expected[shapely.intersects_xy(polygons[row], lon, lat)] = row
    assert set(expected) == {-1, 0, 1, 2}
    assert (PolygonIndex(polygons).locate(lon, lat) == expected).all()
