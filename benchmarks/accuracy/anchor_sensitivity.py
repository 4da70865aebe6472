"""Move each threshold of the anchor rules by 30% either way, and score every result.

    python -m benchmarks.accuracy.anchor_sensitivity DATA

The exit status is 1 if any move leaves as many people wrong as the best peer does, on
`simulated_month` or on the camping phones of `santiago_diaries`.

The thresholds are no setting of a study, so this calls the anchor stage itself. `cut %` is
the people who count on a wrong side when the records are cut at the edge of four districts.
"""

import dataclasses
import sys
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import shapely

from benchmarks.accuracy.evaluate_anchors import (
    against_labels,
    against_truth,
    central,
    cut,
    data_folder,
)
from commute.config.model import CalendarSettings
from commute.people.anchors.find import find_anchors
from commute.people.anchors.rules import RULES, Rules
from commute.people.anchors.settle import settle
from commute.people.calendar import Calendar, working_days
from commute.people.windows import DAY_S, SLEEP, WORK
from commute.reading.records.rows import MICRODEGREES, Tracks
from commute.simulate.city import districts

BEST_PEER = {"month %": 16.1, "camping %": 17.2}  # people wrong: NOMAD 0.2.0, fastmob 0.3.2
DIARIES = 1000  # of the 4,000, to be quick
FACTORS = (0.7, 1.3)


class Loaded(NamedTuple):
    """A set of records in memory, ready to be judged under many rules."""

    ids: list[str]
    tracks: Tracks
    calendar: Calendar

    def locate(self, rules: Rules) -> pd.DataFrame:
        found = find_anchors(self.tracks, self.calendar, WORK, SLEEP, rules)
        return settle(found, self.calendar, rules)[0].set_axis(self.ids)


def load(records: pl.DataFrame, timezone: str = "Asia/Shanghai") -> Loaded:
    if "trigger" in records.columns:
        records = records.filter(pl.col("trigger").is_in(["passive", "periodic"]))
    records = records.sort("user_id", "timestamp", "lon", "lat")
    records = records.unique(["user_id", "timestamp"], keep="first", maintain_order=True)
    ids, counts = records.group_by("user_id", maintain_order=True).len()
    seconds = records["timestamp"].dt.epoch("s").to_numpy().astype(np.uint32)
    lon, lat = np.rint(records["lon", "lat"].to_numpy().T * MICRODEGREES).astype(np.int32)
    starts = np.concatenate([[0], counts.to_numpy().cumsum(dtype=np.int64)])
    first_day = int(seconds.min()) // DAY_S
    n_days = int(seconds.max()) // DAY_S - first_day + 1
    working, _ = working_days(first_day, n_days, timezone, CalendarSettings())
    tracks = Tracks(np.arange(len(ids), dtype=np.uint64), starts, seconds, lon, lat)
    return Loaded(ids.to_list(), tracks, Calendar(first_day, working, np.ones((n_days, 24), bool)))


def on_wrong_side(found: pd.DataFrame, truth: pd.DataFrame, area: shapely.Geometry) -> float:
    """Give the percentage of those seen whose home, or job, is wrongly in or out of an area."""
    truth = truth.loc[found.index]
    lives, works = (
        shapely.contains_xy(area, truth[f"{side}_lon"], truth[f"{side}_lat"])
        & (truth["kind"] != "visitor")
        for side in ("home", "work")
    )
    works |= lives & truth["work_lon"].isna()
    has_job = found["work_lon"].notna() | (found["status"] == "no_workplace")
    return 100 * float(((found["home_lon"].notna() != lives) | (has_job != works)).mean())


def main() -> int:
    data = data_folder(__doc__)
    records = pl.read_parquet(data / "simulated_month/records.parquet")
    centre = central(districts())
    month, clipped, area = load(records), load(cut(records, centre)), centre.union_all()
    lives = load(pl.read_parquet(data / "labelled_people/records.parquet"), "UTC")
    truth = pd.read_csv(data / "simulated_month/truth.csv", index_col="user_id")
    labels = pd.read_csv(data / "labelled_people/labels.csv")
    diaries = pd.read_csv(data / "santiago_diaries/truth.csv", index_col="user_id")[:DIARIES]
    camps = pl.read_parquet(data / "santiago_diaries/gsm_camping.parquet")
    camping = load(camps.filter(pl.col("user_id").is_in(list(diaries.index))), "America/Santiago")

    def score(rules: Rules) -> tuple[float, ...]:
        wrong = against_truth(month.locate(rules), truth)[0]
        wrong_side = on_wrong_side(clipped.locate(rules), truth, area)
        camping_wrong = against_truth(camping.locate(rules), diaries)[0]
        return wrong, camping_wrong, wrong_side, *against_labels(lives.locate(rules), labels)

    rows = {"the defaults": score(RULES)} | {
        f"{name} x {factor}": score(dataclasses.replace(RULES, **{name: default * factor}))
        for name, default in dataclasses.asdict(RULES).items()
        for factor in FACTORS
    }
    columns = [*BEST_PEER, "cut %", "homes", "workplaces", "no label"]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=columns)
    print(pd.concat([table, table.agg(["min", "max"])]).round(1).to_string())
    return 0 if all(table[name].max() < peer for name, peer in BEST_PEER.items()) else 1


if __name__ == "__main__":
    sys.exit(main())
