"""Score homes and workplaces against labelled data and against our own simulator.

    python -m benchmarks.accuracy.evaluate_anchors DATA

DATA holds the sets of docs/accuracy.md; COMMUTE_EVAL_DATA may name it instead. Everything runs
through the public API with the default settings. The exit status is 1 when a figure passes its
bound.
"""

import argparse
import os
import sys
import tomllib
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd
import polars as pl
import shapely
from numpy.typing import NDArray
from pyproj import Geod

import commute
from commute.simulate.city import districts
from commute.simulate.people import make_people
from commute.simulate.records import make_records

Settings = dict[str, Any]

WRONG_M = 1000
SAME_LABEL_M = 500  # the labelled set's invented positions are 2 km apart
CENTRAL = ("上城", "拱墅", "西湖", "滨江")
# The most people wrong on each network of `santiago_diaries`, in per cent.
NETWORKS = {"beat": 4.0, "gsm": 4.3, "gsm_camping": 5.0, "lte": 5.3, "calls": 6.3, "stays": 2.7}
WITH_WORKPLACE = ("commuter", "night_shift", "worker", "student")
# The doubts that the anchor rules and the calendar can raise.
OWN_DOUBTS = tomllib.loads(
    resources.files("commute.wording").joinpath("en/anchors.toml").read_text("utf-8")
)["doubt"]
PEOPLE, DAYS, SEEDS = 10_000, 14, range(1, 6)
# Real phones make few calls at night: the share of a day's events in each hour is about this.
CALL_RHYTHM = np.array([2, 1, 0.5, 0.3, 0.3, 0.5, 1, 3, 5, *[6] * 11, 5, 5, 4, 3])
CALLS_A_DAY = 4
AWAKE_HOURS = (7, 22)
GPS_SCATTER_DEGREES = 0.0003  # about 30 m


class Score(NamedTuple):
    """A figure, and the bound that it must keep."""

    name: str
    value: float
    at_most: float = np.inf
    at_least: float = -np.inf

    @property
    def met(self) -> bool:
        return self.at_least <= self.value <= self.at_most

    def __str__(self) -> str:
        bounds = {"at most": self.at_most, "at least": self.at_least}
        target = "".join(f"{word} {x:g}" for word, x in bounds.items() if np.isfinite(x))
        return f"{self.name:<72}{self.value:>8.3g}  {target:<14}{'' if self.met else 'MISSED'}"


def settings(records: Any, timezone: str = "Asia/Shanghai", **more: Any) -> Settings:
    return {"timezone": timezone, "records": {"path": records, "datum": "wgs84"}, **more}


def locate(config: Settings) -> pd.DataFrame:
    return commute.locate_people(config).set_index("user_id")


def error_m(found: pd.DataFrame, truth: pd.DataFrame, side: str) -> pd.Series:
    """Give the distance between two tables' anchors, row for row, NaN where either has none."""
    ends = (table[f"{side}_{axis}"] for table in (found, truth) for axis in ("lon", "lat"))
    return pd.Series(Geod(ellps="WGS84").inv(*ends)[2], truth.index)


def against_truth(found: pd.DataFrame, truth: pd.DataFrame) -> tuple[float, float, float]:
    """Give the percentage of people wrong, and the median errors of homes and of workplaces.

    A person is wrong if they are a visitor with a home, or a resident whose home is missing or
    over 1 km off, or whose workplace is missing, over 1 km off or invented.
    """
    found = found.reindex(truth.index)
    home_m, work_m = error_m(found, truth, "home"), error_m(found, truth, "work")
    visits, works = truth["kind"] == "visitor", truth["kind"].isin(WITH_WORKPLACE)
    work_right = np.where(works, work_m <= WRONG_M, found["work_lon"].isna())
    right = np.where(visits, found["home_lon"].isna(), (home_m <= WRONG_M) & work_right)
    return 100 * float((~right).mean()), home_m[~visits].median(), work_m[works].median()


def against_labels(found: pd.DataFrame, labels: pd.DataFrame) -> tuple[int, int, int]:
    """Count the homes right, the workplaces right, and those given to people with no label."""

    def right(side: str) -> int:
        own = labels[labels["label"] == side].set_index("user_id").add_prefix(f"{side}_")
        gap_m = error_m(found.reindex(own.index), own, side)
        return int(gap_m[gap_m <= SAME_LABEL_M].index.nunique())

    unlabelled = ~found.index.isin(labels["user_id"][labels["label"] == "work"])
    return right("home"), right("work"), int(found["work_lon"][unlabelled].notna().sum())


def as_calls(records: pl.DataFrame) -> pl.DataFrame:
    """Thin records to a few a day, mostly in waking hours, as call records are."""
    weight = CALL_RHYTHM[records["timestamp"].dt.hour().to_numpy()]
    days = records.select("user_id", pl.col("timestamp").dt.date()).n_unique()
    chance = weight / weight.sum() * days * CALLS_A_DAY
    kept = records.filter(np.random.default_rng(0).random(len(records)) < chance)
    return kept.drop("trigger", strict=False)


def as_quiet(records: pl.DataFrame) -> pl.DataFrame:
    """Switch every other phone off from 23:00 to 07:00."""
    always_on = pl.col("user_id").rank("dense") % 2 == 0
    return records.filter(always_on | pl.col("timestamp").dt.hour().is_between(*AWAKE_HOURS))


def as_gps(records: pl.DataFrame) -> pl.DataFrame:
    """Scatter the positions, so that no two are equal."""
    east, north = np.random.default_rng(0).normal(0, GPS_SCATTER_DEGREES, (2, len(records)))
    return records.with_columns(pl.col("lon") + east, pl.col("lat") + north)


def crossing(found: pd.DataFrame) -> int:
    return int(found["status"].isin(["inbound", "outbound"]).sum())


def march(first: int, last: int) -> dict[str, str]:
    return {"from": f"2018-03-{first:02}", "to": f"2018-03-{last:02}"}


def santiago_diaries(folder: Path) -> Iterator[Score]:
    for network, most_wrong in NETWORKS.items():
        truth_file = "truth_lte.csv" if network == "lte" else "truth.csv"
        truth = pd.read_csv(folder / truth_file, index_col="user_id")
        config = settings(folder / f"{network}.parquet", "America/Santiago")
        study = commute.analyse({**config, "privacy": {"people": "ids"}})
        assert study.people is not None
        wrong, home_m, work_m = against_truth(study.people.set_index("user_id"), truth)
        doubts = sum(doubt.key in OWN_DOUBTS for doubt in study.published.doubts)
        yield Score(f"santiago_diaries, {network}: people wrong, %", wrong, at_most=most_wrong)
        yield Score(f"santiago_diaries, {network}: median home error, m", home_m, at_most=165)
        yield Score(f"santiago_diaries, {network}: median work error, m", work_m, at_most=130)
        yield Score(f"santiago_diaries, {network}: false doubts", doubts, at_most=0)


def simulated_month(folder: Path) -> Iterator[Score]:
    path, truth = folder / "records.parquet", pd.read_csv(folder / "truth.csv", index_col="user_id")
    wrong, home_m, work_m = against_truth(locate(settings(path)), truth)
    yield Score("simulated_month: people wrong, %", wrong, at_most=6)
    yield Score("simulated_month: median home error, m", home_m, at_most=120)
    yield Score("simulated_month: median work error, m", work_m, at_most=90)
    records = pl.read_parquet(path)
    for name, config, most_wrong in [
        ("first 7 days", settings(path, period=march(1, 7)), 8.5),
        ("Monday to Wednesday", settings(path, period=march(5, 7)), 11.5),
        ("Thursday to Saturday", settings(path, period=march(8, 10)), 11.5),
        ("four events a day", settings(as_calls(records)), 11.5),
        ("half off at night", settings(as_quiet(records)), 9.5),
        ("half off at night, 5 weekdays", settings(as_quiet(records), period=march(5, 9)), 11.5),
    ]:
        found = locate(config)
        wrong = against_truth(found, truth)[0]
        yield Score(f"simulated_month, {name}: people wrong, %", wrong, at_most=most_wrong)
        yield Score(f"simulated_month, {name}: inbound or outbound", crossing(found), at_most=5)
    yield from month_at_the_edge(records, truth)


def month_at_the_edge(records: pl.DataFrame, truth: pd.DataFrame) -> Iterator[Score]:
    """Score the four districts as one, since 1,000 people are too few for a ratio in each."""
    centre = central(districts()).dissolve()
    inside = cut(records, centre)
    for name, config in [
        ("cut", settings(inside)),
        ("cut, Monday to Friday", settings(inside, period=march(5, 9))),
        ("cut, four events a day", settings(cut(as_calls(records), centre))),
        ("cut, half off at night", settings(as_quiet(inside))),
    ]:
        error = worst_ratio_error(config, truth, centre)
        yield Score(f"simulated_month, {name}: ratio error", error, at_most=0.05)


def labelled_people(folder: Path) -> Iterator[Score]:
    labels, path = pd.read_csv(folder / "labels.csv"), folder / "records.parquet"
    records = pl.read_parquet(path)
    for name, source, (homes, workplaces, unlabelled) in [
        ("labelled_people", path, (248, 120, 25)),
        ("labelled_people, as GPS fixes", as_gps(records), (248, 116, 25)),
        ("labelled_people, four events a day", as_calls(records), (246, 112, 28)),
    ]:
        counts = against_labels(locate(settings(source, "UTC")), labels)
        yield Score(f"{name}: homes right, of 250", counts[0], at_least=homes)
        yield Score(f"{name}: workplaces right, of 141", counts[1], at_least=workplaces)
        yield Score(f"{name}: workplaces with no label", counts[2], at_most=unlabelled)


def hangzhou_2012(folder: Path) -> Iterator[Score]:
    path = folder / "movement.csv"
    homes = locate(settings(path))["home_lon"].notna().sum()
    yield Score("hangzhou_2012: people with a home, of 100", homes, at_least=99)
    week = locate(settings(path, period={"from": "2012-08-20", "to": "2012-08-24"}))
    yield Score("hangzhou_2012, 20-24 August: inbound or outbound", crossing(week), at_most=5)


def shenyang_day(folder: Path) -> Iterator[Score]:
    found = locate(settings(folder / "records.csv", calendar={"workdays": ["2018-10-03"]}))
    homes = found["home_lon"].notna().sum()
    yield Score("shenyang_day: people with a home, of 114", homes, at_least=113)


def true_ratios(truth: pd.DataFrame, zones: gpd.GeoDataFrame) -> NDArray[np.float64]:
    """Count with the true positions. Someone with no workplace counts at home on both sides."""
    residents = truth[truth["kind"] != "visitor"]
    homes = residents[["home_lon", "home_lat"]].to_numpy()
    jobs = residents[["work_lon", "work_lat"]].to_numpy()
    jobs = np.where(np.isnan(jobs), homes, jobs)
    counts = [[shapely.contains_xy(z, xy).sum() for z in zones.geometry] for xy in (jobs, homes)]
    return np.asarray(np.divide(counts[0], counts[1]))


def worst_ratio_error(config: Settings, truth: pd.DataFrame, zones: gpd.GeoDataFrame) -> float:
    outlines = {"path": zones, "name": "name", "datum": "wgs84"}
    study = commute.analyse({**config, "districts": outlines, "privacy": {"min_count": 1}})
    ratios = study.districts.set_index("district")["ratio"].loc[zones["name"]].to_numpy(float)
    return float(np.abs(ratios - true_ratios(truth, zones)).max())


def central(city: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    return city[city["name"].str.startswith(CENTRAL)]


def cut(records: pl.DataFrame, zones: gpd.GeoDataFrame) -> pl.DataFrame:
    """Keep the records of the towers inside some zones."""
    towers = records.select("lon", "lat").unique()
    inside = towers.filter(shapely.contains_xy(zones.union_all(), towers.to_numpy()))
    return records.join(inside, on=["lon", "lat"], how="semi")


def own_simulator() -> Iterator[Score]:
    city = districts()
    centre = central(city)
    whole, clipped = [], []
    for seed in SEEDS:
        truth = make_people(PEOPLE, seed)
        records = make_records(truth, DAYS, seed)
        whole.append(worst_ratio_error(settings(records), truth, city))
        clipped.append(worst_ratio_error(settings(cut(records, centre)), truth, centre))
    yield Score("our simulator: worst ratio error, median of five", np.median(whole), at_most=0.03)
    yield Score("our simulator, cut to four districts: likewise", np.median(clipped), at_most=0.05)


def data_folder(description: str | None) -> Path:
    """Read the folder of evaluation data from the command line or the environment."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", nargs="?", type=Path, default=os.getenv("COMMUTE_EVAL_DATA"))
    folder: Path | None = parser.parse_args().data
    if folder is None or not (folder / "simulated_month").is_dir():
        parser.error("name the folder that holds simulated_month, or set COMMUTE_EVAL_DATA")
    return folder


def main() -> int:
    data = data_folder(__doc__)
    checks = (santiago_diaries, simulated_month, labelled_people, hangzhou_2012, shenyang_day)
    sets = [score(data / score.__name__) for score in checks]
    missed = 0
    for scores in (*sets, own_simulator()):
        for score in scores:
            print(str(score).rstrip(), flush=True)
            missed += not score.met
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
