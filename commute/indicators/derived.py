"""The columns that are made from others: ratios, shares of a count, flags and intervals."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from commute.columns import COLUMNS, Column, Kind
from commute.indicators.minimum import excess_commuting
from commute.indicators.ratio import balance, ratio, ratio_interval
from commute.support.arrays import Floats

Limits = tuple[float, float]


class Estimate(NamedTuple):
    """A figure of each set, as it may be shown. A hidden `value` is NaN."""

    value: Any
    count: Any = np.nan  # the people on whom it rests
    spread: Any = np.nan  # as in `Figure`


def derive(column: Column, known: Mapping[str, Estimate], limits: Limits) -> Estimate | None:
    """Make a column from those that it is declared to be `of`, or give None without them."""
    if not column.of or any(name not in known for name in column.of):
        return None
    first, *others = (known[name].value for name in column.of)
    match column.kind:
        case Kind.RATIO | Kind.PART:
            return Estimate(ratio(first, others[0]))
        case Kind.EXCESS:
            return Estimate(excess_commuting(first, others[0]).clip(min=0))
        case Kind.FLAG:
            return Estimate(balance(first, others[0], limits))
    ends = _ratio_interval(*(known[name] for name in COLUMNS[column.of[0]].of))
    return Estimate(ends[column.kind == Kind.HIGH])


def _ratio_interval(work: Estimate, home: Estimate, *moves: Estimate) -> tuple[Floats, Floats]:
    return ratio_interval(work.value, home.value, sum(move.count for move in moves))
