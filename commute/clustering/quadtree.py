"""Summarise many points in a few thousand quadtree cells, small where the points are dense."""

import numpy as np

from commute.clustering.points import Labels, Points
from commute.support.arrays import Floats, Ints

DEPTH = 31  # two coordinates of this many bits fill one 64-bit key


def unit_square(xy: Floats) -> tuple[Floats, Floats, float]:
    """Fit points into the unit square, and give the corner and the side that undo it.

    They are rounded to the finest cell, so that a shifted or scaled copy gives the same numbers,
    and its ties break the same way.
    """
    corner = np.array([xy[:, 0].min(), xy[:, 1].min()])
    offsets = xy - corner
    side = float(offsets.max()) or 1.0
    steps = 2**DEPTH - 2
    return np.rint(offsets / side * steps) / 2**DEPTH, corner, side * 2**DEPTH / steps


def summarise(points: Points, n_cells: int) -> tuple[Points, Labels]:
    """Give about ``n_cells`` weighted cell centroids, and the cell of each point."""
    if len(points) <= n_cells:
        return points, np.arange(len(points))
    x, y = (unit_square(points.xy)[0] * 2**DEPTH).astype(np.int64).T
    keys = _spread_bits(x) << 1 | _spread_bits(y)
    order = np.argsort(keys)
    edges = _cell_edges(keys[order], points.weights[order], n_cells)
    cells = np.empty(len(points), dtype=np.intp)
    cells[order] = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
    return Points(*points.means(cells, len(edges) - 1)), cells


def _spread_bits(values: Ints) -> Ints:
    """Put a zero between the bits. Sorted by two such, interleaved, every cell is one run."""
    for shift in (16, 8, 4, 2, 1):
        values = (values | values << shift) & (2**64 - 1) // (2**shift + 1)
    return values


def _cell_edges(keys: Ints, weights: Floats, n_cells: int) -> Labels:
    """Halve the cells with most weight × area, which bounds their error, until there are enough."""
    before = np.concatenate([[0], np.cumsum(weights)])
    edges = np.array([0, len(keys)])
    while (wanted := n_cells - len(edges) + 1) > 0:
        first, last = keys[edges[:-1]], keys[edges[1:] - 1]
        bits = np.searchsorted(1 << np.arange(2 * DEPTH), first ^ last, side="right")
        costs = np.where(bits > 0, np.diff(before[edges]) * 2.0**bits, 0)
        if not costs.any():
            break
        chosen = np.flatnonzero(costs >= costs.max() / 4)
        chosen = chosen[np.argsort(-costs[chosen], kind="stable")[:wanted]]
        low_bits = bits[chosen] - 1
        cuts = np.searchsorted(keys, last[chosen] >> low_bits << low_bits)
        edges = np.sort(np.concatenate([edges, cuts]))
    return edges
