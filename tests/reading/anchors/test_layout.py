import pytest

from commute.errors import InputError

PAIRS = "home_lon,home_lat,work_lon,work_lat"


@pytest.mark.parametrize("header", ["count", "人数", "通勤人数", "N", "flow", "Commuters"])
@pytest.mark.parametrize("numbered", [False, True])
def test_a_count_is_found_by_its_header(rows, header, numbered):
    first, cell = ("id,", "7,") if numbered else ("", "")
    assert rows(f"{first}{PAIRS},{header}\n{cell}1,2,3,4,17\n")["count"].tolist() == [17]


@pytest.mark.parametrize(
    "text",
    [
        f"{PAIRS},zz\n1,2,3,4,17\n",
        f"uid,{PAIRS},zz\na,1,2,3,4,17\n",
        f"uid,{PAIRS},count\na,1,2,3,4,17\n",
    ],
)
def test_an_unexplained_number_is_a_question(read, text):
    header = text.split("\n")[0].split(",")[-1]
    with pytest.raises(InputError, match=rf"numbers: {header}\. .*anchors\.columns\.count: none"):
        read(text)
    assert read(text, columns={"count": header}).people["count"].tolist() == [17]
    assert read(text, columns={"weight": header}).people["weight"].tolist() == [17]
    single = read(text, columns={"count": "none"})
    assert not {"count", "weight"} & set(single.people)
    assert [doubt.values["columns"] for doubt in single.doubts] == [header]


def test_a_number_beside_a_count_or_a_weight_is_a_question_if_it_could_be_the_other(read):
    for header, values in (("count", "3,10.5"), ("weight", "10.5,3")):
        with pytest.raises(InputError, match="numbers: zz"):
            read(f"{PAIRS},{header},zz\n1,2,3,4,{values}\n")
    assert read(f"{PAIRS},count,bus\n1,2,3,4,10,3\n").people["count"].tolist() == [10]


def test_a_title_and_a_last_row_of_totals_change_nothing(read):
    text = f"{PAIRS},count\n1,2,3,4,10\n1,2,3,5,7\n"
    assert read(f"Commuters,,,,\n,,,,\n{text}合计,,,,17\n").people.equals(read(text).people)


def test_other_columns_are_named(read):
    observed = read(f"uid,{PAIRS},age,mode,distance_km,empty\na,1,2,3,4,37,bus,8.5,\n")
    assert [doubt.values["columns"] for doubt in observed.doubts] == ["age, mode, distance_km"]
    assert read(f"{PAIRS},count\n1,2,3,4,5\n").doubts == []


@pytest.mark.parametrize(
    "header",
    ["h_geocode,w_geocode", "geo_code1,geo_code2", "origin,destination", "O,D", "from_taz,to_taz",
     "居住地街道,工作地街道", "起点小区编号,终点小区编号", "home_district,work_district"],
)  # fmt: skip
def test_the_headers_tell_which_zone_is_the_home(rows, header):
    home, work = header.split(",")
    people = rows(f"{work},{home},S000\n02,01,9\n")
    assert people[["home_lon", "work_lon", "count"]].to_numpy().tolist() == [[1, 3, 9]]


def test_zones_whose_headers_tell_nothing(rows):
    text = "a,b,all,bus\n01,02,9,4\n"
    with pytest.raises(InputError, match="home_zone"):
        rows(text)
    ends = {"home_zone": "a", "work_zone": "b"}
    with pytest.raises(InputError, match="numbers: all, bus"):
        rows(text, columns=ends)
    assert rows(text, columns=ends | {"count": "all"})["count"].tolist() == [9]


def test_of_several_columns_of_zones_the_best_known_are_taken(rows):
    text = "居住地区县,居住地街道,工作地区县,工作地街道,人数\n01,W1,01,W2,5\n01,W2,02,W4,6\n"
    assert rows(text)[["home_lon", "work_lon"]].to_numpy().tolist() == [[0.5, 1.5], [1.5, 3.5]]


def test_several_periods_are_not_added_up(read):
    text = f"month,{PAIRS},count\n202403,1,2,3,4,10\n202404,1,2,3,4,11\n"
    with pytest.raises(InputError, match='"month" holds several periods'):
        read(text)
    assert read(text.replace("202404", "202403")).people["count"].sum() == 21
