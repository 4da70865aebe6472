"""Fill out stays, so that each hour of one is seen like any other record."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from commute.people.windows import HOUR_S
from commute.reading.records.rows import Kind, Rows

_MOST_ROWS = 2_000_000


def fill_stays(stays: Rows, ends: NDArray[np.int64]) -> Iterator[Rows]:
    """Add a filler row at each full hour inside a stay, and one at its last second.

    A row that is not passive keeps its kind, and is not filled out.
    """
    own = np.zeros(len(ends), np.uint8) if stays.kind is None else stays.kind
    starts = stays.seconds.astype(np.int64)
    lasts = np.where(own == Kind.PASSIVE, np.maximum(ends - 1, starts), starts)
    counts = 1 + (lasts // HOUR_S - starts // HOUR_S) + ((lasts > starts) & (lasts % HOUR_S > 0))
    cuts = np.flatnonzero(np.diff(np.cumsum(counts) // _MOST_ROWS)) + 1
    for first, end in zip([0, *cuts], [*cuts, len(counts)], strict=True):
        part = slice(first, end)
        rows = counts[part]
        offsets = np.cumsum(rows) - rows
        hours = np.repeat(starts[part] // HOUR_S - offsets, rows) + np.arange(rows.sum())
        seconds = (hours * HOUR_S).astype(np.uint32)
        seconds[offsets + rows - 1] = lasts[part]
        seconds[offsets] = starts[part]
        kind = np.full(len(seconds), Kind.FILLER, np.uint8)
        kind[offsets + rows - 1] = Kind.STAY_END
        kind[offsets] = np.maximum(own[part], Kind.STAY_START.value)
        lon, lat = stays.lon[part].repeat(rows), stays.lat[part].repeat(rows)
        yield Rows(stays.user[part].repeat(rows), seconds, lon, lat, kind)
