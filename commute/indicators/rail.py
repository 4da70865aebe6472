"""Whom the rail network serves, and whom each planned line would add."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from commute.columns import LINE
from commute.errors import InputError
from commute.indicators.distance import earth_xyz_km
from commute.indicators.figures import Table, figures_of, with_whole
from commute.indicators.sets import Sets
from commute.support.arrays import Bools, Floats
from commute.support.threads import THREADS

REACH_KM = 0.8
FAR_KM = 10  # stations with next to nobody this near belong to another city
LEAST_SHARE_NEAR = 0.01


def rail_values(people: pd.DataFrame, stations: pd.DataFrame) -> dict[str, Floats]:
    """Tell whose home, workplace, and both, lie within 800 m of a station.

    Each is NaN unless both anchors were seen. `rail_planned` takes the planned stations too.
    """
    _check_near(people, stations)
    seen = people[["home_lon", "work_lon"]].notna().all(axis=1).to_numpy()
    ends = _ends(people[seen])
    home, work = _served(ends, stations[~stations["planned"]])
    flags = {"rail": home & work, "rail_home": home, "rail_work": work}
    if stations["planned"].any():
        new_home, new_work = _served(ends, stations[stations["planned"]])
        flags["rail_planned"] = (home | new_home) & (work | new_work)
    values = {name: np.full(len(people), np.nan) for name in flags}
    for name, served in flags.items():
        values[name][seen] = served
    return values


def planned_lines(
    people: pd.DataFrame, inside: Bools, stations: pd.DataFrame, *, weighted: bool
) -> Table:
    """Count the city's commuters whom each planned line alone would bring within reach."""
    lines = stations[stations["planned"]].groupby("line", sort=False, dropna=False)
    measured = inside & people["rail"].notna().to_numpy()
    rows = np.flatnonzero(measured & (people["rail_planned"] > people["rail"]))
    ends = _ends(people.iloc[rows])
    today = people[["rail_home", "rail_work"]].to_numpy()[rows].T > 0
    added = [rows[(today | _served(ends, line)).all(axis=0)] for _, line in lines]
    number = np.repeat(np.arange(len(added)), list(map(len, added)))
    sets = Sets.of(len(added), np.concatenate(added), number)
    figures = figures_of(people, sets, LINE, weighted=weighted)
    city = figures_of(people, Sets.of(1, np.flatnonzero(measured), 0), LINE, weighted=weighted)
    sizes = lines.size()
    labels = {"line": sizes.index.to_numpy(), "stations": sizes.to_numpy()}
    return Table(LINE, labels, with_whole(figures, city, np.zeros(len(added), np.int64)))


def _ends(people: pd.DataFrame) -> Floats:
    return np.array(
        [earth_xyz_km(people[f"{s}_lon"], people[f"{s}_lat"]) for s in ("home", "work")]
    )


def _served(xyz: Floats, stations: pd.DataFrame, reach_km: float = REACH_KM) -> Bools:
    tree = KDTree(earth_xyz_km(stations["lon"], stations["lat"]))
    km, _ = tree.query(xyz, distance_upper_bound=reach_km, workers=THREADS)
    return np.asarray(np.isfinite(km))


def _check_near(people: pd.DataFrame, stations: pd.DataFrame) -> None:
    anchors = _ends(people.iloc[:: len(people) // 10_000 + 1]).reshape(-1, 3)
    if _served(anchors[~np.isnan(anchors[:, 0])], stations, FAR_KM).mean() < LEAST_SHARE_NEAR:
        raise InputError(
            f"stations: next to nobody lives or works within {FAR_KM} km of a station. Check that "
            "stations.path is of this city, and that longitude and latitude are not swapped."
        )
