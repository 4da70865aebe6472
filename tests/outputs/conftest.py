"""Rivertown, which is published by hand, and the same town as the whole pipeline studies it."""

import dataclasses
import os
import shutil

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import commute
from commute.config.model import Config
from commute.errors import Doubt
from commute.privacy.published import Published

NAN = np.nan
# Four squares of 0.1 degrees in a row, from 120.0 E and 30.2 N. The last one is hidden.
DISTRICTS = {
    "home_users": [400, 500, 600, NAN],
    "work_users": [640, 590, 270, NAN],
    "ratio": [1.6, 1.18, 0.45, NAN],
    "balance": ["job_rich", "balanced", "housing_rich", "too_few"],
    "ratio_direct": [1.61, 1.19, 0.46, NAN],
    "resident_commuters": [300, 300, 450, NAN],
    "commuter_jobs": [540, 390, 120, NAN],
    "commuter_ratio": [1.8, 1.3, 120 / 450, NAN],
    "commuter_balance": ["job_rich", "job_rich", "housing_rich", "too_few"],
    "ratio_low": [1.5, 1.1, 0.4, NAN],
    "ratio_high": [1.7, 1.26, 0.5, NAN],
    "commuter_ratio_low": [1.65, 1.21, 0.2, NAN],
    "commuter_ratio_high": [1.95, 1.39, 0.33, NAN],
    "internal_commuters": [200, 120, 120, NAN],
    "inflow": [340, 270, 0, NAN],
    "outflow": [100, 180, 330, NAN],
    "resident_self_containment": [200 / 300, 120 / 300, 120 / 450, NAN],
    "job_self_containment": [200 / 540, 120 / 390, 1, NAN],
    **{
        f"{side}_{measure}": values
        for side in ("resident", "job")
        for measure, values in {
            "mean_km": [4.2, 6.1, 11.3, NAN],
            "median_km": [3.1, 5.0, 9.9, NAN],
            "share_within_5km": [0.7, 0.5, 0.25, NAN],
        }.items()
    },
}
RECORDS = {
    "records": {"read": 90_000, "used": 72_000, "dropped": {"duplicate": 18_000, "bad_time": 0}},
    "windows": {"work": 24_000, "sleep": 21_000},
    "period": {"from": "2018-03-02", "to": "2018-03-03", "days": 2, "working_days": 1},
    "quality": {
        "days": [
            {"date": "2018-03-02", "working": True, "records": 48_000, "people": 1500},
            {"date": "2018-03-03", "working": False, "records": 24_000, "people": 1400},
        ],
        "records_by_hour": [3000] * 24,
        "median_gap_min": 55.0,
    },
}


def _grid(layers):
    """A cell of 8 km with 0.5 people per km², under one of 2 km that fills up hour by hour."""
    rows = []
    for layer in layers:
        people = 40 * (int(layer) + 1) if layer.isdigit() else 480
        rows.append((layer, people, 2000, people / 4, shapely.box(120.04, 30.24, 120.06, 30.26)))
        rows.append((layer, 32, 8000, 0.5, shapely.box(120.02, 30.22, 120.10, 30.30)))
    columns = ["layer", "people", "size_m", "per_km2", "geometry"]
    return gpd.GeoDataFrame(pd.DataFrame(rows, columns=columns), crs=4326)


def _summary(with_records, settings):
    source = {"records" if with_records else "anchors": "input.csv"}
    defaults = {"title": "Rivertown", "timezone": "Asia/Shanghai", "districts": "zones.geojson"}
    config = Config.model_validate(defaults | source | settings)
    return {
        **{key: getattr(config, key) for key in ("title", "simulated", "language", "method")},
        "version": "1.0",
        "crs": "EPSG:32651",
        "settings": config.model_dump(mode="json", by_alias=True),
        **(RECORDS if with_records else {}),
        "people": {
            "seen": 2000,
            "counted": 1500,
            "excluded": {"visitor": 493, "stationary_device": 7, "too_little_data": 0},
            "outside": {"home": 0, "work": 0},
            "status": {"commuter": 1050, "no_workplace": 450, "visitor": 493},
        },
        "city": {
            "commuters": 1050,
            "mean_commute_km": 8.0,
            "median_commute_km": 6.5,
            "share_within_5km": 0.4,
            "min_commute_km": 6.0,
            "excess_commuting": 0.25,
            "resident_self_containment": 440 / 1050,
        },
        "clustering": {},
        "privacy": {
            "min_count": config.privacy.min_count,
            "hidden_share": 0.01,
            "pooled_share": 0.23,
        },
    }


def _rivertown(names=("Harbour", "Midtown", "Orchard", "Hills"), with_records=True, **settings):
    keys = ["a", "b", "c", "d"]
    squares = [shapely.box(120 + i / 10, 30.2, 120.1 + i / 10, 30.3) for i in range(4)]
    hours = ["peak", *(f"{hour:02}" for hour in range(24))] if with_records else []
    flows = [("a", "a", 200), ("b", "a", 180), ("c", "b", 170), ("c", "a", 160), ("a", "b", 100)]
    od = pd.DataFrame([*flows, ("other", "other", 240), ("d", "a", NAN)])
    centres = {
        "kind": ["residential", "employment", "residential"],
        "people": [100, 400, 300],
        "district": ["c", "a", "a"],
        "name": [names[2], names[0], names[0]],
        "lon": [120.25, 120.05, 120.05],
    }
    return Published(
        districts=pd.DataFrame({"district": keys, **DISTRICTS}).convert_dtypes(),
        zones=gpd.GeoDataFrame({"district": keys, "label": names}, geometry=squares, crs=4326),
        od=od.set_axis(["home_district", "work_district", "commuters"], axis=1).assign(mean_km=9.6),
        centres=gpd.GeoDataFrame(
            {**centres, "radius_m": 1500.0, "lat": 30.25},
            geometry=shapely.points(centres["lon"], [30.25] * 3),
            crs=4326,
        ),
        distance_bands=pd.DataFrame(
            {"from_km": [0, 5, 10], "to_km": [5, 10, NAN], "commuters": [420, 525, 105]}
        ).assign(share=[0.4, 0.5, 0.1]),
        grid=_grid(["home", "work", *hours]),
        summary=_summary(with_records, settings),
        doubts=[Doubt("missing_days", values={"names": "2024-03-05"})],
    )


@pytest.fixture(scope="session")
def rivertown():
    """Make the published town. Keyword arguments are config keys."""
    return _rivertown


@pytest.fixture(scope="session")
def with_columns():
    """Change some columns of a published study's districts."""

    def change(published, **columns):
        return dataclasses.replace(published, districts=published.districts.assign(**columns))

    return change


def _squares(path, across, down, names=None):
    """Cut the town into equal zones, from the south-west."""
    width, height, number = 0.4 / across, 0.1 / down, np.arange(across * down)
    west, south = 120 + number % across * width, 30.2 + number // across * height
    table = {"name": names or [f"Zone {n + 1}" for n in number]}
    boxes = shapely.box(west, south, west + width, south + height)
    gpd.GeoDataFrame(table, geometry=boxes, crs=4326).to_file(path)
    return {"path": path, "name": "name", "datum": "wgs84"}


def _commuters(path, people, weight):
    """Homes lie evenly. Half of the people work in the west, and the rest just north of home."""
    random = np.random.default_rng(1)
    home = random.uniform([120.001, 30.201], [120.399, 30.285], (people, 2))
    harbour = random.normal([120.05, 30.25], 0.004, (people, 2))
    work = np.where(np.arange(people)[:, None] % 2, harbour, home + np.array([0, 0.012]))
    km = np.hypot(*((work - home) * [96.2, 110.9]).T)
    table = pd.DataFrame(
        np.hstack([home, work]), columns=["home_lon", "home_lat", "work_lon", "work_lat"]
    )
    table.assign(minutes=10 + 2 * km, **{"weight": weight} if weight else {}).to_csv(
        path, index=False
    )
    return {"path": path, "datum": "wgs84"}


@pytest.fixture(scope="session")
def studied(tmp_path_factory):
    """Study so many people in so many districts, across and down, and give what is published."""

    def study(people, across, down):
        folder = tmp_path_factory.mktemp("town")
        config = {
            "timezone": "Asia/Shanghai",
            "anchors": _commuters(folder / "people.csv", people, None),
            "districts": _squares(folder / "districts.geojson", across, down),
        }
        return commute.analyse(config).published

    return study


@pytest.fixture(scope="session")
def metropolis(tmp_path_factory):
    """4,000 people who stand for 500 each, with times, a level, areas, a core and stations."""
    folder = tmp_path_factory.mktemp("metropolis")
    parks = shapely.box([120.03, 120.23], 30.23, [120.07, 120.27], 30.27)
    areas = gpd.GeoDataFrame({"name": ["Docks", "Farms"]}, geometry=parks, crs=4326)
    areas.to_file(folder / "areas.geojson")
    stations = pd.DataFrame({"lon": 120.05 + np.arange(16) / 100, "lat": 30.25})
    stations.assign(
        name=[f"Stop {n}" for n in range(16)],
        line=["Red"] * 8 + ["Blue"] * 8,
        planned=[False] * 8 + [True] * 8,
    ).to_csv(folder / "stations.csv", index=False)
    names = ["Harbour", "Midtown", "Orchard", "Hills"]
    config = {
        "title": "Metropolis",
        "timezone": "Asia/Shanghai",
        "anchors": _commuters(folder / "people.csv", 4000, 500),
        "districts": _squares(folder / "districts.geojson", 4, 1, names),
        "levels": {"wards": _squares(folder / "wards.geojson", 16, 3)},
        "areas": {"path": folder / "areas.geojson", "name": "name", "datum": "wgs84"},
        "core": ["Harbour"],
        "stations": {"path": folder / "stations.csv", "datum": "wgs84"},
    }
    published = commute.analyse(config).published

    def in_language(language="en"):
        return dataclasses.replace(published, summary=published.summary | {"language": language})

    return in_language


@pytest.fixture(scope="session")
def program():
    """Find a program that a test needs. Only on Windows may a test be skipped for want of one."""

    def find(name):
        path = shutil.which(name)
        if not path and os.name == "nt":
            pytest.skip(f"needs {name} on PATH")
        assert path, f"this test needs {name} on PATH"
        return path

    return find
