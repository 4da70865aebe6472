"""How simulated people travel: a mode, and a route from door to door.

A route has nine legs. The traveller gets out of the building, walks to a stop or a vehicle, waits,
rides, pauses (to change, or to drop off a child), rides twice more, walks on, and gets in.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from commute.simulate import city
from commute.simulate.city import Points
from commute.simulate.metro import metro
from commute.support.arrays import Floats, Ints


class Mode(NamedTuple):
    """A way to travel. The figures are this model's own guesses, and people differ around them."""

    kmh: float  # along the route, on a trip of 8 km
    gain: float  # speed grows as the trip's length to this power
    walk_m: float  # at each end
    wait_min: float  # for a vehicle, or to get one out
    pause_share: float  # of routes
    pause_min: float
    arrive_min: float  # to park or leave the station, and to get into the building
    usual_km: float  # the length of trip for which it is most often chosen
    tiring: float  # how quickly longer trips turn people away from it
    appeal: float


MODES = {
    "walk": Mode(4.7, 0.0, 0, 0.0, 0.1, 4, 1.0, 0.4, 1.6, 3.0),
    "bike": Mode(17.0, 0.1, 30, 1.0, 0.15, 5, 2.0, 3.0, 1.3, 1.0),
    "bus": Mode(20.0, 0.25, 330, 5.5, 0.35, 6, 1.5, 7.0, 1.3, 0.35),
    "car": Mode(29.5, 0.3, 100, 1.5, 0.2, 5, 3.5, 16.0, 0.5, 0.9),
    "metro": Mode(36.0, 0.0, 0, 4.0, 0.65, 5, 3.0, 13.0, 1.0, 3.5),
}
WALK, METRO = map(list(MODES).index, ("walk", "metro"))
METRO_REACH_M = 1500  # from each end to its station
METRO_DETOUR = 1.7  # nobody takes a ride that is longer, over the straight line
CENTRE_SLOWING, CENTRE_M = 0.3, 12_000  # road traffic takes so much longer in the very centre
# On one day in twenty a trip is held up, and on one in twenty the person gets a lift.
ODD_DAYS = {1.0: 0.9, 1.5: 0.05, 0.65: 0.05}

_TABLE = np.array(list(MODES.values()))
_WAITS, _RIDES = [0, 2, 4, 8], [3, 5, 6]
_WALK_M_A_MIN = MODES["walk"].kmh * 1000 / 60


@dataclass(frozen=True)
class Routes:
    """One route in each row: ten points, and the mean minutes of the nine legs between them."""

    points: Points
    minutes: Floats

    def __getitem__(self, rows: Ints) -> Routes:
        return Routes(self.points[rows], self.minutes[rows])

    def taking(self, total_min: Floats) -> Routes:
        """Give the same routes, at the pace that makes their mean times `total_min`."""
        return Routes(self.points, self.minutes * (total_min / self.minutes.sum(axis=1))[:, None])

    def on_one_day(self, rng: np.random.Generator) -> Floats:
        """Draw the minutes of each leg on one day. Over many days, their mean is `minutes`."""
        n = len(self.minutes)
        factor = np.ones_like(self.minutes)
        factor[:, _WAITS] = rng.uniform(0, 2, (n, len(_WAITS)))
        factor[:, _RIDES] = _around_one(rng, 0.2, n, len(_RIDES)) * _around_one(rng, 0.08, n, 1)
        odd, chance = np.array(list(ODD_DAYS.items())).T
        factor[:, _RIDES] *= rng.choice(odd / (odd @ chance), (n, 1), p=chance)
        return self.minutes * factor


def choose_modes(
    rng: np.random.Generator, origins: Points, destinations: Points, *, by_metro: bool
) -> Ints:
    """Draw each trip's place in `MODES`, by its length and by whether the metro serves it."""
    straight_m = abs(destinations - origins) + 1
    modes = Mode(*_TABLE.T)
    misfit = np.log(straight_m[:, None] / 1000 / modes.usual_km)
    misfit[:, WALK] = misfit[:, WALK].clip(0)  # no trip is too short to walk
    misfit *= np.where(misfit > 0, modes.tiring, 1)
    weight = modes.appeal * np.exp(-(misfit**2) / 1.6)
    if by_metro:
        path = np.column_stack([origins, metro().ride(origins, destinations), destinations])
        legs_m = abs(np.diff(path))
        near = legs_m[:, [0, -1]].max(axis=1, initial=0) < METRO_REACH_M
        weight[:, METRO] *= near & (legs_m.sum(axis=1) < METRO_DETOUR * straight_m)
    else:
        weight[:, METRO] = 0
    running = weight.cumsum(axis=1)
    return np.asarray((running < rng.random((len(running), 1)) * running[:, -1:]).sum(axis=1))


def plan_routes(
    rng: np.random.Generator, origins: Points, destinations: Points, modes: Ints
) -> Routes:
    """Draw a route for each trip."""
    n, mode = len(modes), Mode(*_TABLE[modes].T)
    ends = np.column_stack([origins, destinations])
    ride = _by_street(rng, ends + 0.8 * np.c_[mode.walk_m] * city.scatter(rng, n, 2))
    if (by_metro := modes == METRO).any():
        ride[by_metro] = metro().ride(origins[by_metro], destinations[by_metro])
    points = np.column_stack([ends[:, [0, 0]], ride[:, [0, 0, 1, 1, 2, 3]], ends[:, [1, 1]]])

    km = abs(destinations - origins) / 1000
    central = np.exp(-abs(ends.mean(axis=1)) / CENTRE_M) * (np.asarray(mode.gain) > 0)
    kmh = mode.kmh * (km.clip(1) / 8) ** mode.gain / (1 + CENTRE_SLOWING * central)
    metres = abs(np.diff(points))
    minutes = 1.2 * metres / _WALK_M_A_MIN  # the walks at the ends are not straight either
    pace = _around_one(rng, 0.15, n, 1) * _around_one(rng, 0.25, n, len(_RIDES))
    minutes[:, _RIDES] = metres[:, _RIDES] / (kmh[:, None] * 1000 / 60) * pace
    pause_min = mode.pause_min * (rng.random(n) < mode.pause_share)
    waits_min = np.column_stack([np.full(n, 1.5), mode.wait_min, pause_min, mode.arrive_min])
    minutes[:, _WAITS] = waits_min * _around_one(rng, 0.5, n, len(_WAITS))
    return Routes(points, minutes)


def _by_street(rng: np.random.Generator, ends: Points) -> Points:
    """Join each pair of ends by way of two corners, which lie well off the straight line."""
    n, line = len(ends), np.diff(ends)
    along = np.sort(rng.uniform(-0.05, 1.05, (n, 2)))
    aside = 0.17 * rng.standard_normal((n, 1)) + 0.12 * rng.standard_normal((n, 2))
    return np.column_stack([ends[:, 0], ends[:, :1] + line * (along + 1j * aside), ends[:, 1]])


def _around_one(rng: np.random.Generator, spread: float, *shape: int) -> Floats:
    """Draw positive factors with a mean of one."""
    return rng.gamma(spread**-2, spread**2, shape)
