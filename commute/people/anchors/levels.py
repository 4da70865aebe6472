"""How much of each person is seen in each part of the week, against a usual phone.

Phones of one data set may all be quiet at night. That is nobody's absence, so the measure is the
commuters seen at both ends, whose whole day lies inside the data.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.people.anchors.rules import Rules
from commute.people.anchors.timetable import Part
from commute.support.arrays import Floats


@dataclass(frozen=True)
class Levels:
    """The hours seen and the hours that the data holds, each by part and then by person."""

    seen_h: list[NDArray[np.float32]]
    held_h: list[NDArray[np.float32]]
    rate: Floats  # by part: the share of the hours in which a usual phone is seen

    @classmethod
    def measure(cls, people: pd.DataFrame, usual: NDArray[np.bool_] | None, rules: Rules) -> Levels:
        """Measure everybody against the `usual` people, or against every hour if that is None.

        In a town with no usual people, the measure of each part is whoever is seen in it. A part in
        which nobody is seen is then an absence only if the phones report steadily in another.
        """
        seen_h, held_h = (
            [people[part.column(kind)].to_numpy() for part in Part] for kind in ("seen", "held")
        )
        rate = np.ones(len(Part))
        if usual is not None:
            measure = [usual if usual.any() else hours > 0 for hours in seen_h]
            seen, held = (
                np.array([(hours[p] * measure[p]).astype(np.float64).sum() for p in Part])
                for hours in (seen_h, held_h)
            )
            rate = seen / np.where(held > 0, held, 1)
            rate[held == 0] = rate.max() >= rules.steady_level
        return cls(seen_h, held_h, rate)

    def level(self, *parts: Part) -> Floats:
        """Give the share of the usual hours that was seen, or NaN where none are usual.

        It stops at 1: a phone that is busy in one part proves no absence in another.
        """
        seen_h, usual_h = self._sum(parts)
        return np.asarray(np.minimum(seen_h / np.where(usual_h > 0, usual_h, np.nan), 1))

    def missing_h(self, level: Floats, *parts: Part) -> Floats:
        """Give the hours that are missing from these parts, were the person there at that level."""
        seen_h, usual_h = self._sum(parts)
        return level * usual_h - seen_h

    def _sum(self, parts: tuple[Part, ...]) -> tuple[Floats, Floats]:
        """Give the hours seen in these parts, and those that a usual phone would show."""
        seen_h, usual_h = np.zeros((2, len(self.seen_h[0])))
        for part in parts:
            seen_h += self.seen_h[part]
            usual_h += self.held_h[part] * self.rate[part]
        return seen_h, usual_h
