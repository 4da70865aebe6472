"""Read all that the config says about the city, so that a mistake in it shows early."""

from typing import TypeVar

from commute.config.model import Config, Districts, Roads
from commute.errors import Doubt, InputError
from commute.geo.geography import DISTRICTS, Census, Geography, Router, config_key, find_core
from commute.geo.projection import Projection
from commute.geo.zones import NEARBY_DEGREES, Zones
from commute.reading.stations import read_stations
from commute.reading.zones.census import read_census
from commute.reading.zones.polygons import read_zones
from commute.support.arrays import Floats

Part = TypeVar("Part")


def read_geography(config: Config) -> Geography:
    """Read the districts, levels, areas, census, stations and roads."""
    doubts: list[Doubt] = []

    def noted(read: tuple[Part, list[Doubt]]) -> Part:
        doubts.extend(read[1])
        return read[0]

    def read(section: Districts, key: str) -> Zones:
        return noted(read_zones(section, config.crs, key=key, may_overlap=key == "areas"))

    levels = {
        name: (section.grid_m or read(section, config_key(name))) if section else None
        for name, section in {DISTRICTS: config.districts, **config.levels}.items()
    }
    areas = read(config.areas, "areas") if config.areas else None
    drawn = {name: zones for name, zones in levels.items() if isinstance(zones, Zones)}
    if districts := drawn.get(DISTRICTS):
        find_core(config.core, districts, areas)
        for key, zones in {**{config_key(n): z for n, z in drawn.items()}, "areas": areas}.items():
            if zones:
                _check_same_city(zones, districts, key)
    return Geography(
        levels,
        areas,
        config.core,
        Census(*read_census(config.census, drawn)) if config.census else None,
        noted(read_stations(config.stations)) if config.stations else None,
        _read_roads(config.roads, districts, doubts) if config.roads else None,
        config.crs,
        doubts,
    )


def _check_same_city(zones: Zones, districts: Zones, key: str) -> None:
    mine, theirs = zones.table.total_bounds, districts.table.total_bounds
    if (mine[:2] > theirs[2:] + NEARBY_DEGREES).any() or (
        mine[2:] < theirs[:2] - NEARBY_DEGREES
    ).any():
        raise InputError(
            f"{key}: these polygons lie far from the districts. Check that {key}.path is of the "
            "same city, and that longitude and latitude are not swapped."
        )


def _read_roads(roads: Roads, districts: Zones | None, doubts: list[Doubt]) -> Router | float:
    """Without districts, the plane is chosen by the people, and the network must wait for them."""
    if roads.detour:
        return roads.detour
    from commute.geo.routes import Network, road_km
    from commute.reading.roads import read_roads

    def read(projection: Projection) -> Network:
        network, found = read_roads(roads, projection)
        doubts.extend(doubt for doubt in found if doubt not in doubts)
        return network

    network = read(districts.projection) if districts else None

    def route(projection: Projection, home_xy: Floats, work_xy: Floats) -> Floats:
        return road_km(read(projection) if network is None else network, home_xy, work_xy)

    return route
