"""Pack numbers and columns into short text, which `assets/page.js` unpacks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from commute.columns import Kind
from commute.outputs.content.sheet import Figures, related
from commute.support.arrays import Floats
from commute.wording.words import MISSING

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


def pack_texts(texts: Sequence[str], values: Floats) -> dict[str, Any]:
    """Give each distinct text once, by rising value, and the rank of each row. A dash has rank 0.

    >>> pack_texts(["10", "–", "9", "10"], np.array([10, np.nan, 9, 10]))["texts"]
    ['–', '9', '10']
    """
    order = np.argsort(np.nan_to_num(values, nan=-np.inf), kind="stable")
    ranks, distinct = pd.factorize(np.append(MISSING, np.array(texts, object)[order]))
    return {"texts": distinct.tolist(), "ranks": pack(ranks[1:][np.argsort(order)])}


def pack_column(figures: Figures, *, intervals: bool = True) -> dict[str, Any]:
    """Pack a column for tables and tooltips. A ratio names its `flag`, which has the `flags`."""
    packed: dict[str, Any] = {
        "title": figures.title,
        "unit": figures.unit,
        "look": figures.column.unit,
    }
    packed |= pack_texts(figures.texts, figures.values)
    if figures.ends and intervals:
        packed |= {"ends": [pack_texts(end.texts, end.values) for end in figures.ends]}
        packed |= {"dash": figures.dash}
    if figures.flags:
        return packed | {"flags": pack_texts(figures.flags, figures.values)}
    flag = related(figures.column, Kind.FLAG)
    return packed | ({"flag": flag.name} if flag else {})
