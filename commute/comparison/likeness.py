"""Name what makes two studies unlike, so that a change of method is not taken for news."""

import datetime as dt
from collections.abc import Iterator
from typing import Any

from commute.comparison.changes import has_same_core
from commute.errors import Doubt, Gravity
from commute.privacy.published import Published

Summary = dict[str, Any]

SEASON_DAYS = 45  # between the middles of the two periods, in the year
UNLIKE = 1.5  # times as long a period, or as long a gap between records
_YEAR_DAYS = 365.25
# The settings that move figures by themselves.
_SETTINGS = (
    *("timezone", "method", "windows.work", "windows.sleep", "calendar.country"),
    *("records.passive", "records.datum", "anchors.datum", "roads.detour"),
    *("cost.per_km", "cost.per_hour", "cost.currency"),
)
# The doubts that tell what kind of records a study had.
_KINDS = ("no_trigger", "has_edge")


def unlike(before: Published, after: Published) -> list[Doubt]:
    """Give the reasons why a change between these studies may not be a change in the city."""
    old, new = before.summary, after.summary
    doubts = [*_sources(old, new), *_settings(old, new), *_periods(old, new)]
    if {d.key for d in before.doubts if d.key in _KINDS} != {
        d.key for d in after.doubts if d.key in _KINDS
    }:
        doubts.append(Doubt("unlike_deliveries"))
    alone = sorted(before.levels.keys() ^ after.levels.keys())
    areas = [set(each.areas.zones["label"]) if each.areas else set() for each in (before, after)]
    alone += sorted(areas[0] ^ areas[1])
    if ("core" in old or "core" in new) and not has_same_core(before, after):
        alone.append("core")
    if alone:
        doubts.append(Doubt("not_in_both", Gravity.NOTE, {"names": ", ".join(alone)}))
    return sorted(doubts, key=lambda doubt: -doubt.gravity)


def _sources(old: Summary, new: Summary) -> Iterator[Doubt]:
    if ("records" in old) != ("records" in new) or old["simulated"] != new["simulated"]:
        yield Doubt("unlike_sources", Gravity.GRAVE)
    if ("expanded_commuters" in old["city"]) != ("expanded_commuters" in new["city"]):
        yield Doubt("unlike_weights", Gravity.GRAVE)
    gaps = [each.get("quality", {}).get("median_gap_min") for each in (old, new)]
    if None not in gaps and max(gaps) > UNLIKE * min(gaps):
        yield Doubt("unlike_records", values={"before": gaps[0], "after": gaps[1]})
    if old["version"] != new["version"]:
        yield Doubt("unlike_versions", values={"before": old["version"], "after": new["version"]})


def _settings(old: Summary, new: Summary) -> Iterator[Doubt]:
    def value(summary: Summary, key: str) -> Any:
        section, _, name = key.partition(".")
        found = summary["settings"].get(section)
        return found and (found.get(name) or "–" if name else found)

    pairs = {key: (value(old, key), value(new, key)) for key in _SETTINGS}
    if differ := [f"{key} ({a} → {b})" for key, (a, b) in pairs.items() if a and b and a != b]:
        yield Doubt("unlike_settings", Gravity.GRAVE, {"names": ", ".join(differ)})


def _periods(old: Summary, new: Summary) -> Iterator[Doubt]:
    if "period" not in old or "period" not in new:
        return
    periods = [each["period"] for each in (old, new)]
    middles = [
        sum(dt.date.fromisoformat(p[end]).toordinal() for end in ("from", "to")) / 2
        for p in periods
    ]
    dates = {
        name: f"{p['from']} – {p['to']}"
        for name, p in zip(("before", "after"), periods, strict=True)
    }
    apart = (middles[1] - middles[0]) % _YEAR_DAYS
    if middles[1] < middles[0]:
        yield Doubt("backwards", Gravity.GRAVE, dates)
    if min(apart, _YEAR_DAYS - apart) > SEASON_DAYS:
        yield Doubt("unlike_seasons", values=dates)
    days = [period["days"] for period in periods]
    if max(days) > UNLIKE * min(days):
        yield Doubt("unlike_lengths", values={"before": days[0], "after": days[1]})
