"""Lives written hour by hour, and a study of them."""

import datetime as dt
from types import SimpleNamespace

import numpy as np
import pytest

from commute.config.model import CalendarSettings
from commute.people.anchors.find import find_anchors
from commute.people.anchors.settle import settle
from commute.people.calendar import Calendar, working_days
from commute.people.windows import SLEEP, WORK
from commute.reading.records.rows import Tracks
from commute.wording.words import Words

MONDAY = dt.date(2018, 3, 5)
# In a day's 24 letters, each is an hour at one of these sites, and a dot is an hour with no record.
SITES = {
    "H": (120.1, 30.2),  # home
    "h": (120.104, 30.2),  # 384 m from it
    "N": (120.1, 30.2054),  # near: 600 m from it
    "E": (120.13, 30.2),  # an errand: 2.9 km from it
    "W": (120.2, 30.3),  # work
    "X": (120.3, 30.1),
    "Y": (120.0, 30.4),
}


class Diary:
    """Makes rows of (hours since the first midnight, lon, lat), and judges people by them."""

    def rows(self, *days):
        hours = "".join(days)
        assert len(hours) % 24 == 0
        return [(hour + 0.5, *SITES[site]) for hour, site in enumerate(hours) if site != "."]

    def weeks(self, weekday, weekend="H" * 24, n=2):
        return self.rows(*([weekday] * 5 + [weekend] * 2) * n)

    def at(self, site):
        return SITES[site]

    def tracks(self, lives, first=MONDAY):
        table = np.array([row for life in lives for row in sorted(life)]).reshape(-1, 3)
        first_day = (first - dt.date(1970, 1, 1)).days
        seconds = (first_day * 86400 + np.rint(table[:, 0] * 3600)).astype(np.uint32)
        lon, lat = np.rint(table[:, 1:].T * 1e6).astype(np.int32)
        starts = np.cumsum([0, *map(len, lives)])
        return Tracks(np.arange(len(lives), dtype=np.uint64), starts, seconds, lon, lat)

    def calendar(self, n_days, first=MONDAY, missing=np.s_[:0], timezone="Asia/Shanghai"):
        first_day = (first - dt.date(1970, 1, 1)).days
        covered = np.ones((n_days, 24), bool)
        covered[missing] = False
        working, _ = working_days(first_day, n_days, timezone, CalendarSettings())
        return Calendar(first_day, working, covered)

    def study(self, *lives, n_days=None, first=MONDAY, work=WORK, sleep=SLEEP, **options):
        """Give each person as (status, home, work), and the doubts."""
        n_days = n_days or int(max(max(life)[0] for life in lives) // 24) + 1
        calendar = self.calendar(n_days, first, **options)
        found = find_anchors(self.tracks(lives, first), calendar, work, sleep)
        table, doubts = settle(found, calendar)
        people = [
            (status, _anchor(*anchors[:2]), _anchor(*anchors[2:]))
            for status, *anchors in table.itertuples(index=False)
        ]
        return SimpleNamespace(
            people=people, doubts=[Words().doubt(doubt) for doubt in doubts], table=table
        )

    def judge(self, life, **options):
        return self.study(life, **options).people[0]


def _anchor(lon, lat):
    """Give a site's letter if the anchor is exactly there, None for no anchor, else degrees."""
    if np.isnan(lon):
        return None
    return next((name for name, site in SITES.items() if site == (lon, lat)), (lon, lat))


@pytest.fixture(scope="session")
def diary():
    return Diary()
