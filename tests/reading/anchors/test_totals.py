"""Tables as pivot tools and vendors lay them out."""

import pytest

from commute.errors import InputError

PAIR = "home_lon,home_lat,work_lon,work_lat"


@pytest.mark.parametrize(
    "text",
    [
        "o,d,mode,count\nMill,Park,All,30\nMill,Park,Car,20\nPark,Mill,Bus,5\n",
        "性别,居住地,工作地,人数\n男,Mill,Park,30\n合计,Mill,Park,30\n合计,Park,Mill,5\n",
        "o,d,count\nMill,Park,30\nMill,All destinations,30\nPark,Mill,5\nTotal,,35\n",
        "o,d,count\n,,thousands\nMill,Park,0.03\nPark,Mill,0.005\n",
        "单位：万人,,\n居住地,工作地,人数\nMill,Park,0.003\nPark,Mill,0.0005\n",
        f"{PAIR},count\n居住经度,居住纬度,工作经度,工作纬度,人数\n1,1,3,1,30\n3,1,1,1,5\n",
        "home,work,count\nPOINT (1 1),POINT (3 1),30\nPOINT (3 1),POINT (1 1),5\n",
        "home_geohash,work_geohash,count\ns00twy01mt,s04h,30\ns04h,s00twy01mt,5\n",
    ],
)
def test_thirty_go_east_and_five_go_west(read, text):
    people = read(text).people.sort_values("count")
    assert people[["count", "home_lon", "work_lon"]].round(0).to_numpy().tolist() == [
        [5, 3, 1],
        [30, 1, 3],
    ]


def test_a_home_that_spans_rows_applies_to_each(read):
    people = read("o,d,count\nMill,Park,1\n,Hook,2\nPark,Mill,3\n,Hook,4\n").people
    assert people.sort_values("count")["home_lon"].tolist() == [1, 1, 3, 3]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("origin,Mill,Park\nMill,1,2\nPark,3,4\n", "matrix"),
        ("zone,01,02,03\n01,1,2,3\n02,4,5,6\n03,7,8,9\n", "matrix"),
        ("o,d,share\nMill,Park,0.25\nPark,Mill,0.75\n", "how many people"),
        ("o,d,wave,count\nMill,Park,2019-10,3\nMill,Park,2020-10,4\n", "several periods"),
        ("o,d,count\nMill,Park,secret\nPark,Mill,4\n", "row 1 of the data"),
        ("home,work\nPOINT (1 1),POINT (3 1)\nPOINT (1 2),POINT (3 1)\nPOINT (1 3),x y\n", "row 3"),
    ],
)
def test_what_cannot_be_counted_is_refused(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text)


@pytest.mark.parametrize(("header", "time"), [("travel_time (s)", "210"), ("minutes", "0:03:30")])
def test_commute_times_in_other_units(read, header, time):
    assert read(f"{PAIR},{header}\n1,1,3,1,{time}\n").people["commute_min"].tolist() == [3.5]


def test_a_commute_within_one_square_is_a_commute(rows):
    people = rows(f"{PAIR},minutes\n1,1,1,1,9\n3,1,3,1,0\n")
    assert people["status"].tolist() == ["commuter", "no_workplace"]
    assert not people["has_distance"].iloc[0]
