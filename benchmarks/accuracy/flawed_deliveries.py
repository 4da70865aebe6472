"""Check that sound records raise no alarm, and that flaws put into real diaries are mended.

    python -m benchmarks.accuracy.flawed_deliveries DATA

DATA holds the sets of evaluation data, and `cases` lies beside it; COMMUTE_EVAL_DATA may name it
instead. The exit status is 1 when a figure passes its bound, or when a sound set stops the run.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import geopandas as gpd
import numpy as np
import polars as pl
import shapely

import commute
from benchmarks.accuracy.evaluate_anchors import Score, data_folder
from commute.study import Study

Settings = dict[str, Any]

SAMPLE = Path(__file__).parents[2] / "config" / "hangzhou.yaml"
NETWORKS = ("beat", "gsm", "gsm_camping", "lte", "calls", "stays")
ALARMS = {"local_outage", "long_outage", "absent_zones"}
ALARMS |= {"default_position", "misplaced_cell", "twin_sims"}
EXACT = {"privacy": {"min_count": 1, "people": "ids"}}
TIME, ID = pl.col("timestamp"), pl.col("user_id")


def settings(records: Any, timezone: str, zones: Path | None, datum: str = "wgs84") -> Settings:
    districts = {"districts": {"path": zones, "datum": "wgs84"}} if zones else {}
    return {"timezone": timezone, "records": {"path": records, "datum": datum}} | districts | EXACT


def santiago(data: Path, records: Any) -> Settings:
    return settings(records, "America/Santiago", data / "santiago_diaries" / "comunas.geojson")


def sound_sets(data: Path) -> Iterator[tuple[str, Any]]:
    china, hangzhou = "Asia/Shanghai", data / "boundaries" / "hangzhou_wgs84.geojson"
    sample = commute.load_config(SAMPLE)
    exact = sample.privacy.model_copy(update=EXACT["privacy"])
    yield "the sample", sample.model_copy(update={"privacy": exact})
    for name in NETWORKS:
        yield name, santiago(data, data / "santiago_diaries" / f"{name}.parquet")
    yield "simulated_month", settings(data / "simulated_month/records.parquet", china, hangzhou)
    yield "labelled_people", settings(data / "labelled_people/records.parquet", "UTC", None)
    yield "hangzhou_2012", settings(data / "hangzhou_2012/movement.csv", china, hangzhou, "gcj02")
    shenyang = settings(data / "shenyang_day/records.csv", china, None)
    yield "shenyang_day", shenyang | {"calendar": {"workdays": ["2018-10-03"]}}
    clean = data.parent / "cases" / "clean"
    yield "cases/clean", settings(clean / "records.csv", china, clean / "districts.geojson")


def alarms(study: Study) -> dict[str, Any]:
    return {doubt.key: doubt.values for doubt in study.published.doubts if doubt.key in ALARMS}


def counted(study: Study) -> set[str]:
    assert study.people is not None
    return set(study.people.dropna(subset=["home_lon", "work_lon"], how="all")["user_id"])


def no_false_alarm(name: str, config: Any) -> Iterator[Score]:
    """Those lost are the people whom a run with no check on positions would have counted."""
    study = commute.analyse(config)
    yield Score(f"{name}: false doubts {' '.join(alarms(study))}", len(alarms(study)), at_most=0)
    records, lost = study.summary["records"], 0
    dropped = sum(records["dropped"].get(reason, 0) for reason in ALARMS)
    if dropped:
        with patch("commute.stream.reduce.drop_false_positions", lambda a, b, _: (a, b, Counter())):
            lost = len(counted(commute.analyse(config)) - counted(study))
    yield Score(f"{name}: records dropped, %", 100 * dropped / records["used"], at_most=0.2)
    yield Score(f"{name}: people lost", lost, at_most=0)


def with_default_position(records: pl.DataFrame) -> pl.DataFrame:
    unknown = pl.Series(np.random.default_rng(0).random(len(records)) < 0.03)
    return records.with_columns(
        pl.when(unknown).then(pl.col(axis).mean()).otherwise(axis).alias(axis)
        for axis in ("lon", "lat")
    )


def with_misplaced_cells(records: pl.DataFrame) -> pl.DataFrame:
    masts, rng = records.select("lon", "lat").unique().sort("lon", "lat"), np.random.default_rng(0)
    own = np.arange(len(masts))
    placed = masts[np.where(rng.random(len(own)) < 0.03, rng.permutation(own), own)]
    table = masts.with_columns(x=placed["lon"], y=placed["lat"])
    return records.join(table, on=["lon", "lat"]).with_columns(lon="x", lat="y").drop("x", "y")


def flawed_diaries(data: Path, name: str) -> Iterator[Score]:
    """Put each flaw into the first two weeks, and compare the study with that of the sound ones."""
    folder = data / "santiago_diaries"
    day = (TIME.dt.date() - TIME.dt.date().min()).dt.total_days()
    records = pl.read_parquet(folder / f"{name}.parquet").filter(day < 14)
    clean = commute.analyse(santiago(data, records))
    largest = clean.districts.set_index("district")["home_users"].idxmax()
    comunas = gpd.read_file(folder / "comunas.geojson")
    outline = comunas[(comunas == largest).any(axis=1)].union_all()
    inside = pl.Series(shapely.contains_xy(outline, records.select("lon", "lat").to_numpy()))
    for key, flawed in [
        ("default_position", with_default_position(records)),
        ("misplaced_cell", with_misplaced_cells(records)),
        ("local_outage", records.filter(~((day >= 8) & inside))),
    ]:
        study = commute.analyse(santiago(data, flawed))
        yield Score(f"{name}, {key}: that doubt alone", list(alarms(study)) == [key], at_least=1)
        for figure, (found, true) in {
            "mean commute": [s.summary["city"]["mean_commute_km"] for s in (study, clean)],
            f"homes in {largest}": [
                s.districts.set_index("district")["home_users"][largest] for s in (study, clean)
            ],
        }.items():
            yield Score(f"{name}, {key}: {figure}, % off", abs(found / true - 1) * 100, at_most=3)


def twins(data: Path) -> Iterator[Score]:
    """A quarter of the people carry a second SIM on another network, with its own timer."""
    first, second = (
        pl.read_parquet(data / "santiago_diaries" / f"{name}.parquet").cast({"user_id": pl.String})
        for name in ("gsm_camping", "beat")
    )
    second = second.filter(ID.rank("dense") % 4 == 0).with_columns(ID + "b")
    study = commute.analyse(santiago(data, pl.concat([first, second], how="vertical_relaxed")))
    share = alarms(study).get("twin_sims", {"share": 0})["share"]
    yield Score("twin SIMs for 25% of people: estimate, %", 100 * share, at_most=30, at_least=18)


def main() -> int:
    data = data_folder(__doc__)
    checks = [no_false_alarm(name, config) for name, config in sound_sets(data)]
    checks += [flawed_diaries(data, name) for name in ("gsm_camping", "lte")]
    missed = 0
    for scores in (*checks, twins(data)):
        for score in scores:
            print(str(score).rstrip(), flush=True)
            missed += not score.met
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
