"""The paper's anchors: the modal site of each day's work window and of each night."""

import numpy as np
import pandas as pd
import polars as pl

from commute.people.windows import Window, split_windows
from commute.reading.records.rows import MICRODEGREES, Tracks


def daily_anchors(tracks: Tracks, work: Window, sleep: Window) -> pd.DataFrame:
    """Count, for each person, side and site, the days on which it held the most records.

    As in the paper, every day counts and nothing is pooled. Of two sites that tie on a day, the
    one seen first wins. The columns are `user`, `side`, `lon`, `lat` and `days`.
    """
    user = np.repeat(tracks.user, np.diff(tracks.starts))
    time = tracks.seconds.astype("datetime64[s]")
    records = pd.DataFrame({"user": user, "time": time, "lon": tracks.lon, "lat": tracks.lat})
    tables = split_windows(records, work, sleep)

    def modes(side: str, table: pd.DataFrame) -> pl.LazyFrame:
        return (
            pl.from_pandas(table.drop(columns="time"))
            .with_row_index("row")
            .lazy()
            .group_by("user", "day", "lon", "lat")
            .agg(score=pl.len().cast(pl.Int64) * len(user) - pl.col("row").min())
            .filter(pl.col("score") == pl.col("score").max().over("user", "day"))
            .group_by("user", "lon", "lat")
            .agg(days=pl.len().cast(pl.Int64))
            .select("user", pl.lit(side).alias("side"), "lon", "lat", "days")
        )

    both = pl.concat([modes("home", tables.sleep), modes("work", tables.work)])
    table = both.sort("user", "side", "lon", "lat").collect()
    frame = pd.DataFrame({name: table[name].to_numpy() for name in table.columns})
    return frame.assign(lon=frame["lon"] / MICRODEGREES, lat=frame["lat"] / MICRODEGREES)
