"""Put each counted person's anchors on the plane and into zones."""

import numpy as np
import pandas as pd

from commute.geo.repeats import without_repeats
from commute.geo.zones import Zones
from commute.indicators.distance import NEAR_KM, straight_km
from commute.people.table import ANCHOR_COLUMNS, COMMUTING, COUNTED
from commute.support.arrays import Floats, Ints

DECIMALS = 6  # as in `people.csv`, so that a study made from that file gives the same figures


def place_people(people: pd.DataFrame, zones: Zones) -> pd.DataFrame:
    """Make `Measured.people` from the table of `commute.people.table`."""
    counted = people.loc[people["status"].isin(COUNTED), ["status", *ANCHOR_COLUMNS]]
    counted = counted.round(DECIMALS)
    anchors = [counted[column].to_numpy(np.float64) for column in ANCHOR_COLUMNS]
    commutes = counted["status"].isin(COMMUTING).to_numpy()
    home_xy, home_zone = _place(anchors[0], anchors[1], zones)
    work_xy, work_zone = _place(anchors[2], anchors[3], zones)
    work_xy[~commutes], work_zone[~commutes] = home_xy[~commutes], home_zone[~commutes]
    km = straight_km(*anchors)
    return counted.assign(
        home_x=home_xy[:, 0],
        home_y=home_xy[:, 1],
        work_x=work_xy[:, 0],
        work_y=work_xy[:, 1],
        home_zone=home_zone,
        work_zone=work_zone,
        commutes=commutes,
        km=km,
        within_5km=np.where(np.isnan(km), np.nan, km <= NEAR_KM),
        count=1.0,
        weight=1.0,
        key=0,
    )


def _place(lon: Floats, lat: Floats, zones: Zones) -> tuple[Floats, Ints]:
    some_lon, some_lat, rows = without_repeats(lon, lat)
    xy = zones.projection.forward(some_lon, some_lat)
    return xy[rows], zones.locate(xy)[rows]
