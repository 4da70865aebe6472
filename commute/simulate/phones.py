"""When simulated phones leave a record."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.errors import InputError
from commute.people.windows import DAY_S, HOUR_S
from commute.simulate.borders import crossings, spread
from commute.simulate.diary import Legs
from commute.support.arrays import Bools, Ints


class Signalling(NamedTuple):
    """How a network and its phones behave."""

    periodic_s: int | None = 55 * 60  # between passive updates
    restarts: bool = True  # any other event restarts that timer
    area_m: float | None = 5000  # the side of a location area
    cell_m: float | None = None  # the side of a cell, if handovers are recorded
    sessions_a_day: float = 2.8  # the median person's bursts of calls and data
    camping: float = 0.75  # the mean chance that a phone at rest keeps its tower for a record

    @property
    def most_records_a_day(self) -> int:
        """A bound on the mean person's records."""
        updates = DAY_S / self.periodic_s if self.periodic_s else 0
        crossed = sum(24_000 / side_m for side_m in (self.area_m, self.cell_m) if side_m)
        return round(updates + crossed + 2 * self.sessions_a_day)


NETWORKS = {
    "gsm": Signalling(),
    "beat": Signalling(restarts=False, area_m=None),
    "lte": Signalling(cell_m=1500, sessions_a_day=40),
    "calls": Signalling(periodic_s=None, area_m=None, sessions_a_day=4.5),
}
TRIGGERS = ("passive", "active", "area_update", "handover")
EVENTS_A_SESSION = 1.5
SESSION_S = 240
RHYTHM = (
    2.0, 1.0, 0.5, 0.3, 0.3, 0.7, 2.0, 4.5, 6.5, 7.0, 7.0, 7.5,
    7.5, 6.5, 6.5, 6.5, 7.0, 8.0, 8.0, 7.5, 7.0, 6.5, 5.0, 3.5,
)  # fmt: skip
OFF_AT_NIGHT_SHARE = 0.12  # of people; they forget on one night in ten
GAP_CHANCE, MEAN_GAP_H = 0.35, 2.5  # a flat battery or no signal, for one person on one day
SILENT_DAY_CHANCE = 0.03
LOST_SHARE = 0.02  # of single records

_PASSIVE, _ACTIVE, _AREA_UPDATE, _HANDOVER = range(len(TRIGGERS))
# An event is one number, which sorts by person and time. The time starts at yesterday's midnight.
_TIME_BITS, _TRIGGER_BITS = 18, 2


def signalling(network: str | Signalling) -> Signalling:
    """Give a network's behaviour, also from its name."""
    if isinstance(network, str) and network not in NETWORKS:
        raise InputError(f'--network: expected one of {", ".join(NETWORKS)}, found "{network}".')
    return NETWORKS[network] if isinstance(network, str) else network


class Phones:
    """The phones of a group of people. They keep their timers from one day to the next."""

    def __init__(self, rng: np.random.Generator, nocturnal: Bools, network: Signalling) -> None:
        n = len(nocturnal)
        self._rng = rng
        self._network = network
        self._nocturnal = nocturnal
        self._sessions = network.sessions_a_day * rng.lognormal(0, 0.6, n)
        self._off_at_night = (rng.random(n) < OFF_AT_NIGHT_SHARE) & ~nocturnal
        self._bedtime_s = rng.normal(22.7, 0.6, n) * HOUR_S
        self._off_until_s = self._waking_s(self._off_at_night)
        self._last_s = -rng.integers(1, (network.periodic_s or 1) + 1, n)

    def next_day(self, legs: Legs) -> tuple[Ints, Ints, Ints]:
        """Give each record's person and second, in that order, and its place in `TRIGGERS`."""
        network, events = self._network, [self._active_events()]
        for side_m, cause in ((network.area_m, _AREA_UPDATE), (network.cell_m, _HANDOVER)):
            if side_m:
                events.append(_pack(*crossings(self._rng, legs, side_m), cause))
        if network.periodic_s:
            events.append(self._updates(events if network.restarts else [], network.periodic_s))
        person, second, trigger = _unpack(events)
        heard = self._heard(person, second)
        return person[heard], second[heard], trigger[heard]

    def _active_events(self) -> Ints:
        rng = self._rng
        person = np.repeat(np.arange(len(self._sessions)), rng.poisson(self._sessions))
        hour = rng.choice(24, len(person), p=np.divide(RHYTHM, sum(RHYTHM)))
        start_s = (hour + 10 * self._nocturnal[person] + rng.random(len(person))) * HOUR_S
        events = rng.geometric(1 / EVENTS_A_SESSION, len(person))
        second = np.repeat(start_s.astype(int), events) + rng.integers(0, SESSION_S, events.sum())
        return _pack(np.repeat(person, events), second % DAY_S, _ACTIVE)

    def _updates(self, events: list[Ints], periodic_s: int) -> Ints:
        """Follow each event, and yesterday's last one, with updates until the next event."""
        yesterday = _pack(np.arange(len(self._last_s)), self._last_s, _PASSIVE)
        person, second, _ = _unpack([yesterday, *events])
        is_last = np.diff(person, append=-1) != 0
        updates = (np.where(is_last, DAY_S, np.roll(second, -1)) - second - 1) // periodic_s
        self._last_s = (second + updates * periodic_s)[is_last] - DAY_S
        event, rank = spread(updates)
        return _pack(person[event], second[event] + (rank + 1) * periodic_s, _PASSIVE)

    def _heard(self, person: Ints, second: Ints) -> Bools:
        rng, n = self._rng, len(self._last_s)
        off_tonight = self._off_at_night & (rng.random(n) < 0.9)
        on_s, self._off_until_s = self._off_until_s, self._waking_s(off_tonight)
        off_s = np.where(off_tonight, self._bedtime_s, DAY_S)
        off_s[rng.random(n) < SILENT_DAY_CHANCE] = 0
        gap_s = rng.uniform(0, DAY_S, n)
        gap_end_s = gap_s + (rng.random(n) < GAP_CHANCE) * rng.exponential(MEAN_GAP_H * HOUR_S, n)
        is_on = (second >= on_s[person]) & (second < off_s[person])
        in_gap = (second >= gap_s[person]) & (second < gap_end_s[person])
        return np.asarray(is_on & ~in_gap & (rng.random(len(person)) >= LOST_SHARE))

    def _waking_s(self, off: Bools) -> NDArray[np.float64]:
        return np.asarray(off * self._rng.normal(6.8, 0.5, len(off)) * HOUR_S)


def _pack(person: Ints, second: Ints, trigger: int) -> Ints:
    return np.asarray((((person << _TIME_BITS) + second + DAY_S) << _TRIGGER_BITS) + trigger)


def _unpack(events: list[Ints]) -> tuple[Ints, Ints, Ints]:
    """Sort events, and keep one for each person and second."""
    packed = np.sort(np.concatenate(events))
    packed = packed[np.diff(packed >> _TRIGGER_BITS, prepend=-1) > 0]
    moment = packed >> _TRIGGER_BITS
    second = (moment & (2**_TIME_BITS - 1)) - DAY_S
    return moment >> _TIME_BITS, second, packed & (2**_TRIGGER_BITS - 1)
