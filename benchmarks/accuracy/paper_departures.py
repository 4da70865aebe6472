"""Measure what each step of the paper does where the default method departs from it.

    python -m benchmarks.accuracy.paper_departures [DATA]

DATA (or COMMUTE_EVAL_DATA) holds `cluster_sets` and `labelled_people`, and adds two figures.
All others come from simulated people. `docs/method.md` discusses them.
"""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import commute
from commute.clustering.paper import cluster_as_paper
from commute.geo.projection import Projection
from commute.geo.zones import Zones
from commute.indicators.ratio import ratio
from commute.simulate.city import districts
from commute.simulate.people import make_people
from commute.support.arrays import Floats

ROOT = Path(__file__).resolve().parents[2]
PEOPLE = 30_000
CENTRAL = "上城|拱墅|西湖|滨江"
RIGHT_M = 1000
ZONES = Zones(districts(), Projection("EPSG:32651"))


def place(table: pd.DataFrame, prefix: str = "") -> Floats:
    return ZONES.projection.forward(table[f"{prefix}lon"], table[f"{prefix}lat"])


def count(xy: Floats) -> Floats:
    return np.bincount(ZONES.locate(xy) + 1, minlength=len(ZONES) + 1)[1:].astype(float)


def sides(people: pd.DataFrame) -> tuple[Floats, Floats]:
    """Give the residents' true homes and workplaces, with home for those who have none."""
    residents = people[people["kind"] != "visitor"]
    homes, jobs = place(residents, "home_"), place(residents, "work_")
    return homes, np.where(np.isnan(jobs), homes, jobs)


def clustering() -> Iterator[str]:
    homes, jobs = sides(make_people(PEOPLE, seed=0))
    deleted = cluster_as_paper(homes)[1] < 0
    emptied = (count(homes[deleted]) > 0.95 * count(homes)).sum()
    yield f"S_i > H deletes {deleted.mean():.0%} of homes, and over 95% in {emptied} districts"
    for n in (100, 1000, 8000):
        draws = [homes[np.random.default_rng(s).choice(len(homes), n, False)] for s in range(5)]
        paper = [cluster_as_paper(xy)[0].k for xy in draws]
        ours = [commute.ImprovedKMeans().fit(xy).n_clusters_ for xy in draws]
        yield f"k for {n} homes: paper {min(paper)}-{max(paper)}, default {min(ours)}-{max(ours)}"
    direct = count(jobs), count(homes)
    for k in (None, 300):
        credited = []
        for xy in (jobs, homes):
            model = commute.ImprovedKMeans(k).fit(xy)
            labels = model.labels_[:, None]
            credited.append(count(np.where(labels < 0, xy, model.cluster_centers_[model.labels_])))
        gap = np.nanmax(np.abs(ratio(*credited) - ratio(*direct)))
        yield f"Uncut clusters (k {k or 'chosen'}): a ratio is off by {gap:.2f}"


def modes(table: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """Give the position with most records for each user, or each user and further keys."""
    counts = table.groupby(["user_id", *keys, "lon", "lat"]).size().sort_values(kind="stable")
    busiest = counts.reset_index().drop_duplicates(["user_id", *keys], keep="last")
    return busiest.set_index("user_id")


def windows(path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    records = pd.read_parquet(path).rename(columns={"timestamp": "time"})
    passive = records[records["trigger"] == "passive"] if "trigger" in records else records
    return commute.split_windows(passive)


def is_right(found: pd.DataFrame, truth: pd.DataFrame, prefix: str = "") -> pd.Series:
    gaps_m = np.hypot(*(place(found) - place(truth, prefix)).T)
    return pd.Series(gaps_m <= RIGHT_M, found.index)


def plain_anchors() -> Iterator[str]:
    truth = pd.read_csv(ROOT / "sample_data" / "truth.csv", index_col="user_id")
    work, sleep = windows(ROOT / "sample_data" / "records.parquet")
    housed = truth.index[truth["kind"] == "visitor"].isin(sleep["user_id"]).mean()
    yield f"The night's mode gives a home to {housed:.0%} of visitors"

    daily = modes(work[work["user_id"].isin(truth.index[truth["kind"] == "commuter"])], "day")
    right = is_right(daily, truth.loc[daily.index], "work_").to_numpy()
    weekdays = right[daily["day"].dt.day_of_week.to_numpy() < 5].mean()
    yield f"A day's mode is the workplace on {right.mean():.0%} of days, {weekdays:.0%} of weekdays"

    central = np.flatnonzero(ZONES.table["name"].str.match(CENTRAL))
    by_day, by_night = (modes(t[np.isin(ZONES.locate(place(t)), central)]) for t in (work, sleep))
    both = by_day.index.intersection(by_night.index)
    cut = ratio(count(place(by_day.loc[both])), count(place(by_night.loc[both])))[central]
    true = ratio(*map(count, sides(truth)[::-1]))[central]
    yield f"Records cut to four central districts: ratios {cut.round(2)}, truly {true.round(2)}"


def whole_studies() -> Iterator[str]:
    config = commute.load_config(ROOT / "config" / "hangzhou.yaml")
    for method in ("paper", "improved"):
        study = commute.analyse(config.model_copy(update={"method": method}))
        empty = (study.districts["home_users"] == 0).sum()
        yield f"The sample, {method}: {empty} districts with no home, {study.summary['clustering']}"


def outside_data(data: Path) -> Iterator[str]:
    sets = sorted(data.glob("cluster_sets/*.data.gz"))
    shares = sorted(np.mean(cluster_as_paper(np.loadtxt(file))[1] < 0) for file in sets)
    yield "S_i > H deletes, of the labelled sets: " + ", ".join(f"{s:.0%}" for s in shares)
    labels = pd.read_csv(data / "labelled_people" / "labels.csv", index_col="user_id")
    jobs = labels[labels["label"] == "work"]
    found = modes(windows(data / "labelled_people" / "records.parquet")[0]).reindex(jobs.index)
    right = is_right(found, jobs).groupby("user_id").any()
    yield f"The daytime mode is a labelled workplace for {right.sum()} of {len(right)} real people"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=os.getenv("COMMUTE_EVAL_DATA"))
    data = parser.parse_args().data
    if data and not (data / "labelled_people").is_dir():
        parser.error("DATA must hold cluster_sets and labelled_people")
    for lines in (
        clustering(),
        plain_anchors(),
        whole_studies(),
        outside_data(data) if data else (),
    ):
        for line in lines:
            print(line, flush=True)


if __name__ == "__main__":
    main()
