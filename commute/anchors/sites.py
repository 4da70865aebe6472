"""Samples to sites: each person's distinct positions, busiest first."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.anchors.kernel import kernel
from commute.anchors.rules import Rules
from commute.anchors.samples import Samples
from commute.rows import MICRODEGREES

METRES_PER_MICRODEGREE = 0.111195


class Sites(NamedTuple):
    """Person ``i`` has sites ``starts[i]:starts[i + 1]``. Of two equals, the first seen leads."""

    starts: NDArray[np.int64]
    person: NDArray[np.int64]
    weight_s: NDArray[np.int64]
    lon: NDArray[np.float64]  # microdegrees
    lat: NDArray[np.float64]
    x_m: NDArray[np.float64]  # fit for short distances between one person's sites
    y_m: NDArray[np.float64]
    of_sample: NDArray[np.int64]


def find_sites(samples: Samples, rules: Rules) -> Sites:
    """Group each person's samples by small grid cell, so that GPS fixes form sites as towers do."""
    size = int(rules.site_microdegrees)
    cell = ((samples.lon // size).astype(np.int64) << 32) + samples.lat // size
    starts, of_sample = np.zeros_like(samples.starts), np.empty_like(cell)
    slots = np.full(1 << int(2 * np.diff(samples.starts).max()).bit_length(), -1, np.int64)
    _number_cells(samples.starts, cell, slots, starts, of_sample)

    sums = np.zeros((starts[-1], 3), np.int64)
    _add_up(of_sample, samples.weight_s, samples.lon, samples.lat, sums)
    person = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    order = np.argsort((person << 32) - sums[:, 0], kind="stable")
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    weight_s = sums[order, 0]
    lon, lat = sums[order, 1] / weight_s, sums[order, 2] / weight_s
    shrink = np.cos(np.radians(lat[starts[:-1]] / MICRODEGREES))[person]
    x_m, y_m = lon * shrink * METRES_PER_MICRODEGREE, lat * METRES_PER_MICRODEGREE
    return Sites(starts, person, weight_s, lon, lat, x_m, y_m, rank[of_sample])


@kernel
def _number_cells(
    starts: NDArray[np.int64],
    cell: NDArray[np.int64],
    slots: NDArray[np.int64],
    site_starts: NDArray[np.int64],
    site: NDArray[np.int64],
) -> None:
    """Number each person's cells as they appear, with a hash table of each cell's first sample.

    A slot that holds an earlier person's sample counts as free, so the table is never cleared.
    """
    n_sites, mask = 0, len(slots) - 1
    for person in range(len(starts) - 1):
        first = starts[person]
        for i in range(first, starts[person + 1]):
            slot = (cell[i] * 0x2545F4914F6CDD1D >> 36) & mask
            while slots[slot] >= first and cell[slots[slot]] != cell[i]:
                slot = (slot + 1) & mask
            if slots[slot] < first:
                slots[slot] = i
                site[i] = n_sites
                n_sites += 1
            site[i] = site[slots[slot]]
        site_starts[person + 1] = n_sites


@kernel
def _add_up(
    site: NDArray[np.int64],
    weight_s: NDArray[np.int32],
    lon: NDArray[np.int32],
    lat: NDArray[np.int32],
    sums: NDArray[np.int64],
) -> None:
    for i in range(len(site)):
        sums[site[i], 0] += weight_s[i]
        sums[site[i], 1] += weight_s[i] * lon[i]
        sums[site[i], 2] += weight_s[i] * lat[i]
