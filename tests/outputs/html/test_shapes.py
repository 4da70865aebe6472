import geopandas as gpd
import numpy as np
import shapely

from commute.outputs.html import shapes


def test_survey_grade_outlines_are_cut_down_and_a_speck_survives():
    angles = np.linspace(0, 2 * np.pi, 200_000)
    detailed = shapely.Polygon(np.column_stack([120 + np.cos(angles), 30 + np.sin(angles)]))
    speck = shapely.Point(121, 30).buffer(0.00001)
    packed = shapes.pack_outlines(gpd.GeoSeries([detailed, speck]), "wgs84")
    assert 500 < len(packed["lon"]) < 10_000
    assert packed["rings"] == "A?"  # one ring, then as many again
