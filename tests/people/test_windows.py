import pandas as pd

from commute import split_windows


def times(*texts):
    return pd.DataFrame({"time": pd.to_datetime(list(texts))})


def test_a_window_holds_its_start_and_not_its_end():
    clocks = ["05:59:59", "06:00:00", "08:59:59", "09:00:00", "16:59:59", "17:00:00", "23:00:00"]
    work, sleep = split_windows(times(*(f"2018-03-05 {clock}" for clock in clocks)))
    assert (work.index.tolist(), sleep.index.tolist()) == ([3, 4], [0, 6])


def test_a_night_belongs_to_the_day_on_which_it_began():
    sleep = split_windows(times("2018-03-05 23:30", "2018-03-06 02:00", "2018-03-06 23:10")).sleep
    assert sleep["day"].dt.day.tolist() == [5, 5, 6]


def test_other_windows():
    work, sleep = split_windows(times("2018-03-05 08:45"), "08:30-12:00", "00:00-05:00")
    assert (len(work), len(sleep)) == (1, 0)
