"""Each person's anchors and first status, from their own records alone."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.people.anchors import choose, residence
from commute.people.anchors.devices import find_still
from commute.people.anchors.places import ELSEWHERE, neighbours, pool_sites
from commute.people.anchors.positions import position
from commute.people.anchors.routine import routine_hours
from commute.people.anchors.rules import RULES, Rules
from commute.people.anchors.samples import take_samples
from commute.people.anchors.sites import find_sites
from commute.people.anchors.statuses import as_statuses, first_that_holds
from commute.people.anchors.timetable import Part, Timetable
from commute.people.anchors.visits import (
    Visits,
    attendance,
    count_nights,
    hours_by_part,
    hours_held,
    hours_stayed,
)
from commute.people.calendar import Calendar
from commute.people.table import Status
from commute.people.windows import SLEEP, WORK, Window
from commute.reading.records.rows import Tracks

# People are taken in groups of about this size, which bounds the memory of their tables.
_GROUP_RECORDS = 1_000_000
_GROUP_PEOPLE = 4096


def find_anchors(
    tracks: Tracks, calendar: Calendar, work: Window, sleep: Window, rules: Rules = RULES
) -> pd.DataFrame:
    """Give the table of people, by user, with the evidence that `settle` needs to finish it.

    The evidence is:

    - `seen_*_h` and `held_*_h`: for each part of the week, the hours in which the person was seen,
      and those that the data holds from their first day to their last.
    - `day_lon`, `day_lat`: the best attended place by day, home or not. `day_stay_h` is its hours
      in the work window for each day attended, or 0 for someone who does not come back.
    - `home_between_h`: the hours at home between the windows.
    - `returns`: seen over a span of enough dates for a resident.
    - `still`: reports steadily, and never from anywhere but home.
    - `probable_device`: much the same, and for long enough to tell.
    """
    if len(tracks.user) == 0:
        return _one_record().iloc[:0]
    timetable = Timetable.lay(calendar, work, sleep)
    groups = [_describe(group, calendar, timetable, rules) for group in _groups(tracks)]
    columns = {name: np.concatenate([group[name] for group in groups]) for name in groups[0]}
    columns["status"] = as_statuses(columns["status"])
    return pd.DataFrame(columns, index=pd.Index(tracks.user, name="user"))


def warm_up() -> None:
    """Compile the kernels, or load them from the cache."""
    _one_record()


def _describe(
    tracks: Tracks, calendar: Calendar, timetable: Timetable, rules: Rules
) -> dict[str, NDArray[Any]]:
    samples = take_samples(tracks, rules)
    sites = find_sites(samples, rules)
    day, part = timetable.locate(samples.seconds)
    place = pool_sites(samples, part, sites, rules)
    visits = Visits(samples.starts, place.take(sites.of_sample), samples.weight_s, day, part)
    seen_h, hours = hours_by_part(visits, rules)
    held_h, nights = hours_held(visits, timetable), count_nights(visits, sites)
    by_day = attendance(visits, timetable, rules)
    routine_h = routine_hours(visits, samples, timetable, rules)

    home = choose.choose_home(hours, neighbours(sites, place, rules), rules)
    job = choose.choose_job(hours, by_day, routine_h, home, rules)
    day_place = choose.best_attended(by_day, hours[Part.WORK])
    at_home = position(sites, place, home, rules, nights)
    at_work = position(sites, place, job, rules)
    at_day = position(sites, place, day_place, rules)

    dates = residence.count_dates(samples, calendar)
    still = find_still(samples, sites, nights, at_home.core, calendar, rules)
    for_weeks = dates.seen >= rules.device_days
    status = first_that_holds(
        (Status.TOO_LITTLE_DATA, seen_h.sum(axis=0) < rules.min_seen_h),
        (Status.VISITOR, residence.only_visits(dates, calendar.n_dates, rules)),
        (Status.TOO_LITTLE_DATA, residence.seldom_seen(dates, calendar.n_dates, rules)),
        (Status.NIGHT_SHIFT, choose.by_night(hours, job)),
        (Status.COMMUTER, job != ELSEWHERE),
        (Status.STATIONARY_DEVICE, still.clear & for_weeks),
        (Status.NO_WORKPLACE, True),
    )
    person = np.arange(len(home))
    stay_h = hours_stayed(visits, samples, day_place)
    stay_h /= np.maximum(by_day.days[person, day_place], 1)
    stay_h += 1  # before the first sample and after the last
    returns = dates.span >= min(rules.resident_days, calendar.n_dates / 2)
    # A single week gives a part-timer no later one in which to return.
    comes_back = returns | ((dates.span > 1) & (calendar.n_dates <= rules.resident_days))
    return {
        "status": status,
        "home_lon": at_home.lon,
        "home_lat": at_home.lat,
        "work_lon": at_work.lon,
        "work_lat": at_work.lat,
        "day_lon": at_day.lon,
        "day_lat": at_day.lat,
        "day_stay_h": np.where((day_place != ELSEWHERE) & comes_back, stay_h, 0).astype(np.float32),
        "home_between_h": hours[Part.BETWEEN, person, home].astype(np.float32),
        "returns": returns,
        "still": still.clear,
        "probable_device": still.probable & for_weeks,
        **{part.column("seen"): seen_h[part].astype(np.float32) for part in Part},
        **{part.column("held"): held_h[part].astype(np.float32) for part in Part},
    }


def _groups(tracks: Tracks) -> Iterator[Tracks]:
    starts = tracks.starts
    group = starts[:-1] // _GROUP_RECORDS + np.arange(len(tracks.user)) // _GROUP_PEOPLE
    for first, end in pairwise([0, *np.flatnonzero(np.diff(group)) + 1, len(group)]):
        rows = slice(starts[first], starts[end])
        yield Tracks(
            tracks.user[first:end],
            starts[first : end + 1] - starts[first],
            tracks.seconds[rows],
            tracks.lon[rows],
            tracks.lat[rows],
        )


def _one_record() -> pd.DataFrame:
    zero = np.zeros(1, np.int32)
    tracks = Tracks(np.zeros(1, np.uint64), np.arange(2), np.zeros(1, np.uint32), zero, zero)
    calendar = Calendar(0, np.ones(1, np.bool_), np.ones((1, 24), np.bool_))
    return find_anchors(tracks, calendar, WORK, SLEEP)
