import geopandas as gpd
import numpy as np
import pyogrio
import pyproj
import pytest
import shapely

import commute
from commute.config.model import Roads
from commute.errors import InputError
from commute.geo.datum import from_wgs84
from commute.geo.projection import Projection
from commute.geo.routes import road_km
from commute.reading import roads
from commute.reading.roads import read_roads

PLANE = Projection("EPSG:32651")
# Three sides of a square in Hangzhou. The fourth side would be a short cut.
CORNERS = np.array([(120.10, 30.20), (120.10, 30.22), (120.12, 30.22), (120.12, 30.20)])
GEOD = pyproj.Geod(ellps="WGS84")
ROUND_KM, ACROSS_KM = (GEOD.line_length(*way.T) / 1000 for way in (CORNERS, CORNERS[[0, 3]]))


def km(path, **keys):
    home, work = PLANE.forward(*CORNERS[[0, 3]].T)
    return road_km(read_roads(Roads(path=path, **keys), PLANE)[0], home[None], work[None]).item()


def sides(corners=CORNERS):
    return gpd.GeoDataFrame(
        {"名称": ["西路", "北路"]},
        geometry=[
            shapely.LineString(corners[:2]),
            shapely.MultiLineString([corners[1:3], corners[2:]]),
        ],
        crs=4326,
    )


def osm(folder, **short_cut):
    def way(number, nodes, tags):
        parts = [f'<nd ref="{node}"/>' for node in nodes]
        parts += [f'<tag k="{key}" v="{value}"/>' for key, value in tags.items()]
        return f'<way id="{number}">{"".join(parts)}</way>'

    nodes = [f'<node id="{i}" lon="{x}" lat="{y}"/>' for i, (x, y) in enumerate(CORNERS, 1)]
    ways = [way(1, [1, 2, 3, 4], {"highway": "primary"}), way(2, [4, 1], short_cut)]
    path = folder / "城区 new.osm"
    path.write_text(f'<?xml version="1.0"?><osm version="0.6">{"".join(nodes + ways)}</osm>')
    return path


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"highway": "footway"}, ACROSS_KM),
        ({"highway": "residential", "oneway": "yes"}, ACROSS_KM),
        ({"highway": "service", "access": "private"}, ACROSS_KM),
        ({"highway": "service", "access": "no", "bus": "yes"}, ACROSS_KM),
        ({"highway": "service", "access": "no", "foot": "no"}, ROUND_KM),
        ({"highway": "construction"}, ROUND_KM),
        ({"waterway": "river"}, ROUND_KM),
        ({"railway": "rail"}, ROUND_KM),
        ({"boundary": "administrative"}, ROUND_KM),
    ],
)
def test_an_extract_gives_the_roads_and_paths_that_people_can_use(tmp_path, tags, expected):
    path = osm(tmp_path, **tags)
    assert km(path) == pytest.approx(expected, rel=0.002)
    pyogrio.read_dataframe(path, layer="lines").to_file(exported := tmp_path / "lines.gpkg")
    assert km(exported, datum="wgs84") == km(path)


@pytest.mark.parametrize("name", ["roads.geojson", "roads.shp", "roads.gpkg", "roads.shp.zip"])
@pytest.mark.parametrize("crs", [4326, 4549])
def test_any_layer_of_lines_is_read(tmp_path, name, crs):
    sides().to_crs(crs).to_file(tmp_path / name)
    assert km(tmp_path / name, datum="wgs84") == pytest.approx(ROUND_KM, rel=0.002)


def test_roads_in_gcj02_are_moved_back_and_need_their_datum():
    shifted = sides(np.column_stack(from_wgs84(*CORNERS.T, "gcj02")))
    assert km(shifted, datum="gcj02") == pytest.approx(ROUND_KM, rel=0.002)
    with pytest.raises(InputError, match=r"roads\.datum"):
        km(shifted)


def test_shapes_that_are_no_lines_are_left_out():
    others = [shapely.Polygon(CORNERS), shapely.Point(CORNERS[0]), None, shapely.LineString()]
    mixed = gpd.GeoDataFrame(geometry=[*sides().geometry, *others], crs=4326)
    assert km(mixed, datum="wgs84") == pytest.approx(ROUND_KM, rel=0.002)
    with pytest.raises(InputError, match="holds no lines"):
        km(mixed[2:], datum="wgs84")


@pytest.mark.parametrize("content", [None, b"", b"<html>Not found</html>"])
def test_a_missing_or_broken_extract_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "city.osm.pbf").write_bytes(content)
    with pytest.raises(InputError, match=r"city\.osm\.pbf"):
        km(tmp_path / "city.osm.pbf")


@pytest.mark.parametrize("limit", ["MOST_LINES", "MOST_VERTICES"])
def test_an_extract_past_a_limit_is_refused_and_not_cut_short(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(roads, limit, 1)
    with pytest.raises(InputError, match="limit"):
        km(osm(tmp_path, highway="construction"))


def test_a_study_measures_its_commutes_along_the_roads(town):
    # The town's homes lie along one parallel and its jobs along another. One road joins the two.
    road = shapely.LineString([(120.4, 30.22), (120.0, 30.22), (120.0, 30.28), (120.4, 30.28)])
    gpd.GeoDataFrame(geometry=[road], crs=4326).to_file(town.folder / "roads.gpkg")
    study = commute.analyse(town.config(roads={"path": "roads.gpkg", "datum": "wgs84"}))
    # The mean home lies 0.1225 degrees east of that road, and the mean job 0.1525.
    way = GEOD.line_length([120.1225, 120, 120, 120.1525], [30.22, 30.22, 30.28, 30.28])
    assert study.summary["city"]["mean_road_km"] == pytest.approx(way / 1000, rel=0.005)


def test_a_garbled_line_and_an_unknown_shift_are_doubted(tmp_path):
    (path := tmp_path / "roads.geojson").write_text(sides().to_json())
    assert read_roads(Roads(path=path, datum="wgs84"), PLANE)[1] == []
    path.write_text(sides().to_json().replace('"LineString"', '"LineStrung"'))
    _, doubts = read_roads(Roads(path=path, datum="EPSG:4610"), PLANE)
    assert [doubt.key for doubt in doubts] == ["lost_roads", "rough_shift"]
