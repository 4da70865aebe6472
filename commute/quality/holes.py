"""Name the zones that the records lack, for some days or altogether."""

import numpy as np
import pandas as pd
import shapely

from commute.errors import Doubt, Gravity
from commute.geo.zones import Zones
from commute.indicators.placing import Located
from commute.privacy.noise import Noise
from commute.quality.dates import join_some, name_days

_NAMED_SHARE = 0.04  # of an outage; a square on a border puts less into the next zone
_ABSENT_SHARE = 0.05  # of the expected anchors; towers across the border leave a few
_EXPECTED_ANCHORS = 40  # fewer may be missing by chance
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
    """A zone is absent if it has next to none of the anchors that its neighbours suggest.

    A zone larger than its neighbour is expected to hold no more, since it may be mountains.
    """
    placed, zones = located.districts, located.districts.zones
    anchors = np.zeros(len(zones))
    for zone in (placed.home, placed.work):
        count, key = (
            np.bincount(zone + 1, located.people[name], len(zones) + 1)[1:]
            for name in ("count", "key")
        )
        anchors += noise.count(count, key)

    boxes = shapely.envelope(zones.table.geometry.to_numpy())
    [thin] = np.nonzero(anchors < _ABSENT_SHARE * anchors.max())
    own, neighbour = shapely.STRtree(boxes).query(boxes[thin], "dwithin", _NEIGHBOUR_DEGREES)
    own, area = thin[own], shapely.area(zones.table.geometry.to_numpy())
    suggested = anchors[neighbour] * np.minimum(area[own] / area[neighbour], 1)
    peopled = (anchors[neighbour] >= _EXPECTED_ANCHORS) & (own != neighbour)
    expected = pd.Series(suggested[peopled]).groupby(own[peopled]).median()
    absent = (expected >= _EXPECTED_ANCHORS) & (anchors[expected.index] < _ABSENT_SHARE * expected)
    names = zones.table["label"].iloc[expected.index[absent]].tolist()
    return [Doubt("absent_zones", Gravity.GRAVE, {"names": join_some(names)})] if names else []
