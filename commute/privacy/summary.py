"""The sections of the summary that account for the people and the records."""

from typing import Any

import numpy as np
import pandas as pd

from commute.clustering.join import Joined, Side
from commute.columns import COLUMNS, RECORD_FACTS
from commute.indicators.figures import Figure
from commute.indicators.placing import Located
from commute.indicators.ratio import balance
from commute.people.table import EXCLUDED, OTHER, Status, with_counts
from commute.privacy.noise import Noise
from commute.privacy.protect import protect
from commute.privacy.release import refuse_undeclared

Section = dict[str, Any]


def records_sections(sections: Section, noise: Noise) -> Section:
    """Pass on what describes the records. The people of each day are a count like any other."""
    refuse_undeclared(sections, RECORD_FACTS)
    for name, section in sections.items():
        refuse_undeclared(section, RECORD_FACTS[name])
    if "quality" not in sections:
        return sections
    days = [
        {name: day[name] for name in ("date", "working", "records")}
        | {"people": _headcount(day["people"], day["key"], noise)}
        for day in sections["quality"]["days"]
    ]
    return sections | {"quality": sections["quality"] | {"days": days}}


def people_section(everybody: pd.DataFrame, located: Located, noise: Noise) -> Section:
    """Account for everybody. An anchor that was never seen lies outside, like one beyond the zones.

    `seen` is the sum of its published parts, so that it gives none of them away.
    """

    def headcount(people: pd.DataFrame) -> float | None:
        return _headcount(
            people["count"].sum(), people["key"].to_numpy().sum(dtype=np.int64), noise
        )

    rows, counted = (
        with_counts(everybody)[["status", "count", "key"]],
        located.people[["count", "key"]],
    )
    status = {kind.value: headcount(rows[rows["status"] == kind]) for kind in Status}
    parts = [headcount(counted), *(status[kind] for kind in EXCLUDED)]
    zones = {"home": located.districts.home, "work": located.districts.work}
    return {
        "seen": None if parts[0] is None else sum(part or 0 for part in parts),
        "counted": parts[0],
        "excluded": {kind.value: status[kind] for kind in EXCLUDED},
        "outside": {side: headcount(counted[zone < 0]) for side, zone in zones.items()},
        "status": status,
    }


def clustering_section(
    joined: Joined,
    people: pd.DataFrame,
    districts: pd.DataFrame,
    limits: tuple[float, float],
    noise: Noise,
) -> Section:
    """Describe the clusters, and how far their published ratios lie from a direct count."""
    count, key = (
        np.array([people[name].to_numpy().sum(dtype=np.float64)]) for name in ("count", "key")
    )

    def describe(side: Side) -> Section:
        share = Figure.of_count(count, key).with_value(side.noise_share)
        [shown] = protect(COLUMNS["noise_share"], share, noise).value.round(3).tolist()
        return {
            "centres": len(side.centres),
            "clusters": len(side.clusters),
            "noise_share": plain(shown),
        }

    joined_ratio, direct = districts["ratio"], districts["ratio_direct"]
    differ = (balance(joined_ratio, 1, limits) != balance(direct, 1, limits)).sum()
    return {
        "home": describe(joined.home),
        "work": describe(joined.work),
        "largest_ratio_gap": plain((joined_ratio - direct).abs().max()),
        "flags_differing": int(differ),
    }


def withheld_shares(
    people: Section, districts: pd.DataFrame, od: pd.DataFrame, grid: pd.DataFrame
) -> Section:
    """Say how much the reader does not see, in whole per cents of what is published."""
    counted = people["counted"] or 0

    def missing(side: str, shown: pd.Series) -> float:
        whole = counted - (people["outside"][side] or 0)
        return round(max(1 - float(shown.sum()) / whole, 0), 2) if whole > 0 else 1.0

    users = {side: districts[f"{side}_users"] for side in ("home", "work")}
    commuters, pooled = (
        od["commuters"].sum(),
        od.loc[od["work_district"] == OTHER, "commuters"].sum(),
    )
    return {
        "hidden_share": max(
            missing(side, n) if n.isna().any() else 0.0 for side, n in users.items()
        ),
        "pooled_share": round(float(pooled / commuters), 2) if commuters else float(len(od) > 0),
        "unmapped_share": missing("home", grid.loc[grid["layer"] == "home", "people"]),
    }


def plain(value: Any) -> Any:
    """Give a figure as JSON holds it. A hidden or undefined one is None."""
    return None if pd.isna(value) else value.item() if isinstance(value, np.generic) else value


def _headcount(count: float, key: int, noise: Noise) -> float | None:
    noisy = round(float(noise.count(count, key)), 6)
    if count and not noise.is_enough(noisy):
        return None
    return int(noisy) if noisy.is_integer() else noisy
