"""Scatter plots of clusters: dots for points, squares for centres and × for noise."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from commute.clustering.estimator import as_positions
from commute.clustering.points import NOISE
from commute.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RASTER_POINTS = 10_000  # more would make a PDF or an SVG slow to open


def plot_clusters(
    points: ArrayLike, labels: ArrayLike, centres: ArrayLike, ax: Axes | None = None
) -> Axes:
    """Draw the clusters on ``ax``, or on a new pyplot figure, and return the axes."""
    from matplotlib import colormaps

    xy, centres = as_positions(points, "points"), as_positions(centres, "centres")
    labels = np.asarray(labels)
    if labels.shape != (len(xy),) or not np.isin(labels, range(NOISE, len(centres))).all():
        raise InputError("labels must give each point the index of a centre, or -1 for noise.")
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    # The dark shades come first, and grey is left to the noise.
    shades = [i for i in (*range(0, 20, 2), *range(1, 20, 2)) if i not in (14, 15)]
    colours = colormaps["tab20"](np.resize(shades, len(centres)))
    noise = labels == NOISE
    size = float(np.clip(20_000 / len(xy), 1, 20))
    many = len(xy) > RASTER_POINTS
    own = colours[labels[~noise].astype(int)]
    x, y = xy.T
    ax.scatter(x[~noise], y[~noise], size, own, linewidths=0, rasterized=many)
    ax.scatter(x[noise], y[noise], size + 8, "0.35", marker="x", linewidths=0.7, rasterized=many)
    ax.scatter(
        centres[:, 0], centres[:, 1], s=45, c=colours, marker="s", edgecolors="black", zorder=3
    )
    ax.set_aspect("equal", adjustable="datalim")
    return ax
