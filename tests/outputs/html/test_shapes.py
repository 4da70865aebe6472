import geopandas as gpd
import numpy as np
import shapely

from commute.outputs.html import shapes


def test_the_middle_of_a_ring_shaped_zone_lies_in_the_zone():
    ring = shapely.box(0, 0, 3, 3) - shapely.box(1, 1, 2, 2)
    assert ring.contains(shapely.Point(shapes.middles(gpd.GeoSeries([ring]))[0]))


def test_a_few_far_people_do_not_stretch_the_opening_view():
    positions = np.array([[120.0, 30.0], [120.1, 30.1], [87.6, 43.8]])
    box = shapes.box_around(positions, np.array([50.0, 49.0, 1.0]), 0.9)
    assert box.tolist() == [[120.0, 30.0], [120.1, 30.1]]


def test_survey_grade_outlines_are_cut_down_and_a_speck_survives():
    angles = np.linspace(0, 2 * np.pi, 200_000)
    detailed = shapely.Polygon(np.column_stack([120 + np.cos(angles), 30 + np.sin(angles)]))
    speck = shapely.Point(121, 30).buffer(0.00001)
    packed = shapes.pack_outlines(gpd.GeoSeries([detailed, speck]), "wgs84")
    assert 500 < len(packed["lon"]) < 10_000
    assert packed["rings"] == "A?"  # one ring, then as many again
