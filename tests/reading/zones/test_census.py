import geopandas as gpd
import pandas as pd
import pytest
from shapely import box

from commute.config.model import Census, Districts
from commute.errors import InputError
from commute.geo.zones import grid_zones
from commute.reading.zones.census import read_census
from commute.reading.zones.polygons import read_zones

RESIDENTS = [1_323_400, 503_800]


def zones_of(names=("上城区", "滨江区"), **settings):
    columns = {"name": list(names), "code": ["0102", "0108"]}
    table = gpd.GeoDataFrame(columns, geometry=[box(0, 0, 1, 1), box(1, 0, 2, 1)], crs=4326)
    return read_zones(Districts(path=table, **settings))[0]


@pytest.fixture
def read(tmp_path):
    def read(text, zones=None, encoding="utf-8", **columns):
        (path := tmp_path / "census.csv").write_text(text, encoding)
        return read_census(Census(path=path, columns=columns), {"districts": zones or zones_of()})[
            1
        ].tolist()

    return read


@pytest.mark.parametrize(
    "text",
    [
        "district,residents\n滨江区,503800\n上城区,1323400\n",
        "上城区,1323400\n滨江区,503800\n",
        '名称,人口\n上城区,"1,323,400"\n滨江区,"503,800"\n',
        "name;n\n上城区;1.323.400\n滨江区;503 800\n",
        "name;n\n上城区;1.323.400\n滨江区;503.800\n",
        "name,n\n,persons\n上城区,1323400\n滨江区,503800\nSource:,yearbook\n",
        "name,n\n上城区,1323400.0\n滨江区,5.038E+05\n",
        "序号,地区,面积,常住人口（万人）\n1,上城,122,132.34\n2,滨 江,72,50.38\n",
        "2020年人口普查\n\n地区,常住人口\n杭州市,1827200\n上城区,1323400\n滨江区,503800\n注：年末数\n",
        "district,residents\n上城区,1323400\n滨江区,503800\n滨江区,503800\nTotal,11936010\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030"])
def test_tables_as_people_type_them(read, text, encoding):
    assert read(text, encoding=encoding) == RESIDENTS


def test_named_columns(read):
    text = "where,2010,2020\n上城区,5,1323400\n滨江区,6,503800\n"
    assert read(text, district="where", residents="2020") == RESIDENTS


def test_a_frame():
    table = pd.DataFrame({"population": RESIDENTS}, pd.Index(["上城区", "滨江区"], name="name"))
    assert read_census(Census(path=table), {"districts": zones_of()})[1].tolist() == RESIDENTS


def test_zones_keyed_by_code(read):
    assert read("name,pop\n上城区,1323400\n滨江区,503800\n", zones_of(code="code")) == RESIDENTS
    namesakes = zones_of(["城东", "城东"], code="code")
    assert read("name,code,pop\n城东,102,1323400\n城东,108,503800\n", namesakes) == RESIDENTS
    with pytest.raises(InputError, match='several zones are called "城东"'):
        read("name,pop\n城东,1323400\n城东,503800\n", namesakes)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("上城区,10\n宾江区,20", 'Is "滨江区" the same as "宾江区"'),
        ("上城区,10\n,20", "no row for 1 of the districts"),
        ("上城区,10", "no row for 1 of the districts: 滨江区"),
        ("上城区,10\n滨江区,0", '"滨江区" is "0".*above zero'),
        ("上城区,10\n滨江区,-4", '"滨江区" is "-4"'),
        ("上城区,10\n滨江区,", '"滨江区" is empty'),
        ("上城区,10\n滨江区,many", '"滨江区" is "many"'),
        ("上城区,10\n滨江区,503.800", "whole number"),
        ("上城区,132.34\n滨江区,50.38", "whole number"),
        ("上城区,10\n滨江区,20\n滨江区,35", "two different populations"),
        ("", "no row for 2"),
    ],
)
def test_bad_tables(read, rows, message):
    with pytest.raises(InputError, match=f"census.csv: .*{message}"):
        read(f"district,residents\n{rows}\n")


def test_two_columns_of_numbers_are_ambiguous(read):
    with pytest.raises(InputError, match=r"census\.columns\.residents"):
        read("district,men,women\n上城区,1,2\n滨江区,3,4\n")


def test_a_grid_has_no_census(read):
    with pytest.raises(InputError, match="not a grid"):
        read("district,residents\nA,1\n", grid_zones([1], [1], 500, 1))


def test_a_census_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("commute.support.limits.LOOKUP_ROWS", 1)
    with pytest.raises(InputError, match=r"census\.csv.*at most 1 rows"):
        read("district,residents\n滨江区,503800\n上城区,1323400\n")
