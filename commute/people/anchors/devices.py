"""Meters and other fixed devices, as against people who stay at home."""

from typing import NamedTuple

import numpy as np

from commute.people.anchors.rules import Rules
from commute.people.anchors.samples import Samples
from commute.people.anchors.sites import Sites
from commute.people.calendar import Calendar
from commute.people.windows import HOUR_S
from commute.support.arrays import Bools, Ints


class Still(NamedTuple):
    """Flags for the phones that never move. Every clear case is a probable one."""

    clear: Bools
    probable: Bools


def find_still(
    samples: Samples, sites: Sites, nights: Ints, home_core: Ints, calendar: Calendar, rules: Rules
) -> Still:
    """Flag the phones that report steadily, and make no outing.

    A device meets the same towers by day and by night, so a lesser site that was seen on no
    `nights` is an outing. A probable device has none beyond the core of its home. A clear one has
    no site at all beyond it, and next to no outing within it.
    """
    outing, beyond = nights == 0, np.ones(len(nights), np.bool_)
    outing[sites.starts[:-1]] = beyond[home_core] = False
    total_s, outing_s, beyond_s, trip_s = (
        np.add.reduceat(sites.weight_s * kept, sites.starts[:-1])
        for kept in (1, outing, beyond, outing & beyond)
    )
    probable = _reports_steadily(samples, trip_s == 0, calendar, rules)
    clear = probable & (beyond_s == 0) & (outing_s <= rules.device_outing_share * total_s)
    return Still(clear, probable)


def _reports_steadily(samples: Samples, among: Bools, calendar: Calendar, rules: Rules) -> Bools:
    """Flag, among some phones, those that keep their own pace by day and night, as machines do."""
    counts = np.diff(samples.starts)[among]
    person = np.repeat(np.flatnonzero(among), counts)
    rows = np.arange(len(person)) + np.repeat(samples.starts[1:][among] - counts.cumsum(), counts)
    held_h = np.r_[0, calendar.covered.cumsum()]  # a clock that stops while the data is missing
    hour = samples.seconds[rows] / HOUR_S - 24 * calendar.first_day
    gap_h = np.diff(np.interp(hour, np.arange(len(held_h)), held_h), prepend=0)
    gap_h[rows == samples.starts[person]] = 0
    span_h = np.bincount(person, gap_h, len(among))
    silent = gap_h > rules.silence_gaps * (span_h / np.diff(samples.starts))[person]
    silent_h = np.bincount(person, gap_h * silent, len(among))
    return np.asarray(among & (silent_h <= rules.device_silent_share * span_h))
