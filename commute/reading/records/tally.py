"""Count what was read and dropped."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from commute.people.windows import DAY_S

Sketch = NDArray[np.uint64]

SKETCH_SIZE = 4096  # a share estimated from so many keys has a standard error under 0.008


def sketch(keys: Sketch) -> Sketch:
    """Keep the smallest distinct keys. Of random keys they are a fair sample, in any order."""
    if len(keys) > 16 * SKETCH_SIZE:
        small = _smallest(keys.compress(keys < np.uint64((1 << 64) // len(keys) * 8 * SKETCH_SIZE)))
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
            sketch(np.concatenate([self.hours, other.hours])),
            sketch(np.concatenate([self.passive_hours, other.passive_hours])),
            min(self.earliest_s, other.earliest_s),
            max(self.latest_s, other.latest_s),
        )

    def hours_lost(self) -> float:
        """Give the share of observed working hours that hold no passive record."""
        return (
            float(np.isin(self.hours, self.passive_hours, invert=True).mean())
            if len(self.hours)
            else 0
        )

    def invalid(self) -> dict[str, float]:
        """Give each fault's share of the records that the trigger filter keeps."""
        wanted = self.read - self.dropped.get("not_passive", 0)
        return {
            reason: self.dropped[reason] / wanted for reason in FAULTS if self.dropped.get(reason)
        }


FAULTS = ("malformed", "no_user", "bad_time", "bad_position", "unknown_cell")
