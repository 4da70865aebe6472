"""The paper's anchors: the modal site of each day's work window and of each night."""

import numpy as np
import pandas as pd
import polars as pl

from commute.people.windows import Window
from commute.reading.records.rows import MICRODEGREES, Tracks


def daily_anchors(tracks: Tracks, work: Window, sleep: Window) -> pd.DataFrame:
    """Count, for each person, side and site, the days on which it held the most records.

    As in the paper, every day counts and nothing is pooled. Of two sites that tie on a day, the
    one seen first wins. The columns are `user`, `side`, `lon`, `lat` and `days`.
    """
    user = np.repeat(tracks.user, np.diff(tracks.starts))
    records = pl.DataFrame({"user": user, "lon": tracks.lon, "lat": tracks.lat})

    def modes(side: str, window: Window) -> pl.LazyFrame:
        return (
            records.lazy()
            .with_columns(day=window.day(tracks.seconds))
            .filter(pl.Series(window.holds(tracks.seconds)))
            .group_by("user", "day", "lon", "lat", maintain_order=True)
            .len()
            .group_by("user", "day")
            .agg(pl.col("lon", "lat").get(pl.col("len").arg_max()))
            .group_by("user", "lon", "lat")
            .agg(days=pl.len().cast(pl.Int64))
            .select("user", pl.lit(side).alias("side"), "lon", "lat", "days")
        )

    both = pl.concat([modes("home", sleep), modes("work", work)])
    table = both.sort("user", "side", "lon", "lat").collect()
    frame = pd.DataFrame({name: table[name].to_numpy() for name in table.columns})
    return frame.assign(lon=frame["lon"] / MICRODEGREES, lat=frame["lat"] / MICRODEGREES)
