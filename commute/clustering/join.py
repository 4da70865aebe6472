"""Cluster homes and workplaces, and credit each cluster to the district of its centroid."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from commute.clustering.borders import Locate, split_at_borders
from commute.clustering.choose import MOST_UNCLEAR_CLUSTERS
from commute.clustering.improved import ImprovedKMeans
from commute.clustering.points import NOISE, Points, merge_equal, sums
from commute.support.arrays import Bools, Floats, Ints
from commute.support.threads import side_by_side

CENTRE_RADIUS_M = 2000  # of a place that a planner would call one centre
CENTRE_PEOPLE = 50  # in the data; fewer cannot be told from their neighbours
_STEP = 2.0**-16  # of a weight, so that the order in which it was summed cannot move a centre


@dataclass(frozen=True)
class Side:
    """The homes or the workplaces, clustered. Person `row[i]` is a member of `centre[i]`."""

    centres: Floats
    radii_m: Floats
    row: Ints
    centre: Ints
    clusters: Points  # whose weights are people in the data
    noise_share: float

    @classmethod
    def empty(cls) -> Side:
        nobody, nowhere = np.empty(0, np.int64), Points(np.empty((0, 2)), np.empty(0))
        return cls(nowhere.xy, np.empty(0), nobody, nobody, nowhere, 0.0)


@dataclass(frozen=True)
class Joined:
    """The people credited to each district, and the centres that they form."""

    home_users: Floats
    work_users: Floats
    home: Side
    work: Side


def join_improved(
    people: pd.DataFrame, home_zone: Ints, work_zone: Ints, locate: Locate, n_zones: int
) -> Joined:
    """Find the centres of each side, split them at borders, and join the parts to districts.

    Employment centres hold jobs alone. People with no workplace spend the day in the clusters of
    their homes. `people` has `home_x`, `home_y`, `work_x`, `work_y`, `commutes`, `count`, `weight`.
    """
    count, weight, commutes = (people[name].to_numpy() for name in ("count", "weight", "commutes"))
    has_home, has_job = (people[f"{side}_x"].notna().to_numpy() for side in ("home", "work"))

    def anchors(side: str, rows: Bools) -> Points:
        xy = np.column_stack([people[f"{side}_{axis}"].to_numpy()[rows] for axis in "xy"])
        return Points(xy, count[rows])

    def cluster(side: str, rows: Bools, zone: Ints) -> Side:
        return _cluster(anchors(side, rows), np.flatnonzero(rows), weight, zone, locate)

    home, work = side_by_side(
        cluster,
        ("home", "work"),
        (has_home, has_job & commutes),
        (home_zone, work_zone),
        people=len(people),
    )
    centre_of = np.full(len(people), NOISE)
    centre_of[home.row] = home.centre
    stay = has_home & ~commutes
    at_home = split_at_borders(anchors("home", stay), centre_of[stay], home_zone[stay], locate)
    joined = join_sides(home, work, locate, n_zones)
    return replace(joined, work_users=joined.work_users + _credit(at_home, locate, n_zones))


def join_sides(home: Side, work: Side, locate: Locate, n_zones: int) -> Joined:
    """Credit all the people of each cluster to the district that holds its centroid."""
    homes, jobs = (_credit(side.clusters, locate, n_zones) for side in (home, work))
    return Joined(homes, jobs, home, work)


def _cluster(anchors: Points, rows: Ints, weight: Floats, zone: Ints, locate: Locate) -> Side:
    if not len(rows):
        return Side.empty()
    counted, position = merge_equal(anchors.xy, anchors.weights)
    del anchors
    # Weights move the centres, but how sure a centre is depends on the people in the data.
    share = np.bincount(position, weight[rows]) / weight[rows].sum()
    points = Points(counted.xy, np.maximum(np.rint(share * counted.count / _STEP), 1) * _STEP)
    model = _find_centres(points)
    kept = model.labels_ != NOISE
    members, labels = points[kept], model.labels_[kept]
    centres, _ = members.means(labels, model.n_clusters_)
    radii_m, noise_share = members.radii(centres, labels), float(share[~kept].sum())
    del points, members, labels, share
    zone_at = np.empty(len(counted), zone.dtype)
    zone_at[position] = zone[rows]
    return Side(
        centres=centres,
        radii_m=radii_m,
        row=rows[kept[position]],
        centre=model.labels_[position][kept[position]],
        clusters=split_at_borders(counted, model.labels_, zone_at, locate),
        noise_share=noise_share,
    )


def _find_centres(points: Points) -> ImprovedKMeans:
    """A city with one peak is one cluster to k-means, but it is cut into centres all the same."""
    model = ImprovedKMeans().fit(points.xy, sample_weight=points.weights)
    by_width = model.n_clusters_ * model.inertia_ / points.weights.sum() / CENTRE_RADIUS_M**2
    wanted = int(min(by_width, points.count / CENTRE_PEOPLE, len(points), MOST_UNCLEAR_CLUSTERS))
    if wanted <= 2 * model.n_clusters_:
        return model
    return ImprovedKMeans(wanted).fit(points.xy, sample_weight=points.weights)


def _credit(clusters: Points, locate: Locate, n_zones: int) -> Floats:
    """Count the people of each district. Those outside all of them are left out."""
    return sums(locate(clusters.xy).astype(np.intp) + 1, clusters.weights, n_zones + 1)[1:]
