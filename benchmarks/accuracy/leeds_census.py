"""Check the whole study against a census whose answers are known.

The 2011 census flows between Leeds' 107 zones are studied in three forms: as they are published,
from zone to zone; as a counted table at the zones' centroids; and as simulated phones, which are at
the home zone's centroid by night and the work zone's by day. Each must give the census back.

    python -m benchmarks.accuracy.leeds_census DATA

DATA holds `leeds_census`, with `flows.csv`, `centroids.geojson` and `zones.geojson` (UK census, by
way of ITSLeeds/od). COMMUTE_EVAL_DATA may name it instead. The exit status is 1 on a miss.
"""

import argparse
import os
import sys
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pyproj

import commute

# The census's own values, on geodesics between centroids, and the relative error allowed.
TARGETS = {
    "mean_commute_km": (5.980, 0.005),
    "share_within_5km": (0.505, 0.005),
    "min_commute_km": (2.382, 0.02),
}
TOO_CLOSE_KM = 1.0  # one tower's reach: flows this short may be lost
MONDAY = np.datetime64("2011-03-28T00:30")
DAYS = 3
HOURS = np.array([0, 3, 7, 9, 12, 15, 19, 22])
AT_WORK = (HOURS >= 9) & (HOURS < 17)
PAIR = ["home_district", "work_district"]


def read_flows(folder: Path) -> pd.DataFrame:
    """Give the flows between different zones, with the positions of both ends."""
    centroids = gpd.read_file(folder / "centroids.geojson").set_index("geo_code").geometry
    flows = pd.read_csv(folder / "flows.csv").query("geo_code1 != geo_code2")
    home, work = (centroids[flows[end]] for end in ("geo_code1", "geo_code2"))
    ends = [axis.to_numpy() for axis in (home.x, home.y, work.x, work.y)]
    return pd.DataFrame(
        {
            "home_district": home.index,
            "work_district": work.index,
            "census": flows["all"].to_numpy(int),
            **dict(zip(("home_lon", "home_lat", "work_lon", "work_lat"), ends, strict=True)),
            "km": pyproj.Geod(ellps="WGS84").inv(*ends)[2] / 1000,
        }
    )


def make_records(flows: pd.DataFrame) -> pd.DataFrame:
    """Give each commuter a phone that is seen eight times on each of three working days."""
    people = flows.loc[flows.index.repeat(flows["census"])]
    times = MONDAY + (24 * np.arange(DAYS)[:, None] + HOURS).ravel().astype("timedelta64[h]")
    at_work = np.tile(AT_WORK, DAYS)
    positions = {
        axis: np.where(at_work, people[[f"work_{axis}"]], people[[f"home_{axis}"]]).ravel()
        for axis in ("lon", "lat")
    }
    users = np.arange(len(people)).repeat(len(times))
    return pd.DataFrame({"user_id": users, "timestamp": np.tile(times, len(people)), **positions})


def holding_zones(folder: Path) -> pd.Series:
    """Name the polygon that holds each centroid. One zone has no polygon of its own."""
    centroids, zones = (
        gpd.read_file(folder / f"{name}.geojson") for name in ("centroids", "zones")
    )
    joined = centroids.sjoin(zones, how="left").set_index("geo_code_left")
    return joined["geo_code_right"].fillna("outside")


def compare_flows(flows: pd.DataFrame, holder: pd.Series, od: pd.DataFrame) -> pd.DataFrame:
    """Set the census beside the study, for each pair of polygons that has a flow in either."""
    pairs = flows.groupby([flows[end].map(holder) for end in PAIR])
    census = pairs.agg({"census": "sum", "km": "min"}).reset_index()
    both = census.merge(od[[*PAIR, "commuters"]], on=PAIR, how="outer")
    return both.fillna({"census": 0, "commuters": 0})


def study_of(folder: Path, **source: object) -> commute.Study:
    """Run a study of the zones with exact figures."""
    zones = {"path": folder / "zones.geojson"}
    return commute.analyse(
        {"timezone": "Europe/London", "districts": zones, "privacy": {"min_count": 1}, **source}
    )


def meets(study: commute.Study, targets: dict[str, tuple[float, float]]) -> bool:
    """Print the city's figures beside their references."""
    city, passed = study.summary["city"], True
    for name, (reference, allowed) in targets.items():
        error = city[name] / reference - 1
        passed &= abs(error) <= allowed
        print(f"{name:<17} {city[name]:.3f}, census {reference:.3f}: {error:+.2%} (±{allowed:.1%})")
    return passed


def check_zone_to_zone(folder: Path) -> bool:
    """The zone with no polygon is outside, and distances run between the polygons' centroids."""
    study = study_of(folder, anchors={"path": folder / "flows.csv", "columns": {"count": "all"}})
    middles = gpd.read_file(folder / "zones.geojson").set_index("geo_code").to_crs(27700).centroid
    flows = pd.read_csv(folder / "flows.csv")
    ends = flows[["geo_code1", "geo_code2"]].set_axis(PAIR, axis=1)
    home, work = (middles.reindex(ends[end]).reset_index(drop=True) for end in PAIR)
    km = home.distance(work) / 1000
    mean_km = np.average(km[km > 0], weights=flows["all"][km > 0])
    ends = ends.where(ends.isin(list(middles.index)), "outside")
    census = flows["all"].groupby([ends[end] for end in PAIR]).sum().drop(("outside", "outside"))
    found = study.od.set_index(PAIR)["commuters"]
    agree = census.sub(found, fill_value=0) == 0
    print(f"{agree.sum():,} of {len(agree):,} flows agree exactly, with {found.sum():,} commuters")
    return meets(study, {"mean_commute_km": (mean_km, 0.005)}) and bool(agree.all())


def check_counted_table(folder: Path) -> bool:
    """The census's own centroids, which are weighted by population, give its own distances."""
    table = read_flows(folder).drop(columns=[*PAIR, "km"])
    study = study_of(folder, anchors={"path": table, "columns": {"count": "census"}})
    return meets(study, TARGETS | {"commuters": (table["census"].sum(), 0)})


def check_phones(folder: Path) -> bool:
    """Every flow must agree, but for those that a tower cannot tell apart."""
    flows = read_flows(folder)
    study = study_of(folder, records={"path": make_records(flows)}, simulated=True)
    print(f"{study.summary['city']['commuters']:,} commuters found of {flows.census.sum():,}")
    passed = meets(study, TARGETS)
    holder = holding_zones(folder)
    for zone, polygon in holder[holder != holder.index].items():
        print(f"The centroid of {zone} lies in {polygon}, so the two cannot be told apart")
    compared = compare_flows(flows, holder, study.od)
    differing = compared[compared["census"] != compared["commuters"]]
    close = differing["km"] <= TOO_CLOSE_KM
    print(f"{len(compared) - len(differing):,} of {len(compared):,} flows agree exactly")
    for title, pairs in (
        ("Too close to tell apart", differing[close]),
        ("Wrong", differing[~close]),
    ):
        print(f"{title}:", "none" if pairs.empty else f"\n{pairs.to_string(index=False)}")
    return passed and bool(close.all())


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare a study with the Leeds census.")
    parser.add_argument("data", nargs="?", type=Path, default=os.getenv("COMMUTE_EVAL_DATA", ""))
    data = parser.parse_args().data
    folder = data if (data / "flows.csv").exists() else data / "leeds_census"
    if not (folder / "flows.csv").exists():
        parser.error("name the folder that holds leeds_census, or set COMMUTE_EVAL_DATA")
    passed = True
    for title, check in (
        ("From zone to zone", check_zone_to_zone),
        ("As a counted table", check_counted_table),
        ("As simulated phones", check_phones),
    ):
        print(f"\n{title}")
        passed &= check(folder)
    print("\nAll targets met" if passed else "\nFAILED")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
