from types import SimpleNamespace

import geopandas as gpd
import pandas as pd
import pytest
from shapely import box

from commute.config.model import Census, Districts
from commute.errors import InputError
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


def test_a_zone_may_have_no_residents(read):
    assert read("district,residents\n上城区,1323400\n滨江区,0\n") == [1323400, 0]


def test_two_columns_of_numbers_are_ambiguous(read):
    with pytest.raises(InputError, match=r"census\.columns\.residents"):
        read("district,men,women\n上城区,1,2\n滨江区,3,4\n")


def test_a_grid_has_no_census(read):
    with pytest.raises(InputError, match="not a grid"):
        read("district,residents\nA,1\n", SimpleNamespace(is_grid=True))


def test_a_census_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("commute.support.limits.LOOKUP_ROWS", 1)
    with pytest.raises(InputError, match=r"census\.csv.*at most 1 rows"):
        read("district,residents\n滨江区,503800\n上城区,1323400\n")


A, B = "上城区", "滨江区"
PUBLISHED = {
    "a unit above": [
        ["各区常住人口"],
        [None, "单位：万人"],
        ["地区", "常住人口"],
        [A, 132.34],
        [B, 50.38],
    ],
    "a unit below": [["地区", "常住人口"], [A, 132.34], [B, 50.38], ["单位：万人"]],
    "a unit in the title": [
        ["Population, in thousands"],
        ["Area", "2020"],
        [A, 1323.4],
        [B, 503.8],
    ],
    "a unit with no word before it": [
        ["人口"],
        [None, "(万人)"],
        ["地区", "2020年"],
        [A, 132.34],
        [B, 50.38],
    ],
    "a row of units": [
        ["地区", "户数", "常住人口"],
        [None, "户", "万人"],
        [A, 9, 132.34],
        [B, 8, 50.38],
    ],
    "the column's own unit": [
        ["单位：万人"],
        ["地区", "常住人口（人）"],
        [A, 1323400],
        [B, 503800],
    ],
    "units of other things": [
        ["万州区人口"],
        ["地区", "户数（万户）", "就业（万人）", "人口"],
        [A, 9, 3, 1323400],
        [B, 8, 2, 503800],
        ["注：全市共1193.6万人"],
    ],
    "the year 2000": [["district", "population 2000"], [A, 1323400], [B, 503800]],
    "sexes": [
        ["地区", "常住人口", None, None],
        [None, "男", "女", "合计"],
        [A, 7, 6, 1323400],
        [B, 3, 2, 503800],
    ],
    "three rows of headings": [
        ["地区", "户数", None, "人口数", None, None, None],
        [None, "合计", "家庭户", "合计", None, "家庭户", None],
        [None, None, None, "合计", "男", "小计", "男"],
        ["总计", 5, 4, 1827200, 9, 8, 7],
        [A, 5, 4, 1323400, 9, 8, 7],
        [B, 5, 4, 503800, 9, 8, 7],
    ],
    "parts below each total": [
        ["区", "性别", "人口"],
        [A, "合计", 1323400],
        [None, "男", 700000],
        [None, "女", 623400],
        [B, "合计", 503800],
    ],
    "a sex in brackets": [
        ["区", "人口（男）", "合计", "人口密度"],
        [A, 7, 1323400, 9],
        [B, 3, 503800, 8],
    ],
    "a unit over the last column": [
        [None, None, "单位：万人"],
        ["区", "面积", "人口"],
        [A, 7, 132.34],
        [B, 3, 50.38],
    ],
    "other places": [["地区", "人口"], ["西湖区", 9], [A, 1323400], ["远山县", 7], [B, 503800]],
    "a city of a like name": [
        ["地区", "人口"],
        ["滨江市", 1827209],
        [A, 1323400],
        [B, 503800],
        ["远山县", 9],
    ],
    "a city of the same name": [
        ["地区", "人口"],
        [B, 1827200],
        ["市辖区", 1827200],
        [A, 1323400],
        [B, 503800],
    ],
    "more beside the names": [
        ["地区", "人口"],
        [f"杭州市{A} Shangcheng", 1323400],
        [f"其中：{B}①", 503800],
    ],
}
YEARS = [
    [None, None, None, None, "单位：人"],
    ["地区", "2010年", None, "2020年", None],
    [None, "合计", "男", "合计", "男"],
    [A, 5, 4, 1323400, 7],
    [B, 3, 2, 503800, 6],
]


@pytest.fixture(params=["xlsx", "csv", "xls"])
def published(tmp_path, request):
    def published(rows, **columns):
        table = pd.DataFrame([dict(enumerate(row)) for row in rows], dtype=object)
        path = tmp_path / f"census.{request.param}"
        if request.param == "xlsx":
            table.to_excel(path, header=False, index=False, engine="xlsxwriter")
        elif request.param == "csv":
            table.to_csv(path, header=False, index=False)
        else:  # a web page, as many a site's "Excel" export is
            path.write_text(table.fillna("").to_html(header=False, index=False), "gb18030")
        return read_census(Census(path=path, columns=columns), {"districts": zones_of()})[
            1
        ].tolist()

    return published


@pytest.mark.parametrize("layout", PUBLISHED)
def test_tables_as_bureaus_publish_them(published, layout):
    assert published(PUBLISHED[layout]) == RESIDENTS


def test_a_heading_that_spans_years_is_a_question(published):
    with pytest.raises(InputError, match=r'which year.*"2010年 合计", "2020年 合计"'):
        published(YEARS)
    for wanted in ("2020", "2020年 合计", "4"):
        assert published(YEARS, residents=wanted) == RESIDENTS


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["地区", "常住人口", None], [None, 2010, 2020], [A, 1, 2], [B, 3, 4]], "which year"),
        (
            [["地区", "常住人口", None], [None, "男", "女"], [A, 1, 2], [B, 3, 4]],
            "all the residents",
        ),
        ([["单位：万人"], ["地区", "人口"], [A, 1323400], [B, 503800]], "units of 10,000"),
        ([["地区", "人口"], ["滨江市", 30], [A, 10], ["远山县", 20]], "is a total"),
        ([["区", "常住人口（2010年）", "2020年常住人口"], [A, 1, 2], [B, 3, 4]], "which year"),
        (
            [["区", "街道", "人口"], [A, "a", 10], [None, "b", 20], [B, "c", 5]],
            "spans several rows",
        ),
    ],
)
def test_published_tables_that_leave_a_question(published, rows, message):
    with pytest.raises(InputError, match=message):
        published(rows)


def test_a_sheet_for_each_year(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "census.xlsx", engine="xlsxwriter") as book:
        for sheet, people in (("2010", [1, 2]), ("2020", RESIDENTS)):
            pd.DataFrame({"区": [A, B], "人口": people}).to_excel(
                book, sheet_name=sheet, index=False
            )
    with pytest.raises(InputError, match='"2010 人口", "2020 人口"'):
        read_census(Census(path=path), {"districts": zones_of()})
    for settings in ({"layer": "2020"}, {"columns": {"residents": "2020"}}):
        census = Census(path=path, **settings)
        assert read_census(census, {"districts": zones_of()})[1].tolist() == RESIDENTS


def test_american_codes_and_labels(read):
    text = "GEO_ID,B01003_001E,B01003_001M\nGeography,Estimate!!Total,Margin\n"
    text += "0500000US0102,1323400,9\n0500000US0108,503800,9\n"
    assert read(text, zones_of(code="code"), residents="B01003_001E") == RESIDENTS
    assert read(f'NAME,pop\n"{A}, Some State",1323400\n"{B}, Some State",503800\n') == RESIDENTS


def strip(names):
    polygons = [box(x, 0, x + 1, 1) for x in range(len(names))]
    return gpd.GeoDataFrame({"name": names}, geometry=polygons, crs=4326)


def test_the_finest_level_that_has_all_its_rows():
    names = {"districts": ["A", "B"], "wards": ["a1", "a2", "b1"], "taz": ["1", "2", "3", "4"]}
    levels = {level: read_zones(Districts(path=strip(each)))[0] for level, each in names.items()}
    table = pd.DataFrame(
        {"序号": range(1, 6), "name": ["A", "a1", "a2", "B", "b1"], "pop": [30, 10, 20, 50, 50]}
    )
    for rows, expected in ((table, ("wards", [10, 20, 50])), (table[:4], ("districts", [30, 50]))):
        level, residents = read_census(Census(path=rows), levels)
        assert (level, residents.tolist()) == expected


def test_a_table_on_its_side(read):
    zones = read_zones(Districts(path=strip(["A", "B", "C"])))[0]
    assert read("indicator,A,B,C\narea,1,2,3\npopulation,70,80,90\n", zones) == [70, 80, 90]


@pytest.mark.parametrize("suffix", ["geojson", "shp", "gpkg"])
def test_a_population_held_in_the_polygons(tmp_path, suffix):
    table = strip([A, B]).assign(area=[1.5, 2.5], population=RESIDENTS)
    table.to_file(path := tmp_path / f"d.{suffix}")
    for source in (path, table):
        assert read_census(Census(path=source), {"districts": zones_of()})[1].tolist() == RESIDENTS
