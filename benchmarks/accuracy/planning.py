"""Check levels, areas, the core and rail on Santiago, against a calculation of their own.

    python -m benchmarks.accuracy.planning DATA

The study runs on the diaries' true anchors with exact figures. The check works each figure out
again, one set of people at a time, with GeoPandas' join and geodesic distances.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
from pyproj import Geod

import commute

CORE = ["SANTIAGO", "PROVIDENCIA"]
PRICES = {"per_km": 200, "per_hour": 3000}
DETOUR = 1.3
TOLERANCE = 0.001  # of a figure
RAIL_POINTS = 1.5  # between the records and the true anchors
SIDES = ("home", "work")
EARTH: Any = Geod(ellps="WGS84")

Check = tuple[str, float, float]


def main() -> None:
    folder = Path(sys.argv[1]) / "santiago_diaries"
    truth = pd.read_csv(folder / "truth.csv").rename(columns={"commute_min": "minutes"})
    truth = truth[["user_id", "home_lon", "home_lat", "work_lon", "work_lat", "minutes"]].dropna(
        subset="home_lon"
    )
    comunas = gpd.read_file(folder / "comunas.geojson")[["name", "geometry"]]
    stations = pd.read_csv(folder / "stations.csv")
    stations["planned"] = stations["lat"] < stations["lat"].quantile(0.2)  # for the check's sake
    circles = (
        gpd.GeoSeries.from_xy([-70.65, -70.62], [-33.44, -33.43], crs=4326)
        .to_crs(32719)
        .buffer(2500)
    )
    areas = gpd.GeoDataFrame({"name": ["west", "east"]}, geometry=circles.to_crs(4326))
    common = {"timezone": "America/Santiago", "districts": {"path": comunas, "name": "name"}}
    exact = common | {"anchors": {"path": truth}, "privacy": {"min_count": 1}}
    study = commute.analyse(
        exact
        | {"levels": {"again": {"path": comunas}}, "areas": {"path": areas}, "core": CORE}
        | {"stations": {"path": stations}, "roads": {"detour": DETOUR}, "cost": PRICES}
    )
    checks = pd.DataFrame(
        _checks(study, _commuters(truth, stations), comunas, areas),
        columns=["figure", "found", "expected"],
    ).astype({"found": float})
    wrong = checks[
        ~np.isclose(checks["found"], checks["expected"], TOLERANCE, 1e-9, equal_nan=True)
    ]
    print(f"{len(checks) - len(wrong):,} of {len(checks):,} figures agree within {TOLERANCE:.1%}.")
    if len(wrong):
        print(wrong.head(30).to_string(index=False))

    rail = {"stations": {"path": folder / "stations.csv"}}
    true, found = (
        100 * commute.analyse(config | rail).summary["city"]["rail_share"]
        for config in (exact, common | {"records": {"path": folder / "gsm.parquet"}})
    )
    print(
        f"Rail coverage: {found:.1f}% from the gsm records, and {true:.1f}% from the true anchors."
    )
    sys.exit(len(wrong) > 0 or abs(found - true) > RAIL_POINTS)


def _commuters(truth: pd.DataFrame, stations: pd.DataFrame) -> pd.DataFrame:
    people = truth.dropna(subset="work_lon").reset_index(drop=True)
    people["km"] = (
        EARTH.inv(*people[["home_lon", "home_lat", "work_lon", "work_lat"]].to_numpy().T)[2] / 1000
    )
    for side in SIDES:
        pairs = np.broadcast_arrays(
            *(people[[f"{side}_{axis}"]].to_numpy() for axis in ("lon", "lat")),
            stations["lon"],
            stations["lat"],
        )
        near = EARTH.inv(*pairs)[2] <= 800
        people[f"{side}_today"] = near[:, ~stations["planned"]].any(axis=1)
        people[f"{side}_later"] = near.any(axis=1)
    return people


def _inside(people: pd.DataFrame, zones: gpd.GeoDataFrame, side: str) -> pd.DataFrame:
    """Give a column of flags for each zone."""
    points = gpd.GeoSeries.from_xy(people[f"{side}_lon"], people[f"{side}_lat"], crs=4326)
    return pd.DataFrame({name: points.intersects(shape) for name, shape in zones.to_numpy()})


def _indicators(people: pd.DataFrame) -> dict[str, float]:
    km, minutes = people["km"], people["minutes"].dropna()
    return {
        "mean_km": km.mean(),
        "median_km": km.median(),
        "share_within_5km": (km <= 5).mean(),
        "catchment_km": float(np.quantile(km, 0.8, method="averaged_inverted_cdf"))
        if len(km)
        else np.nan,
        "mean_min": minutes.mean(),
        "share_within_45min": (minutes <= 45).mean(),
        "share_over_60min": (minutes > 60).mean(),
        "mean_road_km": DETOUR * km.mean(),
        "mean_cost": (PRICES["per_km"] * DETOUR * km + PRICES["per_hour"] * minutes / 60).mean(),
        "rail_share": (people["home_today"] & people["work_today"]).mean(),
        "rail_home_share": people["home_today"].mean(),
        "rail_work_share": people["work_today"].mean(),
        "rail_share_planned": (people["home_later"] & people["work_later"]).mean(),
    }


def _radius_km(people: pd.DataFrame) -> float:
    ends = np.vstack([people[[f"{side}_lon", f"{side}_lat"]] for side in SIDES])
    xy = gpd.GeoSeries.from_xy(*ends.T, crs=4326).to_crs(32719).get_coordinates().to_numpy()
    axes, spreads, _ = np.linalg.svd(xy - xy.mean(axis=0), full_matrices=False)
    return float(np.quantile(np.hypot(*axes.T), 0.9, method="inverted_cdf") * spreads[0] / 1000)


def _checks(
    study: Any, people: pd.DataFrame, comunas: gpd.GeoDataFrame, areas: gpd.GeoDataFrame
) -> Iterator[Check]:
    home, work = (_inside(people, comunas, side) for side in SIDES)
    area_home, area_work = (_inside(people, areas, side) for side in SIDES)
    to_core = work[CORE].any(axis=1)
    for table, lives, works in (
        (study.districts, home, work),
        (study.levels["again"].table, home, work),
        (study.areas, area_home, area_work),
    ):
        for zone, row in table.set_index("district").iterrows():
            yield f"{zone} core_share", row["core_share"], to_core[lives[zone]].mean()
            for prefix, members in (("resident_", lives[zone]), ("job_", works[zone])):
                for name, value in _indicators(people[members]).items():
                    yield f"{zone} {prefix}{name}", row[prefix + name], value
    for section, members in (("city", home | work), ("core", (home | work)[CORE])):
        theirs, found = people[members.any(axis=1)], study.summary[section]
        for name, value in (_indicators(theirs) | {"radius_km": _radius_km(theirs)}).items():
            yield (
                f"{section} {name}",
                found.get(name, found.get(name.replace("_", "_commute_"))),
                value,
            )
    for flow in study.area_flows.query("zone != 'outside'").itertuples():
        own, other = (area_work, home) if flow.side == "job" else (area_home, work)
        yield (
            f"{flow.area} {flow.side} {flow.zone}",
            flow.share,
            other[flow.zone][own[flow.area]].mean(),
        )
    for flow in study.od.query("home_district != 'outside' != work_district").itertuples():
        minutes = people.loc[home[flow.home_district] & work[flow.work_district], "minutes"]
        yield f"{flow.home_district} to {flow.work_district}", flow.mean_min, minutes.mean()


if __name__ == "__main__":
    main()
