"""The simulated towers, and which of them serves a phone.

A phone is served by the tower nearest to where it seems to be: its position, moved by a shadow
that stays with the place (walls, hills) and by fading that changes from record to record.
"""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from commute.simulate import city
from commute.simulate.city import Points

# Shadow and fading, on each axis, in a city centre. They grow where towers are farther apart.
SHADOW_M = 125
FADING_M = 150
URBAN_SPACING_M = 330
# Now and then a distant tower overshoots.
OVERSHOOT_SHARE = 0.04
OVERSHOOT_FACTOR = 3.2

_BY_HOMES, _BY_JOBS, _RURAL = 16_000, 4500, 9000
_TOWER_SPREAD_M = 400
_SPACING_RANK = 4  # a tower's spacing is the distance to its fourth neighbour


class Towers:
    """Towers that are dense where people live and work, and sparse in the countryside."""

    def __init__(self) -> None:
        rng = np.random.default_rng(3)
        homes, jobs = city.home_plots(), city.job_plots()
        near_people = np.r_[rng.choice(homes.points, _BY_HOMES), rng.choice(jobs.points, _BY_JOBS)]
        near_people += _TOWER_SPREAD_M * city.scatter(rng, len(near_people))
        self.points: Points = np.r_[near_people, city.countryside(rng, _RURAL)]
        self.lon, self.lat = city.to_degrees(self.points)
        self._tree = KDTree(city.as_xy(self.points))
        spacing_m = self._tree.query(city.as_xy(self.points), k=[_SPACING_RANK + 1])[0][:, 0]
        self._range = np.sqrt(np.maximum(spacing_m / URBAN_SPACING_M, 1))

    def nearest(self, points: Points) -> NDArray[np.uint16]:
        """Give the tower nearest to each point."""
        return np.asarray(self._tree.query(city.as_xy(points))[1], np.uint16).reshape(points.shape)

    def serving(self, rng: np.random.Generator, places: Points, draws: int) -> NDArray[np.uint16]:
        """Draw the towers that serve `draws` records at each place, as one row a place."""
        shape = (len(places), draws)
        fading_m = FADING_M * np.where(rng.random(shape) < OVERSHOOT_SHARE, OVERSHOOT_FACTOR, 1)
        offset = SHADOW_M * city.scatter(rng, len(places), 1) + fading_m * city.scatter(rng, *shape)
        return self.nearest(places[:, None] + offset * self._range[self.nearest(places), None])


@cache
def towers() -> Towers:
    """Give the city's towers, which are the same for every seed."""
    return Towers()
