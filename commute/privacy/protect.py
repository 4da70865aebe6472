"""The one mechanism for every figure about people: noise on counts, and rounding on the rest."""

import numpy as np
from numpy.typing import ArrayLike

from commute.columns import Column, Kind
from commute.indicators.derived import Estimate
from commute.indicators.figures import Figure
from commute.indicators.ratio import ratio
from commute.privacy.noise import MOST_NOISE, Noise
from commute.support.arrays import Bools, Floats

_ROUND_STEPS = np.array(
    [float(f"{digit}e{power}") for power in range(-9, 13) for digit in (1, 2, 5)]
)
# A step of rounding, times the number of people, is at least this. For other kinds it is the
# figure itself, which is what one usual person adds to the sum.
_GRAIN = {Kind.SHARE: 2.0, Kind.POSITION: 0.1}  # people; degrees, or about 10 km
_EVEN_ENOUGH = 0.5  # as when one person in ten has six times the weight of the others


def protect(column: Column, figure: Figure, noise: Noise) -> Estimate:
    """Give a figure as it may be shown."""
    if not noise.is_on:
        return Estimate(figure.value, figure.count, figure.spread)
    count = noise.count(figure.count, figure.key)
    if column.kind in (Kind.COUNT, Kind.EXPANDED):
        return _total(figure, count, noise)
    finest = 10.0 ** -(column.decimals + (3 if column.kind == Kind.SHARE else 1))
    if column.kind == Kind.QUANTILE:  # it is one person's own value
        finest *= 10
    grain = _GRAIN.get(column.kind, figure.value) * _lopsided(figure)
    step = _step(np.fmax(ratio(grain, count), finest))
    value = np.where(_has_enough(figure.count, count, noise), _rounded(figure.value, step), np.nan)
    return Estimate(value, count, _rounded(figure.spread, step), step**2 / 12)


def rough_share(share: float, people: float) -> float:
    """Round a share that a doubt quotes, to whole per cents or more coarsely, but not to nothing.

    >>> rough_share(0.07, 5000), rough_share(0.07, 60), rough_share(0.02, 30)
    (0.07, 0.05, 0.1)
    """
    step = _step(np.clip(_GRAIN[Kind.SHARE] / people, 0.01, 1))
    return float(np.maximum(_rounded(np.asarray(share), step), step))


def _has_enough(true: Floats, noisy: Floats, noise: Noise) -> Bools:
    """Tell the sets with `min_count` true people, in such a way that a gap does not count them.

    If the true count alone decided, 12 people with an empty mean could only be 9. So where the
    noisy count is no proof of enough people, a few sets that have enough are hidden too.
    """
    proven = noise.is_enough(noisy - MOST_NOISE)
    return proven | noise.is_enough(np.minimum(noisy, true - (MOST_NOISE - 1)))


def _total(figure: Figure, count: Floats, noise: Noise) -> Estimate:
    """Give the noisy count times the mean weight. A hidden count is taken to be at the threshold.

    The exact mean of unequal weights would tell how many people have each, so it is rounded away.
    So is any supplier's weight: if it is a census over the residents, it would give them back.
    """
    weight = np.nan_to_num(ratio(figure.value, figure.count))
    unequal = ~np.isclose(weight, figure.spread, rtol=1e-9, atol=0)
    rough = unequal | noise.given_weights
    grain = weight * _lopsided(figure) * (2 if noise.given_weights else 1)
    step = np.where(rough, _step(grain), 1)
    value = np.where(noise.is_enough(count), _rounded(weight * count, step), np.nan)
    spread = np.nan_to_num(_rounded(figure.spread, _step(figure.spread / 20)))
    nobody = figure.count == 0
    return Estimate(
        np.where(nobody, 0, value),
        np.where(nobody, 0, np.maximum(count, noise.min_count)),
        spread,
        np.where(nobody, 0, noise.variance * spread**2 + rough * step**2 / 12),
    )


def _lopsided(figure: Figure) -> Floats:
    """Give how many times coarser to round where a few heavy people would show through."""
    return np.fmax(ratio(_EVEN_ENOUGH, figure.evenness), 1)


def _step(least: ArrayLike) -> Floats:
    """Give the first of 1, 2, 5, 10, 20 … (or 0.1, 0.2 …) that is at least so large."""
    index = np.searchsorted(_ROUND_STEPS, np.multiply(least, 1 - 1e-9))
    return np.asarray(_ROUND_STEPS[index.clip(max=len(_ROUND_STEPS) - 1)])


def _rounded(value: Floats, step: Floats) -> Floats:
    """Round to a step, such that the last bit of a sum, which follows its order, cannot matter."""
    return np.asarray((np.rint((value / step).round(6)) * step).round(9))
