"""False positions in tracks written by hand: one letter is one hourly record."""

import numpy as np
import pytest

from commute.quality.positions import count_arrivals, default_positions, drop_false_positions
from commute.reading.records.rows import Kind, Tracks

# Kilometres east. Home is a and b, work is w and v, and x, y and z each stand alone.
EAST_KM = {"a": 0, "b": 0.5, "w": 12, "v": 12.5, "x": -15, "y": -30, "z": -90}
NO_DEFAULTS = np.array([], np.int64)


def tracks(*people, kind=Kind.PASSIVE, east_km=lambda person, letter: EAST_KM[letter]):
    km = [east_km(person, letter) for person, hours in enumerate(people) for letter in hours]
    seconds = np.concatenate([np.arange(len(hours)) * 3600 + 60 for hours in people])
    return Tracks(
        np.arange(len(people), dtype=np.uint64),
        np.cumsum([0, *map(len, people)]),
        seconds.astype(np.uint32),
        np.rint(np.array(km) * 9_000).astype(np.int32),
        np.zeros(len(km), np.int32),
        np.full(len(km), kind, np.uint8),
    )


def dropped(days, **options):
    """Give the letters of the records that are dropped."""
    whole = tracks(days, **options)
    left, _, counts = drop_false_positions(whole, whole, NO_DEFAULTS)
    gone = "".join(np.array(list(days))[~np.isin(whole.seconds, left.seconds)])
    assert counts["misplaced_cell"] == len(gone)
    return gone


@pytest.mark.parametrize(
    ("day", "false"),
    [
        ("aaxabaaaa" + "wwwvwwww" + "aaaaaaa", "x"),  # a round trip at 02:00
        ("xxxxxxxxx" + "wwwvwwww" + "xabxaxx", "x"),  # it serves most of the home
        ("aaaabaaaa" + "wwxxxxvw" + "aaaaaaa", "x"),  # to and fro at work, slowly
        ("aaaabaaaa" + "zzzzzzzz" + "aaaaaaa", "z"),  # 90 km in an hour, with no record on the way
    ],
)
def test_a_misplaced_cell_loses_all_its_records_and_no_other_does(day, false):
    assert dropped(day * 3) == false * day.count(false) * 3


@pytest.mark.parametrize(
    "day",
    [
        "aaaabaaaa" + "yyyyyyyy" + "aaaaaaa",  # a far workplace with one tower
        "xxxxxxxxx" + "wwwvwwww" + "xxxxxxx",  # a far home with one tower
        "xxxxxxxaa" + "aaaabaaa" + "aaaaaxx",  # night shifts at a lone mast
        "aaaabaaaa" + "aaaxxaaa" + "aaaaaaa",  # a daily errand
        "xyxxyxxyx" + "yxxyxxyx" + "xyxxyxx",  # the countryside, where either mast may be right
        "awvawabvb" + "vavawbwb" + "awbvawb",  # one id on two phones
    ],
)
def test_what_a_person_can_do_is_kept(day):
    assert not dropped(day * 14)


def test_one_odd_night_proves_nothing():
    assert not dropped("aaxabaaaa" + "a" * 39)


def test_stays_that_follow_each_other_with_no_gap_are_kept():
    assert not dropped(("aaaabaaaa" + "zzzzzzzz" + "aaaaaaa") * 14, kind=Kind.STAY_START)


def test_a_cell_is_misplaced_only_for_those_whom_it_makes_jump():
    victim, neighbour = ("aaxabaaaa" + "a" * 15) * 3, "x" * 72
    whole = tracks(victim, neighbour)
    left, _, _ = drop_false_positions(whole, whole, NO_DEFAULTS)
    assert np.diff(left.starts).tolist() == [69, 72]


def across_the_city(person, letter):
    return EAST_KM["x"] if letter == "x" else EAST_KM[letter] + 9 * person


def test_a_default_position_is_reached_by_night_from_all_over_the_city():
    whole = tracks(*["aaxaa" + "a" * 19] * 8, "x" * 24, east_km=across_the_city)
    defaults = default_positions([count_arrivals(whole)])
    left, every, counts = drop_false_positions(whole, whole.head(9), defaults)
    assert counts == {"default_position": 8 + 24}
    assert left.user.tolist() == every.user.tolist() == list(range(8))


def test_a_busy_cell_is_no_default_position():
    whole = tracks(*["a" * 8 + "x" * 10 + "a" * 6] * 20, east_km=across_the_city)
    assert not len(default_positions([count_arrivals(whole)]))
