"""The district and flow tables, once it is settled which counts are hidden."""

from functools import reduce

import numpy as np
import pandas as pd

from commute.indicators.distance import NEAR_KM
from commute.indicators.flows import count_by_zone, od_table
from commute.indicators.ratio import TOO_FEW, ratio_interval
from commute.people.table import OTHER
from commute.privacy.ledger import (
    COUNTS,
    HOME,
    INFLOW,
    INTERNAL,
    JOBS,
    OUTFLOW,
    RESIDENTS,
    WORK,
    Ledger,
    is_small,
)
from commute.support.arrays import Bools

# The counts that each further column is made from. An unlisted column needs them all.
_MADE_FROM = {
    (): ("district", "name", "census_residents"),
    (HOME,): ("sampling_rate", "expanded_home_users"),
    (WORK,): ("expanded_work_users",),
    (HOME, WORK): (
        *("ratio", "balance", "ratio_direct", "ratio_low", "ratio_high"),
        *("expanded_ratio", "expanded_balance"),
    ),
    (RESIDENTS, JOBS): (
        *("commuter_ratio", "commuter_balance", "commuter_ratio_low", "commuter_ratio_high"),
    ),
    (HOME, RESIDENTS): ("expanded_resident_commuters",),
    (HOME, WORK, RESIDENTS, JOBS): (
        *("expanded_commuter_jobs", "expanded_commuter_ratio", "expanded_commuter_balance"),
    ),
    (INTERNAL, RESIDENTS): ("resident_self_containment",),
    (INTERNAL, JOBS): ("job_self_containment",),
}


def district_table(
    districts: pd.DataFrame, people: pd.DataFrame, ledger: Ledger, hidden: Bools, min_count: int
) -> pd.DataFrame:
    """Empty the hidden counts, and every figure that one of them could be worked back from."""
    unseen = {name: hidden[entries[:-1]] for name, entries in ledger.of.items()}
    for name in (HOME, WORK):  # the paper's method counts otherwise than the ledger
        unseen[name] = unseen[name] | is_small(districts[name].to_numpy(), min_count)
    blank = dict(unseen)
    for counts, columns in _MADE_FROM.items():
        blank |= dict.fromkeys(columns, _any_of(unseen, counts))
    distances = _hide_distances(districts, people, unseen, min_count)
    table = _with_wider_intervals(districts, unseen[INFLOW] | unseen[OUTFLOW], min_count)
    for name, column in table.drop(columns=list(distances)).items():
        empty = blank[name] if name in blank else _any_of(unseen, COUNTS)
        if column.dtype.kind == "i":
            column = column.astype("Int64")
        table[name] = (
            column.mask(empty, TOO_FEW) if name.endswith("balance") else column.mask(empty)
        )
    return table.assign(**distances)


def _any_of(unseen: dict[str, Bools], counts: tuple[str, ...]) -> Bools:
    return reduce(np.logical_or, (unseen[name] for name in counts), np.zeros_like(unseen[HOME]))


def _hide_distances(
    table: pd.DataFrame, people: pd.DataFrame, unseen: dict[str, Bools], min_count: int
) -> dict[str, pd.Series]:
    """Give the columns of distances, which are of the commuters with both anchors seen."""
    km, columns = people["km"].to_numpy(), {}
    for prefix, side, commuters in (("resident", "home", RESIDENTS), ("job", "work", JOBS)):
        zone = people[f"{side}_zone"].to_numpy()
        near, far = (count_by_zone(zone[who], len(table)) for who in (km <= NEAR_KM, km > NEAR_KM))
        measured = near + far
        # The means, each times its count, add up to the city's: an equation in hidden counts.
        for name, also in (
            (f"{prefix}_mean_km", unseen[commuters]),
            (f"{prefix}_median_km", False),
        ):
            columns[name] = table[name].mask((measured < min_count) | also)
        # A share's digits give its denominator, and so those who were seen on one side only.
        share = table[name := f"{prefix}_share_within_5km"]
        scale = 10 ** np.floor(np.log10(measured.clip(min=1)))
        few_unmeasured = is_small(table[commuters].to_numpy() - measured, min_count)
        share = share.mask(few_unmeasured, np.rint(share * scale) / scale)
        few = is_small(near, min_count) | is_small(far, min_count) | few_unmeasured & (scale == 1)
        columns[name] = share.mask(unseen[commuters] | few)
    return columns


def _with_wider_intervals(districts: pd.DataFrame, widen: Bools, min_count: int) -> pd.DataFrame:
    """An interval's width gives inflow + outflow. Where they are hidden, round the lesser up."""
    table = districts.copy()
    inflow, outflow = (districts[name].to_numpy() for name in (INFLOW, OUTFLOW))
    lesser = (np.minimum(inflow, outflow) // min_count + 1) * min_count
    crossing = 2 * lesser + abs(inflow - outflow)
    for name, work, home in (("ratio", WORK, HOME), ("commuter_ratio", JOBS, RESIDENTS)):
        ends = ratio_interval(table[work], table[home], crossing)
        for column, end in zip((f"{name}_low", f"{name}_high"), ends, strict=True):
            table[column] = table[column].mask(widen & table[column].notna(), end)
    return table


def flow_table(
    keys: pd.Series, people: pd.DataFrame, ledger: Ledger, hidden: Bools, min_count: int
) -> pd.DataFrame:
    """List the shown flows, and pool the rest by home district where its commuters are shown."""
    commutes, other = people["commutes"].to_numpy(), len(keys)
    home, work, km = (people[n].to_numpy()[commutes] for n in ("home_zone", "work_zone", "km"))
    pooled = hidden[ledger.person_entry[commutes]]
    by_home = np.bincount(home[pooled] % (other + 1), minlength=other + 1)
    has_pool = (by_home >= min_count) & ~hidden[ledger.of[RESIDENTS]]
    if 0 < by_home[~has_pool].sum() < min_count and has_pool.any():
        has_pool[np.where(has_pool, by_home, len(home)).argmin()] = False
    home, work = np.where(pooled & ~has_pool[home], other, home), np.where(pooled, other, work)
    by_flow = pd.Series(km).groupby([home, work])
    measured, size = (by_flow.transform(how).to_numpy() for how in ("count", "size"))
    # Beside its district's mean, a pool's mean gives how many of it were seen on one side only.
    few = (measured < min_count) | pooled & is_small(size - measured, min_count)
    flows = od_table(home, work, np.where(few, np.nan, km), [*keys, OTHER])
    counts = flows["commuters"].astype("Int64")
    return flows.assign(commuters=counts.mask(counts < min_count))


def merge_bands(bands: pd.DataFrame, min_count: int) -> pd.DataFrame:
    """Join each small band of distance to the nearest that has people, and never leave a gap.

    It stays on its own side of 5 km if it can, since the share within 5 km is published too.
    """
    start_km, end_km, counts = (bands[name].tolist() for name in ("from_km", "to_km", "commuters"))
    while small := [i for i, count in enumerate(counts) if 0 < count < min_count]:
        i = small[-1]
        ranked = [
            ((start_km[j] < NEAR_KM) != (start_km[i] < NEAR_KM), abs(j - i), count, j)
            for j, count in enumerate(counts)
            if count and j != i
        ]
        if not ranked:
            return bands.iloc[:0]
        first, last = sorted((i, min(ranked)[-1]))
        counts[first : last + 1] = [sum(counts[first : last + 1])]
        del start_km[first + 1 : last + 1], end_km[first:last]
    return pd.DataFrame({"from_km": start_km, "to_km": end_km, "commuters": counts})
