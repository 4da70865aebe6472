"""Legends, their breaks, and colours that stay readable with any kind of colour blindness."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Lightness falls at every step.
DENSITY_COLOURS = (
    "#fdf8dc", "#fdeaa8", "#fdd276", "#fbb04f", "#f4863b",
    "#e25838", "#bf2f47", "#8b1a54", "#4d1152",
)  # fmt: skip
SHADES = ("#f7f9dc", "#d3ecc3", "#98d5bf", "#5fb4c6", "#4185b8")
# From blue (homes) to orange (jobs).
RATIO_COLOURS = ("#3f83bd", "#a9cde6", "#fbf7ea", "#fbc280", "#dd7a26")
HIDDEN_COLOUR = "#d9dce0"
OUTLINE_COLOUR = "#1c2733"
HOME_COLOUR = "#2166ac"
WORK_COLOUR = "#d2690f"
FLOW_COLOUR = "#1d5c8f"
RAIL_COLOUR = "#0b5cad"
CORE_BREAKS = (0.05, 0.1, 0.3)  # the shares with which planners draw a commuting zone


class Key(NamedTuple):
    """An entry of a legend. `shape` is swatch, line, dashes, disc, ring, left or right.

    The last two are the halves of a disc.
    """

    text: str
    colour: str
    shape: str = "swatch"
    size_px: float = 14


class Legend(NamedTuple):
    """A map's legend. The swatches of a ramp touch, and each is named by the break before it."""

    title: str
    keys: list[Key]
    note: str = ""
    is_ramp: bool = False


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


def even_breaks(values: NDArray[np.float64], finest: float) -> list[float]:
    """Give round breaks at even steps through the middle of some values, one for each shade.

    >>> even_breaks(np.array([21.0, 28.0, 33.0, 44.0]), 0.1)
    [25.0, 30.0, 35.0, 40.0]
    """
    low, high = np.quantile(values, [0.05, 0.95])
    step = round_numbers(max((high - low) / 2.5, finest * 1.001))[-1]
    first = round((low + high) / 2 / step - (len(SHADES) - 2) / 2)
    breaks = [round(step * i, 8) for i in range(first, first + len(SHADES) - 1)]
    return [limit for limit in breaks if values.min() < limit <= values.max()] or breaks[-1:]


def shades(number: int) -> list[str]:
    """Give some of the shades, from the lightest to the darkest."""
    return [SHADES[round(place)] for place in np.linspace(0, len(SHADES) - 1, number)]
