"""Cluster homes and workplaces, and credit each cluster to the district of its centroid."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from commute.clustering.borders import Locate, split_at_borders
from commute.clustering.improved import ImprovedKMeans
from commute.clustering.points import NOISE, Points, merge_equal
from commute.support.arrays import Floats, Ints


@dataclass(frozen=True)
class Side:
    """The homes or the workplaces, clustered. Weights are people."""

    centres: Points
    radii_m: Floats
    clusters: Points
    noise_share: float

    @classmethod
    def empty(cls) -> Side:
        nobody = Points(np.empty((0, 2)), np.empty(0))
        return cls(nobody, np.empty(0), nobody, 0.0)


@dataclass(frozen=True)
class Joined:
    """The people credited to each district, and the centres that they form."""

    home_users: Ints
    work_users: Ints
    # `kind` (residential or employment), `people`, `radius_m`, `zone` (-1 for outside), `x`, `y`.
    centres: pd.DataFrame
    # The `clustering` section of the summary. It holds no count of people.
    summary: dict[str, Any]


def join_improved(home_xy: Floats, work_xy: Floats, locate: Locate, n_zones: int) -> Joined:
    """Find the centres of each side, split them at borders, and join the parts to districts."""
    return join_sides(_cluster(home_xy, locate), _cluster(work_xy, locate), locate, n_zones)


def join_sides(home: Side, work: Side, locate: Locate, n_zones: int) -> Joined:
    """Credit all the people of each cluster to the district that holds its centroid."""
    homes, jobs = (_credit(side.clusters, locate, n_zones) for side in (home, work))
    centres = [_centres(home, "residential", locate), _centres(work, "employment", locate)]
    return Joined(
        home_users=homes,
        work_users=jobs,
        centres=pd.concat(centres, ignore_index=True),
        summary={"home": _describe(home), "work": _describe(work)},
    )


def _cluster(xy: Floats, locate: Locate) -> Side:
    if not len(xy):
        return Side.empty()
    points, _ = merge_equal(xy)
    model = ImprovedKMeans().fit(points.xy, sample_weight=points.weights)
    kept = model.labels_ != NOISE
    members, labels = points[kept], model.labels_[kept]
    centres = Points(*members.means(labels, model.n_clusters_))
    return Side(
        centres=centres,
        radii_m=members.radii(centres.xy, labels),
        clusters=split_at_borders(points, model.labels_, locate),
        noise_share=float(points.weights[~kept].sum() / len(xy)),
    )


def _credit(clusters: Points, locate: Locate, n_zones: int) -> Ints:
    """Count the people of each district. Those outside all of them are left out."""
    return np.bincount(locate(clusters.xy) + 1, clusters.weights, n_zones + 1)[1:].astype(np.int64)


def _centres(side: Side, kind: str, locate: Locate) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "kind": kind,
            "people": side.centres.weights.astype(np.int64),
            "radius_m": side.radii_m,
            "zone": locate(side.centres.xy),
            "x": side.centres.xy[:, 0],
            "y": side.centres.xy[:, 1],
        }
    )
    return table[table["people"] > 0].sort_values("people", ascending=False, kind="stable")


def _describe(side: Side) -> dict[str, float]:
    return {
        "centres": len(side.centres),
        "clusters": len(side.clusters),
        "noise_share": round(side.noise_share, 3),
    }
