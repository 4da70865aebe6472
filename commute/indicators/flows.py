"""Who lives where and works where. A zone is a row number, and -1 is outside every zone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from commute.indicators.ratio import ratio
from commute.people.table import OUTSIDE
from commute.support.arrays import Floats, Ints


def count_by_zone(zone: ArrayLike, n_zones: int) -> Ints:
    """Count the people of each zone, and not those outside.

    >>> count_by_zone([0, 2, 2, -1], 3).tolist()
    [1, 0, 2]
    """
    return np.bincount(np.asarray(zone, np.int64) + 1, minlength=n_zones + 1)[1:]


@dataclass(frozen=True)
class Counts:
    """The people of each zone: those who live in it, who work in it, and who do both."""

    home: Ints
    work: Ints
    both: Ints

    @classmethod
    def of(cls, home_zone: Ints, work_zone: Ints, n_zones: int) -> Counts:
        sides = (home_zone, work_zone, home_zone[home_zone == work_zone])
        return cls(*(count_by_zone(side, n_zones) for side in sides))

    @property
    def crossing(self) -> Ints:
        """Count the people who stand on one side only."""
        return inflow(self.work, self.both) + outflow(self.home, self.both)


def inflow(jobs: ArrayLike, internal: ArrayLike) -> Ints:
    """Count the commuters who work in a zone and live elsewhere: jobs - internal.

    >>> inflow([10, 4], [3, 4]).tolist()
    [7, 0]
    """
    return np.asarray(np.subtract(jobs, internal))


def outflow(residents: ArrayLike, internal: ArrayLike) -> Ints:
    """Count the commuters who live in a zone and work elsewhere: residents - internal.

    >>> outflow([5, 9], [3, 4]).tolist()
    [2, 5]
    """
    return np.asarray(np.subtract(residents, internal))


def self_containment(internal: ArrayLike, commuters: ArrayLike) -> Floats:
    """Give internal / commuters, of a zone's resident commuters or of its jobs.

    >>> self_containment([3, 0], [4, 0]).tolist()
    [0.75, nan]
    """
    return ratio(internal, commuters)


def od_table(home_zone: Ints, work_zone: Ints, km: Floats, names: Sequence[str]) -> pd.DataFrame:
    """Count the commuters between each pair of zones that has any, with their mean distance.

    >>> od_table(np.array([0, 0, -1]), np.array([1, 1, 0]), np.array([2, 4, np.nan]), ["A", "B"])
      home_district work_district  commuters  mean_km
    0             A             B          2      3.0
    1       outside             A          1      NaN
    """
    places = pd.Index([*names, OUTSIDE], dtype="str")
    pair = home_zone % len(places) * len(places) + work_zone % len(places)
    flows = pd.Series(km).groupby(pair).agg(["size", "sum", "count"])
    home, work = np.divmod(flows.index.to_numpy(), len(places))
    return pd.DataFrame(
        {
            "home_district": places[home],
            "work_district": places[work],
            "commuters": flows["size"].to_numpy(),
            "mean_km": ratio(flows["sum"], flows["count"]),
        }
    )
