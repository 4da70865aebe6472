"""Split centres at district borders into clusters that each lie in one district."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from commute.clustering.points import NOISE, Labels, Points
from commute.support.arrays import Floats

# Gives the district of each position, or -1 outside them all.
Locate = Callable[[Floats], NDArray[np.integer[Any]]]


def split_at_borders(points: Points, centre_of: Labels, zones: Labels, locate: Locate) -> Points:
    """Give the centroid and the weight of each cluster, from each point's centre and district.

    A centre is cut along every border that it straddles. The centroid of a part may still fall in
    another district, across a bend or in a hole, and such a part is halved until none does.
    A point of noise belongs to no centre, and is a cluster by itself.
    """
    done = [points[centre_of == NOISE]]
    kept = centre_of != NOISE
    points, centre_of, zones = points[kept], centre_of[kept], zones[kept].astype(np.intp)
    parts = centre_of * (zones.max(initial=0) + 2) + zones
    while len(points):
        _, first, parts = np.unique(parts, return_index=True, return_inverse=True)
        centroids, weights = points.means(parts, len(first))
        sides = points.halves(centroids, parts)
        # One position, or several that differ by rounding alone, cannot be halved. Their mean
        # could round across a border on which they lie, so a member stands for them.
        whole = np.bincount(parts, sides) % np.bincount(parts) == 0
        centroids[whole] = points.xy[first[whole]]
        settled = whole | (locate(centroids) == zones[first])
        done.append(Points(centroids, weights)[settled])
        left = ~settled[parts]
        points, zones, parts = points[left], zones[left], (2 * parts + sides)[left]
    return Points(np.concatenate([p.xy for p in done]), np.concatenate([p.weights for p in done]))
