import numpy as np
import pytest

from commute.config.model import Anchors
from commute.errors import Gravity, InputError
from commute.people.table import ANCHOR_COLUMNS
from commute.reading.anchors.table import read_anchors

NOWHERE = [np.nan, np.nan]
PLACES = (
    "uid,lon,lat,{}\na,3,4,{work}\nb,5,6,{home}\na,1,2,{home}\na,9,9,x\nc,7,8,{work}\nd,9,9,x\n"
)


@pytest.mark.parametrize(
    ("header", "home", "work", "settings"),
    [
        ("type", "Home", "WORK", {}),
        ("类型", "居住地", "工作地", {}),
        ("ptype", "1", "2", {}),
        ("poi_type", "0", "1", {"kinds": {"home": 0, "work": 1}}),
        ("ptype", "2", "1", {"kinds": {"home": 2, "work": 1}}),
    ],
)
def test_one_row_for_each_place(rows, header, home, work, settings):
    people = rows(PLACES.format(header, home=home, work=work), **settings)
    assert people["status"].tolist() == ["commuter", "no_workplace", "inbound", "too_little_data"]
    np.testing.assert_array_equal(
        people[list(ANCHOR_COLUMNS)],
        [[1, 2, 3, 4], [5, 6, *NOWHERE], [*NOWHERE, 7, 8], NOWHERE * 2],
    )


def test_a_person_weighs_what_the_row_of_their_home_says(rows):
    text = "uid,lon,lat,type,weight,minutes\na,3,4,work,9,25\na,1,2,home,2.5,\nb,7,8,work,4,\n"
    assert rows(text)["weight"].tolist() == [2.5, 4]
    assert rows(text).loc["a", "commute_min"] == 25


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLACES.format("type", home=1, work=2), r"kinds are: 1, 2, x\. Set anchors\.kinds"),
        (PLACES.format("type", home="home", work="work") + "b,5,7,home\n", "who has another"),
        ("lon,lat,type,count\n1,2,home,30\n3,4,work,12\n", r"anchors\.columns\.user"),
        ("home,work,n\nW1,01,3\nW2,01,4\n", "zones of one level"),
        ("origin,destination,n\nX,Y,3\n", r"none of its zones .* districts\.code"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_zone_to_zone(read, rows):
    text = "home,work,n\n1,2,10\n1,1,20\n9,2,30\n1,9,35\n2,,5\n8,9,60\n1,合计,65\n"
    people = rows(text)
    assert list(zip(people["status"], people["count"], people["has_distance"], strict=True)) == [
        ("commuter", 10, True), ("commuter", 20, False), ("inbound", 30, True),
        ("outbound", 35, True), ("no_workplace", 5, True),
    ]  # fmt: skip
    np.testing.assert_array_equal(
        people[list(ANCHOR_COLUMNS)],
        [[1, 1, 3, 1], [1, 1, 1, 1], [*NOWHERE, 3, 1], [1, 1, *NOWHERE], [3, 1, *NOWHERE]],
    )
    doubts = {doubt.key: doubt for doubt in read(text).doubts}
    assert doubts["codes_outside"].values == {"codes": "8, 9", "share": 0.78}  # 125 of 160
    assert doubts["finer_levels"].gravity == Gravity.GRAVE


def test_a_middle_lies_inside_its_zone(rows, levels):
    people, zones = rows("home,work\nHook,Mill\n"), levels["districts"]
    xy = zones.projection.forward(people["home_lon"], people["home_lat"])
    assert zones.table["label"][zones.locate(xy)].tolist() == ["Hook"]


def test_codes_of_a_level(read):
    observed = read("home,work,n\nW1,W4,10\n")
    assert observed.people[list(ANCHOR_COLUMNS)].to_numpy().tolist() == [[0.5, 1, 3.5, 1]]
    assert [doubt.key for doubt in observed.doubts] == ["zone_middles"]


def test_zone_to_zone_needs_polygons(tmp_path):
    (path := tmp_path / "od.csv").write_text("home,work,n\n1,2,10\n")
    with pytest.raises(InputError, match=r"districts\.path"):
        read_anchors(Anchors(path=path), {})
