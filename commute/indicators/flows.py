"""Who lives where and works where. A zone is a row number, and -1 is outside every zone."""

from __future__ import annotations

from collections.abc import Sequence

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
