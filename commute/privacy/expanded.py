"""Round the expanded counts from which hidden flows could be solved.

A district's expanded jobs are its flows, each times the weight of its home district. The weights
are published, so the exact sum would be one more equation in the hidden flows.
"""

import numpy as np
import pandas as pd

from commute.geo.arrays import Floats
from commute.indicators.ratio import balance, ratio
from commute.privacy.ledger import Mask

_ROUND_STEPS = np.outer(10.0 ** np.arange(12), [1, 2, 5]).ravel()


def round_expanded(
    districts: pd.DataFrame, people: pd.DataFrame, unseen: Mask, limits: tuple[float, float]
) -> pd.DataFrame:
    """Round so that one hidden worker could live in another district with no visible change."""
    if "expanded_work_users" not in districts:
        return districts
    step = _steps(people[unseen], len(districts))
    work = districts["expanded_work_users"].to_numpy(np.float64, na_value=np.nan)
    shift = np.where(step > 1, np.rint(work / step) * step - work, 0)
    table = districts.copy()
    for prefix, jobs, residents in (
        ("expanded", "expanded_work_users", "expanded_home_users"),
        ("expanded_commuter", "expanded_commuter_jobs", "expanded_resident_commuters"),
    ):
        table[jobs] = (table[jobs] + shift).clip(lower=0).astype(table[jobs].dtype)
        above, below = (table[name].to_numpy(float, na_value=np.nan) for name in (jobs, residents))
        for name, values in (
            (f"{prefix}_ratio", ratio(above, below)),
            (f"{prefix}_balance", balance(above, below, limits)),
        ):
            table[name] = table[name].mask(step > 1, values)
    return table


def _steps(unseen: pd.DataFrame, n_zones: int) -> Floats:
    """Give each zone a round number, at least twice the range of its hidden workers' weights."""
    weights = unseen.groupby("work_zone")["weight"]
    spread = (weights.max() - weights.min()).reindex(range(n_zones)).fillna(0).to_numpy()
    steps = _ROUND_STEPS[np.searchsorted(_ROUND_STEPS, 2 * spread)]
    return np.where(spread > 0, np.maximum(steps, 2), 1)
