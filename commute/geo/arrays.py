"""Array types, and the merging of equal positions."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def distinct_positions(x: Floats, y: Floats) -> tuple[Floats, Floats, Ints]:
    """Give each position once, in order of appearance, and each row's place among them.

    >>> distinct_positions(np.array([5.0, 1.0, 5.0]), np.array([2.0, 2.0, 2.0]))[2].tolist()
    [0, 1, 0]
    """
    import pandas as pd

    pairs = np.empty(len(x), np.complex128)
    pairs.real, pairs.imag = x, y
    rows, distinct = pd.factorize(pairs, use_na_sentinel=False)
    return distinct.real.copy(), distinct.imag.copy(), rows
