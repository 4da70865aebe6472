"""Time the improved k-means beside scikit-learn's, on the homes of a simulated city.

    python -m benchmarks.kmeans

scikit-learn runs with its defaults, on the points that ours does not call noise. The exit status
is 1 when a target is missed.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from sklearn.cluster import KMeans

from benchmarks.harness import machine, print_head, print_row, spread
from commute import ImprovedKMeans
from commute.geo.projection import Projection
from commute.simulate.people import make_people
from commute.support.arrays import Floats

K = 100
LEAST_SPEED_UP = 3
UNKNOWN_K_FACTOR = 2
SMALL_POINTS, SMALL_S = 100, 0.05


class Timed(NamedTuple):
    """The median time of some fits, and their models."""

    seconds: float
    models: list[Any]


def timed(name: str, models: Iterable[Any], xy: Floats) -> Timed:
    """Fit each model, and print a row of the table."""
    fitted, seconds, cpu_seconds = [], [], []
    for model in models:
        start, cpu_start = time.perf_counter(), time.process_time()
        fitted.append(model.fit(xy))
        seconds.append(time.perf_counter() - start)
        cpu_seconds.append(time.process_time() - cpu_start)
    errors = [model.inertia_ / 1e6 for model in fitted]
    k, error = len(fitted[0].cluster_centers_), f"{min(errors):,.0f}"
    print_row(name, f"{len(xy):,}", k, spread(seconds), spread(cpu_seconds), error)
    return Timed(statistics.median(seconds), fitted)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    if args.points < 10 * K or args.runs < 1:
        parser.error(f"expected at least {10 * K} points and one run")
    people, runs = make_people(args.points, seed=0), range(args.runs)
    lon, lat = people["home_lon"], people["home_lat"]
    xy = Projection.around(lon, lat).forward(lon, lat)

    print("Simulated homes.", machine())
    print_head("Fit", "Points", "k", "Time", "CPU time", "Least squared error, km²")
    ours = timed("Improved, k given", (ImprovedKMeans(K) for _ in runs), xy)
    kept = xy[ours.models[0].labels_ >= 0]
    theirs = timed("scikit-learn", (KMeans(K, random_state=seed) for seed in runs), kept)
    unknown = timed("Improved, k unknown", (ImprovedKMeans() for _ in runs), xy)
    small = timed("Improved, k unknown", (ImprovedKMeans() for _ in runs), xy[:SMALL_POINTS])

    speed_up, slow_down = theirs.seconds / ours.seconds, unknown.seconds / ours.seconds
    error = ours.models[0].inertia_ / min(model.inertia_ for model in theirs.models)
    checks = {
        f"{speed_up:.1f}x as fast as scikit-learn": speed_up >= LEAST_SPEED_UP,
        f"{error:.3f} of the squared error of its best run": error <= 1,
        f"{slow_down:.2f}x the time with k unknown": slow_down <= UNKNOWN_K_FACTOR,
        f"{small.seconds * 1000:.0f} ms on {SMALL_POINTS} points": small.seconds < SMALL_S,
    }
    print()
    for text, met in checks.items():
        print("ok    " if met else "MISSED", text)
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
