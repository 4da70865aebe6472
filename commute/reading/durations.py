"""Read lengths of time, whose unit stands in the values or in the header."""

import re

import numpy as np
import polars as pl

from commute.people.windows import DAY_S, HOUR_S
from commute.reading.values import fill_from, to_numbers, to_text
from commute.support.arrays import Floats

# Each unit in seconds, its name, and how a header says it.
UNITS = {
    DAY_S: ("days", "days?|天"),
    HOUR_S: ("hours", "h|hrs?|hours?|小时"),
    60: ("minutes", "mins?|minutes?|分钟?"),
    1: ("seconds", "s|secs?|seconds?|(?<!毫)秒"),
    0.001: ("milliseconds", "ms|millis(econds?)?|毫秒"),
}
_ENDINGS = ("d|days?|天", f"{UNITS[HOUR_S][1]}|:", f"m|{UNITS[60][1]}|:|$", "s|secs?|seconds?|秒|$")
_LENGTH = "(?i)^P?{}$".format(
    "".join(rf"(?:T?([0-9]+(?:\.[0-9]+)?) ?(?:{ending}),? ?)?" for ending in _ENDINGS)
)


def to_seconds(lengths: pl.Series, unit_s: float) -> Floats:
    """Read lengths of time: numbers in a unit, or values that show their own. The rest is NaN.

    >>> to_seconds(pl.Series(["1.5", "8:30:00", "1 days 00:01", "PT1H5S", "long"]), 60).tolist()
    [90.0, 30600.0, 86460.0, 3605.0, nan]
    """
    if lengths.dtype == pl.Duration:
        return lengths.dt.total_seconds().cast(pl.Float64).to_numpy()

    def shown(text: pl.Series) -> pl.Series:
        parts = to_text(text).str.extract_groups(_LENGTH).struct.unnest().cast(pl.Float64)
        seconds = pl.sum_horizontal(pl.nth(i) * s for i, s in enumerate((DAY_S, HOUR_S, 60, 1)))
        given = pl.any_horizontal(pl.all().is_not_null())
        return parts.select(pl.when(given).then(seconds)).to_series()

    return fill_from(to_numbers(lengths) * unit_s, lengths, shown).to_numpy()


def stated_unit(header: str, values: pl.Series) -> float | None:
    """Give the seconds in one unit of a column, if its header or its values say so."""
    if np.array_equal(to_seconds(values, 1), to_seconds(values, 60), equal_nan=True):
        return 1
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower()
    said = (unit for unit, (_, word) in UNITS.items() if re.search(rf"(?<![a-z])({word})\b", words))
    return next(said, None)
