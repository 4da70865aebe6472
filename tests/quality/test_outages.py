import numpy as np
import pytest

from commute.people.calendar import Calendar
from commute.quality.outages import by_calendar, count_by_square, find_outages
from commute.reading.records.rows import Tracks

WORKING = np.arange(14) % 7 < 5
CALENDAR = Calendar(0, WORKING, np.ones((14, 24), bool))
ALWAYS = range(14)


def towns(*days_by_town, people=20):
    """Towns lie a degree apart, west of Greenwich and south of the equator."""
    lives = [(town, list(days)) for town, days in enumerate(days_by_town) for _ in range(people)]
    seconds = np.concatenate([days for _, days in lives]) * 86_400 + 43_200
    lon = np.concatenate([[town - 70.5] * len(days) for town, days in lives]) * 1e6
    return Tracks(
        np.arange(len(lives), dtype=np.uint64),
        np.cumsum([0, *(len(days) for _, days in lives)]),
        seconds.astype(np.uint32),
        lon.astype(np.int32),
        np.full(len(lon), -33_400_000, np.int32),
    )


def test_each_town_is_judged_on_its_own_days():
    tracks = towns(ALWAYS, range(8), range(3, 14), ALWAYS)
    outages, places = find_outages(count_by_square(tracks), CALENDAR)
    assert places[["first_day", "last_day"]].to_numpy().tolist() == [[8, 13], [0, 2]]
    assert places["lon"].tolist() == pytest.approx([-69.5, -68.5], abs=0.005)
    assert places["lat"].tolist() == pytest.approx([-33.4, -33.4], abs=0.005)
    n_dates = {
        user: calendar.n_dates
        for group, calendar in by_calendar(tracks, CALENDAR, outages)
        for user in group.user.tolist()
    }
    assert [n_dates[user] for user in range(80)] == [14] * 20 + [8] * 20 + [11] * 20 + [14] * 20


@pytest.mark.parametrize(
    ("days", "people"),
    [
        (np.flatnonzero(WORKING), 20),  # offices, empty at weekends
        ([4, 5, 6], 20),  # a fair
        (range(8), 6),  # a hamlet whose people all went away
    ],
)
def test_a_place_that_empties_of_itself_is_no_outage(days, people):
    tracks = towns(ALWAYS, ALWAYS, days, people=people)
    outages, places = find_outages(count_by_square(tracks), CALENDAR)
    assert not outages
    assert places.empty
