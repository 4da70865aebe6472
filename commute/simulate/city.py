"""The simulated city: real outlines and census totals, with modelled homes and jobs.

Positions are complex numbers, metres east and north of Wulin Square.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import geopandas as gpd
import numpy as np
import shapely
from numpy.typing import NDArray

from commute.support.arrays import Floats

Points = NDArray[np.complex128]

OUTLINES = Path(__file__).with_name("data") / "districts.geojson"
CENSUS_2020 = {
    "上城区": 1_323_467, "拱墅区": 1_120_985, "西湖区": 1_112_992, "滨江区": 503_859,
    "萧山区": 2_011_699, "余杭区": 1_226_673, "临平区": 1_175_841, "钱塘区": 769_150,
    "富阳区": 832_017, "临安区": 634_555, "桐庐县": 453_106, "淳安县": 328_957, "建德市": 442_709,
}  # fmt: skip

_ORIGIN_LON, _ORIGIN_LAT = 120.16, 30.27
_M_PER_LON, _M_PER_LAT = 96_230.0, 110_860.0


class Hub(NamedTuple):
    """A bell of homes and jobs. Both are in thousands, and are this model's own guesses."""

    lon: float
    lat: float
    spread_km: float
    homes: float
    jobs: float

    @property
    def point(self) -> Points:
        """The middle of the bell."""
        return to_points(self.lon, self.lat)


HUBS = {
    "core": Hub(120.165, 30.275, 5.0, 1500, 900),
    "Wulin": Hub(120.162, 30.268, 1.5, 400, 900),
    "Qianjiang New Town": Hub(120.205, 30.250, 1.2, 200, 650),
    "Huanglong": Hub(120.122, 30.280, 1.6, 350, 520),
    "Gongchen Bridge": Hub(120.140, 30.325, 1.9, 330, 330),
    "Sandun": Hub(120.075, 30.315, 1.8, 280, 220),
    "Jiubao": Hub(120.250, 30.320, 2.0, 330, 230),
    "Zhuantang": Hub(120.075, 30.155, 1.6, 130, 80),
    "Binjiang": Hub(120.190, 30.190, 1.8, 430, 560),
    "Xiaoshan": Hub(120.262, 30.180, 2.6, 1100, 340),
    "Century City": Hub(120.248, 30.228, 1.4, 280, 130),
    "Guali": Hub(120.450, 30.190, 2.2, 200, 60),
    "Linpu": Hub(120.245, 30.050, 1.8, 150, 45),
    "Future Sci-Tech City": Hub(120.010, 30.275, 2.4, 560, 330),
    "Liangzhu": Hub(120.075, 30.370, 2.2, 420, 90),
    "Pingyao": Hub(119.955, 30.395, 1.5, 90, 25),
    "Linping": Hub(120.285, 30.415, 2.3, 620, 210),
    "Chongxian": Hub(120.175, 30.405, 1.8, 220, 35),
    "Qiaosi": Hub(120.280, 30.355, 1.4, 220, 35),
    "Xiasha": Hub(120.340, 30.310, 2.2, 500, 330),
    "Yipeng": Hub(120.500, 30.295, 2.6, 200, 80),
    "Fuyang": Hub(119.945, 30.060, 2.1, 470, 190),
    "Xindeng": Hub(119.730, 29.975, 1.2, 80, 25),
    "Lin'an": Hub(119.720, 30.235, 2.0, 350, 120),
    "Yuqian": Hub(119.395, 30.195, 1.0, 50, 12),
    "Tonglu": Hub(119.680, 29.795, 1.7, 270, 80),
    "Fenshui": Hub(119.435, 29.930, 1.0, 50, 12),
    "Qiandaohu": Hub(119.050, 29.610, 1.4, 170, 50),
    "Fenkou": Hub(118.560, 29.430, 0.9, 35, 8),
    "Xin'anjiang": Hub(119.280, 29.480, 1.5, 220, 60),
    "Meicheng": Hub(119.495, 29.545, 1.0, 60, 14),
}
# The countryside, in thousands, over the whole rectangle around the city.
RURAL_HOMES, RURAL_JOBS = 2200, 130
# Nobody lives on West Lake or in the hills behind it: longitude, latitude, radius in metres.
_EMPTY = ((120.140, 30.247, 1500), (120.105, 30.222, 3200))
_VILLAGES = 3000
_VILLAGE_SPREAD_M = 250


@dataclass(frozen=True)
class Plots:
    """Estates or work sites, each with its share of all residents or all jobs."""

    points: Points
    share: Floats


def to_points(lon: Floats | float, lat: Floats | float) -> Points:
    """Turn WGS-84 degrees into the simulator's plane."""
    return np.asarray((lon - _ORIGIN_LON) * _M_PER_LON + 1j * (lat - _ORIGIN_LAT) * _M_PER_LAT)


def to_degrees(points: Points) -> tuple[Floats, Floats]:
    """Turn points into WGS-84 longitudes and latitudes, to six decimals."""
    lon, lat = points.real / _M_PER_LON + _ORIGIN_LON, points.imag / _M_PER_LAT + _ORIGIN_LAT
    return lon.round(6), lat.round(6)


def as_xy(points: Points) -> Floats:
    """Give points as rows of x and y."""
    return np.ascontiguousarray(points).view(np.float64).reshape(-1, 2)


def scatter(rng: np.random.Generator, *shape: int) -> Points:
    """Draw offsets with a standard deviation of one on each axis."""
    return rng.standard_normal((*shape, 2)).view(np.complex128)[..., 0]


def districts() -> gpd.GeoDataFrame:
    """Give the 13 districts: `adcode`, `name`, census `residents` and WGS-84 outlines."""
    table = gpd.read_file(OUTLINES)
    return table.assign(residents=table["name"].map(CENSUS_2020))


@cache
def _outline() -> shapely.Geometry:
    outline = districts().union_all()
    shapely.prepare(outline)
    return outline


def in_city(points: Points) -> NDArray[np.bool_]:
    """Tell which points lie in a district."""
    return np.asarray(shapely.contains_xy(_outline(), *to_degrees(points)))


def countryside(rng: np.random.Generator, n: int) -> Points:
    """Draw points evenly over the rectangle around the city."""
    west, south, east, north = _outline().bounds
    return to_points(rng.uniform(west, east, n), rng.uniform(south, north, n))


def _draw_plots(rng: np.random.Generator, n: int, in_hubs: Floats, rural: float) -> Points:
    lon, lat, spread_km, _, _ = np.array(list(HUBS.values())).T
    villages = countryside(np.random.default_rng(0), _VILLAGES)
    centres = np.r_[to_points(lon, lat), villages]
    spread_m = np.r_[spread_km * 1000, np.full(_VILLAGES, _VILLAGE_SPREAD_M)]
    weight = np.r_[in_hubs, np.full(_VILLAGES, rural / _VILLAGES)]
    chosen = rng.choice(len(centres), n, p=weight / weight.sum())
    points: Points = centres[chosen] + spread_m[chosen] * scatter(rng, n)
    empty = [abs(points - to_points(x, y)) < radius_m for x, y, radius_m in _EMPTY]
    return points[in_city(points) & ~np.stack(empty).any(axis=0)]


@cache
def home_plots() -> Plots:
    """Give the housing estates, weighted so that each district has its census share."""
    homes = np.array([hub.homes for hub in HUBS.values()])
    points = _draw_plots(np.random.default_rng(1), 40_000, homes, RURAL_HOMES)
    lon, lat = to_degrees(points)
    residents = np.zeros(len(points))
    for district in districts().itertuples():
        inside = shapely.contains_xy(district.geometry, lon, lat)
        residents[inside] = district.residents / inside.sum()
    return Plots(points, residents / residents.sum())


@cache
def job_plots() -> Plots:
    """Give the work sites. A few large employers hold many of the jobs."""
    rng = np.random.default_rng(2)
    jobs = np.array([hub.jobs for hub in HUBS.values()])
    points = _draw_plots(rng, 20_000, jobs, RURAL_JOBS)
    size = rng.lognormal(0, 0.8, len(points))
    return Plots(points, size / size.sum())
