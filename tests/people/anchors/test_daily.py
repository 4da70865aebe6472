from commute.people.anchors.daily import daily_anchors
from commute.people.windows import SLEEP, WORK


def test_each_days_modal_site_is_counted(diary):
    first = diary.rows(
        ".........WWWWWXXX......H",
        "HYY......XXXXWWWW......Y",  # the night and the day both tie, and the first seen wins
        "YYH......WWWWWWWW.......",
    )
    table = daily_anchors(diary.tracks([first, diary.rows("." * 20 + "E...")]), WORK, SLEEP)
    assert list(table.columns) == ["user", "side", "lon", "lat", "days"]
    assert set(table.itertuples(index=False, name=None)) == {
        (0, "home", *diary.at("H"), 1),
        (0, "home", *diary.at("Y"), 1),
        (0, "work", *diary.at("W"), 2),
        (0, "work", *diary.at("X"), 1),
    }


def test_nobody_in_either_window(diary):
    assert daily_anchors(diary.tracks([diary.rows("." * 20 + "E...")]), WORK, SLEEP).empty
