"""Put each counted person's anchors on the plane, and into the zones of every level."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial

import geopandas as gpd
import numpy as np
import pandas as pd

from commute.columns import Who
from commute.geo.geography import DISTRICTS, Geography, config_key, find_core
from commute.geo.polygons import points_in
from commute.geo.projection import FAR_M, Projection
from commute.geo.repeats import without_repeats
from commute.geo.zones import (
    LEAST_SHARE_INSIDE,
    Zones,
    check_overlap,
    grid_zones,
    nearly_all_outside,
)
from commute.indicators.sets import Sets
from commute.privacy.noise import Noise
from commute.support.arrays import Bools, Floats, Ints, by_parts
from commute.support.threads import THREADS, side_by_side

SIDES = ("home", "work")


@dataclass(frozen=True)
class Placed:
    """One level's zones, and each person's two among them. -1 is outside, or never seen."""

    zones: Zones
    home: Ints
    work: Ints

    @cached_property
    def inside(self) -> Bools:
        """Flag the people with a home or a workplace in a zone."""
        return (self.home >= 0) | (self.work >= 0)


@dataclass(frozen=True)
class Core:
    """The central urban area, and who lives and who works in it."""

    zones: gpd.GeoDataFrame
    lives: Bools
    works: Bools


@dataclass(frozen=True)
class Located:
    """The counted people, and where they are. Who has no workplace spends the day at home.

    `people` has gained `home_x`, `home_y`, `work_x` and `work_y`, in projected metres.
    """

    people: pd.DataFrame
    levels: dict[str, Placed]
    areas: Sets | None
    core: Core | None

    @property
    def districts(self) -> Placed:
        return self.levels[DISTRICTS]


def place(people: pd.DataFrame, geography: Geography, noise: Noise) -> Located:
    """Place people in the districts, the levels, the areas and the core."""
    commutes = people["commutes"].to_numpy()
    lon, lat = (
        np.r_[home, np.where(commutes, work, home)]
        for home, work in (
            people[[f"{s}_{axis}" for s in SIDES]].to_numpy().T for axis in ("lon", "lat")
        )
    )
    drawn = geography.levels[DISTRICTS]
    projection = (
        drawn.projection if isinstance(drawn, Zones) else Projection.around(lon, lat, geography.crs)
    )
    lon, lat, rows = without_repeats(lon, lat)
    halves = (np.array_split(axis, THREADS) for axis in (lon, lat))
    project = partial(by_parts, projection.forward)
    xy = np.concatenate(side_by_side(project, *halves, people=len(people)))
    ends = rows.reshape(2, -1)
    people = people.assign(
        **{
            f"{side}_{axis}": xy[end, i]
            for side, end in zip(SIDES, ends, strict=True)
            for i, axis in enumerate("xy")
        }
    )

    def in_level(name: str, given: Zones | float | None) -> Placed:
        zones = given if isinstance(given, Zones) else _grid(people, given, projection, noise, name)
        placed = Placed(zones, *zones.locate_degrees(lon, lat, xy).astype(np.int32)[ends])
        _check_inside(people, placed, name)
        return placed

    placed = side_by_side(in_level, geography.levels, geography.levels.values(), people=len(people))
    levels = dict(zip(geography.levels, placed, strict=True))
    areas = _in_areas(geography.areas, lon[rows], lat[rows], commutes) if geography.areas else None
    core = _core(geography, levels[DISTRICTS], areas) if geography.core else None
    return Located(people, levels, areas, core)


def _grid(
    people: pd.DataFrame, size_m: float | None, projection: Projection, noise: Noise, level: str
) -> Zones:
    xy = np.vstack([people[[f"{side}_x", f"{side}_y"]] for side in SIDES])
    seen = (np.abs(xy) < FAR_M).all(axis=1) & np.r_[np.ones(len(people), bool), people["commutes"]]
    count, key = (np.tile(people[name], 2)[seen] for name in ("count", "key"))

    def tally(square: Ints) -> tuple[Floats, Floats]:
        ends = np.full(len(seen), -1)
        ends[seen] = square
        home, work = ends.reshape(2, -1)
        once = np.r_[np.ones(len(home), bool), work != home][seen]
        anchors, persons = (
            noise.count(np.bincount(square, count * each), np.bincount(square, key * each))
            for each in (1, once)
        )
        return anchors, persons

    return grid_zones(xy[seen], tally, size_m, noise.min_count, projection, config_key(level))


def _check_inside(people: pd.DataFrame, placed: Placed, level: str) -> None:
    """Refuse districts that hold next to nobody. A level may cover a small part of the city."""
    if placed.zones.is_grid or level != DISTRICTS:
        return
    if np.average(placed.inside, weights=people["count"]) < LEAST_SHARE_INSIDE:
        check_overlap(placed.zones, people["home_lon"], people["home_lat"])
        raise nearly_all_outside()


def _in_areas(areas: Zones, lon: Floats, lat: Floats, commutes: Bools) -> Sets:
    """Positions are those of all the homes, and then of all the places by day."""
    n = len(commutes)
    parts: list[tuple[Ints, Ints, Bools, Bools]] = []
    for ends in points_in(areas.table.geometry.to_numpy(), lon, lat):
        row, member = np.unique(ends % n, return_inverse=True)
        lives, works = (np.bincount(member, side, len(row)) > 0 for side in (ends < n, ends >= n))
        parts.append((row, np.full(len(row), len(parts)), lives, works))
    row, number, lives, works = map(np.concatenate, zip(*parts, strict=True))
    return Sets.of(len(areas), row, number, lives=lives, works=works, commutes=commutes[row])


def _core(geography: Geography, districts: Placed, areas: Sets | None) -> Core:
    chosen, chosen_areas = find_core(geography.core, districts.zones, geography.areas)
    outlines = [districts.zones.table[chosen]]
    lives, works = (np.r_[chosen, False][zone] for zone in (districts.home, districts.work))
    if geography.areas and areas:
        outlines.append(geography.areas.table[chosen_areas])
        for flags, who in ((lives, Who.LIVES), (works, Who.WORKS)):
            row, number = areas.members(who)
            flags[row[chosen_areas[number]]] = True
    return Core(pd.concat(outlines, ignore_index=True), lives, works)
