"""The second half of the pass: a bucket of records becomes people."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from commute.config.model import Windows
from commute.people.anchors.daily import daily_anchors
from commute.people.anchors.find import find_anchors
from commute.people.anchors.settle import likely_status
from commute.people.calendar import Calendar
from commute.people.presence import Presence, find_presence
from commute.people.windows import day_number
from commute.quality.counts import Counts, count
from commute.stream.buckets import Bucket


@dataclass
class Reduced:
    """All that is kept of some buckets. It grows with people, never with records."""

    people: list[pd.DataFrame]
    daily_anchors: list[pd.DataFrame]
    presence: Presence
    counts: Counts
    dropped: Counter[str]

    def add(self, other: Reduced) -> None:
        self.people += other.people
        self.daily_anchors += other.daily_anchors
        self.presence += other.presence
        self.counts.add(other.counts)
        self.dropped += other.dropped


def reduce_bucket(bucket: Bucket, calendar: Calendar, windows: Windows, daily: bool) -> Reduced:
    """Find the anchors of a bucket's people, and their daily anchors if asked."""
    days = range(calendar.first_day, calendar.first_day + len(calendar.working))
    tracks, _every, dropped = bucket.tracks(days)
    people = find_anchors(tracks, calendar, windows.work, windows.sleep)
    status = likely_status(people)
    peak_days = (
        np.array(days) == day_number(windows.peak_date) if windows.peak_date else calendar.working
    )
    return Reduced(
        [people],
        [daily_anchors(tracks, windows.work, windows.sleep)] if daily else [],
        find_presence(tracks, status, days.start, calendar.working, windows.peak, peak_days),
        count(tracks, tracks.filler, days),
        dropped,
    )
