"""Score commute times against travel diaries and against our own simulator.

    python -m benchmarks.accuracy.commute_times DATA

DATA holds `santiago_diaries`; COMMUTE_EVAL_DATA may name it instead. Everything runs through the
public API with the default settings. The exit status is 1 when a figure passes its bound.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import polars as pl

from benchmarks.accuracy.evaluate_anchors import data_folder, locate, settings
from commute.simulate.people import make_people
from commute.simulate.records import make_records, make_stays

# The most that each error may be, in minutes or in points.
GOOD = {"mean": 2, "within 45": 3, "over 60": 3, "comunas": 3, "person": 5, "departure": 5}
SIMULATED = {"mean": 2, "departure": 5}
POOR = {"mean": 5}  # unless the times are withheld
COMUNA_COMMUTERS = 60
SANTIAGO = "America/Santiago"
PEOPLE, DAYS, SEED = 4000, 14, 2
SPEEDS = (1, 1.4)  # for true means near 35 and 25 minutes

Case = tuple[str, pd.Series, dict[str, int]]


def errors(records: Any, truth: pd.DataFrame, timezone: str = SANTIAGO) -> pd.Series:
    """Compare the commuters found with their own truth. The errors are NaN if withheld."""
    found = locate(settings(records, timezone)).dropna(subset=["home_lon", "work_lon"])
    truth = truth.reindex(found.index).dropna(subset="commute_min")
    found, true_min = found.loc[truth.index], truth["commute_min"]
    error_min = found["commute_min"] - true_min
    comunas = error_min.groupby(truth.get("comuna", true_min * np.nan)).agg(["mean", "size"])
    return pd.Series(
        {
            "true mean": true_min.mean(),
            "mean": error_min.mean(),
            "within 45": 100 * (found["p_within_45min"] - (true_min <= 45)).mean(),
            "over 60": 100 * (found["p_over_60min"] - (true_min > 60)).mean(),
            "comunas": comunas["mean"][comunas["size"] >= COMUNA_COMMUTERS].abs().mean(),
            "person": error_min.dropna().abs().median(),
            "departure": found["leaves_min"].dropna().median() - truth["leaves_min"].median(),
        }
    )


def read_truth(folder: Path, name: str) -> pd.DataFrame:
    truth = pd.read_csv(folder / ("truth_lte.csv" if name == "lte" else "truth.csv"), index_col=0)
    homes = gpd.GeoSeries.from_xy(truth["home_lon"], truth["home_lat"], crs=4326).to_frame()
    comuna = homes.sjoin(gpd.read_file(folder / "comunas.geojson"))["name"]
    return truth.assign(comuna=comuna[~comuna.index.duplicated()])


def thinned(records: pl.DataFrame, share: float) -> pl.DataFrame:
    return records.filter(np.random.default_rng(0).random(len(records)) < share)


def first_days(records: pl.DataFrame, days: int) -> pl.DataFrame:
    date = pl.col("timestamp").dt.date()
    return records.filter(date < date.min() + pl.duration(days=days))


def on_grid(records: pl.DataFrame, km: float) -> pl.DataFrame:
    """Move each record to the middle of its square, as coarse towers or a wary supplier do."""
    steps = {"lon": km / 92.8, "lat": km / 110.9}
    return records.with_columns((pl.col(axis) / by).round() * by for axis, by in steps.items())


def stretched(stays: pl.DataFrame) -> pl.DataFrame:
    """Let each stay last until the next one starts, as some suppliers do."""
    following = pl.col("start_time").shift(-1).over("user_id")
    return stays.with_columns(end_time=following.fill_null(pl.col("end_time")))


def santiago(folder: Path) -> Iterator[Case]:
    for name in ("beat", "gsm", "gsm_camping", "lte", "stays"):
        path, truth = folder / f"{name}.parquet", read_truth(folder, name)
        yield name, errors(path, truth), GOOD
        if name != "stays":
            yield f"{name}, no trigger", errors(pl.read_parquet(path).drop("trigger"), truth), GOOD

    truth = read_truth(folder, "gsm")
    beat, gsm, calls, stays = (
        pl.read_parquet(folder / f"{name}.parquet") for name in ("beat", "gsm", "calls", "stays")
    )
    periodic = gsm.filter(trigger="periodic")
    poor = {
        "calls": calls,
        "calls, no trigger": calls.drop("trigger"),
        "gsm, periodic alone": periodic,
        "gsm, periodic alone, no trigger": periodic.drop("trigger"),
        "gsm, no area updates": gsm.filter(pl.col("trigger") != "area_update"),
        "beat, periodic alone": beat.filter(trigger="periodic"),
        "gsm, a fifth of the records": thinned(gsm, 0.2),
        "calls, half of them": thinned(calls, 0.5),
        "calls, a fifth of them": thinned(calls, 0.2),
        "gsm, one day": first_days(gsm, 1),
        "beat, three days": first_days(beat, 3),
        "calls, five days": first_days(calls, 5),
        "gsm, 40 people": gsm.filter(pl.col("user_id").is_in(list(truth.index[:40]))),
        "gsm, 1 km grid": on_grid(gsm, 1),
        "gsm, 3 km grid": on_grid(gsm, 3),
        "beat, 6 km grid": on_grid(beat, 6),
        "stays, each up to the next": stretched(stays),
    }
    for name, records in poor.items():
        yield name, errors(records, truth), POOR


def own_simulator() -> Iterator[Case]:
    for speed in SPEEDS:
        people = make_people(PEOPLE, SEED, speed=speed)
        made = {
            network: make_records(people, DAYS, SEED, network=network)
            for network in ("gsm", "beat", "lte", "calls")
        }
        for network in ("lte", "gsm"):
            made[f"stays from {network}"] = make_stays(people, DAYS, SEED, network=network)
        for name, records in made.items():
            found = errors(records, people.set_index("user_id"), "Asia/Shanghai")
            yield f"simulator, {name}", found, SIMULATED if name in ("gsm", "beat") else POOR


def main() -> int:
    print(f"{'':<34}", *(f"{name:>9}" for name in ("true mean", *GOOD)))
    failed = False
    for cases in (santiago(data_folder(__doc__) / "santiago_diaries"), own_simulator()):
        for name, found, bounds in cases:
            if np.isnan(found["mean"]) and bounds is POOR:
                print(f"{name:<34}  withheld", flush=True)
                continue
            missed = [key for key, most in bounds.items() if not abs(found[key]) <= most]
            figures = " ".join(f"{value:>9.1f}" for value in found).replace("nan", "   ")
            print(f"{name:<34}", figures, *(f"MISSED: {key}" for key in missed), flush=True)
            failed |= bool(missed)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
