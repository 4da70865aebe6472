"""Count what was read and dropped."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from commute.people.windows import DAY_S, HOUR_S, Window
from commute.reading.records.rows import Kind
from commute.support.compiled import compiled

Sketch = NDArray[np.uint64]

SKETCH_SIZE = 2048  # a share estimated from so many keys has a standard error under 0.012


def sketch(keys: Sketch) -> Sketch:
    """Keep the smallest distinct keys. Of random keys they are a fair sample, in any order."""
    if len(keys) > 4 * SKETCH_SIZE:
        small = _smallest(keys.compress(keys < np.uint64((1 << 64) // len(keys) * 3 * SKETCH_SIZE)))
        if len(small) == SKETCH_SIZE:
            return small
    return _smallest(keys)


def _smallest(keys: Sketch) -> Sketch:
    ordered = np.sort(keys)
    return ordered.compress(np.append(True, ordered[1:] != ordered[:-1])[: len(keys)])[:SKETCH_SIZE]


def _empty() -> Sketch:
    return np.empty(0, np.uint64)


@dataclass(frozen=True)
class Tally:
    """The records read, and those dropped by reason. Tallies add up in any order."""

    read: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    # The faults among the records that are dropped as `not_passive`.
    active_faults: dict[str, int] = field(default_factory=dict, compare=False)
    # Sketches of the pairs of a person and a working hour, among all records and passive ones.
    hours: Sketch = field(default_factory=_empty, compare=False, repr=False)
    passive_hours: Sketch = field(default_factory=_empty, compare=False, repr=False)
    # The earliest and the latest time of day, on the city's clock.
    earliest_s: int = field(default=DAY_S, compare=False)
    latest_s: int = field(default=0, compare=False)

    def __add__(self, other: Tally) -> Tally:
        return Tally(
            self.read + other.read,
            dict(Counter(self.dropped) + Counter(other.dropped)),
            dict(Counter(self.active_faults) + Counter(other.active_faults)),
            sketch(np.concatenate([self.hours, other.hours])),
            sketch(np.concatenate([self.passive_hours, other.passive_hours])),
            min(self.earliest_s, other.earliest_s),
            max(self.latest_s, other.latest_s),
        )

    def of_all(self) -> Tally:
        """Give the tally of a study that uses every record, passive or not."""
        dropped = Counter(self.dropped) + Counter(self.active_faults)
        del dropped["not_passive"]
        return replace(self, dropped=dict(dropped), active_faults={})

    def has_passive(self) -> bool:
        """Tell whether any record is passive."""
        return self.dropped.get("not_passive", 0) < self.read

    def hours_lost(self) -> float:
        """Give the share of observed working hours that hold no passive record."""
        lost = np.isin(self.hours, self.passive_hours, invert=True)
        return float(lost.mean()) if len(lost) else 0

    def invalid(self) -> dict[str, float]:
        """Give each fault's share of the records that the trigger filter keeps."""
        wanted = self.read - self.dropped.get("not_passive", 0)
        return {
            reason: self.dropped[reason] / wanted for reason in FAULTS if self.dropped.get(reason)
        }


FAULTS = ("malformed", "no_user", "bad_time", "bad_position", "unknown_cell")


def tally_rows(
    user: Sketch, seconds: NDArray[np.uint32], kind: NDArray[np.uint8], work: Window
) -> Tally:
    """Count valid rows."""
    passive = kind == Kind.PASSIVE.value
    keys = np.empty((2, len(user) + 1), np.uint64)
    n_all, n_passive, earliest_s, latest_s = _working_hours(
        user, seconds, passive, work.start_s, work.length_s, *keys
    )
    dropped = {"not_passive": len(user) - int(np.count_nonzero(passive))}
    hours = sketch(keys[0, :n_all]), sketch(keys[1, :n_passive])
    return Tally(len(user), dropped, {}, *hours, earliest_s, latest_s)


@compiled
def _working_hours(
    user: Sketch,
    seconds: NDArray[np.uint32],
    passive: NDArray[np.bool_],
    start_s: int,
    length_s: int,
    keys: Sketch,
    passive_keys: Sketch,
) -> tuple[int, int, int, int]:
    """List a key for each person and working hour, and find the range of the times of day."""
    n_all, n_passive, earliest_s, latest_s = 0, 0, DAY_S, 0
    mix = np.uint64(0x9E3779B97F4A7C15)  # odd, with well-spread bits
    for i in range(len(user)):
        of_day: Any = np.int64(seconds[i] % np.uint32(DAY_S))
        earliest_s, latest_s = min(earliest_s, of_day), max(latest_s, of_day)
        at_work = of_day - start_s + DAY_S * (of_day < start_s) < length_s
        key = (user[i] ^ np.uint64(seconds[i] // np.uint32(HOUR_S)) * mix) * mix
        keys[n_all] = passive_keys[n_passive] = key
        n_all += at_work
        n_passive += at_work & passive[i]
    return n_all, n_passive, earliest_s, latest_s
