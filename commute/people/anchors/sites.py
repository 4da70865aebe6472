"""Samples to sites: each person's distinct positions, busiest first."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.people.anchors.rules import Rules
from commute.people.anchors.samples import Samples
from commute.reading.records.rows import MICRODEGREES
from commute.support.compiled import compiled

METRES_PER_MICRODEGREE = 0.111195

# The columns of the table of sites. The last two are sums, weighted by time.
_CELL, _WEIGHT, _LON, _LAT = range(4)


class Sites(NamedTuple):
    """Person ``i`` has sites ``starts[i]:starts[i + 1]``. Of two equals, the first seen leads."""

    starts: NDArray[np.int64]
    person: NDArray[np.int64]
    weight_s: NDArray[np.int64]
    lon: NDArray[np.float64]  # microdegrees
    lat: NDArray[np.float64]
    x_m: NDArray[np.float64]  # fit for short distances between one person's sites
    y_m: NDArray[np.float64]
    of_sample: NDArray[np.int32]


def find_sites(samples: Samples, rules: Rules) -> Sites:
    """Group each person's samples by small grid cell, so that GPS fixes form sites as towers do."""
    size = int(rules.site_microdegrees)
    cells = samples.lon // size, samples.lat // size
    starts, of_sample = np.zeros_like(samples.starts), np.empty_like(samples.lon)
    slots = np.full(1 << int(2 * np.diff(samples.starts).max()).bit_length(), -1, np.int64)
    table = np.empty((len(of_sample), 4), np.int64)
    _gather(
        samples.starts, *cells, samples.lon, samples.lat, samples.weight_s,
        slots, table, starts, of_sample,
    )  # fmt: skip

    person = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    order = np.argsort((person << 32) - table[: len(person), _WEIGHT], kind="stable")
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    _, weight_s, lon_sum, lat_sum = table.take(order, axis=0).T.copy()
    lon, lat = lon_sum / weight_s, lat_sum / weight_s
    shrink = np.cos(np.radians(lat[starts[:-1]] / MICRODEGREES))[person]
    x_m, y_m = lon * shrink * METRES_PER_MICRODEGREE, lat * METRES_PER_MICRODEGREE
    return Sites(starts, person, weight_s, lon, lat, x_m, y_m, rank.take(of_sample))


@compiled
def _gather(
    starts: NDArray[np.int64],
    cell_x: NDArray[np.int32],
    cell_y: NDArray[np.int32],
    lon: NDArray[np.int32],
    lat: NDArray[np.int32],
    weight_s: NDArray[np.int32],
    slots: NDArray[np.int64],
    table: NDArray[np.int64],
    site_starts: NDArray[np.int64],
    of_sample: NDArray[np.int32],
) -> None:
    """Number each person's cells as they appear, with a hash table of sites, and add them up.

    A slot that holds an earlier person's site counts as free, so the slots are never cleared.
    """
    n_sites, mask = 0, len(slots) - 1
    for person in range(len(starts) - 1):
        first = n_sites
        for i in range(np.uint32(starts[person]), np.uint32(starts[person + 1])):
            cell = (cell_x[i] << 32) + cell_y[i]
            slot = (cell * 0x2545F4914F6CDD1D >> 36) & mask
            while slots[slot] >= first and table[slots[slot], _CELL] != cell:
                slot = (slot + 1) & mask
            site = slots[slot]
            if site < first:
                site = slots[slot] = n_sites
                table[site, _CELL] = cell
                table[site, _WEIGHT] = table[site, _LON] = table[site, _LAT] = 0
                n_sites += 1
            row, weight, x, y = np.uint32(site), weight_s[i], lon[i], lat[i]
            of_sample[i] = site
            table[row, _WEIGHT] += weight
            table[row, _LON] += weight * x
            table[row, _LAT] += weight * y
        site_starts[person + 1] = n_sites
