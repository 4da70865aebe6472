"""Notice ids that the operator changes, which would count one person as several, or as none."""

import numpy as np
import pandas as pd

from commute.errors import InputError
from commute.people.calendar import Calendar
from commute.people.table import ANCHOR_COLUMNS
from commute.people.windows import DAY_S, date_of
from commute.quality.counts import Counts
from commute.quality.tracks import MICRODEGREE_M
from commute.reading.records.rows import MICRODEGREES, Tracks
from commute.support.arrays import Bools, Ints

COLLAPSED_SHARE = 0.1  # of a day's people; in a city, over half are seen again
_DAILY_SHARE = 0.1  # of the people of each day; travellers seldom come and go at midnight
_HANDED_SHARE = 0.02  # of commuters in a week; people change their numbers ten times less often
_WEEK = 7
_HANDOVER_DAYS = 3  # from the last record of one id to the first of the next, over a weekend
_SAME_M = 400  # to the east and to the north, for both the home and the workplace
_FEWEST_PEOPLE = 5
_ASK = "ask the operator for ids that last"


def list_commutes(people: pd.DataFrame, tracks: Tracks) -> pd.DataFrame:
    """Give the anchors of the ids with a workplace, however short, and their first and last day."""
    ends = {"first_day": tracks.starts[:-1], "last_day": tracks.starts[1:] - 1}
    days = {name: (tracks.seconds[rows] // DAY_S).astype(np.int32) for name, rows in ends.items()}
    anchors = {name: people[name].to_numpy(np.float32) for name in ANCHOR_COLUMNS}
    both = ~np.isnan(sum(anchors.values()))
    return pd.DataFrame({name: column[both] for name, column in (anchors | days).items()})


def check_ids_last(counts: Counts, commutes: pd.DataFrame, calendar: Calendar) -> None:
    """Refuse records in which ids change, for everybody or for a part of the people."""
    _check_some_go_on(counts, calendar)
    _check_few_last_a_day(counts, calendar.held)
    _check_few_are_handed_on(commutes, calendar)


def _check_some_go_on(counts: Counts, calendar: Calendar) -> None:
    """Next to no id is seen on both sides of some date. Ids may change during a day, too."""
    present = np.flatnonzero(calendar.held)
    started = counts.first_seen.cumsum() - counts.first_seen
    over_midnight = started - (counts.last_seen.cumsum() - counts.last_seen)
    over_day = over_midnight - (counts.last_seen - counts.only_seen)
    changes: list[tuple[int, int]] = []  # the day of the change, and the last day with old ids only
    for crossing, step in ((over_midnight, 1), (over_day, 2)):
        before, day, after = present[:-step], present[1:][: len(present) - step], present[step:]
        people = np.minimum(counts.people_by_day[before], counts.people_by_day[after])
        collapsed = (people >= _FEWEST_PEOPLE) & (crossing[day] < COLLAPSED_SHARE * people)
        changes = changes or list(zip(day[collapsed], before[collapsed], strict=True))
    if not changes:
        return
    day_new, day_old = (date_of(calendar.first_day + i) for i in changes[0])
    again = f", and {len(changes) - 1} more times after that" if len(changes) > 1 else ""
    raise InputError(
        f"The ids change on {day_new}{again}: next to none from before is seen afterwards, so one "
        f"person would count as several. Study one stretch with period.from and period.to (the "
        f"first ends on {day_old}), or {_ASK}."
    )


def _check_few_last_a_day(counts: Counts, held: Bools) -> None:
    """Many ids last from one midnight to the next, or the one after: too short to show a job."""
    inner = np.flatnonzero(held)[1:-1]
    brief, people = counts.midnight_to_midnight[inner].sum(), counts.people_by_day[inner].sum()
    if brief >= max(_DAILY_SHARE * people, _FEWEST_PEOPLE * len(inner), 1):
        raise InputError(
            f"The ids of about {brief / people:.0%} of the people change every day or two: they "
            f"begin and end at midnight. Those people would all count as visitors. Please {_ASK}."
        )


def _check_few_are_handed_on(commutes: pd.DataFrame, calendar: Calendar) -> None:
    """Many ids end just as another begins with the same home and the same workplace.

    People who leave while others arrive, as in a holiday, do not look like that.
    """
    dates = calendar.first_day + np.flatnonzero(calendar.held)
    first, last = (dates.searchsorted(commutes[name]) for name in ("first_day", "last_day"))
    begun = _successors(commutes, first, last, len(dates))
    handed = np.bincount(first[begun], minlength=len(dates) + 1)[: len(dates)]
    in_week = np.convolve(handed, np.ones(_WEEK))[_WEEK - 1 :]
    day = np.arange(len(dates))
    living = np.sort(first).searchsorted(day, "right") - np.sort(last).searchsorted(day)
    [many] = np.nonzero(in_week >= np.maximum(_HANDED_SHARE * living, _FEWEST_PEOPLE))
    if not len(many):
        return
    start = many[0] + int(np.argmax(handed[many[0] :] > 0))
    peak = start + int(handed[start : start + _WEEK].argmax())
    if handed[peak] < in_week[start] / 2:
        raise InputError(
            "Some ids change on each day: they end just as others begin with the same home and "
            f"workplace, so one person would count as several. Please {_ASK}."
        )
    raise InputError(
        f"The ids of some of the people change on {date_of(dates[peak])}: they end just as others "
        "begin with the same home and workplace, so one person would count as several. Study one "
        "stretch with period.from and period.to (the first ends on "
        f"{date_of(dates[peak - 1])}), or {_ASK}."
    )


def _successors(commutes: pd.DataFrame, first: Ints, last: Ints, n_dates: int) -> Bools:
    """Flag the ids that begin within days of the end of one with the same anchors."""
    late, early = (last > first) & (first > 1), (last > first) & (last < n_dates - 2)
    begun = np.zeros(len(commutes), np.bool_)
    if min(late.sum(), early.sum()) < _FEWEST_PEOPLE:
        return begun
    from scipy.spatial import KDTree

    anchors = commutes[list(ANCHOR_COLUMNS)].to_numpy() * (MICRODEGREES * MICRODEGREE_M / _SAME_M)
    reach = _HANDOVER_DAYS / 2
    ended = KDTree(np.column_stack([anchors[early], (last[early] + reach) / (reach + 0.1)]))
    begins = np.column_stack([anchors[late], first[late] / (reach + 0.1)])
    begun[late] = np.isfinite(ended.query(begins, p=np.inf, distance_upper_bound=1)[0])
    return begun
