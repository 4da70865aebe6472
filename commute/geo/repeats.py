"""A way not to work on one position many times."""

import numpy as np

from commute.support.arrays import Floats, Ints

_SLOT_BITS = 18  # several slots for each tower of a large city
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def without_repeats(x: Floats, y: Floats) -> tuple[Floats, Floats, Ints]:
    """Give the positions with most repeats left out, and each row's place among them.

    Each hash slot remembers one row, and stands for the rows equal to it. This is several times
    as fast as sorting, and a repeat that slips through costs only time.

    >>> x, y, rows = without_repeats(np.array([5.0, 1.0, 5.0]), np.array([2.0, 2.0, 2.0]))
    >>> len(x), x[rows].tolist()
    (2, [5.0, 1.0, 5.0])
    """
    bits = min(_SLOT_BITS, len(x).bit_length() + 4)
    x_bits, y_bits = x.view(np.uint64), y.view(np.uint64)
    slot = ((x_bits * _MIXERS[0] + y_bits * _MIXERS[1]) >> np.uint64(64 - bits)).view(np.int64)
    rows, remembered = np.arange(len(x)), np.empty(1 << bits, np.int64)
    remembered[slot] = rows
    twin = remembered[slot]
    np.copyto(twin, rows, where=(x_bits[twin] != x_bits) | (y_bits[twin] != y_bits))
    kept = np.flatnonzero(twin == rows)
    rows[kept] = np.arange(len(kept))
    return x[kept], y[kept], rows[twin]
