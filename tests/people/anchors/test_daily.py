import numpy as np

from commute.people.anchors.daily import daily_anchors
from commute.people.windows import SLEEP, WORK
from commute.reading.records.rows import Tracks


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


def test_of_sites_that_tie_the_first_seen_wins_however_many_the_people():
    n = 50_000
    first = np.random.default_rng(0).integers(0, 3, n)
    lon = ((first[:, None] + np.arange(3)) % 3).astype(np.int32).ravel()
    seconds = np.tile(np.uint32([10, 11, 12]) * 3600, n)
    tracks = Tracks(np.arange(n, dtype=np.uint64), np.arange(n + 1) * 3, seconds, lon, lon)
    found = daily_anchors(tracks, WORK, SLEEP)
    assert np.array_equal(np.rint(found["lon"] * 1e6), first)
