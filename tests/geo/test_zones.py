import pickle

import geopandas as gpd
import numpy as np
import pytest
import shapely
from shapely import Polygon, box

from commute.errors import InputError
from commute.geo.projection import Projection
from commute.geo.zones import Zones, check_overlap, grid_zones
from commute.support import limits


def lay_grid(lon, lat, size_m, min_count):
    plane = Projection.around(lon, lat)

    def tally(square):  # as if everybody lived and worked in one square
        return np.bincount(square), np.ceil(np.bincount(square) / 2)

    return grid_zones(plane.forward(lon, lat), tally, size_m, min_count, plane, "districts")


def zones_of(*polygons):
    names = [f"z{i}" for i in range(len(polygons))]
    table = gpd.GeoDataFrame({"district": names, "label": names}, geometry=list(polygons), crs=4326)
    return Zones(table, Projection("EPSG:32651"))


def locate(zones, *points):
    return zones.locate(zones.projection.forward(*np.transpose(points))).tolist()


def test_border_points_have_one_zone_even_on_the_outer_edge():
    zones = zones_of(box(120, 30, 120.5, 31), box(120.5, 30, 121.5, 31))
    lats = np.linspace(30, 31, 101)
    assert set(locate(zones, *[(120.5, lat) for lat in lats])) == {0}
    assert set(locate(zones, *[(121.5, lat) for lat in lats])) == {1}
    assert locate(zones, (121.50001, 30.5), (np.nan, np.nan), (-60, 0)) == [-1, -1, -1]


def test_a_hairline_gap_loses_nobody():
    zones = zones_of(box(120, 30, 120.0999996, 30.1), box(120.1000004, 30, 120.3, 30.1))
    assert locate(zones, (120.1, 30.05)) == [0]


def test_the_smaller_of_overlapping_zones_wins_in_any_order():
    large, small = box(120, 30, 121, 31), box(120.4, 30.4, 120.6, 30.6)
    assert locate(zones_of(large, small), (120.5, 30.5), (120.1, 30.1)) == [1, 0]
    assert locate(zones_of(small, large), (120.5, 30.5), (120.1, 30.1)) == [0, 1]


def test_a_hole_is_outside():
    ring = Polygon(box(120, 30, 121, 31).exterior, [box(120.4, 30.4, 120.6, 30.6).exterior])
    assert locate(zones_of(ring), (120.5, 30.5), (120.3, 30.5)) == [-1, 0]


def test_agrees_with_testing_every_zone():
    rng = np.random.default_rng(3)
    centres = shapely.points(rng.uniform((120, 30), (121, 31), (200, 2)))
    discs = shapely.buffer(centres, rng.uniform(0.005, 0.1, 200))
    points = rng.uniform((119.9, 29.9), (121.1, 31.1), (3000, 2))
    holds = shapely.intersects_xy(discs[:, None], *points.T)
    smallest = np.where(holds, shapely.area(discs)[:, None], np.inf).argmin(axis=0)
    assert locate(zones_of(*discs), *points) == np.where(holds.any(axis=0), smallest, -1).tolist()


def test_no_points_and_a_pickled_copy():
    zones = zones_of(box(120, 30, 121, 31))
    assert zones.locate(np.empty((0, 2))).tolist() == []
    assert locate(pickle.loads(pickle.dumps(zones)), (120.5, 30.5)) == [0]


def test_overlap_check():
    zones = zones_of(box(120, 30, 121, 31))
    check_overlap(zones, [121.1, 10], [30.5, 10])
    with pytest.raises(InputError, match="look swapped"):
        check_overlap(zones, [30.5], [120.5])
    with pytest.raises(InputError, match="Nearly all"):
        check_overlap(zones, [116.4], [39.9])


def city(n, seed=0):
    return np.random.default_rng(seed).normal((121, 30), 0.05, (n, 2)).T


def test_grid_cells_are_the_polygons_they_show():
    lon, lat = city(2000)
    grid = lay_grid(lon, lat, 2000, 1)
    rows = grid.locate(grid.projection.forward(lon, lat))
    assert grid.is_grid
    assert set(rows) == set(range(len(grid)))
    assert grid.table["district"].is_unique
    cells = grid.table.geometry.to_numpy()[rows]
    assert shapely.dwithin(cells, shapely.points(lon, lat), 1e-6).all()
    assert grid.table.to_crs(grid.projection.name).area.to_numpy() == pytest.approx(4e6)
    assert grid.locate([[np.nan, np.nan], [0, 0]]).tolist() == [-1, -1]


def test_more_people_get_a_finer_grid():
    sizes = [lay_grid(*city(n), None, 10).size_m for n in (300, 10_000, 300_000)]
    assert sizes[0] > sizes[1] > sizes[2]


def test_no_cell_is_drawn_around_a_few_people():
    lon, lat = np.r_[[121.0] * 19, [121.5] * 18], np.full(37, 30.0)  # 18 anchors may be 9 people
    grid = lay_grid(lon, lat, 500, 10)
    assert grid.locate(grid.projection.forward([121, 121.5], [30, 30])).tolist() == [0, -1]
    assert lay_grid([121], [30], None, 10).size_m == 100_000
    with pytest.raises(InputError, match="grid_m"):
        lay_grid([121], [30], 500, 10)


def test_too_many_cells_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "ZONES", 100)
    with pytest.raises(InputError, match="over 100 occupied cells"):
        lay_grid(*city(2000), 100, 1)
