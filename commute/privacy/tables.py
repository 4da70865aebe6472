"""The district and flow tables, once it is settled which counts are hidden."""

import numpy as np
import pandas as pd

from commute.geo.arrays import Floats, Ints
from commute.indicators.ratio import TOO_FEW, ratio, ratio_interval
from commute.people import OTHER, OUTSIDE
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
    Mask,
)
from commute.privacy.suppress import is_small

NEAR_KM = 5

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
    districts: pd.DataFrame, people: pd.DataFrame, ledger: Ledger, hidden: Mask, min_count: int
) -> pd.DataFrame:
    """Empty the hidden counts, and every figure that one of them could be worked back from."""
    unseen = {name: hidden[entries[:-1]] for name, entries in ledger.of.items()}
    for name in (HOME, WORK):  # the paper's method counts otherwise than the ledger
        unseen[name] = unseen[name] | is_small(districts[name].to_numpy(), min_count)
    blank = unseen | _blank_distances(people, unseen, min_count)
    for counts, columns in _MADE_FROM.items():
        blank |= dict.fromkeys(columns, _any_of(unseen, counts))
    table = _with_wider_intervals(districts, unseen[INFLOW] | unseen[OUTFLOW], min_count)
    for name, column in table.items():
        empty = blank.get(name, _any_of(unseen, COUNTS))
        if name.endswith("balance"):
            table[name] = column.mask(empty, TOO_FEW)
        else:
            table[name] = (column.astype("Int64") if column.dtype.kind == "i" else column).mask(
                empty
            )
    return table


def _any_of(unseen: dict[str, Mask], counts: tuple[str, ...]) -> Mask:
    return np.logical_or.reduce([np.zeros_like(unseen[HOME]), *(unseen[name] for name in counts)])


def hides_share(part: Ints, whole: Ints, min_count: int) -> Mask:
    """Tell the shares that would give a small count, on either side of them."""
    return is_small(part, min_count) | is_small(whole - part, min_count)


def _blank_distances(
    people: pd.DataFrame, unseen: dict[str, Mask], min_count: int
) -> dict[str, Mask]:
    """Distances are of those with both anchors seen. A share's digits give its denominator."""
    km, blank = people["km"].to_numpy(), {}
    for prefix, side, commuters in (("resident", "home", RESIDENTS), ("job", "work", JOBS)):
        zone = people[f"{side}_zone"].to_numpy() + 1
        measured, near = (
            np.bincount(zone[chosen], minlength=len(unseen[HOME]) + 1)[1:]
            for chosen in (~np.isnan(km), km <= NEAR_KM)
        )
        few = measured < min_count
        blank[f"{prefix}_mean_km"] = blank[f"{prefix}_median_km"] = few
        blank[f"{prefix}_share_within_5km"] = (
            unseen[commuters] | few | hides_share(near, measured, min_count)
        )
    return blank


def _with_wider_intervals(districts: pd.DataFrame, widen: Mask, min_count: int) -> pd.DataFrame:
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
    keys: pd.Series, people: pd.DataFrame, ledger: Ledger, hidden: Mask, min_count: int
) -> pd.DataFrame:
    """List the shown flows, and pool the rest by home district where its commuters are shown."""
    outside, other = len(keys), len(keys) + 1
    commuters = people[people["commutes"]]
    home, work = (commuters[f"{side}_zone"].to_numpy() % other for side in ("home", "work"))
    pooled = hidden[ledger.person_entry[people["commutes"].to_numpy()]]
    by_home = np.bincount(home[pooled], minlength=other)
    has_pool = (by_home >= min_count) & ~hidden[ledger.of[RESIDENTS]]
    if 0 < by_home[~has_pool].sum() < min_count and has_pool.any():
        has_pool[np.where(has_pool, by_home, len(home)).argmin()] = False
    home, work = np.where(pooled & ~has_pool[home], other, home), np.where(pooled, other, work)
    pairs, pair, counts = np.unique(
        home * (other + 1) + work, return_inverse=True, return_counts=True
    )
    names = pd.array([*keys[:outside], OUTSIDE, OTHER], dtype="str")
    return pd.DataFrame(
        {
            "home_district": names[pairs // (other + 1)],
            "work_district": names[pairs % (other + 1)],
            "commuters": pd.Series(counts, dtype="Int64").mask(counts < min_count),
            "mean_km": _means(commuters["km"].to_numpy(), pair, len(pairs), min_count),
        }
    )


def _means(km: Floats, group: Ints, n_groups: int, min_count: int) -> Floats:
    known = ~np.isnan(km)
    measured = np.bincount(group[known], minlength=n_groups)
    total_km = np.bincount(group[known], km[known], n_groups)
    return ratio(total_km, np.where(measured < min_count, 0, measured))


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
