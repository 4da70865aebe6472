"""The job-housing ratio, its flag and its interval."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from commute.support.arrays import Floats

BALANCED, JOB_RICH, HOUSING_RICH, TOO_FEW = "balanced", "job_rich", "housing_rich", "too_few"
Z_95 = 1.959964


def ratio(work: ArrayLike, home: ArrayLike) -> Floats:
    """Give work / home, or NaN where nobody lives.

    >>> ratio([6, 3, 2], [5, 4, 0]).tolist()
    [1.2, 0.75, nan]
    """
    above, below = np.broadcast_arrays(np.asarray(work, np.float64), np.asarray(home, np.float64))
    return np.asarray(np.divide(above, below, out=np.full(above.shape, np.nan), where=below > 0))


def balance(
    work: ArrayLike, home: ArrayLike, limits: tuple[float, float] = (0.8, 1.2)
) -> NDArray[np.str_]:
    """Flag work / home against the limits, both of which are balanced. Jobs alone are job-rich.

    >>> balance([4, 6, 79, 121, 3, 0], [5, 5, 100, 100, 0, 0]).tolist()
    ['balanced', 'balanced', 'housing_rich', 'job_rich', 'job_rich', 'too_few']
    """
    # Rounded, so that weighted counts which stand exactly at a limit do not slip past it.
    value, (low, high) = np.round(ratio(work, home), 12), np.round(limits, 12)
    value = np.where(np.equal(home, 0) & np.greater(work, 0), np.inf, value)
    return np.select(
        [np.isnan(value), value < low, value > high], [TOO_FEW, HOUSING_RICH, JOB_RICH], BALANCED
    )


def ratio_interval(work: ArrayLike, home: ArrayLike, crossing: ArrayLike) -> tuple[Floats, Floats]:
    """Give the 95% score interval of work / home, where the same people stand on both sides.

    Its ends are the two r with (work - r * home)² = z² * r * crossing. `crossing` counts the
    people on one side only: whoever both lives and works in the zone adds no uncertainty.
    It is taken as at least z², since a sample with nobody crossing does not prove that none do.

    >>> np.round(ratio_interval(1200, 1000, crossing=400), 3).tolist()
    [1.158, 1.244]
    >>> np.round(ratio_interval(1200, 1000, crossing=2200), 3).tolist()
    [1.103, 1.305]
    """
    value = ratio(work, home)
    spread = ratio(Z_95**2 * np.maximum(crossing, Z_95**2) / 2, np.square(home, dtype=np.float64))
    high = value + spread + np.sqrt(spread * (spread + 2 * value))
    return value**2 / high, high
