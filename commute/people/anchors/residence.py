"""Who lives here, as against a visitor, a device or a phone that is too seldom seen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.people.anchors.rules import Rules
from commute.people.anchors.samples import Samples
from commute.people.anchors.sites import Sites
from commute.people.calendar import Calendar
from commute.people.windows import DAY_S
from commute.support.arrays import Bools


class Dates(NamedTuple):
    """For each person: the dates seen, and the data's dates from their first to their last."""

    seen: NDArray[np.int64]
    span: NDArray[np.int64]


def count_dates(samples: Samples, calendar: Calendar) -> Dates:
    """Count calendar dates. One that the data does not hold adds nothing to a span."""
    date = samples.seconds // DAY_S
    first, last = samples.starts[:-1], samples.starts[1:] - 1
    is_new = np.ones(len(date), np.bool_)
    is_new[1:] = date[1:] != date[:-1]
    is_new[first] = True
    rank = calendar.held.cumsum()
    seen = np.diff(np.searchsorted(np.flatnonzero(is_new), samples.starts))
    return Dates(
        seen, rank[date[last] - calendar.first_day] - rank[date[first] - calendar.first_day] + 1
    )


def resident_days(n_dates: int, rules: Rules) -> float:
    """Give the number of dates on which a resident is seen, at the least.

    >>> [resident_days(n_dates, Rules()) for n_dates in (3, 28, 360)]
    [1.5, 7, 18.0]
    """
    usual = min(rules.resident_days, rules.resident_short_share * n_dates)
    return max(usual, rules.resident_long_share * n_dates)


def resident_span(n_dates: int, rules: Rules) -> int:
    """Give the span of dates over which a resident is seen, at the least: longer than a holiday.

    >>> [resident_span(n_dates, Rules()) for n_dates in (3, 7, 14, 28)]
    [2, 5, 9, 14]
    """
    return round(min(rules.resident_span_days, rules.resident_span_share * n_dates))


def reports_steadily(dates: Dates, rules: Rules) -> Bools:
    """Flag the phones that are seen nearly every day, for weeks."""
    allowed = np.maximum(rules.device_silent_days, rules.device_silent_share * dates.span)
    return np.asarray((dates.seen >= rules.device_days) & (dates.span - dates.seen <= allowed))


def never_moves(
    sites: Sites,
    nights: NDArray[np.int64],
    home_sites: NDArray[np.int64],
    rules: Rules,
) -> Bools:
    """Flag the phones that report from the core of one place alone.

    A device meets the same towers by day and by night, so a lesser site that was seen on no
    `nights` is an outing.
    """
    outing = nights == 0
    outing[sites.starts[:-1]] = False
    total_s, outing_s = (np.bincount(sites.person, sites.weight_s * kept) for kept in (1, outing))
    all_core = home_sites == np.diff(sites.starts)
    return np.asarray(all_core & (outing_s <= rules.device_outing_share * total_s))
