import numpy as np
import pytest

from commute.errors import InputError

PAIRS = "home_lon,home_lat,work_lon,work_lat"


def table(header, *values):
    return f"{PAIRS},{header}\n" + "".join(f"1,2,3,4,{value}\n" for value in values)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (table("count", 3, 0, 2.5), {"count": [3, 2.5]}),
        (table("count", '"1,234"', 56), {"count": [1234, 56]}),
        (table("人数（万人）", 1.234, 2), {"count": [12340, 20000]}),
        (table("weight", 0.75, 1.125, 0), {"weight": [0.75, 1.125]}),
        (table("人数,扩样人数", "2,7.5", "1,3"), {"count": [2, 1], "weight": [7.5, 3]}),
        (table("人数,扩样系数", "2,7.5", "1,3"), {"count": [2, 1], "weight": [15, 3]}),
        (
            f"{PAIRS.replace(',', ';')};count;weight\n"
            "1,5;2,5;3,5;4,5;1.200;4.321,5\n1,5;2,5;3,5;4,5;1;2,125\n",
            {"count": [1200, 1], "weight": [4321.5, 2.125]},
        ),
    ],
)
def test_counts_and_weights(rows, text, expected):
    assert rows(text).filter(["count", "weight"]).to_dict("list") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table("count", 3, "<5"), "row 2 .* not a number of people"),
        (table("count", 3, ""), "row 2 .* not a number of people"),
        (table("weight", -1), "row 1 .* not a number of people"),
        (table("count", 56, "1.234"), "row 2 .* fraction or over a thousand"),
        (table("count", 0), "no row holds people"),
        (table("count,weight", "20,3.5", "10,3.5"), "multiply a factor by the count"),
        (table("count,weight", "0,3.5", "1,3.5"), "row 1 .* counts nobody"),
        (table("通勤时间", 1800, 2400), "hours or seconds"),
        (table("通勤时间", 0.5, 0.75), "hours or seconds"),
        (table("minutes", 30, "soon"), "row 2 .* minutes"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_minutes_are_taken_as_they_are(rows):
    people = rows(table("minutes", 45, 45.5, 60, 61, "") + "1,2,,,30\n")
    unknown = [np.nan] * 2
    np.testing.assert_array_equal(people["commute_min"], [45, 45.5, 60, 61, *unknown])
    np.testing.assert_array_equal(people["p_within_45min"], [1, 0, 0, 0, *unknown])
    np.testing.assert_array_equal(people["p_over_60min"], [0, 0, 0, 1, *unknown])
    assert people["leaves_min"].isna().all()
