"""Give each row a hash that is the same in any order of the rows, and on every machine."""

import hashlib
from collections.abc import Sequence

import numpy as np
import polars as pl

from commute.reading.strings import Hashes, mix
from commute.support.arrays import Floats, Ints


def hash_rows(marks: Sequence[Ints], ties: Sequence[Floats]) -> Hashes:
    """Hash rows that have no ids: their values, their rank among equal rows, and the whole table.

    Nobody who lacks the table can then work out a row's privacy key. `ties` ranks equal rows.
    """
    values = np.zeros(len(marks[0]), np.uint64)
    for mark in marks:
        values = mix(values + mark.view(np.uint64))
    order = np.argsort(values)
    ranked = values[order]
    repeats = np.r_[False, ranked[1:] == ranked[:-1]]
    if ties and repeats.any():
        equal = np.flatnonzero(repeats | np.roll(repeats, -1))
        by = pl.DataFrame([ranked[equal], *(tie[order[equal]] for tie in ties)], orient="col")
        order[equal] = order[equal][by.select(pl.arg_sort_by(by.columns)).to_series().to_numpy()]
    at = np.arange(len(order), dtype=np.uint64)
    rank = at - np.maximum.accumulate(np.where(repeats, 0, at))
    digest = hashlib.sha256(ranked.astype("<u8", copy=False).data).digest()
    values[order] = mix(mix(ranked + rank) ^ np.uint64(int.from_bytes(digest[:8])))
    return values
