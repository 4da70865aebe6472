"""Name the zones that the records lack, for some days or altogether."""

import numpy as np
import pandas as pd
import shapely

from commute.errors import Doubt, Gravity
from commute.geo.zones import Zones
from commute.indicators.placing import Located
from commute.people.table import Status
from commute.privacy.noise import Noise
from commute.quality.dates import join_some, name_days
from commute.support.arrays import Bools, Floats

_NAMED_SHARE = 0.04  # of an outage; a square on a border puts less into the next zone
_ABSENT_SHARE = 0.05  # of the expected anchors; towers across the border leave a few
_EXPECTED_ANCHORS = 40  # fewer may be missing by chance
_CROSSING_SHARE = 0.015  # of a neighbour's anchors; quiet phones make fewer seem to cross
_MAJOR_SHARE = 0.02  # of all anchors; beside a zone with fewer, the city may simply end
_FEWEST_CROSSING = 5
_NEIGHBOUR_DEGREES = 0.002  # outlines that should touch may lie some 200 m apart


def name_holes(located: Located, outages: pd.DataFrame | None, noise: Noise) -> list[Doubt]:
    """Give the doubts about absent districts, and about the places of `Observed.outages`."""
    zones = located.districts.zones
    doubts = [] if zones.is_grid else _absent(located, noise)
    if outages is not None and len(outages):
        is_long = outages["is_long"]
        doubts += _silent(outages[is_long], zones, "long_outage", Gravity.GRAVE)
        doubts += _silent(outages[~is_long], zones, "local_outage", Gravity.CAUTION)
    return doubts


def _silent(places: pd.DataFrame, zones: Zones, key: str, gravity: Gravity) -> list[Doubt]:
    days: dict[int, set[int]] = {}
    for (first, last), own in places.groupby(["first_day", "last_day"]):
        zone = zones.locate(zones.projection.forward(own["lon"], own["lat"]))
        weight = np.bincount(zone + 1, own["weight"])
        for named in np.flatnonzero(weight[1:] >= min(_NAMED_SHARE * weight.sum(), weight.max())):
            days.setdefault(int(named), set()).update(range(first, last + 1))
    labels = zones.table["label"].tolist()
    names = [f"{labels[zone]} ({name_days(sorted(days[zone]))})" for zone in sorted(days)]
    return [Doubt(key, gravity, {"names": join_some(names)})] if names else []


def _absent(located: Located, noise: Noise) -> list[Doubt]:
    """A zone is absent if it has next to no anchors, although a neighbour has many.

    It may be mountains, or the data may thin out. So that neighbour's people must commute out of
    sight, or else every neighbour must be a major part of the city.
    """
    placed, zones, people = located.districts, located.districts.zones, located.people

    def tally(who: Bools) -> Floats:
        """Count their homes and their places by day in each zone."""
        total = np.zeros(len(zones) + 1)
        for zone in (placed.home, placed.work):
            count, key = (
                np.bincount((zone + 1) * who, people[name], len(total)) for name in ("count", "key")
            )
            total += noise.count(count, key)
        return total[1:]

    anchors = tally(np.ones(len(people), np.bool_))
    crossing = tally(people["status"].isin([Status.INBOUND, Status.OUTBOUND]).to_numpy())
    shapes = zones.table.geometry.to_numpy()
    [thin] = np.nonzero(anchors < _ABSENT_SHARE * anchors.max())
    own, other = shapely.STRtree(shapes).query(shapes[thin], "dwithin", _NEIGHBOUR_DEGREES)
    own, area = thin[own], shapely.area(shapes)
    suggested = anchors[other] * np.minimum(area[own] / area[other], 1)
    shows = (suggested >= _EXPECTED_ANCHORS) & (anchors[own] < _ABSENT_SHARE * suggested)
    crosses = crossing[other] >= np.maximum(_FEWEST_CROSSING, _CROSSING_SHARE * anchors[other])
    major = max(_EXPECTED_ANCHORS, _MAJOR_SHARE * anchors.sum())
    on_fringe = own[(own != other) & (anchors[other] < major)]
    shows &= crosses | ~np.isin(own, on_fringe)
    names = zones.table["label"].iloc[np.unique(own[shows])].tolist()
    return [Doubt("absent_zones", Gravity.GRAVE, {"names": join_some(names)})] if names else []
