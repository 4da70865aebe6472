"""The second half of the pass: a bucket of records becomes people."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.config.model import Windows
from commute.people.anchors.daily import daily_anchors
from commute.people.anchors.find import find_anchors
from commute.people.anchors.settle import foresee
from commute.people.calendar import Calendar
from commute.people.presence import Presence, find_presence
from commute.people.trips.evidence import gather_evidence
from commute.people.trips.network import Network
from commute.people.windows import day_number
from commute.quality.counts import Counts, count
from commute.quality.outages import Outage, by_calendar
from commute.quality.positions import drop_false_positions
from commute.quality.rotation import list_commutes
from commute.quality.twins import Probes, find_twins
from commute.stream.buckets import Bucket
from commute.support.arrays import Bools, Ints


class Flaws(NamedTuple):
    """What the survey tells each bucket to allow for, and to look for."""

    default_positions: Ints
    outages: list[Outage]
    probes: Probes
    network: Network


@dataclass
class Reduced:
    """All that is kept of some buckets. It grows with people, never with records."""

    people: list[pd.DataFrame]
    daily_anchors: list[pd.DataFrame]
    presence: Presence
    counts: Counts
    dropped: Counter[str]
    commutes: list[pd.DataFrame]
    has_twin: Bools  # for each probe
    trips: list[NDArray[np.void]]

    def add(self, other: Reduced) -> None:
        self.people += other.people
        self.daily_anchors += other.daily_anchors
        self.presence += other.presence
        self.counts.add(other.counts)
        self.dropped += other.dropped
        self.commutes += other.commutes
        self.has_twin |= other.has_twin
        self.trips += other.trips


def reduce_bucket(
    bucket: Bucket, calendar: Calendar, flaws: Flaws, windows: Windows, daily: bool
) -> Reduced:
    """Find the anchors of a bucket's people, and their daily anchors if asked."""
    days = range(calendar.first_day, calendar.first_day + len(calendar.working))
    tracks, every, dropped = bucket.tracks(days)
    tracks, every, false = drop_false_positions(tracks, every, flaws.default_positions)
    people = pd.concat(
        find_anchors(group, own, windows.work, windows.sleep)
        for group, own in by_calendar(tracks, calendar, flaws.outages)
    ).sort_index()
    likely = foresee(people)
    peak_days = (
        np.array(days) == day_number(windows.peak_date) if windows.peak_date else calendar.working
    )
    return Reduced(
        [people],
        [daily_anchors(tracks, windows.work, windows.sleep)] if daily else [],
        find_presence(
            tracks, likely, days.start, calendar.working, windows.sleep, windows.peak, peak_days
        ),
        count(tracks, days),
        dropped + false,
        [list_commutes(people, tracks)],
        find_twins(tracks, flaws.probes),
        [gather_evidence(every, people, flaws.network)],
    )
