import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from commute.config.model import Stations
from commute.errors import InputError
from commute.geo.datum import from_wgs84
from commute.reading.stations import read_stations

POINTS = np.array([[120.15, 30.25], [120.2, 30.3]])
DESCRIBED = {"name": ["湘湖", "西兴"], "line": ["1", "4"], "planned": [False, True]}


@pytest.fixture
def read(tmp_path):
    def read(text, **settings):
        (path := tmp_path / "metro.csv").write_text(text, "gb18030")
        return read_stations(Stations(path=path, **settings))[0]

    return read


def assert_clean(stations):
    np.testing.assert_allclose(stations[["lon", "lat"]], POINTS, rtol=0, atol=2e-6)
    assert stations[list(DESCRIBED)].to_dict("list") == DESCRIBED


@pytest.mark.parametrize("datum", ["cgcs2000", "gcj02", "bd09", "EPSG:4549"])
def test_a_table_in_any_datum(read, datum):
    x, y = from_wgs84(*POINTS.T, datum.replace("cgcs2000", "wgs84"))
    text = f"站名,线路,纬度,经度,状态\n湘湖,1,{y[0]},{x[0]},运营中\n西兴,4,{y[1]},{x[1]},在建\n"
    assert_clean(read(text, datum=datum))


@pytest.mark.parametrize("form", ["geojson", "shp", "gpkg", "parquet", "csv", "frame"])
def test_a_layer_of_points(tmp_path, form):
    layer = gpd.GeoDataFrame(DESCRIBED, geometry=shapely.points(POINTS), crs=4326)
    source = layer.to_crs(4549) if form == "frame" else tmp_path / f"metro.{form}"
    if form != "frame":
        writer = {"parquet": layer.to_parquet, "csv": layer.to_csv}.get(form)
        (writer or layer.to_crs(4549).to_file)(source)
    assert_clean(read_stations(Stations(path=source, datum="wgs84"))[0])
    with pytest.raises(InputError, match=r"set stations\.datum"):
        read_stations(Stations(path=source))


def test_positions_alone_are_enough():
    layer = gpd.GeoDataFrame(geometry=[shapely.Point(1, 2), shapely.LineString([(0, 0), (1, 1)])])
    for source in (pd.DataFrame({"lon": [1], "lat": [2]}), layer):
        assert read_stations(Stations(path=source))[0].to_numpy().tolist() == [
            [1, 2, "", "", False]
        ]


@pytest.mark.parametrize(
    ("header", "words"), [("planned", ",yes"), ("是否规划", "否,是"), ("open", "TRUE,FALSE")]
)
def test_words_for_planned(read, header, words):
    text = f"lon,lat,{header}\n" + "".join(f"1,2,{word}\n" for word in words.split(","))
    assert read(text)["planned"].tolist() == [False, True]


def test_a_planned_interchange_belongs_to_each_line(read):
    assert read("lon,lat,line,planned\n1,2,4|7,1\n3,4,1|2,0\n")["line"].tolist() == [
        "4",
        "7",
        "1|2",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lon,lat\n120.2,30.3", r"set stations\.datum"),
        ("lon,lat\n30.3,120.2", "swapped"),
        ("name,lon,lat\nA,1,2\nB,,", "row 2 .* no position"),
        ("name,east,north\nA,1,2", r"stations\.columns\.lon"),
        ("lon,lat,planned\n1,2,maybe", "whether the station is planned"),
        ("lon,lat,status\n1,2,1", "whether the station is planned"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=rf"metro\.csv: .*{message}"):
        read(text + "\n")


def test_a_station_with_no_shape_stops_the_run(tmp_path):
    (path := tmp_path / "metro.csv").write_text("name,wkt\nA,POINT (1 2)\nB,POINT (1\n")
    with pytest.raises(InputError, match="row 2 of the data has no position"):
        read_stations(Stations(path=path))


def test_a_datum_with_no_known_shift_is_doubted(tmp_path):
    (path := tmp_path / "metro.csv").write_text("x,y\n120.15,30.28\n")
    _, doubts = read_stations(Stations(path=path, datum="EPSG:4610"))
    assert [doubt.key for doubt in doubts] == ["rough_shift"]
