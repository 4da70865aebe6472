"""Who travels between which zones. Flows too small to show are pooled as `other`."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from commute.columns import CATCHMENT, FLOW, JOBS, RESIDENTS
from commute.geo.zones import Zones
from commute.indicators.figures import Members, Table, figures_of, stack, with_whole
from commute.indicators.placing import Placed
from commute.indicators.sets import Sets
from commute.people.table import OTHER, OUTSIDE
from commute.privacy.noise import Noise
from commute.support.arrays import Bools, Ints


def flow_table(people: pd.DataFrame, placed: Placed, noise: Noise, *, weighted: bool) -> Table:
    """Measure each pair of zones. Small flows are pooled by home, and small pools together."""
    row, size = np.flatnonzero(people["commutes"]), len(placed.zones) + 2
    home, work = (_with_outside(zone[row], placed.zones) for zone in (placed.home, placed.work))
    work = np.where(_is_shown(people, row, home * size + work, noise), work, size - 1)
    home = np.where(_is_shown(people, row, home * size + work, noise), home, size - 1)
    number, pairs = pd.factorize(home * size + work, sort=True)
    keys, names = _keys_and_names(placed.zones)
    labels = {}
    for side, zone in zip(("home", "work"), np.divmod(pairs, size), strict=True):
        labels[f"{side}_district"] = keys[zone]
        if not keys.equals(names):
            labels[f"{side}_name"] = names[zone]
    sets = Sets.of(len(pairs), row, number)
    return Table(FLOW, labels, figures_of(people, sets, FLOW, weighted=weighted))


def catchment_table(
    people: pd.DataFrame,
    areas: Sets,
    area_names: Sequence[str],
    levels: Mapping[str, Placed],
    noise: Noise,
    *,
    weighted: bool,
) -> Table:
    """Measure where each area's workers live and its residents work, at every level."""
    tables = []
    for side, who in (("job", JOBS), ("resident", RESIDENTS)):
        row, area = areas.members(who)
        whole = figures_of(people, Sets.of(areas.size, row, area), CATCHMENT, weighted=weighted)
        for level, placed in levels.items():
            size = len(placed.zones) + 2
            zone = _with_outside((placed.home if side == "job" else placed.work)[row], placed.zones)
            zone = np.where(_is_shown(people, row, area * size + zone, noise), zone, size - 1)
            number, pairs = pd.factorize(area * size + zone, sort=True)
            figures = figures_of(
                people, Sets.of(len(pairs), row, number), CATCHMENT, weighted=weighted
            )
            keys, names = _keys_and_names(placed.zones)
            labels = {
                "area": np.asarray(area_names, object)[pairs // size],
                "side": np.full(len(pairs), side),
                "level": np.full(len(pairs), level),
                "zone": keys[pairs % size],
                "name": names[pairs % size],
            }
            tables.append(Table(CATCHMENT, labels, with_whole(figures, whole, pairs // size)))
    return stack(tables)


def _with_outside(zone: Ints, zones: Zones) -> Ints:
    return zone.astype(np.int64) % (len(zones) + 1)


def _keys_and_names(zones: Zones) -> tuple[pd.Index, pd.Index]:
    keys, names = (
        pd.Index([*zones.table[c], OUTSIDE, OTHER], "str") for c in ("district", "label")
    )
    return keys, names


def _is_shown(people: pd.DataFrame, row: Ints, flow: Ints, noise: Noise) -> Bools:
    number, flows = pd.factorize(flow)
    counted = Members(people, len(flows), row, number).count
    return np.asarray(noise.shows(counted.count, counted.key)[number])
