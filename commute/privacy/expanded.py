"""Round the expanded counts from which hidden counts could be solved.

A district's expanded jobs are its flows, each times the weight of its home district. The weights
follow from the census, so the exact sum would be one more equation in the hidden counts.
"""

import numpy as np
import pandas as pd

from commute.indicators.ratio import balance, ratio
from commute.privacy.ledger import HOME, Ledger
from commute.support.arrays import Bools, Floats

COARSEST_STEP = 0.1  # of the count: one that needs more is hidden, since its flag could be wrong
_ROUND_STEPS = np.outer(10.0 ** np.arange(12), [1, 2, 5]).ravel()


def round_expanded(
    districts: pd.DataFrame,
    people: pd.DataFrame,
    ledger: Ledger,
    hidden: Bools,
    limits: tuple[float, float],
) -> pd.DataFrame:
    """Round so that one hidden worker could live in another district with no visible change."""
    if "census_residents" not in districts:
        return districts
    step = _steps(len(districts), people, ledger, hidden)
    work = districts["expanded_work_users"].to_numpy()
    # Both counts move alike, or each would narrow down the other.
    shift = np.nan_to_num(np.floor(ratio(work, step) + 0.5) * step - work)
    table = districts.copy()
    for prefix, jobs, residents in (
        ("expanded", "expanded_work_users", "expanded_home_users"),
        ("expanded_commuter", "expanded_commuter_jobs", "expanded_resident_commuters"),
    ):
        rounded = table[jobs] + shift
        table[jobs] = rounded.mask(step > COARSEST_STEP * rounded).where(table[jobs] > 0, 0)
        table[f"{prefix}_ratio"] = ratio(table[jobs], table[residents])
        table[f"{prefix}_balance"] = balance(table[jobs], table[residents], limits)
        table[[jobs, residents]] = table[[jobs, residents]].round().astype("Int64")
    return table


def _steps(n_zones: int, people: pd.DataFrame, ledger: Ledger, hidden: Bools) -> Floats:
    """Give each zone a round number, at least twice the range of its hidden workers' weights."""
    home, weight = people["home_zone"].to_numpy(), people["weight"].to_numpy()
    secret = hidden[ledger.of[HOME][home]]  # the weight would give that count itself
    bounds = pd.DataFrame({"least": np.where(secret, 0, weight), "most": weight})
    unseen = secret | hidden[ledger.person_entry]
    by_zone = bounds[unseen].groupby(people["work_zone"].to_numpy()[unseen])
    spread = (by_zone["most"].max() - by_zone["least"].min()).reindex(range(n_zones))
    spread = spread.fillna(0).to_numpy()
    return np.where(spread > 0, _ROUND_STEPS[np.searchsorted(_ROUND_STEPS, 2 * spread)], 0)
