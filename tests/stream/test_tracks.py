from collections import defaultdict

import numpy as np
import pytest

from commute.reading.records.rows import Kind
from commute.stream.spill import RECORD
from commute.stream.tracks import make_tracks


def records(*rows):
    """Each row is user, second, lon, lat and, unless passive, the kind."""
    return np.array([(u, s, x, 8 * y + sum(rest)) for u, s, x, y, *rest in rows], RECORD)


def test_people_and_times_come_in_rising_order():
    tracks, _, dropped = make_tracks(records((9, 5, 1, -1), (2, 7, 3, 4), (9, 0, 5, 6)), range(1))
    assert tracks.user.tolist() == [2, 9]
    assert tracks.starts.tolist() == [0, 1, 3]
    assert tracks.seconds.tolist() == [7, 0, 5]
    assert (tracks.lon.tolist(), tracks.lat.tolist()) == ([3, 5, 1], [4, 6, -1])
    assert dropped.total() == 0


def test_a_second_keeps_one_row():
    rows = records((1, 5, 1, 1), (1, 5, 1, 1), (1, 6, 1, 1), (1, 6, 2, 2), (2, 6, 2, 2))
    tracks, _, dropped = make_tracks(rows, range(1))
    assert tracks.starts.tolist() == [0, 2, 3]
    assert dropped == {"duplicate": 1, "same_second": 1}


def test_a_record_beats_filler_and_filler_is_never_counted():
    rows = records(
        *[(1, 5, x, x, Kind.FILLER) for x in range(20)], (1, 5, 99, 99), (1, 9, 3, 3, Kind.STAY_END)
    )
    tracks, _, dropped = make_tracks(rows, range(1))
    assert (tracks.lon.tolist(), tracks.filler.tolist()) == ([99, 3], [False, True])
    assert dropped.total() == 0


@pytest.mark.parametrize("seed", range(5))
def test_active_records_change_nothing_that_anchors_see(seed):
    rng = np.random.default_rng(seed)
    passive = records(*rng.integers([3, 0, 0, -2], [12, 60, 3, 2], (300, 4)).tolist())
    active = records(*rng.integers([0, 0, 0, -2, 4], [15, 60, 3, 2, 6], (500, 5)).tolist())
    both = rng.permutation(np.concatenate([passive, active]))
    alone, mixed = make_tracks(passive, range(1)), make_tracks(both, range(1))
    for column in ("user", "starts", "seconds", "lon", "lat", "kind"):
        assert np.array_equal(getattr(alone.tracks, column), getattr(mixed.tracks, column))
    assert alone.dropped == mixed.dropped
    every = mixed.every
    rows = zip(every.user.repeat(np.diff(every.starts)), every.seconds, strict=True)
    assert list(rows) == sorted({(u, s) for u, s, *_ in both.tolist() if 3 <= u < 12})
    assert set(every.kind) == {Kind.PASSIVE, Kind.MOVING, Kind.ACTIVE}


def test_a_study_may_use_every_kind():
    rows = records((1, 5, 1, -90_000_000, Kind.MOVING), (1, 5, 1, -90_000_000, Kind.ACTIVE))
    assert make_tracks(rows, range(1)).every.user.tolist() == []
    tracks, _, dropped = make_tracks(rows, range(1), use_all=True)
    assert (tracks.lat.tolist(), dropped["duplicate"]) == ([-90_000_000], 1)


def test_rivals_for_a_second_win_equally_often():
    rows = [(1, s, x, 30_000_000) for s in range(0, 60_000, 60) for x in (120_000_000, 120_010_000)]
    tracks = make_tracks(records(*rows), range(1)).tracks
    assert 0.4 < (tracks.lon == 120_000_000).mean() < 0.6


def test_days_outside_the_span_are_dropped():
    tracks, _, dropped = make_tracks(records((1, 5, 0, 0), (2, 86_400, 0, 0)), range(1, 2))
    assert (tracks.user.tolist(), dropped["outside_period"]) == ([2], 1)


@pytest.mark.parametrize("seed", range(5))
def test_any_order_gives_the_same_tracks_and_rows_add_up(seed):
    rng = np.random.default_rng(seed)
    rows = records(*rng.integers(0, [12, 60, 3, 2], (800, 4)).tolist())
    one, other = (make_tracks(rng.permutation(rows), range(1)) for _ in range(2))
    for column in ("user", "starts", "seconds", "lon", "lat"):
        assert np.array_equal(getattr(one.tracks, column), getattr(other.tracks, column))
    assert one.dropped == other.dropped
    seconds = defaultdict(set)
    for user, second, *_ in rows.tolist():
        seconds[user].add(second)
    assert one.tracks.seconds.tolist() == [s for u in sorted(seconds) for s in sorted(seconds[u])]
    assert len(one.tracks.seconds) + one.dropped.total() == len(rows)
