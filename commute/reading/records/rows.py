"""The internal rows that every form of input becomes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MICRODEGREES = 1_000_000


@dataclass(frozen=True)
class Rows:
    """Valid records, in no particular order.

    ``user`` is a hash of the id, ``seconds`` counts from 1970-01-01 00:00 on the city's clock,
    and ``lon`` and ``lat`` are WGS-84 microdegrees. ``filler`` marks the rows that only fill out
    a stay, and are therefore not counted as records.
    """

    user: NDArray[np.uint64]
    seconds: NDArray[np.uint32]
    lon: NDArray[np.int32]
    lat: NDArray[np.int32]
    filler: NDArray[np.bool_] | None = None


@dataclass(frozen=True)
class Tracks:
    """Whole people: person ``i`` has rows ``starts[i]:starts[i + 1]``, in rising time.

    Nobody has two rows in one second. Units are those of `Rows`.
    """

    user: NDArray[np.uint64]
    starts: NDArray[np.int64]
    seconds: NDArray[np.uint32]
    lon: NDArray[np.int32]
    lat: NDArray[np.int32]
