"""Small, repeatable noise on counts of people, by the cell key method.

Each person has a fixed key, and a set's noise follows from the sum of its keys. So the same people
always give the same figure, and sets that differ by one person get unrelated noise.
"""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from commute.people.table import KEYS
from commute.support.arrays import Bools, Floats

# Changing either table would let a new release be set against an old one of the same people.
_NOISE = np.repeat(np.arange(-3, 4), [144, 448, 880, 1152, 880, 448, 144])
_SHUFFLE = np.array(sorted(range(KEYS), key=lambda key: hashlib.sha256(b"%d" % key).digest()))

MOST_NOISE = int(_NOISE.max())


@dataclass(frozen=True)
class Noise:
    """The noise and the threshold of a study. With a `min_count` of 1 there is neither."""

    min_count: int
    # The weights are a supplier's, and may be a known total over an exact count.
    given_weights: bool = False

    @property
    def is_on(self) -> bool:
        return self.min_count > 1

    @property
    def variance(self) -> float:
        return float(_NOISE.var()) if self.is_on else 0.0

    def count(self, count: ArrayLike, key: ArrayLike) -> Floats:
        """Give the noisy count of each set, from its people and their keys' sum. Zero stays zero.

        The count takes part in the shuffle, so even a person whose key is 0 changes the noise.

        >>> Noise(10).count([0, 50, 51, 52], [0, 7, 7, 7]).tolist()
        [0.0, 52.0, 51.0, 54.0]
        """
        count = np.asarray(count, np.float64)
        if not self.is_on:
            return count
        whole = np.rint(count.round(6)).astype(np.int64)
        noise = _NOISE[_SHUFFLE[(_SHUFFLE[np.asarray(key, np.int64) % KEYS] + whole) % KEYS]]
        return np.where(whole > 0, whole + noise, 0).clip(min=0).astype(np.float64)

    def is_enough(self, people: ArrayLike) -> Bools:
        """Tell the numbers of people that reach the threshold."""
        return np.asarray(
            np.greater_equal(people, self.min_count) if self.is_on else np.greater(people, 0)
        )

    def shows(self, count: ArrayLike, key: ArrayLike) -> Bools:
        """Tell the sets whose noisy count reaches the threshold."""
        return self.is_enough(self.count(count, key))
