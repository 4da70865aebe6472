"""Each person's anchors, from their own records alone."""

import numpy as np
import pandas as pd

from commute.anchors.calendar import Calendar
from commute.anchors.choose import choose
from commute.anchors.places import pool_sites
from commute.anchors.positions import locate
from commute.anchors.rules import RULES, Rules
from commute.anchors.samples import take_samples
from commute.anchors.sites import find_sites
from commute.anchors.timetable import Part, Timetable
from commute.anchors.visits import schedule
from commute.people import Status
from commute.rows import Tracks
from commute.windows import DAY_S, SLEEP, WORK, Window


def find_anchors(
    tracks: Tracks, calendar: Calendar, work: Window, sleep: Window, rules: Rules = RULES
) -> pd.DataFrame:
    timetable = Timetable.lay(calendar, work, sleep, rules.evening_h)
    samples = take_samples(tracks, rules)
    sites = find_sites(samples, rules)
    place = pool_sites(samples, sites, rules)
    visits = schedule(samples, place[sites.of_sample], timetable)
    seen, home, by_day, by_night, day_place = choose(visits, timetable, rules)
    date = samples.seconds // DAY_S
    new = np.r_[True, date[1:] != date[:-1]]
    new[samples.starts[:-1]] = True
    dates = np.add.reduceat(new, samples.starts[:-1], dtype=np.int64)
    need = max(
        min(rules.resident_days, rules.resident_share * calendar.n_dates),
        rules.resident_floor_share * calendar.n_dates,
    )
    h = locate(sites, place, home, rules)
    w = locate(sites, place, np.where(by_day >= 0, by_day, by_night), rules)
    d = locate(sites, place, day_place, rules)
    total = seen.sum(axis=0)
    names = list(Status)
    status = np.select(
        [
            total < rules.min_hours,
            dates < need,
            by_day >= 0,
            by_night >= 0,
            (dates >= rules.stationary_days) & (h.core_s >= total * 3600 - 1),
        ],
        [
            names.index(s)
            for s in (
                Status.TOO_LITTLE_DATA,
                Status.VISITOR,
                Status.COMMUTER,
                Status.NIGHT_SHIFT,
                Status.STATIONARY_DEVICE,
            )
        ],
        names.index(Status.NO_WORKPLACE),
    )
    cov = timetable.covered_h.sum(axis=0)
    return pd.DataFrame(
        {
            "status": pd.Categorical.from_codes(status, [s.value for s in Status]),
            "home_lon": h.lon,
            "home_lat": h.lat,
            "work_lon": w.lon,
            "work_lat": w.lat,
            "day_lon": d.lon,
            "day_lat": d.lat,
            **{f"seen_{p.name.lower()}": seen[p] for p in Part},
            **{f"held_{p.name.lower()}": cov[p] for p in Part},
        },
        index=pd.Index(tracks.user, name="user"),
    )


def warm_up() -> None:
    """Compile the kernels, or load them from the cache."""
    zero = np.zeros(1, np.int32)
    tracks = Tracks(np.zeros(1, np.uint64), np.arange(2), np.zeros(1, np.uint32), zero, zero)
    find_anchors(tracks, Calendar(0, np.ones(1, bool), np.ones((1, 24), bool)), WORK, SLEEP)
