import geopandas as gpd
import numpy as np
import pytest
import shapely

from commute.outputs.content import extent


def test_the_middle_of_a_ring_shaped_zone_lies_in_the_zone():
    ring = shapely.box(0, 0, 3, 3) - shapely.box(1, 1, 2, 2)
    assert ring.contains(shapely.Point(extent.middles(gpd.GeoSeries([ring]))[0]))


def test_a_few_far_people_do_not_stretch_the_opening_view():
    positions = np.array([[120.0, 30.0], [120.1, 30.1], [87.6, 43.8]])
    box = extent.box_around(positions, np.array([50.0, 49.0, 1.0]), 0.9)
    assert box.tolist() == [[120.0, 30.0], [120.1, 30.1]]


def test_a_disc_has_its_radius_on_the_ground():
    [disc] = extent.discs(np.array([[120.0, 60.0]]), np.array([1000.0]))
    area_m2 = gpd.GeoSeries([disc], crs=4326).to_crs(32651).area[0]
    assert area_m2 == pytest.approx(np.pi * 1000**2, rel=0.02)
