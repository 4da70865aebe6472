"""Give each commuter a time and a departure, or withhold them all and say why."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr

from commute.errors import Doubt, Gravity
from commute.people.table import ANCHOR_COLUMNS, TIME_COLUMNS
from commute.people.trips.judge import judge
from commute.people.trips.likelihood import moving_min
from commute.people.trips.network import Network
from commute.people.trips.prior import Prior, believe, fit_prior
from commute.people.trips.rules import RULES, Rules
from commute.support.arrays import Floats

_PRIOR_PEOPLE = 5000
_GROUP = 4096
_DAY_MIN = 1440


def add_times(
    people: pd.DataFrame, evidence: NDArray[np.void], network: Network, rules: Rules = RULES
) -> tuple[pd.DataFrame, list[Doubt]]:
    """Add `TIME_COLUMNS` to the settled people. Only someone with both anchors has a time.

    `people` and `evidence` are in rising order of user. Users are hashes, so the first commuters
    are a fair sample, whatever the files and buckets.
    """
    rows = people.index.to_numpy().searchsorted(evidence["user"])
    commuters = np.flatnonzero(people[list(ANCHOR_COLUMNS)].notna().all(axis=1).to_numpy()[rows])
    times = np.full((len(TIME_COLUMNS), len(people)), np.nan, np.float32)
    doubts = []
    if len(sample := evidence[commuters[:_PRIOR_PEOPLE]]):
        prior = fit_prior(sample)
        doubts = judge(sample, prior, network)
        if all(doubt.gravity < Gravity.GRAVE for doubt in doubts):
            for group in np.array_split(commuters, len(commuters) // _GROUP + 1):
                times[:, rows[group]] = _times(evidence[group], prior, rules)
    return people.assign(**dict(zip(TIME_COLUMNS, times, strict=True))), doubts


def _times(evidence: NDArray[np.void], prior: Prior, rules: Rules) -> list[Floats]:
    belief = believe(evidence, prior.lines)
    minutes, sd = belief.minutes, np.sqrt(belief.variance)
    under_way_min = minutes / 2 + (evidence["progress"] - 0.5) * moving_min(
        minutes, 1000 * evidence["km"], rules
    )
    return [
        minutes,
        ndtr((np.log(45) - belief.mean) / sd),
        ndtr((belief.mean - np.log(60)) / sd),
        np.round(evidence["passes_min"] - under_way_min, 1) % _DAY_MIN,
    ]
