"""The colour scales, which stay readable with any kind of colour blindness."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# Lightness falls at every step.
DENSITY_COLOURS = (
    "#fdf8dc", "#fdeaa8", "#fdd276", "#fbb04f", "#f4863b",
    "#e25838", "#bf2f47", "#8b1a54", "#4d1152",
)  # fmt: skip
# From blue (homes) to orange (jobs), then grey for a zone with no ratio.
RATIO_COLOURS = ("#3f83bd", "#a9cde6", "#fbf7ea", "#fbc280", "#dd7a26", "#cfd3d8")
NO_RATIO = 5
HOME_COLOUR = "#2166ac"
WORK_COLOUR = "#d2690f"
FLOW_COLOUR = "#1d5c8f"


def round_numbers(top: float) -> list[float]:
    """Give the steps of 1, 2 and 5 in the three decades up to a number."""
    decade = math.floor(math.log10(top))
    steps = [float(f"{m}e{e}") for e in range(decade - 3, decade + 1) for m in (1, 2, 5)]
    return [step for step in steps if step <= top]


def round_sizes(largest: float, min_count: int) -> list[float]:
    """Give up to three sizes for a legend, none of them a count too small to publish.

    >>> round_sizes(640, 10), round_sizes(30, 10), round_sizes(16, 15)
    ([20.0, 100.0, 500.0], [20.0], [16])
    """
    return [size for size in round_numbers(largest)[-5::2] if size >= min_count] or [largest]


def density_breaks(per_km2: NDArray[np.float64], people: NDArray[np.float64]) -> list[float]:
    """Give breaks in steps of 1, 2 and 5. The last class holds 2% or more of the people.

    >>> density_breaks(np.array([3.0, 640.0]), np.array([10.0, 160.0]))
    [2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0]
    """
    top = np.quantile(per_km2, 0.98, weights=people, method="inverted_cdf") if len(people) else 500
    return round_numbers(float(top))[1 - len(DENSITY_COLOURS) :]


def ratio_breaks(low: float, high: float) -> tuple[float, float, float, float]:
    """Give the balance limits, with one further break on each side.

    >>> ratio_breaks(0.8, 1.2)
    (0.6, 0.8, 1.2, 1.5)
    """
    return round(low * 0.75, 3), low, high, round(high * 1.25, 3)


def ratio_classes(ratio: pd.Series, balance: pd.Series, low: float, high: float) -> list[int]:
    """Index `RATIO_COLOURS`. The published flag decides the side, so the two never disagree."""
    lowest, *_, highest = ratio_breaks(low, high)
    value = ratio.to_numpy(float, na_value=np.nan)
    homes, level, jobs = (balance.isin([flag]) for flag in ("housing_rich", "balanced", "job_rich"))
    tests = [homes & (value < lowest), homes, level, jobs & (value <= highest), jobs]
    classes: list[int] = np.select(tests, range(5), NO_RATIO).tolist()
    return classes
