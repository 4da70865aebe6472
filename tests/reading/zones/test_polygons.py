import json
import shutil
import zipfile

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from shapely import LineString, MultiPolygon, Point, Polygon, box

from commute.config.model import Districts
from commute.errors import InputError
from commute.geo.datum import from_wgs84
from commute.reading.zones.polygons import read_zones
from commute.support import limits
from commute.wording.words import Words

WEST, EAST = box(120.0, 30.2, 120.1, 30.3), box(120.1, 30.2, 120.2, 30.3)
FAR = box(120.3, 30.2, 120.4, 30.3)
NAMES = ["上城区", "西湖区"]


def frame(geometry=(WEST, EAST), **columns):
    return gpd.GeoDataFrame(columns or {"name": NAMES}, geometry=list(geometry), crs=4326)


def read(source, **settings):
    return read_zones(Districts(path=source, **{"datum": "wgs84"} | settings))


def keys(source, **settings):
    return read(source, **settings)[0].table["district"].tolist()


def assert_clean(source, **settings):
    zones, doubts = read(source, **settings)
    assert zones.table["district"].tolist() == NAMES
    assert shapely.hausdorff_distance(zones.table.geometry.to_numpy(), [WEST, EAST]).max() < 2e-5
    assert doubts == []


def shapefile(folder, table, without=(), name="区县", **options):
    folder.mkdir(exist_ok=True)
    table.to_file(folder / f"{name}.shp", **options)
    for suffix in without:
        (folder / f"{name}{suffix}").unlink()
    return folder / f"{name}.shp"


def zipped(folder):
    with zipfile.ZipFile(target := folder.with_suffix(".zip"), "w") as archive:
        for file in folder.iterdir():
            archive.write(file, f"边界/{file.name}")
            archive.writestr(f"__MACOSX/边界/._{file.name}", b"resource fork")
    return target


@pytest.mark.parametrize("crs", [4326, 4490, 3857, 4549, 4528])
@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".shp"])
def test_every_format_in_any_crs(tmp_path, suffix, crs):
    frame().to_crs(crs).to_file(path := tmp_path / f"d[1]{suffix}")
    assert_clean(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_geojson_as_an_editor_saves_it(tmp_path, encoding):
    (path := tmp_path / "d.json").write_text(frame().to_json(ensure_ascii=False), encoding)
    assert_clean(path)


@pytest.mark.parametrize("without", [[], [".cpg"], [".cpg", ".prj"]])
@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_shapefile_names(tmp_path, encoding, without):
    path = shapefile(tmp_path / "d", frame(名称=NAMES, 面积=[1.0, 2.0]), without, encoding=encoding)
    for source in (path, path.parent, zipped(path.parent)):
        assert_clean(source, name="名称")


def test_gbk_names_in_a_dbf_marked_as_western(tmp_path):
    path = shapefile(tmp_path, frame(), [".cpg"], encoding="gbk")
    data = bytearray(path.with_suffix(".dbf").read_bytes())
    data[29] = 0x57
    path.with_suffix(".dbf").write_bytes(data)
    assert_clean(path)


@pytest.mark.parametrize("code_page", ["936", "ANSI 936", "OEM", "System\r\n"])
def test_code_pages_as_arcgis_writes_them(tmp_path, code_page):
    path = shapefile(tmp_path, frame(), encoding="gbk")
    path.with_suffix(".cpg").write_text(code_page)
    assert_clean(path)


def test_gbk_names_among_many_coordinates(tmp_path):
    table = frame(shapely.segmentize([WEST, EAST], 0.0001))
    (path := tmp_path / "d.json").write_text(table.to_json(ensure_ascii=False), "gbk")
    assert keys(path) == NAMES


def test_the_encoding_key_overrides_a_wrong_cpg(tmp_path):
    path = shapefile(tmp_path, frame(), encoding="gbk")
    path.with_suffix(".cpg").write_text("UTF-8")
    with pytest.raises(InputError, match=r"districts\.encoding"):
        read(path)
    assert_clean(path, encoding="gbk")


def test_layers(tmp_path):
    path = tmp_path / "d.gpkg"
    frame([Point(120, 30)], name=["hall"]).to_file(path, layer="sights")
    frame().to_file(path, layer="districts")
    assert_clean(path)
    frame([WEST | EAST], name=["city"]).to_file(path, layer="city")
    with pytest.raises(InputError, match=r"districts\.layer to one of: .*districts"):
        read(path)
    assert_clean(path, layer="districts")


def test_a_zip_of_two_shapefiles(tmp_path):
    shapefile(tmp_path / "d", frame())
    shapefile(tmp_path / "d", frame([WEST], name=["city"]), name="city")
    with pytest.raises(InputError, match=r"districts\.layer"):
        read(zipped(tmp_path / "d"))
    assert_clean(zipped(tmp_path / "d"), layer="区县")


@pytest.mark.parametrize("datum", ["gcj02", "bd09"])
def test_offset_datums(datum):
    polygons = shapely.segmentize([WEST, EAST], 0.002)
    moved = shapely.transform(polygons, lambda xy: np.column_stack(from_wgs84(*xy.T, datum)))
    assert_clean(frame(moved), datum=datum)
    assert_clean(frame(moved).to_crs(3857), datum=datum)


def test_the_datum_is_required_in_mainland_china_only():
    with pytest.raises(InputError, match=r"districts\.datum"):
        read(frame(), datum=None)
    for place in (box(114.1, 22.2, 114.3, 22.4), box(121.4, 25, 121.6, 25.2), box(-2, 53, -1, 54)):
        assert keys(frame([place], name=["A"]), datum=None) == ["A"]


def test_metres_with_no_crs_need_an_epsg_code(tmp_path):
    path = shapefile(tmp_path, frame().to_crs(4549), [".prj"])
    with pytest.raises(InputError, match="EPSG code"):
        read(path)
    assert_clean(path, datum="EPSG:4549")


def test_an_epsg_code_must_agree_with_the_file(tmp_path):
    path = shapefile(tmp_path, frame().to_crs(4549))
    assert_clean(path, datum="EPSG:4549")
    with pytest.raises(InputError, match="says EPSG:4548"):
        read(path, datum="EPSG:4548")


def test_latitude_first_is_refused():
    with pytest.raises(InputError, match="swapped"):
        read(frame(shapely.transform([WEST, EAST], np.fliplr)))


def test_rows_of_one_name_merge_in_any_order():
    halves = box(120.0, 30.2, 120.05, 30.3), box(120.05, 30.2, 120.1, 30.3)
    assert_clean(frame([EAST, *halves], name=["西湖区", "上城区", " 上城区\u3000"]))


def test_invalid_polygons_keep_their_area():
    bow_tie = Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])
    overlapping = MultiPolygon([box(3, 0, 5, 1), box(4, 0, 6, 1)])
    mixed = shapely.GeometryCollection([box(0, 3, 1, 4), LineString([(0, 5), (1, 5)])])
    raised = shapely.force_3d(box(3, 3, 4, 4), 9)
    zones, _ = read(frame([bow_tie, overlapping, mixed, raised], name=list("ABCD")))
    assert zones.table.is_valid.all()
    assert shapely.area(zones.table.geometry.to_numpy()).tolist() == [2, 3, 1, 1]


def test_an_unclosed_ring(tmp_path):
    content = json.loads(frame().to_json())
    content["features"][0]["geometry"]["coordinates"][0].pop()
    (path := tmp_path / "d.geojson").write_text(json.dumps(content))
    assert_clean(path)


def test_codes_keep_namesakes_apart():
    table = frame([WEST, EAST, FAR], name=["城东", "城西", "城东"], adcode=[10.0, 9.0, 11.0])
    zones, doubts = read(table, code="ADCODE")
    assert zones.table[["district", "label"]].to_numpy().tolist() == [
        ["9", "城西"], ["10", "城东"], ["11", "城东"],
    ]  # fmt: skip
    assert doubts == []
    zones, doubts = read(table)
    assert len(zones) == 2
    assert "districts.code: adcode" in Words().doubt(doubts[0])


@pytest.mark.parametrize(
    "columns",
    [
        {"adcode": [1, 2], "NAME": ["A", "B"], "level": ["x", "y"]},
        {"NAME_1": ["Z", "Z"], "NAME_2": ["A", "B"]},
        {"name": ["Z", "Z"], "区县": ["A", "B"]},
        {"area": [1.5, 2.5], "geo_code": ["A", "B"]},
        {"XZQDM": ["01", "02"], "XZQMC": ["A", "B"]},
    ],
)
def test_an_obvious_name_column_is_found(columns):
    assert keys(frame(**columns)) == ["A", "B"]


def test_names_in_the_index():
    assert keys(frame().set_index("name")) == NAMES


def test_words_of_the_flow_table_stay_apart():
    assert keys(frame(name=["outside", "other"])) == ["other (district)", "outside (district)"]


def test_doubts():
    _, doubts = read(frame([WEST, box(120.06, 30.2, 120.2, 30.3), None], name=["A", "B", "lost"]))
    assert "left out: lost" in Words().doubt(doubts[0])
    assert "overlap on about 20%" in Words().doubt(doubts[1])


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        (frame([Point(1, 2), LineString([(0, 0), (1, 1)])]), {}, "no polygons"),
        (frame().iloc[:0], {}, "no polygons"),
        (pd.DataFrame({"name": NAMES}), {}, "no polygons"),
        (frame(), {"name": "nmae"}, 'no column "nmae".*Did you mean "name"'),
        (frame(name_en=["a", "b"], name_zh=NAMES), {}, "districts.name.*name_en, name_zh"),
        (frame(name=["A", None]), {}, "polygon 2 has nothing"),
    ],
)
def test_bad_tables(source, settings, message):
    with pytest.raises(InputError, match=message):
        read(source, **settings)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.geojson", None, "no such file"),
        ("d.geojson", b"", "cannot be read"),
        ("d.geojson", frame().to_json().encode()[:-40], "incomplete"),
        ("d.geojson", b'{"type": "FeatureCollection", "features": []}', "no polygons"),
        ("d.gpkg", b"SQLite format 3\0 and no more", "cannot be read"),
        ("d.zip", b"PK\x03\x04 and no more", "cut off"),
        ("d.shp", b"alone", "no .shx"),
        ("d.csv", b"name,lon\nA,1\n", "no polygons"),
    ],
    ids=range(8),
)
def test_bad_files_are_named(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(tmp_path / name)


@pytest.mark.parametrize("part", [".shp", ".dbf"])
def test_a_cut_off_shapefile(tmp_path, part):
    path = shapefile(tmp_path, frame())
    path.with_suffix(part).write_bytes(path.with_suffix(part).read_bytes()[:-30])
    with pytest.raises(InputError, match="incomplete"):
        read(path)


@pytest.mark.parametrize("limit", ["ZONES", "ZONE_ROWS"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    frame().to_file(path := tmp_path / "d.geojson")
    with pytest.raises(InputError, match="the limit"):
        read(path)


def test_one_zone_past_the_real_limit_is_refused_quickly(town, run_capped):
    row, column = np.divmod(np.arange(limits.ZONES + 1), 250)
    west, south = 120 + column / 1000, 30.2 + row / 1000
    table = frame(shapely.box(west, south, west + 0.001, south + 0.001), name=row * 250 + column)
    table.to_file(town.folder / "districts.geojson")
    done = run_capped("run", town.config(), most_cpu_s=20)
    assert done.returncode == 2
    assert "over 50,000 zones" in done.stderr


def test_a_projected_district_across_the_180th_meridian():
    districts = frame([box(179.8, -17, 179.9, -16.9), box(179.9, -17, 180.1, -16.9)]).to_crs(3460)
    zones, _ = read(districts)
    xy = zones.projection.forward([179.85, 179.95, -179.95, -179.85], [-16.95] * 4)
    assert zones.locate(xy).tolist() == [0, 1, 1, -1]


def test_kmz_with_a_folder_of_labels(tmp_path):
    kml = tmp_path / "doc.kml"
    frame([WEST.centroid], name=["label"]).to_file(kml, layer="labels", driver="LIBKML")
    frame().to_file(kml, layer="districts", driver="LIBKML")
    with zipfile.ZipFile(path := tmp_path / "d.kmz", "w") as archive:
        archive.write(kml, kml.name)
    assert_clean(path)


def test_a_geodatabase_and_its_zip(tmp_path):
    (tmp_path / "d").mkdir()
    frame().to_file(path := tmp_path / "d" / "city.gdb", driver="OpenFileGDB")
    assert_clean(path)
    assert_clean(shutil.make_archive(tmp_path / "outer", "zip", path.parent))
    assert_clean(shutil.make_archive(tmp_path / "city.gdb", "zip", path))


@pytest.mark.parametrize("suffix", [".tab", ".mif", ".fgb", ".gml"])
def test_other_formats_of_gdal(tmp_path, suffix):
    options = {"driver": "MapInfo File", "encoding": "gbk"} if suffix in (".tab", ".mif") else {}
    frame().to_file(path := tmp_path / f"d{suffix}", **options)
    assert_clean(path)


def test_shapes_in_a_table(tmp_path):
    long = frame(shapely.segmentize([WEST, EAST], 0.00005))  # a line of over 100 kB
    long.to_wkt().rename(columns={"geometry": "边界"}).to_csv(
        tmp_path / "a.csv", index=False, encoding="gbk"
    )
    frame().to_crs(4549).to_parquet(tmp_path / "b.parquet")
    frame().to_wkb().to_parquet(tmp_path / "c.parquet")
    frame().to_wkt().to_excel(tmp_path / "d.xlsx", index=False, engine="xlsxwriter")
    for source in (*tmp_path.iterdir(), frame().to_wkt()):
        assert_clean(source)


def test_a_packed_echarts_map_is_called_so(tmp_path):
    geometry = {"type": "Polygon", "coordinates": ["@@@A"], "encodeOffsets": [[121958, 30720]]}
    (path := tmp_path / "map.json").write_text(json.dumps(geometry))
    with pytest.raises(InputError, match="ECharts"):
        read(path)


def test_a_folder_whose_name_looks_like_an_address(tmp_path):
    shapefile(tmp_path / "d", frame())
    assert_clean((tmp_path / "d").rename(tmp_path / "new! maps") / "区县.shp")


@pytest.mark.parametrize(
    ("encoding", "page"), [("utf-8", "65001"), ("gb18030", "54936"), ("utf-8", "")]
)
def test_a_dbf_header_cut_in_the_middle_of_a_character(tmp_path, encoding, page):
    path = shapefile(tmp_path, frame(name=NAMES, abcdefghij=[1, 2]), encoding=encoding)
    dbf = path.with_suffix(".dbf")
    dbf.write_bytes(dbf.read_bytes().replace(b"abcdefghij", "常住人口n数".encode(encoding)[:10]))
    path.with_suffix(".cpg").write_text(page)
    assert_clean(path)


@pytest.mark.parametrize("crs", [4214, 4610, 2437])  # Beijing 1954 and Xian 1980
def test_a_datum_with_no_known_shift_is_doubted(crs):
    _, doubts = read(frame().to_crs(crs))
    assert [doubt.key for doubt in doubts] == ["rough_shift"]


def test_a_datum_with_a_known_shift_is_not():
    assert read(frame([box(-1.6, 53.7, -1.5, 53.8)], name=["A"]).to_crs(27700))[1] == []
    assert_clean(frame().to_crs(4549), datum="CGCS2000")


@pytest.mark.parametrize(
    "park", [box(120.01, 30.21, 120.011, 30.211), box(120.09, 30.21, 120.11, 30.22)]
)
def test_a_polygon_inside_others_belongs_under_areas(park):
    table = frame([WEST, EAST, park], name=[*NAMES, "park"])
    with pytest.raises(InputError, match=r'"park" lies inside .*`areas`'):
        read(table)
    zones, doubts = read_zones(Districts(path=table, datum="wgs84"), may_overlap=True)
    assert (len(zones), doubts) == (3, [])


def test_enclaves_exclaves_and_slivers_pass():
    small = box(120.04, 30.24, 120.06, 30.26)
    for polygons in (
        [WEST - small, small],
        [WEST, EAST | small.buffer(-0.008)],
        [WEST.buffer(2e-4), EAST],
    ):
        assert read(frame(polygons))[1] == []


def test_an_outline_of_the_city_is_doubted():
    _, doubts = read(frame([WEST, EAST, WEST | EAST], name=[*NAMES, "city"]))
    assert [(doubt.key, doubt.values["outlines"]) for doubt in doubts] == [
        ("outline_zones", "city")
    ]


def test_messages_name_the_section():
    with pytest.raises(InputError, match=r"set levels\.streets\.datum"):
        read_zones(Districts(path=frame()), key="levels.streets")
