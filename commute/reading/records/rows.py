"""The internal rows that every form of input becomes."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

MICRODEGREES = 1_000_000


class Kind(IntEnum):
    """What a row is. Anchors rest on the kinds before `MOVING`, and commute times on all."""

    PASSIVE = 0
    STAY_START = 1
    FILLER = 2  # a full hour inside a stay
    STAY_END = 3  # its last second
    MOVING = 4  # caused by moving, such as a handover
    ACTIVE = 5  # caused by using the phone


def is_filler(kind: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Flag the rows that only fill out a stay, and are therefore not counted as records."""
    filler: NDArray[np.bool_] = (kind == Kind.FILLER.value) | (kind == Kind.STAY_END.value)
    return filler


@dataclass(frozen=True)
class Rows:
    """Valid records, in no particular order.

    ``user`` is a hash of the id, ``seconds`` counts from 1970-01-01 00:00 on the city's clock,
    and ``lon`` and ``lat`` are WGS-84 microdegrees. Without ``kind``, all are passive.
    """

    user: NDArray[np.uint64]
    seconds: NDArray[np.uint32]
    lon: NDArray[np.int32]
    lat: NDArray[np.int32]
    kind: NDArray[np.uint8] | None = None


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
    kind: NDArray[np.uint8] | None = None

    @property
    def filler(self) -> NDArray[np.bool_]:
        return np.zeros(len(self.seconds), bool) if self.kind is None else is_filler(self.kind)

    def where(self, wanted: NDArray[np.bool_]) -> Tracks:
        """Keep the wanted rows, and the people who still have any."""
        rows = np.flatnonzero(wanted)
        starts = rows.searchsorted(self.starts)
        left = starts[1:] > starts[:-1]
        return Tracks(
            self.user[left],
            np.append(starts[:-1][left], len(rows)),
            self.seconds.take(rows),
            self.lon.take(rows),
            self.lat.take(rows),
            None if self.kind is None else self.kind.take(rows),
        )

    def head(self, n_people: int) -> Tracks:
        """Keep the first people."""
        return self.where(np.ones(self.starts[: n_people + 1][-1], bool))
