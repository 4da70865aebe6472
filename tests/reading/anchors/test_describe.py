import geopandas as gpd
import pytest
from shapely import box

from commute.reading.anchors.describe import describe_anchors
from commute.reading.files.whole import read_table


@pytest.fixture
def describe(tmp_path):
    columns = {"name": ["Mill", "Park"], "taz": [11, 12]}
    zones = gpd.GeoDataFrame(columns, geometry=[box(0, 0, 1, 1), box(1, 0, 2, 1)], crs=4326)
    zones.to_file(districts := tmp_path / "d.geojson")

    def describe(text):
        (path := tmp_path / "t.csv").write_text(text)
        return describe_anchors(*read_table(path), "t.csv", districts)

    return describe


def test_each_form(describe):
    pairs = describe("hx,hy,wx,wy,flow,mode\n1,2,3,4,5,bus\n")
    assert (pairs.columns["count"], pairs.said[-1], pairs.problems) == (
        "flow",
        "Not used: mode",
        [],
    )
    assert describe("uid,lon,lat,ptype\na,1,2,1\na,3,4,2\n").columns["kind"] == "ptype"
    zones = describe("origin,destination,jobs\n11,12,30\n")
    assert (zones.code, zones.has_datum, zones.columns["count"]) == ("taz", False, "jobs")


def test_questions_become_problems(describe):
    assert "anchors.columns.count" in describe("hx,hy,wx,wy,zz\n1,2,3,4,5\n").problems[0]
    assert "anchors.kinds" in describe("uid,lon,lat,type\na,1,2,1\na,3,4,2\n").problems[0]


@pytest.mark.parametrize("time", ["2024-03-04 08:00:00", "1709539200", "20240304080000"])
def test_records_are_no_such_table(describe, time):
    assert describe(f"uid,time,lon,lat,ptype\na,{time},1,2,1\n") is None
