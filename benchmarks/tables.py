"""Time the reading of large home-work tables, beside Polars' bare reading of the same file.

    python -m benchmarks.tables [ROWS]

The tables are simulated. Times are CPU seconds, over all threads.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import geopandas as gpd
import numpy as np
import polars as pl
import shapely

from commute.config.model import Anchors, Districts
from commute.people.table import ANCHOR_COLUMNS
from commute.reading.anchors.table import read_anchors
from commute.reading.zones.polygons import read_zones

SIDE = 55  # zones along each side of the city
ZONE_DEGREES = 0.01


def tables(rows: int) -> dict[str, pl.DataFrame]:
    """Make a table of each form."""
    dice = np.random.default_rng(1)
    xy = (dice.random((4, rows)) * SIDE * ZONE_DEGREES + [[120], [30], [120], [30]]).round(6)
    pairs = pl.DataFrame(dict(zip(ANCHOR_COLUMNS, xy, strict=True)))
    count, ids = pl.Series("count", dice.integers(1, 20, rows)), dice.permutation(rows) + 10**14
    places = {"uid": ids // 2, "lon": xy[0], "lat": xy[1], "ptype": ids % 2 + 1}
    ends = dict(zip(("home", "work"), dice.integers(0, SIDE**2, (2, rows)), strict=True))
    return {
        "people": pairs.with_columns(uid=ids),
        "counted": pairs.with_columns(count),
        "places": pl.DataFrame(places),
        "zones": pl.DataFrame(ends).with_columns(count),
    }


def cpu_s(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000
    x, y = np.array(np.divmod(np.arange(SIDE**2), SIDE)) * ZONE_DEGREES + [[120], [30]]
    squares = shapely.box(x, y, x + ZONE_DEGREES, y + ZONE_DEGREES)
    polygons = gpd.GeoDataFrame({"name": range(SIDE**2)}, geometry=squares, crs=4326)
    levels = {"districts": read_zones(Districts(path=polygons, datum="wgs84"))[0]}
    with tempfile.TemporaryDirectory() as folder:
        for form, table in tables(rows).items():
            for suffix in ("csv", "parquet"):
                getattr(table, f"write_{suffix}")(path := Path(folder, f"table.{suffix}"))
                bare = cpu_s(partial(getattr(pl, f"read_{suffix}"), path))
                ours = cpu_s(partial(read_anchors, Anchors(path=path, datum="wgs84"), levels))
                print(f"{form:<8} {suffix:<8} {rows:,} rows: {ours:5.1f} s, Polars {bare:4.1f} s")


if __name__ == "__main__":
    main()
