"""Number the distinct values of a long array, faster than pandas and without the GIL."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from commute.support.arrays import Ints
from commute.support.compiled import compiled

Key = TypeVar("Key", np.int64, np.uint64)
Numbers = NDArray[np.uint32]

_FIRST_SLOTS = 1 << 16
_SLOTS_A_KEY = 4


def number(keys: NDArray[Key]) -> tuple[Numbers, NDArray[Key]]:
    """Give each key's number, and the distinct keys in the order in which they first appear.

    >>> [each.tolist() for each in number(np.array([7, -2, 7]))]
    [[0, 1, 0], [7, -2]]
    """
    signed = np.require(keys, None, ["C", "W"]).view(np.int64)
    numbers, n_slots = np.empty(len(keys), np.uint32), _FIRST_SLOTS
    while True:
        distinct = np.empty(n_slots // _SLOTS_A_KEY, np.int64)
        if (n := _number(signed, np.zeros(n_slots, np.uint32), distinct, numbers)) >= 0:
            return numbers, distinct[:n].view(keys.dtype)
        n_slots *= 8


@compiled
def _number(keys: Ints, slots: Numbers, distinct: Ints, numbers: Numbers) -> int:
    """Count the distinct keys, or give -1 if they do not fit. A slot holds a number plus 1."""
    n, mask = 0, len(slots) - 1
    for i in range(len(keys)):
        mixed = keys[i] * 0x2545F4914F6CDD1D
        slot = np.uint64((mixed ^ mixed >> 32) * 0x2545F4914F6CDD1D >> 32 & mask)
        while slots[slot] and distinct[slots[slot] - 1] != keys[i]:
            slot = np.uint64(np.int64(slot) + 1 & mask)
        if not slots[slot]:
            if n == len(distinct):
                return -1
            distinct[n] = keys[i]
            slots[slot] = n = n + 1
        numbers[i] = slots[slot] - 1
    return n
