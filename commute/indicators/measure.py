"""From the table of people to all of a study's figures. They are exact, and so private."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from commute.clustering.join import Joined, Side
from commute.columns import CITY, ZONE, Who
from commute.geo.geography import DISTRICTS, Census, Geography
from commute.geo.projection import Projection
from commute.geo.zones import Zones
from commute.indicators.bands import band_tables
from commute.indicators.centres import centre_table
from commute.indicators.distance import radius_km
from commute.indicators.figures import Figure, Members, Table, figures_of
from commute.indicators.flows import catchment_table, flow_table
from commute.indicators.minimum import min_commute
from commute.indicators.placing import SIDES, Located, Placed
from commute.indicators.rail import planned_lines
from commute.indicators.sets import Sets
from commute.privacy.noise import Noise
from commute.support.arrays import Bools, Floats
from commute.support.threads import threads


@dataclass(frozen=True)
class MeasuredZones:
    """Some zones, their indicators, and their flows."""

    zones: Zones
    table: Table
    flows: Table


@dataclass(frozen=True)
class Measured:
    """No writer takes this. `tables` are named as in `Published`, and `sections` in the summary."""

    levels: dict[str, MeasuredZones]
    areas: MeasuredZones | None
    tables: dict[str, Table]
    sections: dict[str, Table]


def measure(
    located: Located, joined: Joined, geography: Geography, noise: Noise, *, weighted: bool
) -> Measured:
    """Measure every set of people. `noise` only decides which flows and centres stand alone."""
    people, districts, stations = located.people, located.districts, geography.stations
    with threads(len(people)) as pool:
        sections = {
            name: pool.submit(_whole_table, people, sets, districts.zones.projection, weighted)
            for name, sets in _wholes(located).items()
        }
        levels = {
            name: pool.submit(_level, name, located, joined, geography.census, noise, weighted)
            for name in located.levels
        }
        areas = pool.submit(_areas, located, geography.areas, noise, weighted)
        centres = pool.submit(_centre_tables, located, joined, noise, weighted)
        bands = pool.submit(band_tables, people, districts.inside, weighted=weighted)
        tables = centres.result() | bands.result()
        if stations is not None and stations["planned"].any():
            tables["lines"] = planned_lines(people, districts.inside, stations, weighted=weighted)
        return Measured(
            {name: each.result() for name, each in levels.items()},
            areas.result(),
            tables,
            {name: each.result() for name, each in sections.items()},
        )


def _wholes(located: Located) -> dict[str, Sets]:
    home, work = located.districts.home, located.districts.work
    commutes = located.people["commutes"].to_numpy()
    wholes = {"city": Sets.one(home >= 0, work >= 0, commutes, stays=home == work)}
    if core := located.core:
        wholes["core"] = Sets.one(core.lives, core.works, commutes, stays=core.lives & core.works)
    return wholes


def _level(
    name: str, located: Located, joined: Joined, census: Census | None, noise: Noise, weighted: bool
) -> MeasuredZones:
    people, placed = located.people, located.levels[name]
    labels: dict[str, Any] = (
        {} if name == DISTRICTS else {"parent": _parents(people, placed, located.districts, noise)}
    )
    if census and census.level == name:
        labels["census_residents"] = census.residents
    flows = flow_table(people, placed, noise, weighted=weighted)
    sets = Sets.of_zones(len(placed.zones), placed.home, placed.work, people["commutes"].to_numpy())
    table = _zone_table(people, sets, placed.zones, labels, weighted)
    if name == DISTRICTS:
        for users, side in (("home_users", joined.home), ("work_users", joined.work)):
            table.figures[users] = _credited(
                getattr(joined, users), table.figures[users], side, people, placed.zones
            )
    return MeasuredZones(placed.zones, table, flows)


def _areas(
    located: Located, areas: Zones | None, noise: Noise, weighted: bool
) -> MeasuredZones | None:
    if not (areas and located.areas):
        return None
    people, keys = located.people, areas.table["district"].tolist()
    return MeasuredZones(
        areas,
        _zone_table(people, located.areas, areas, {}, weighted),
        catchment_table(people, located.areas, keys, located.levels, noise, weighted=weighted),
    )


def _centre_tables(
    located: Located, joined: Joined, noise: Noise, weighted: bool
) -> dict[str, Table]:
    people = located.people
    centres, members = centre_table(people, joined, located, noise, weighted=weighted)
    workers, names = members.only(Who.WORKS), centres.labels["name"]
    flows = catchment_table(people, workers, names, located.levels, noise, weighted=weighted)
    return {"centres": centres, "centre_flows": flows}


def _zone_table(
    people: pd.DataFrame, sets: Sets, zones: Zones, labels: dict[str, Any], weighted: bool
) -> Table:
    keys, names = (zones.table[column].tolist() for column in ("district", "label"))
    labels = {"district": keys, **labels, **({} if names == keys else {"name": names})}
    return Table(ZONE, labels, figures_of(people, sets, ZONE, weighted=weighted))


def _credited(
    count: Floats, direct: Figure, side: Side, people: pd.DataFrame, zones: Zones
) -> Figure:
    """Give the people whom the join credits to each district, with their own keys.

    They are those of the direct count, unless whole centres were credited, as the paper does.
    """
    if (same := np.isclose(count, direct.count, rtol=1e-9)).all():
        return direct
    zone = zones.locate(side.centres)[side.centre] + 1
    key = Members(people, len(zones) + 1, side.row, zone).count.key[1:]
    return Figure.of_count(count, np.where(same, direct.key, key))


def _parents(people: pd.DataFrame, placed: Placed, districts: Placed, noise: Noise) -> Any:
    """Give the district that holds most of each zone's people, or with too few its middle."""
    zone, district = np.r_[placed.home, placed.work], np.r_[districts.home, districts.work]
    anchors, size = np.flatnonzero((zone >= 0) & (district >= 0)), len(districts.zones)
    number, pairs = pd.factorize(
        zone[anchors].astype(np.int64) * size + district[anchors], sort=True
    )
    counted = Members(people, len(pairs), anchors % len(people), number).count
    held = noise.count(counted.count, counted.key)
    middles = placed.zones.table.representative_point()
    parent = districts.zones.locate(districts.zones.projection.forward(middles.x, middles.y))
    rising = pairs[held.argsort(kind="stable")][noise.is_enough(np.sort(held))]
    most = pd.Series(rising % size).groupby(rising // size).last()
    parent[most.index] = most
    return pd.array([*districts.zones.table["district"], None], "str")[parent]


def _whole_table(people: pd.DataFrame, sets: Sets, projection: Projection, weighted: bool) -> Table:
    """Measure the city or the core, with the figures that only so large a set has."""
    figures = figures_of(people, sets, CITY, weighted=weighted)
    commutes, mean = np.zeros(len(people), bool), figures["mean_commute_km"]
    commutes[sets.members(Who.COMMUTES)[0]] = True
    least_km, grid_m, radius = np.nan, None, np.nan
    weight = people["weight"].to_numpy()

    def points(side: str, axes: tuple[str, str], rows: Bools) -> Floats:
        return np.column_stack([people[f"{side}_{axis}"].to_numpy()[rows] for axis in axes])

    if (measured := commutes & people["km"].notna().to_numpy()).any():
        least_km, grid_m = min_commute(
            points("home", ("lon", "lat"), measured),
            points("work", ("lon", "lat"), measured),
            projection,
            weight[measured],
        )
    seen = {side: commutes & people[f"{side}_x"].notna().to_numpy() for side in SIDES}
    if any(rows.any() for rows in seen.values()):
        radius = radius_km(
            np.vstack([points(side, ("x", "y"), rows) for side, rows in seen.items()]),
            np.concatenate([weight[rows] for rows in seen.values()]),
        )
    figures |= {
        # Snapping to a grid may lengthen the best matching.
        "min_commute_km": mean.with_value(np.minimum(least_km, mean.value)),
        "min_commute_grid_m": mean.with_value(grid_m),
        "radius_km": figures.get("expanded_commuters", figures["commuters"]).with_value(radius),
    }
    return Table(CITY, {}, figures)
