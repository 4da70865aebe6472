"""Tell which hours the records hold, so that a gap in the data is never taken for absence."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from commute.errors import Doubt, Gravity
from commute.people.windows import date_of
from commute.quality.dates import join_some, name_days

COVERED_SHARE = 0.25  # of the people usually seen in that hour; weekends and rain stay above it
_LIKE_DAYS = 3  # working days and rest days each have their own "usual", given this many
_CUT_HOURS = 2  # a day is cut off when it lacks this many hours,
_CUT_PERSON_HOURS = 20  # and so many sightings that chance cannot be the cause
_USUAL_PEOPLE = 4  # in an hour that is to count among them


def usual_people(people: NDArray[np.int64], working: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Give, for each `[day, hour]`, the median number of people seen then on days of its kind.

    Days with next to nobody are no guide, however many there are.
    """
    totals = people.sum(axis=1)
    ranked = np.sort(totals)
    busy_total = ranked[np.searchsorted(ranked.cumsum(), totals.sum() / 2)]
    guides = totals >= busy_total * COVERED_SHARE / 2
    usual = np.empty(people.shape)
    for kind in (working, ~working):
        like = guides & kind if (guides & kind).sum() >= _LIKE_DAYS else guides
        usual[kind] = np.median(people[like], axis=0)
    return usual


def coverage(
    people: NDArray[np.int64], working: NDArray[np.bool_], days: range, excluded: Collection[int]
) -> tuple[NDArray[np.bool_], list[Doubt]]:
    """Give the hours that are covered, from the people seen in each, and name the gaps.

    An hour that is merely quiet, on a day that is neither missing nor cut off, is covered.
    """
    usual = usual_people(people, working)
    full = (people > 0) & (people >= COVERED_SHARE * usual)
    held = full.any(axis=1) & (people.sum(axis=1) >= usual.sum(axis=1) / 24)
    lacking = ~full & (usual >= _USUAL_PEOPLE)
    cut = held & (lacking.sum(axis=1) >= _CUT_HOURS)
    cut &= (usual * lacking).sum(axis=1) >= _CUT_PERSON_HOURS
    covered = held[:, None] & (full | ~cut[:, None])
    missing = ~held & ~np.isin(days, list(excluded))
    doubts = []
    if missing.any():
        names = name_days(days.start + np.flatnonzero(missing))
        doubts.append(Doubt("missing_days", Gravity.NOTE, {"names": names}))
    if cut.any():
        names = join_some([_name_gap(days[i], lacking[i]) for i in np.flatnonzero(cut)])
        doubts.append(Doubt("cut_days", Gravity.NOTE, {"names": names}))
    return covered, doubts


def _name_gap(day: int, lacking: NDArray[np.bool_]) -> str:
    edges = np.flatnonzero(np.diff(lacking, prepend=False, append=False)).reshape(-1, 2)
    return f"{date_of(day)} ({', '.join(f'{start:02}:00-{end:02}:00' for start, end in edges)})"
