"""Find the days that the records span, and put lists of days into words."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from commute.errors import Doubt, Gravity, InputError
from commute.people.windows import date_of
from commute.support import limits

STRAY_GAP_DAYS = 31  # records this far from the rest, and
STRAY_SHARE = 0.01  # fewer than this share, come from a clock that was set wrong
LONGEST_BREAK_DAYS = 183  # after half a year, too many people have moved or changed jobs
_MOST_NAMED = 12


def span_of(rows_by_day: Mapping[int, int]) -> tuple[range, list[Doubt]]:
    """Give the days from the first record to the last, leaving out stray dates at either end."""
    days = np.array(sorted(rows_by_day))
    share = np.cumsum([rows_by_day[day] for day in days]) / sum(rows_by_day.values())
    breaks = np.flatnonzero(np.diff(days) > STRAY_GAP_DAYS)
    first = days[breaks[share[breaks] < STRAY_SHARE].max(initial=-1) + 1]
    last = days[breaks[share[breaks] > 1 - STRAY_SHARE].min(initial=len(days) - 1)]
    span = range(int(first), int(last) + 1)
    ends = f"{date_of(first)} – {date_of(last)}"
    if len(span) > limits.SPAN_DAYS:
        raise InputError(
            f"The records span {len(span):,} days ({ends}), and the limit is "
            f"{limits.SPAN_DAYS:,}. Choose the dates to study with period.from and period.to."
        )
    if (first, last) == (days[0], days[-1]):
        return span, []
    return span, [Doubt("stray_dates", Gravity.NOTE, {"ends": ends})]


def check_no_long_break(held: Sequence[int]) -> None:
    """Refuse stretches of days so far apart that a person's home and job may be of two years."""
    stretches = np.split(held, np.flatnonzero(np.diff(held) > LONGEST_BREAK_DAYS) + 1)
    if len(stretches) == 1:
        return
    ends = [(date_of(days[0]), date_of(days[-1])) for days in stretches]
    raise InputError(
        "The records fall into stretches over six months apart "
        f"({join_some([f'{first} – {last}' for first, last in ends])}). People move and change "
        "jobs in that time, so an old home would be joined to a new job. Study one stretch at a "
        f"time, for example with period: {{from: {ends[-1][0]}, to: {ends[-1][1]}}}"
    )


def name_days(days: Iterable[int]) -> str:
    """Name rising days, joining runs of them.

    >>> name_days([0, 2, 3, 4])
    '1970-01-01, 1970-01-03 – 1970-01-05'
    """
    numbers = np.fromiter(days, int)
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    return join_some([" – ".join(str(date_of(day)) for day in sorted({r[0], r[-1]})) for r in runs])


def join_some(names: list[str]) -> str:
    """Join the first few of what may be very many names."""
    return ", ".join(names[:_MOST_NAMED]) + (", …" if len(names) > _MOST_NAMED else "")
