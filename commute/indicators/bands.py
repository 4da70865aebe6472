"""How commuters divide by distance, by time, and by when they leave home."""

import numpy as np
import pandas as pd

from commute.columns import BAND
from commute.indicators.figures import Table, figures_of, with_whole
from commute.indicators.sets import Sets
from commute.support.arrays import Bools

# For each table: the value, its unit, and the edges of its bands. NaN is no upper edge.
_BANDS = {
    "distance_bands": ("km", "km", (0, 1, 2, 3, 5, 7.5, 10, 15, 20, 30, np.nan)),
    "time_bands": ("commute_min", "min", (0, 15, 30, 45, 60, 75, 90, np.nan)),
    "departures": ("leaves_min", "min", tuple(range(0, 24 * 60 + 1, 15))),
}


def band_tables(people: pd.DataFrame, inside: Bools, *, weighted: bool) -> dict[str, Table]:
    """Count the city's commuters in bands.

    A length or a time at an edge lies in the lower band, as in "within 5 km". A departure at 08:00
    lies in the quarter hour that begins then.
    """
    tables = {}
    for name, (column, unit, edges) in _BANDS.items():
        values = np.asarray(people.get(column, np.nan), np.float64)
        row = np.flatnonzero(inside & people["commutes"] & ~np.isnan(values))
        if not len(row):
            continue
        band = np.searchsorted(
            edges[1:-1], values[row], "right" if name == "departures" else "left"
        )
        size = len(edges) - 1
        figures = figures_of(people, Sets.of(size, row, band), BAND, weighted=weighted)
        whole = figures_of(people, Sets.of(1, row, 0), BAND, weighted=weighted)
        labels = {f"from_{unit}": edges[:-1], f"to_{unit}": edges[1:]}
        tables[name] = Table(BAND, labels, with_whole(figures, whole, np.zeros(size, np.int64)))
    return tables
