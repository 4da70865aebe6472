"""The simulated metro. Its lines are invented, and join the city's hubs."""

from __future__ import annotations

from functools import cache

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from commute.simulate import city
from commute.simulate.city import Points

OPEN_LINES = (
    ("Xiaoshan", "Binjiang", "Wulin", "Jiubao", "Xiasha"),
    ("Liangzhu", "Sandun", "Wulin", "Qianjiang New Town", "Century City", "Xiaoshan"),
    ("Future Sci-Tech City", "Huanglong", "Gongchen Bridge", "Jiubao"),
    ("Linping", "Qiaosi", "Jiubao", "Qianjiang New Town", "Binjiang", "Zhuantang"),
    ("Chongxian", "Gongchen Bridge", "core", "Qianjiang New Town"),
)
PLANNED_LINES = (
    ("Future Sci-Tech City", "Sandun", "Gongchen Bridge", "Qiaosi", "Xiasha"),
    ("Fuyang", "Zhuantang", "Xiaoshan", "Xiasha"),
)
STATION_SPACING_M = 1200
_WALK_COST = 8  # a metre between two lines, in metres of riding


def stations() -> pd.DataFrame:
    """Give the simulated stations: `name`, `line`, `planned`, and `lon` and `lat` in WGS-84.

    They are in their order along each line. An interchange has a row for each of its lines.
    """
    lines = []
    for number, hubs in enumerate((*OPEN_LINES, *PLANNED_LINES), 1):
        lon, lat = city.to_degrees(_along(hubs))
        names = [f"Simulated station {number}-{stop + 1}" for stop in range(len(lon))]
        line = {"line": f"Simulated line {number}", "planned": hubs in PLANNED_LINES}
        lines.append(pd.DataFrame({"name": names, **line, "lon": lon, "lat": lat}))
    return pd.concat(lines, ignore_index=True)


def _along(hubs: tuple[str, ...]) -> Points:
    """Put a station at each hub, and evenly between them."""
    corners = shapely.linestrings([city.as_xy(city.HUBS[name].point)[0] for name in hubs])
    x, y = shapely.get_coordinates(shapely.segmentize(corners, STATION_SPACING_M)).T
    return np.asarray(x + 1j * y)


class Metro:
    """The open lines, as a rider uses them."""

    def __init__(self) -> None:
        lines = [_along(hubs) for hubs in OPEN_LINES]
        self._points = np.concatenate(lines)
        self._tree = KDTree(city.as_xy(self._points))
        line = np.repeat(np.arange(len(lines)), [len(points) for points in lines])
        apart_m = abs(self._points[:, None] - self._points)
        track_m = np.r_[0, abs(np.diff(self._points)).cumsum()]
        along_m = np.where(line[:, None] == line, abs(track_m[:, None] - track_m), np.inf)
        # For each first and last station, the best stations to leave one line and join the other.
        nearest = (apart_m[:, :, None] + np.where(np.isinf(along_m), np.inf, 0)).argmin(axis=1)
        onward_m = _WALK_COST * np.take_along_axis(apart_m, nearest, axis=1)
        onward_m += np.take_along_axis(along_m, nearest, axis=0)
        self._leave = (along_m[:, :, None] + onward_m).argmin(axis=1)
        self._join = np.take_along_axis(nearest, self._leave, axis=0)

    def ride(self, origins: Points, destinations: Points) -> Points:
        """Give each ride as a row of four stations: the first, two on the way, and the last.

        The second is where the rider changes lines, if they must.
        """
        on, off = (self._tree.query(city.as_xy(ends))[1] for ends in (origins, destinations))
        change, rejoin = self._leave[on, off], self._join[on, off]
        return np.asarray(self._points[np.column_stack([on, change, (rejoin + off) // 2, off])])


@cache
def metro() -> Metro:
    """Give the city's metro, which is the same for every seed."""
    return Metro()
