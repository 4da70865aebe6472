"""How time goes with distance in this city, learnt from all its commuters at once.

The logarithm of a usual time is normal. Its mean, and the logarithm of its spread beyond the least,
are straight lines in the logarithm of the distance plus 1 km.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.people.trips.evidence import MISFIT_STEP
from commute.people.trips.likelihood import DURATIONS_MIN
from commute.support.arrays import Floats

# The search starts here, wide enough to hear any time. The pull back is about that of one
# commuter, and keeps the search finite.
_START = np.array([np.log(35), 0.5, np.log(0.7), 0])
_PULL = np.diag([1.0, 4, 4, 25])
_MOST_STEPS, _LONGEST_STEP, _CLOSE = 40, 0.3, 2e-3
_LEAST_SPREAD = 0.15  # people who go equally far never take quite the same time
_LOG_MIN = np.log(DURATIONS_MIN).astype(np.float32)
_LOG_WIDTH = np.log(np.gradient(_LOG_MIN))


class Prior(NamedTuple):
    """The two lines, and the covariance of their four coefficients."""

    lines: Floats
    covariance: Floats


class Belief(NamedTuple):
    """For each commuter, the logarithm of their usual time, given their trips and the prior."""

    mean: Floats
    variance: Floats
    borrowed: Floats  # the share of the prior's variance that their own trips left
    score: Floats  # the slope of their log-likelihood in each coefficient of the prior

    @property
    def minutes(self) -> Floats:
        """The expected times."""
        return np.asarray(np.exp(self.mean + self.variance / 2))


def fit_prior(evidence: NDArray[np.void]) -> Prior:
    """Find the likeliest prior by scoring (Berndt, Hall, Hall and Hausman, 1974)."""
    lines, terms = _START, np.vander(_distance(evidence["km"]), 2, increasing=True)
    for _ in range(_MOST_STEPS):
        belief = believe(evidence, lines)
        information = np.einsum("ni,nj->ij", belief.score, belief.score) + _PULL
        # Where people are more alike than the prior allows, their scores understate the curvature.
        curvature = np.maximum(1 - belief.borrowed, 0) * belief.borrowed / belief.variance
        missing = max(1 - information[0, 0] / max(curvature.sum(), 1), 0)
        information[:2, :2] += missing * np.einsum("n,ni,nj->ij", curvature, terms, terms)
        covariance = np.linalg.inv(information)
        step = covariance @ (belief.score.sum(axis=0) - _PULL @ (lines - _START))
        if (longest := np.abs(step).max()) < _CLOSE:
            break
        lines = lines + step * min(1, _LONGEST_STEP / longest)
    return Prior(lines, covariance)


def believe(evidence: NDArray[np.void], lines: Floats) -> Belief:
    """Combine each commuter's evidence with the prior."""
    x = _distance(evidence["km"])
    mean, fitted2 = lines[0] + lines[1] * x, np.exp(2 * (lines[2] + lines[3] * x))
    own2 = fitted2 + _LEAST_SPREAD**2
    # The trips show the true time multiplied by the blur, whose mean is 1.
    blur2 = np.log1p(evidence["blur"] ** 2)
    sd = np.sqrt(own2 + blur2)
    z = (_LOG_MIN - np.c_[mean - blur2 / 2].astype(np.float32)) / np.c_[sd].astype(np.float32)
    weight = _LOG_WIDTH - z * z / 2 - evidence["misfit"] * np.float32(MISFIT_STEP)
    weight = np.exp(weight - weight.max(axis=1, keepdims=True))
    total, shown = weight.sum(axis=1), evidence["misfit"].any(axis=1)
    weight *= z
    z1 = np.where(shown, weight.sum(axis=1) / total, 0)
    z2 = np.where(shown, (weight * z).sum(axis=1) / total, 1)
    share = own2 / sd**2
    borrowed = 1 - share + share * np.maximum(z2 - z1**2, 0)
    by_mean, by_spread = z1 / sd, (z2 - 1) * fitted2 / sd**2
    score = np.column_stack([by_mean, by_mean * x, by_spread, by_spread * x])
    return Belief(mean + own2 * by_mean, own2 * borrowed, borrowed, score)


def error_min(evidence: NDArray[np.void], prior: Prior, belief: Belief) -> float:
    """Give the standard error that the gaps in the records leave in these commuters' mean time."""
    leaning = belief.minutes * belief.borrowed
    slope = np.array([leaning.mean(), (leaning * _distance(evidence["km"])).mean(), 0, 0])
    own2 = (belief.minutes**2 * belief.variance).sum() / len(evidence) ** 2
    return float(np.sqrt(own2 + slope @ prior.covariance @ slope))


def _distance(km: Floats) -> Floats:
    return np.asarray(np.log((km.astype(float) + 1) / 8))
