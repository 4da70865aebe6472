"""When simulated phones leave a record."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from commute.people.windows import DAY_S, HOUR_S
from commute.support.arrays import Bools, Ints

PERIODIC_S = 55 * 60  # a phone that has been silent for so long sends a passive update
SESSIONS_A_DAY = 2.8  # the median person's bursts of calls and data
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

_TIME_BITS = 17  # holds a day and one period, so that person and time sort as one number


class Phones:
    """The phones of a group of people. They keep their timers from one day to the next."""

    def __init__(self, rng: np.random.Generator, nocturnal: Bools) -> None:
        n = len(nocturnal)
        self._rng = rng
        self._nocturnal = nocturnal
        self._sessions = SESSIONS_A_DAY * rng.lognormal(0, 0.6, n)
        self._off_at_night = (rng.random(n) < OFF_AT_NIGHT_SHARE) & ~nocturnal
        self._bedtime_s = rng.normal(22.7, 0.6, n) * HOUR_S
        self._off_until_s = self._waking_s(self._off_at_night)
        self._last_s = -rng.integers(1, PERIODIC_S + 1, n)

    def next_day(self) -> tuple[Ints, Ints, Bools]:
        """Give each record's person and second, in that order, and whether it is active."""
        person, second, active = self._with_updates(self._active_events())
        heard = self._heard(person, second)
        return person[heard], second[heard], active[heard]

    def _active_events(self) -> Ints:
        rng = self._rng
        person = np.repeat(np.arange(len(self._sessions)), rng.poisson(self._sessions))
        hour = rng.choice(24, len(person), p=np.divide(RHYTHM, sum(RHYTHM)))
        start_s = (hour + 10 * self._nocturnal[person] + rng.random(len(person))) * HOUR_S
        events = rng.geometric(1 / EVENTS_A_SESSION, len(person))
        second = np.repeat(start_s.astype(int), events) + rng.integers(0, SESSION_S, events.sum())
        return _key(np.repeat(person, events), second % DAY_S)

    def _with_updates(self, events: Ints) -> tuple[Ints, Ints, Bools]:
        """Follow each event, and yesterday's last record, with updates until the next event."""
        keys = np.sort(np.r_[events, _key(np.arange(len(self._last_s)), self._last_s)])
        keys = keys[np.diff(keys, prepend=-1) > 0]
        person, second = keys >> _TIME_BITS, (keys & (2**_TIME_BITS - 1)) - PERIODIC_S
        is_last = np.diff(person, append=-1) != 0
        updates = (np.where(is_last, DAY_S, np.roll(second, -1)) - second - 1) // PERIODIC_S
        self._last_s = (second + updates * PERIODIC_S)[is_last] - DAY_S

        rows = updates + 1
        step = np.arange(rows.sum()) - np.repeat(rows.cumsum() - rows, rows)
        return np.repeat(person, rows), np.repeat(second, rows) + step * PERIODIC_S, step == 0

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


def _key(person: Ints, second: Ints) -> Ints:
    return (person << _TIME_BITS) + second + PERIODIC_S
