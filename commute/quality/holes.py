"""Name the zones that the records lack, for some days or altogether."""

import numpy as np
import pandas as pd
import shapely

from commute.errors import Doubt, Gravity
from commute.geo.zones import Zones
from commute.people.observed import Observed
from commute.quality.dates import join_some, name_days
from commute.support.arrays import Floats, Ints

_NAMED_SHARE = 0.04  # of an outage; a square on a border puts less into the next zone
_ABSENT_SHARE = 0.05  # of the expected anchors; towers across the border leave a few
_EXPECTED_ANCHORS = 40  # fewer may be missing by chance
_NEIGHBOUR_DEGREES = 0.002  # outlines that should touch may lie some 200 m apart


def name_holes(observed: Observed, zones: Zones) -> list[Doubt]:
    """Give the doubts about absent zones and about local outages."""
    doubts = [] if zones.is_grid else _absent(observed.people, zones)
    if observed.outages is not None and len(observed.outages):
        doubts += _outages(observed.outages, zones)
    return doubts


def _outages(places: pd.DataFrame, zones: Zones) -> list[Doubt]:
    places = places.assign(zone=_locate(zones, places["lon"].to_numpy(), places["lat"].to_numpy()))
    days: dict[int, set[int]] = {}
    for (first, last), own in places.groupby(["first_day", "last_day"]):
        weight = own.groupby("zone")["weight"].sum()
        named = weight >= min(_NAMED_SHARE * weight.sum(), weight.max())
        for zone in weight.index[named & (weight.index >= 0)]:
            days.setdefault(zone, set()).update(range(first, last + 1))
    labels = zones.table["label"].tolist()
    names = [f"{labels[zone]} ({name_days(sorted(days[zone]))})" for zone in sorted(days)]
    return [Doubt("local_outage", Gravity.CAUTION, {"names": join_some(names)})] if names else []


def _absent(people: pd.DataFrame, zones: Zones) -> list[Doubt]:
    """A zone is absent if it has next to none of the anchors that its thinnest neighbour suggests.

    A larger zone is expected to hold no more than that neighbour, since it may be mountains.
    """
    count = people["count"].to_numpy(float) if "count" in people else np.ones(len(people))
    anchors = np.zeros(len(zones))
    for side in ("home", "work"):
        lon, lat = (people[f"{side}_{axis}"].to_numpy(float) for axis in ("lon", "lat"))
        known = ~np.isnan(lon)
        zone = _locate(zones, lon[known], lat[known])
        anchors += np.bincount(zone + 1, count[known], len(zones) + 1)[1:]

    shapes = zones.table.geometry.to_numpy()
    [thin] = np.nonzero(anchors < _ABSENT_SHARE * anchors.max())
    tree = shapely.STRtree(shapes)
    own, neighbour = tree.query(shapely.envelope(shapes[thin]), "dwithin", _NEIGHBOUR_DEGREES)
    own, area = thin[own], shapely.area(shapes)
    suggested = anchors[neighbour] * np.minimum(area[own] / area[neighbour], 1)
    peopled = (anchors[neighbour] >= _EXPECTED_ANCHORS) & (own != neighbour)
    expected = pd.Series(suggested[peopled]).groupby(own[peopled]).median()
    absent = (expected >= _EXPECTED_ANCHORS) & (anchors[expected.index] < _ABSENT_SHARE * expected)
    names = zones.table["label"].iloc[expected.index[absent]].tolist()
    return [Doubt("absent_zones", Gravity.GRAVE, {"names": join_some(names)})] if names else []


def _locate(zones: Zones, lon: Floats, lat: Floats) -> Ints:
    return zones.locate(zones.projection.forward(lon, lat))
