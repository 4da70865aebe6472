"""The sections of the summary that describe the records."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from commute.people.calendar import Calendar
from commute.people.table import KEYS
from commute.people.windows import DAY_S, Window, date_of
from commute.quality.counts import GAP_STEP_S, Counts


def describe_records(
    read: int,
    dropped: Mapping[str, int],
    counts: Counts,
    calendar: Calendar,
    work: Window,
    sleep: Window,
) -> dict[str, Any]:
    """Give the `records`, `windows`, `period` and `quality` sections."""
    minutes = np.arange(0, DAY_S, 60)
    held = calendar.held
    days = [
        {
            "date": str(date_of(calendar.first_day + i)),
            "working": bool(calendar.working[i]),
            "records": int(counts.records_by_day[i]),
            "people": int(counts.people_by_day[i]),
            "key": int(counts.keys_by_day[i] % KEYS),
        }
        for i in range(len(calendar.working))
    ]
    return {
        "records": {
            "read": read,
            "used": int(counts.records_by_day.sum()),
            "dropped": {reason: int(n) for reason, n in sorted(dropped.items()) if n},
        },
        "windows": {
            name: int(counts.records_by_minute[window.holds(minutes)].sum())
            for name, window in (("work", work), ("sleep", sleep))
        },
        "period": {
            "from": days[0]["date"],
            "to": days[-1]["date"],
            "days": int(held.sum()),
            "working_days": int((held & calendar.working).sum()),
        },
        "quality": {
            "days": days,
            "records_by_hour": counts.records_by_minute.reshape(24, -1).sum(axis=1).tolist(),
            "median_gap_min": _median_gap_min(counts),
        },
    }


def _median_gap_min(counts: Counts) -> float | None:
    if not counts.gaps.any():
        return None
    step = np.searchsorted(counts.gaps.cumsum(), counts.gaps.sum() / 2)
    return round(int(step) * GAP_STEP_S / 60, 1)
