"""Where each simulated person truly is, at any second."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from commute.people.windows import DAY_S
from commute.simulate.city import Points
from commute.support.arrays import Floats, Ints

_SHORTEST_REST_S = 120
_PERSON_S = 1e7  # longer than any page of the diary, so that person and time sort as one number


class Place(IntEnum):
    """Where a leg is spent."""

    HOME = 0
    WORK = 1
    ELSEWHERE = 2
    ON_THE_WAY = 3


class Legs(NamedTuple):
    """Stretches of rest or of even movement. Each lasts until the person's next one starts."""

    person: Ints
    start_s: Floats  # from midnight
    origin: Points
    velocity: Points  # in metres a second
    place: Ints

    def take(self, rows: Ints) -> Legs:
        """Give some of the legs."""
        return Legs._make(column[rows] for column in self)

    def find(self, person: Ints, second: Ints) -> Ints:
        """Give the leg that each person is on, at a second of the day."""
        starts = _order(self.person, self.start_s)
        return np.searchsorted(starts, _order(person, second), side="right") - 1

    def position(self, leg: Ints, second: Ints) -> Points:
        """Give the position on each leg, at a second of the day."""
        return self.origin[leg] + self.velocity[leg] * (second - self.start_s[leg])


class Diary:
    """The trips of a group of people, who start at home. A day is a page."""

    def __init__(self, home: Points) -> None:
        n = len(home)
        self.position = home.copy()  # where the last trip ended
        self.arrived_s = np.full(n, -float(DAY_S))
        at_home = np.full(n, Place.HOME.value)
        self._page = [Legs(np.arange(n), self.arrived_s.copy(), home, 0 * home, at_home)]

    def add_trips(
        self, who: Ints, leave_s: Floats, points: Points, seconds: Floats, place: Place
    ) -> None:
        """Send each person along a row of `points`, but not before their last trip has ended."""
        leave_s = np.maximum(leave_s, self.arrived_s[who] + _SHORTEST_REST_S).clip(0)
        start_s = np.column_stack([leave_s, seconds]).cumsum(axis=1)
        velocity = np.zeros_like(points)
        np.divide(np.diff(points), seconds, out=velocity[:, :-1], where=seconds > 0)
        places = np.full(points.shape, Place.ON_THE_WAY.value)
        places[:, -1] = place
        person = np.repeat(who, points.shape[1])
        columns = (person, start_s, points, velocity, places)
        self._page.append(Legs._make(column.ravel() for column in columns))
        self.position[who], self.arrived_s[who] = points[:, -1], start_s[:, -1]

    def turn_page(self) -> Legs:
        """Give the day's legs by person and time. Those that pass midnight stay for tomorrow."""
        legs = Legs._make(map(np.concatenate, zip(*self._page, strict=True)))
        legs = legs.take(np.argsort(legs.person, kind="stable"))
        is_last = np.diff(legs.person, append=-1) != 0
        later = legs.take(np.flatnonzero(is_last | (np.roll(legs.start_s, -1) > DAY_S)))
        self._page = [later._replace(start_s=later.start_s - DAY_S)]
        self.arrived_s -= DAY_S
        return legs


def _order(person: Ints, second: Floats | Ints) -> Floats:
    return np.asarray(person * _PERSON_S + np.maximum(second, -1.0))
