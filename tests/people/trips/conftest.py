"""A made-up town whose commuters have known times, seen through made-up networks."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from commute.people.trips.estimate import add_times
from commute.people.trips.evidence import gather_evidence
from commute.people.trips.network import add_to_sample, learn_network
from commute.people.trips.rules import RULES
from commute.reading.records.rows import Kind, Tracks

DAY_MIN, TIMER_MIN, AREA_M = 1440, 55, 3000
FIRST_MIN = 17_600 * DAY_MIN
METRES_A_DEGREE = 111_195  # the town is on the equator
# Each end of a trip is 2.75 minutes indoors and 5 for the first or last 600 m, as on real trips.
END_MIN, END_M = np.array([0, 2.75, 7.75]), np.array([0, 0, 600])


class Commuters:
    """People who go east to work every day, stay for nine hours and go back."""

    def __init__(self, n=300, days=20, min_per_km=3.0, leaves_h=7.5):
        self.rng = rng = np.random.default_rng(1)
        self.days, self.home_m = days, rng.uniform(0, 20_000, n)
        self.metres = rng.uniform(3000, 18_000, n)
        usual_min = (self.metres - 1200) / 1000 * min_per_km * rng.lognormal(0, 0.3, n)
        ride_min = usual_min[:, None] * rng.lognormal(0, 0.15, (n, days))
        self.leaves = rng.normal(60 * leaves_h, 40, (n, 1)) + rng.normal(0, 10, (n, days))
        self.minutes = ride_min + 2 * END_MIN[-1]
        self.true_min = self.minutes.mean(axis=1)
        self.true_leaves = self.leaves.mean(axis=1) % DAY_MIN

    def path(self, i):
        """Give the minutes and the metres east of each corner of a person's path."""
        out_min = np.hstack(
            [np.tile(END_MIN, (self.days, 1)), self.minutes[i, :, None] - END_MIN[::-1]]
        )
        out_m = np.r_[END_M, self.metres[i] - END_M[::-1]]
        starts = (self.leaves[i] + DAY_MIN * np.arange(self.days))[:, None]
        minutes = starts + np.hstack([out_min, out_min + out_min[:, -1:] + 540])
        return minutes.ravel(), self.home_m[i] + np.tile(np.r_[out_m, out_m[::-1]], self.days)

    def beat(self, i, every_min=TIMER_MIN):
        return np.arange(self.rng.uniform(0, every_min), (self.days + 1) * DAY_MIN, every_min)

    def gps(self, i):
        return self.beat(i, 3)

    def calls(self, i, a_day=20):
        return np.sort(
            self.rng.uniform(0, self.days * DAY_MIN, self.rng.poisson(a_day * self.days))
        )

    def crossings(self, i):
        fine = np.arange(0, (self.days + 1) * DAY_MIN, 0.5)
        return fine[1:][np.diff(np.interp(fine, *self.path(i)) // AREA_M) != 0]

    def restarted(self, i, *, with_events=True):
        """Periodic updates, whose timer restarts at each call and each new location area."""
        events = np.unique(np.r_[0, self.crossings(i), self.calls(i, 3), self.days * DAY_MIN])
        updates = [np.arange(a, b, TIMER_MIN)[1:] for a, b in pairwise(events)]
        return np.sort(np.concatenate(updates + [events] * with_events))

    def periodic_alone(self, i):
        return self.restarted(i, with_events=False)

    def records(self, when, error_m=150, towers_m=1):
        """Give the tracks of a network that writes a record at the minutes `when(person)`."""
        people = []
        for i in range(len(self.metres)):
            minutes = when(i)
            east_m, north_m = self.rng.normal(0, error_m, (2, len(minutes)))
            east_m += np.interp(minutes, *self.path(i))
            metres = np.round(np.array([east_m, north_m]) / towers_m) * towers_m
            people.append((minutes, *metres, np.full(len(minutes), Kind.PASSIVE)))
        return self._tracks(people)

    def stays(self, loose_min=0.0, *, stretched=False):
        """Give stays, filled out each hour. Each edge loses `loose_min` on average."""
        people = []
        for i in range(len(self.metres)):
            minutes, east_m = (each.reshape(-1, 6)[:, [0, -1]] for each in self.path(i))
            minutes += self.rng.exponential(loose_min, minutes.shape).clip(0, 200) * [-1, 1]
            if stretched:
                minutes[:, 0] = minutes[:, 1] - 0.1
            edges, hours = minutes.ravel(), np.arange(0.0, self.days * DAY_MIN, 60)
            hours = hours[edges.searchsorted(hours) % 2 == 0]
            kind = np.resize([Kind.STAY_END, Kind.STAY_START], len(edges))
            kind, minutes = np.r_[kind, [Kind.FILLER] * len(hours)], np.r_[edges, hours]
            order = minutes.argsort()
            east_m = np.interp(minutes[order], edges, east_m.ravel())
            people.append((minutes[order], east_m, 0 * east_m, kind[order]))
        return self._tracks(people)

    def _tracks(self, people):
        starts = np.r_[0, np.cumsum([len(person[0]) for person in people])]
        minutes, *metres, kind = map(np.concatenate, zip(*people, strict=True))
        lon, lat = np.rint(np.array(metres) / METRES_A_DEGREE * 1e6).astype(np.int32)
        seconds = ((FIRST_MIN + minutes) * 60).astype(np.uint32)
        users = np.arange(len(people), dtype="u8")
        return Tracks(users, starts, seconds, lon, lat, kind.astype(np.uint8))

    def anchors(self, towers_m=1):
        ends_m = np.array([self.home_m, self.home_m + self.metres])
        home, work = np.round(ends_m / towers_m) * towers_m / METRES_A_DEGREE
        columns = {"home_lon": home, "home_lat": 0.0, "work_lon": work, "work_lat": 0.0}
        return pd.DataFrame(columns, np.arange(len(home), dtype="u8"))

    @staticmethod
    def network(tracks):
        add_to_sample(sample := [], tracks, len(tracks.user))
        return learn_network(sample)

    def measure(self, tracks, anchors=None, rules=RULES):
        """Give the people with their times, and the keys of the doubts."""
        anchors, network = self.anchors() if anchors is None else anchors, self.network(tracks)
        evidence = gather_evidence(tracks, anchors, network, rules)
        people, doubts = add_times(anchors, evidence, network, rules)
        return people, [doubt.key for doubt in doubts]


@pytest.fixture
def commuters():
    return Commuters
