import geopandas as gpd
import numpy as np
import polars as pl
import pyproj
import pytest
import shapely

from commute.config.model import Records
from commute.errors import InputError
from commute.geo.datum import from_wgs84
from commute.reading.records.source import open_records


def moved(bench, lon, lat):
    return bench.text(bench.clean.with_columns(lon=lon, lat=lat))


@pytest.mark.parametrize("datum", ["gcj02", "bd09", "EPSG:4549"])
def test_datums(bench, datum):
    lon, lat = bench.clean["lon"].to_numpy(), bench.clean["lat"].to_numpy()
    if datum.startswith("EPSG"):  # its official axis order is northing first
        y, x = pyproj.Transformer.from_crs("EPSG:4326", datum).transform(lat, lon)
    else:
        x, y = from_wgs84(lon, lat, datum)
    found = bench.read(moved(bench, x, y) + "a,2018-03-01 08:00:00,0,0\n", datum=datum)
    error = np.subtract([row[2:] for row in found.rows], [row[2:] for row in bench.expected])
    assert np.abs(error).max() <= 2
    assert found.tally.dropped == {"bad_position": 1}


def test_invalid_positions_are_counted_and_said(bench):
    positions = ["0,0", "\\N,\\N", "120,", "181,30", "120,91", "NaN,30", "inf,30", "east,30"]
    rows = "".join(f"a,2018-03-01 08:00:00,{position}\n" for position in positions)
    assert (
        "8.2% have no valid position" in bench.same(bench.text() + rows, {"bad_position": 8}).doubts
    )


def test_greenwich_and_the_west_are_valid(bench):
    text = "id,time,lon,lat\na,2018-03-01 08:00,0,51.5\nb,2018-03-01 08:00,-70.6,-33.4\n"
    assert [row[2:] for row in bench.read(text).rows] == [
        (0, 51_500_000),
        (-70_600_000, -33_400_000),
    ]


def test_gps_fixes_keep_their_own_positions(bench):
    lon = 120 + np.arange(90) * 1.0000001e-5
    found = bench.read(moved(bench, lon, pl.col("lat")))
    assert sorted(row[2] for row in found.rows) == list(range(120_000_000, 120_000_900, 10))


def test_swapped(bench):
    bench.refused(moved(bench, pl.col("lat"), pl.col("lon")), "swapped", "records.columns.lon")


def test_metres_called_degrees(bench):
    bench.refused(moved(bench, 500_000.5, 3_350_000.5), "not degrees", "records.datum")


def test_the_datum_is_needed_in_mainland_china_alone(bench):
    records = Records(path=bench.write(bench.clean))
    with pytest.raises(InputError, match=r"records\.datum"):
        open_records(records, "Asia/Shanghai", keep_ids=False, datum_required=True)
    assert "GCJ-02" in bench.same(bench.text(), datum=None).doubts
    assert "GCJ-02" not in bench.read(moved(bench, -1.5, 53.8), datum=None).doubts


def test_minus_one_stands_for_no_position(bench):
    bench.same(bench.text() + "a,2018-03-01 08:00:00,-1,-1\n", {"bad_position": 1})


def test_coordinates_rounded_to_two_decimals_are_said(bench):
    lon = 120 + np.arange(90) / 100
    assert "two decimals" in bench.read(moved(bench, lon, 30.25)).doubts
    assert "two decimals" not in bench.read(moved(bench, lon, 30.251)).doubts


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("geometry", lambda x, y: f"POINT ({x} {y})"),
        ("where", lambda x, y: f"SRID=4326;POINT({x} {y})"),
        ("wkt", lambda x, y: shapely.box(x - 0.01, y - 0.01, x + 0.01, y + 0.01).wkt),
        ("geom", lambda x, y: shapely.Point(x, y).wkb_hex),
        ("经纬度", lambda x, y: f"{x},{y}"),
    ],
)
def test_a_position_in_one_column(bench, name, write):
    column = pl.Series(name, [write(x, y) for _, _, x, y in bench.records])
    text = bench.text(bench.clean.drop("lon", "lat").with_columns(column))
    bench.same(text + "a,2018-03-12 08:00:00,POINT EMPTY\n", {"bad_position": 1})


@pytest.mark.parametrize("name", ["a.parquet", "a.geojson", "a.gpkg"])
def test_records_saved_by_geopandas(bench, name):
    frame = bench.clean.to_pandas()
    points = gpd.points_from_xy(frame.pop("lon"), frame.pop("lat"), crs=4326)
    layer = gpd.GeoDataFrame(frame, geometry=points)
    (layer.to_parquet if name == "a.parquet" else layer.to_file)(bench.folder / name)
    assert bench.same(bench.folder / name).doubt_keys == ["no_trigger"]


def test_geohashes_stand_for_the_middles_of_their_boxes(bench):
    """Two well-known examples, which differ in length."""
    rows = "".join(f"a,2018-03-12 08:00,{code}\n" for code in ("ezs42", "U4PRUYDQQVJ", "ezs4i"))
    for header, columns in (("geohash7", {}), ("box", {"position": "box"})):
        found = bench.read(f"user,time,{header}\n{rows}", max_invalid=1, columns=columns)
        assert [row[2:] for row in found.rows] == [(-5603027, 42604980), (10407440, 57649111)]
        assert found.tally.dropped == {"bad_position": 1}


def test_a_datum_whose_shift_is_not_known_is_doubted(bench):
    assert "rough_shift" in bench.read(bench.text(), datum="EPSG:4214").doubt_keys  # Beijing 1954
    assert "rough_shift" not in bench.read(bench.text(), datum="EPSG:4490").doubt_keys
