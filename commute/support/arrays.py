"""Short names for the array types, and a way to work on long arrays in little memory."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Scalar = TypeVar("Scalar", bound=np.generic)

_PART_ROWS = 1 << 16


def by_parts(
    function: Callable[..., NDArray[Scalar]], *columns: NDArray[Any], rows: int = _PART_ROWS
) -> NDArray[Scalar]:
    """Give `function(*columns)`, for a function of each row alone, with short temporary arrays.

    >>> int(by_parts(np.add, np.arange(100_000), np.ones(100_000, int)).sum())
    5000050000
    """
    first = function(*(column[:rows] for column in columns))
    result = np.empty((len(columns[0]), *first.shape[1:]), first.dtype)
    result[:rows] = first
    for start in range(rows, len(result), rows):
        part = slice(start, start + rows)
        result[part] = function(*(column[part] for column in columns))
    return result
