"""Pack whole numbers into short text, which `assets/map.js` unpacks."""

import numpy as np
from numpy.typing import ArrayLike

_BITS = 5
_MORE = 1 << _BITS
_FIRST_CHARACTER = 63


def pack(numbers: ArrayLike) -> str:
    """Write the steps between numbers, five bits to a character, as encoded polylines do.

    Neighbouring cells and vertices differ little, so most take one or two characters.

    >>> pack([3850000, 4070000])
    '_p~iF_ulL'
    """
    steps = np.diff(np.asarray(numbers, dtype=np.int64), prepend=0).astype(np.int64)
    unsigned = (steps << 1) ^ (steps >> 63)
    shifts = np.arange(0, max(int(unsigned.max(initial=0)).bit_length(), 1), _BITS)
    rest = unsigned[:, None] >> shifts
    characters = rest % _MORE + _MORE * (rest >= _MORE) + _FIRST_CHARACTER
    return str(characters[(rest > 0) | (shifts == 0)].astype(np.uint8).tobytes(), "ascii")
