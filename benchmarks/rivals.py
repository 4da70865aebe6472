"""Find homes and workplaces with another tool: `python rivals.py NAME RECORDS.csv`.

The peers run in their own environment, so this file imports nothing from the project. Each
follows its documented method on the passive records, read with the fastest reader that we found
for it. The last line printed is the number of anchors found.
"""

import sys
from pathlib import Path


def baseline(path: str) -> int:
    import duckdb

    query = Path(__file__).with_name("baseline.sql").read_text(encoding="utf-8")
    duckdb.execute(f"CREATE TABLE anchors AS\n{query}", {"path": path})
    return len(duckdb.table("anchors"))


def fastmob(path: str) -> int:
    import polars as pl
    from fastmob import home_location, work_location

    # Four times as fast as letting Polars parse the dates, and twice as fast as pandas.
    time = pl.col("timestamp").str.to_datetime("%Y-%m-%d %H:%M:%S")
    passive = pl.scan_csv(path).filter(pl.col("trigger") == "passive").drop("trigger")
    records = passive.with_columns(time).collect()
    names = {"uid_col": "user_id", "datetime_col": "timestamp", "lng_col": "lon", "lat_col": "lat"}
    homes = home_location(records, start_night=23, end_night=6, **names)
    workplaces = work_location(records, start_work=9, end_work=17, **names)
    return len(homes) + len(workplaces)


def transbigdata(path: str) -> int:
    import pandas as pd
    import transbigdata as tbd

    table = pd.read_csv(path, engine="pyarrow")
    records = table[table["trigger"] == "passive"].drop(columns="trigger")
    del table
    lon, lat = records["lon"], records["lat"]
    grid = tbd.area_to_params([lon.min(), lat.min(), lon.max(), lat.max()], accuracy=500)
    stays, _ = tbd.traj_stay_move(records, grid, col=["user_id", "timestamp", "lon", "lat"])
    columns = ["user_id", "stime", "etime", "LONCOL", "LATCOL"]
    homes = tbd.mobile_identify_home(stays, col=columns, start_hour=6, end_hour=23)
    workplaces = tbd.mobile_identify_work(stays, col=columns, start_hour=9, end_hour=17)
    return len(homes) + len(workplaces)


if __name__ == "__main__":
    tools = {tool.__name__: tool for tool in (baseline, fastmob, transbigdata)}
    print(tools[sys.argv[1]](sys.argv[2]))
