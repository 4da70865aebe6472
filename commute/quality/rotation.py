"""Notice ids that the operator changes, which would turn residents into visitors."""

import numpy as np
from numpy.typing import NDArray

from commute.errors import InputError
from commute.people.windows import date_of
from commute.quality.counts import Counts

COLLAPSED_SHARE = 0.1  # of a day's people; in a city, over half are seen again
_FEWEST_PEOPLE = 5


def check_ids_last(counts: Counts, held: NDArray[np.bool_], days: range) -> None:
    """Refuse records in which next to no id is seen on both sides of some date.

    `held` marks the days that the records cover. Ids may change at midnight, or during a day.
    """
    present = np.flatnonzero(held)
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
    day_new, day_old = (date_of(days[i]) for i in changes[0])
    again = f", and {len(changes) - 1} more times after that" if len(changes) > 1 else ""
    raise InputError(
        f"The ids change on {day_new}{again}: next to none from before is seen afterwards, so one "
        f"person would count as several. Study one stretch with period.from and period.to (the "
        f"first ends on {day_old}), or ask the operator for ids that last."
    )
