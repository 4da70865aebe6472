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
    """The hours seen and the hours that a usual phone would show, each by [part, person]."""

    seen_h: Floats
    usual_h: Floats
    rate: Floats  # by part: the share of the hours in which a usual phone is seen

    @classmethod
    def measure(cls, people: pd.DataFrame, usual: NDArray[np.bool_] | None, rules: Rules) -> Levels:
        """Measure everybody against the `usual` people, or against every hour if that is None.

        In a town with no usual people, the measure of each part is whoever is seen in it. A part in
        which nobody is seen is then an absence only if the phones report steadily in another.
        """
        seen_h, held_h = (
            np.array([people[part.column(kind)] for part in Part], np.float64)
            for kind in ("seen", "held")
        )
        rate = np.ones(len(Part))
        if usual is not None:
            measure = usual if usual.any() else seen_h > 0
            seen, held = (seen_h * measure).sum(axis=1), (held_h * measure).sum(axis=1)
            rate = seen / np.where(held > 0, held, 1)
            rate[held == 0] = rate.max() >= rules.steady_level
        return cls(seen_h, held_h * rate[:, None], rate)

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
        return self.seen_h[list(parts)].sum(axis=0), self.usual_h[list(parts)].sum(axis=0)
