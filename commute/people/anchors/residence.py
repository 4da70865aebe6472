"""Who lives here, as against a visitor or a phone that is too seldom seen."""

from typing import NamedTuple

import numpy as np

from commute.people.anchors.rules import Rules
from commute.people.anchors.samples import Samples
from commute.people.calendar import Calendar
from commute.people.windows import DAY_S
from commute.support.arrays import Bools, Floats, Ints

WEEK_DAYS = 7


class Dates(NamedTuple):
    """For each person: the dates seen, and the data's dates from their first to their last.

    `open_ended` flags a span that comes within a day of an end of the data, and so may be longer.
    """

    seen: Ints
    span: Ints
    open_ended: Bools


def count_dates(samples: Samples, calendar: Calendar) -> Dates:
    """Count calendar dates. One that the data does not hold adds nothing to a span."""
    date = samples.seconds // DAY_S
    first, last = samples.starts[:-1], samples.starts[1:] - 1
    is_new = np.ones(len(date), np.bool_)
    is_new[1:] = date[1:] != date[:-1]
    is_new[first] = True
    rank = calendar.held.cumsum()
    seen = np.diff(np.searchsorted(np.flatnonzero(is_new), samples.starts))
    begins, ends = (rank[date[row] - calendar.first_day] for row in (first, last))
    return Dates(seen, ends - begins + 1, np.minimum(begins - 1, rank[-1] - ends) <= 1)


def only_visits(dates: Dates, n_dates: int, rules: Rules) -> Bools:
    """Flag those whose span is too short for a resident's.

    A resident may be away for the first or the last week of the data, and silent for a day more.
    """
    week_off = dates.open_ended & (dates.span >= max(WEEK_DAYS, n_dates - WEEK_DAYS) - 1)
    return np.asarray((dates.span < resident_span(n_dates, rules)) & ~week_off)


def seldom_seen(dates: Dates, n_dates: int, rules: Rules) -> Bools:
    """Flag those who are seen on too few dates for a resident."""
    return np.asarray(dates.seen < resident_days(dates.span, n_dates, rules))


def resident_days(span: Ints | int, n_dates: int, rules: Rules) -> Floats:
    """Give the number of dates on which a resident is seen, at the least.

    >>> [float(resident_days(n_dates, n_dates, Rules())) for n_dates in (3, 28, 360)]
    [1.0, 7.0, 18.0]
    """
    usual = np.minimum(rules.resident_days, span / 3)
    return np.asarray(np.maximum(usual, rules.resident_long_share * n_dates))


def resident_span(n_dates: int, rules: Rules) -> int:
    """Give the span of dates over which a resident is seen, at the least: longer than a holiday.

    >>> [resident_span(n_dates, Rules()) for n_dates in (3, 7, 14, 28)]
    [2, 5, 9, 14]
    """
    return round(min(rules.resident_span_days, rules.resident_span_share * n_dates))
