"""Score the improved k-means on labelled sets, with and without noise, and on simulated cities.

    python -m benchmarks.accuracy.evaluate_clusters DATA

DATA holds `cluster_sets`, with a NAME.data.gz and a NAME.labels0.gz for each set;
COMMUTE_EVAL_DATA may name it instead. The exit status is 1 when a target is missed.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from commute import ImprovedKMeans
from commute.clustering.lloyd import nearest
from commute.geo.projection import Projection
from commute.simulate.city import HUBS
from commute.simulate.people import make_people
from commute.support.arrays import Floats

NOISE_SHARE = 0.1
LEAST_NOISY_RUNS = 0.95
CITY_PEOPLE = (1000, 10_000, 100_000, 1_000_000)
CITY_CENTRES = range(8, 41)
MOST_CITY_NOISE = 0.05
TOWNS = ("Fuyang", "Lin'an", "Tonglu", "Xin'anjiang", "Qiandaohu")  # 30 to 130 km from downtown
TOWN_M = 5000  # a town is kept when a centre lies this near
UTM_51N = Projection("EPSG:32651")

Check = tuple[str, bool]


def finds_all(xy: Floats, truth: Floats) -> bool:
    """Tell whether the centres found and the true ones pair off, each nearest to the other."""
    found = ImprovedKMeans().fit(xy).cluster_centers_
    ways = nearest(found, truth), nearest(truth, found)
    return all(len(set(way)) == len(truth) == len(found) for way in ways)


def with_noise(xy: Floats, seed: int) -> Floats:
    """Add points spread evenly over the box around the set."""
    shape = round(NOISE_SHARE * len(xy)), 2
    return np.vstack([xy, np.random.default_rng(seed).uniform(xy.min(0), xy.max(0), shape)])


def labelled_sets(files: list[Path], seeds: int) -> Iterator[Check]:
    right = 0
    for file in files:
        name = file.name.removesuffix(".data.gz")
        xy, labels = np.loadtxt(file), np.loadtxt(file.with_name(f"{name}.labels0.gz"))
        truth = np.array([xy[labels == label].mean(axis=0) for label in np.unique(labels)])
        noisy = sum(finds_all(with_noise(xy, seed), truth) for seed in range(seeds))
        right += noisy
        text = f"{name}: k = {len(truth)} and every centre (with noise, {noisy} of {seeds} runs)"
        yield text, finds_all(xy, truth)
    runs = seeds * len(files)
    yield f"with 10% noise: {right} of {runs} runs", right >= LEAST_NOISY_RUNS * runs


def cities() -> Iterator[Check]:
    towns = UTM_51N.forward(*np.array([HUBS[name][:2] for name in TOWNS]).T)
    for n in CITY_PEOPLE:
        people = make_people(n, seed=n).query("kind != 'visitor'")
        homes = UTM_51N.forward(people["home_lon"], people["home_lat"])
        jobs = UTM_51N.forward(people["work_lon"], people["work_lat"])
        for side, xy in (("homes", homes), ("workplaces", np.where(np.isnan(jobs), homes, jobs))):
            model = ImprovedKMeans().fit(xy)
            noise = np.mean(model.labels_ == -1)
            worst_m = np.hypot(*(model.cluster_centers_[:, None] - towns).T).min(axis=1).max()
            yield (
                f"{n:,} simulated people, {side}: {model.n_clusters_} centres, {noise:.1%} noise, "
                f"each town within {worst_m / 1000:.1f} km of a centre",
                model.n_clusters_ in CITY_CENTRES and noise < MOST_CITY_NOISE and worst_m < TOWN_M,
            )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=os.getenv("COMMUTE_EVAL_DATA"))
    parser.add_argument("--seeds", type=int, default=20, help="runs with noise, for each set")
    args = parser.parse_args()
    files = sorted(args.data.glob("cluster_sets/*.data.gz")) if args.data else []
    if not files:
        parser.error("name the folder that holds cluster_sets, or set COMMUTE_EVAL_DATA")
    if args.seeds < 1:
        parser.error("--seeds must be 1 or more")
    missed = 0
    for checks in (labelled_sets(files, args.seeds), cities()):
        for text, met in checks:
            print("ok    " if met else "MISSED", text, flush=True)
            missed += not met
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
