import numpy as np
import pandas as pd
import pytest

from commute.config.model import Anchors
from commute.errors import InputError
from commute.geo.datum import from_wgs84
from commute.people.table import ANCHOR_COLUMNS
from commute.reading.anchors.table import read_anchors

OURS = "user_id,status,home_lon,home_lat,work_lon,work_lat"
VENDOR = "uid,home_lon,home_lat,work_lon,work_lat"
ROWS = """\
0047,commuter,120.1,30.2,120.2,30.3
47,night_shift,120.1,30.2,120.2,30.3
c,no_workplace,120.1,30.2,,
d,inbound,,,120.2,30.3
e,outbound,120.1,30.2,,
'=f,visitor,,,,
"""


def by_id(observed):
    return observed.people.set_axis(observed.ids.tolist()).sort_index()


def test_our_own_file_keeps_its_statuses_and_needs_no_datum(read):
    observed = read(f"{OURS}\n{ROWS}")
    assert by_id(observed)["status"].to_dict() == {
        "0047": "commuter", "47": "night_shift", "c": "no_workplace", "d": "inbound",
        "e": "outbound", "=f": "visitor",
    }  # fmt: skip
    np.testing.assert_array_equal(
        by_id(observed).loc["d", list(ANCHOR_COLUMNS)].to_numpy(float),
        [np.nan, np.nan, 120.2, 30.3],
    )
    assert not observed.simulated


def test_simulated_people_stay_simulated(read):
    assert read(f"{OURS},source\n" + ROWS.replace("\n", ",simulated\n")).simulated


def test_row_order_and_repeated_rows_change_nothing(read):
    again = "\n".join([OURS, *reversed(ROWS.splitlines()), ROWS])
    pd.testing.assert_frame_equal(read(again).people, read(f"{OURS}\n{ROWS}").people)


def test_a_vendors_statuses_follow_from_the_anchors(read):
    rows = "a,1,2,3,4,VIP\nb,1,2,,,VIP\nc,1,2,1,2,new\nd,,,3,4,new\ne,1,2,0,0,new\nf,,,,,new\n"
    people = by_id(read(f"{VENDOR},status\n{rows}"))
    assert people["status"].tolist() == [
        "commuter", "no_workplace", "no_workplace", "inbound", "no_workplace", "too_little_data",
    ]  # fmt: skip
    assert people["work_lon"].notna().tolist() == [True, False, False, True, False, False]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("居住地纬度,居住地经度,工作地纬度,工作地经度\n2.5,1.5,4.5,3.5\n", {}),
        ("Lng_Home;Lat_Home;Lng_Work;Lat_Work\n1,5;2,5;3,5;4,5\n", {}),
        ("a,b,c,d\n1.5,2.5,3.5,4.5\n", dict(zip(ANCHOR_COLUMNS, "abcd", strict=True))),
        ("1.5,2.5,3.5,4.5\n", dict(zip(ANCHOR_COLUMNS, "1234", strict=True))),
    ],
)
def test_other_headers(read, text, columns):
    people = read(text, columns=columns).people
    assert people[list(ANCHOR_COLUMNS)].to_numpy().tolist() == [[1.5, 2.5, 3.5, 4.5]]


@pytest.mark.parametrize("datum", ["gcj02", "bd09", "EPSG:4549"])
def test_datums_in_a_frame(datum):
    values = [*from_wgs84([120.1], [30.2], datum), *from_wgs84([120.2], [30.3], datum)]
    table = pd.DataFrame(dict(zip(ANCHOR_COLUMNS, values, strict=True)))
    observed = read_anchors(Anchors(path=table, datum=datum), keep_ids=False)
    assert observed.people.iloc[0, 1:5].tolist() == pytest.approx(
        [120.1, 30.2, 120.2, 30.3], abs=1e-6
    )
    assert observed.ids is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{VENDOR}\nsecret,120.123,30.2,120.2,30.3", r"set anchors\.datum"),
        (f"{VENDOR}\nsecret,30.2,120.123,30.3,120.2", "row 1 .* swapped"),
        (f"{VENDOR}\nsecret,500120.123,3340000,,", "EPSG code"),
        (f"{VENDOR}\na,1,2,3,4\nsecret,1,north,3,4", "row 2 .* not a number"),
        (f"{VENDOR}\nsecret,1,2,120.123,", "work_lon or work_lat"),
        (f"{VENDOR}\nsecret,1,2,3,4\nsecret,1,2,3,5", "row 2 .* repeats an earlier id"),
        (f"{VENDOR}\na,1,2,3,4\n,1,2,3,4", "row 2 .* no id"),
        (f"{VENDOR}\n4.6E+14,1,2,3,4", "floating-point"),
        (f"{OURS}\na,commuter,1,2,3,4\nsecret,pupil,1,2,3,4", "row 2 .* statuses"),
        (f"{OURS}\nsecret,commuter,1,2,,", "lacks a position"),
        ("uid,lon,lat\nsecret,120.123,2", r"anchors\.columns\.home_lon"),
        (f"{VENDOR},status\nsecret,120.123,30.2,120.2,30.3,commuter", r"set anchors\.datum"),
    ],
)
def test_bad_tables_are_named_and_give_nobody_away(read, text, message):
    with pytest.raises(InputError, match=f"people.csv: .*{message}") as refusal:
        read(text + "\n")
    assert "secret" not in str(refusal.value)
    assert "120.123" not in str(refusal.value)


def test_our_own_file_gives_back_keys_times_and_sizes(rows):
    more = "commute_min,p_within_45min,p_over_60min,leaves_min,key,count,weight"
    text = f"{OURS},{more}\na,commuter,1,2,3,4,41.5,0.62,0.1,455,4095,3,7.25\n"
    text += "b,commuter,1,2,1,2,,,,,0,1,1\n"
    people = rows(text)
    assert people.loc["a", more.split(",")].tolist() == [41.5, 0.62, 0.1, 455, 4095, 3, 7.25]
    assert people["key"].dtype == np.uint16
    assert people["has_distance"].tolist() == [True, False]
    with pytest.raises(InputError, match=r"row 1 .* key below 4096"):
        rows(text.replace("4095", "4096"))


def test_parts_in_a_folder(tmp_path):
    for part in "ab":
        (tmp_path / f"{part}.csv").write_text(f"{VENDOR}\n{part},1,2,3,4\n")
    assert sorted(read_anchors(Anchors(path=tmp_path), keep_ids=True).ids) == ["a", "b"]
    (tmp_path / "c.csv").write_text("uid,work_lon,work_lat,home_lon,home_lat\nc,1,2,3,4\n")
    with pytest.raises(InputError, match="different columns"):
        read_anchors(Anchors(path=tmp_path))
