"""The columns that are made from others: ratios, shares of a count, flags and intervals.

They are made after the privacy step has treated the others, so they hold nothing exact.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from commute.columns import COLUMNS, EXPANDED, Column, Kind
from commute.indicators.minimum import excess_commuting
from commute.indicators.ratio import Z_95, balance, ratio, ratio_interval
from commute.support.arrays import Floats

Limits = tuple[float, float]


class Estimate(NamedTuple):
    """A figure of each set, as it may be shown. A hidden `value` is NaN."""

    value: Any
    count: Any = np.nan  # the people on whom it rests
    spread: Any = np.nan  # as in `Figure`
    blur: Any = 0.0  # the variance that noise and rounding add


def derive(column: Column, known: Mapping[str, Estimate], limits: Limits) -> Estimate | None:
    """Make a column from those that it is declared to be `of`, or give None without them."""
    if not column.of or any(name not in known for name in column.of):
        return None
    first, *others = (estimate.value for estimate in _sources(column, known))
    match column.kind:
        case Kind.RATIO:
            return Estimate(ratio(first, others[0]))
        case Kind.PART:
            return _part(*_sources(column, known))
        case Kind.EXCESS:
            return Estimate(excess_commuting(first, others[0]).clip(min=0))
        case Kind.FLAG:
            return Estimate(balance(first, others[0], limits))
    return Estimate(_interval(COLUMNS[column.of[0]], known)[column.kind == Kind.HIGH])


def _sources(column: Column, known: Mapping[str, Estimate]) -> list[Estimate]:
    prefix = EXPANDED if column.kind == Kind.PART else ""
    return [known.get(prefix + name, known[name]) for name in column.of]


def _part(part: Estimate, whole: Estimate) -> Estimate:
    share = ratio(part.value, whole.value).clip(max=1)
    uneven = ratio(whole.spread * whole.count, whole.value)  # 1 where all weights are equal
    blur = ratio(part.blur + share**2 * whole.blur, whole.value**2)
    return Estimate(share, whole.count, uneven * np.sqrt(share * (1 - share)), blur)


def _interval(column: Column, known: Mapping[str, Estimate]) -> tuple[Floats, Floats]:
    if column.kind == Kind.RATIO:
        return _ratio_interval(*_sources(column, known))
    value, count, spread, blur = known[column.name]
    is_share = column.unit == "share"
    if column.kind == Kind.EXPANDED:
        reach = Z_95 * np.sqrt(count * spread**2 + blur)
    else:
        # A share of 0 or 1 among some people is no proof that it is so among all.
        variance = ratio(spread**2 + ratio(2 * is_share, count), count) + blur
        reach = _student_95(count) * np.sqrt(variance)
    return np.maximum(value - reach, 0), np.minimum(value + reach, 1 if is_share else np.inf)


def _student_95(count: Floats) -> Floats:
    freedom, rows = np.unique(np.minimum(np.rint(count) - 1, 1000), return_inverse=True)
    return np.asarray(stdtrit(freedom, 0.975)[rows])


def _ratio_interval(work: Estimate, home: Estimate, *moves: Estimate) -> tuple[Floats, Floats]:
    """Count in units of the residents' weight, as the score interval counts in people."""
    crossing = sum(np.nan_to_num(move.count * move.spread**2) for move in moves)
    crossing += np.nan_to_num(work.blur + home.blur)
    unit = home.spread
    return ratio_interval(
        ratio(work.value, unit), ratio(home.value, unit), ratio(crossing, unit**2)
    )
