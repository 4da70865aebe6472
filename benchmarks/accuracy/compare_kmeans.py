"""The paper's experiment (its section 2.3): standard against improved k-means on 100 points.

    python -m benchmarks.accuracy.compare_kmeans [FOLDER] [--seeds 200]

The points are records of the simulated sample. It draws each iteration of the first seed, prints
what it measures over all seeds, and ends with the two small data sets of the k-means tutorial.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import commute
from commute import ImprovedKMeans, StandardKMeans
from commute.clustering.estimator import Iteration
from commute.clustering.lloyd import nearest
from commute.clustering.paper import cluster_as_paper
from commute.clustering.plot import plot_clusters
from commute.clustering.points import squared_lengths
from commute.simulate.city import districts
from commute.support.arrays import Floats

ROOT = Path(__file__).resolve().parents[2]
UTM_51N = "EPSG:32651"
POINTS, K = 100, 4
RESTARTS = 50  # the best of so many random starts stands for the optimum
CAUGHT = 1.01  # a squared error this many times the optimum's is a local optimum
COLUMNS, MOST_PANELS = 4, 24
TUTORIAL = {
    "test points": [
        (1, 7), (2, 6), (3, 5), (8, 1.5), (7, 2.5), (1, 1), (9, 6), (3, 8),
        (0.5, 4), (5, 3.2), (2, 2), (4, 3), (5, 4), (4, 2), (5, 3), (2, 1),
    ],
    "medicines": [(1, 1), (2, 2), (4, 3), (5, 4)],
}  # fmt: skip

# A method's name, its start and iterations, and the Lloyd steps that it took before those.
Run = tuple[str, list[Iteration], int]


def run_methods(xy: Floats, seed: int) -> Iterator[Run]:
    standard = StandardKMeans(K, random_state=seed).fit(xy)
    yield f"standard, k = {K}", list(standard.iterations(xy)), 0
    partition, labels = cluster_as_paper(xy)
    steps = [Iteration(c, np.where(labels < 0, -1, nearest(xy, c))) for c in partition.history]
    yield "paper", steps, 0
    for name, k in ((f"improved, k = {K}", K), ("improved", None)):
        model = ImprovedKMeans(k).fit(xy)
        yield name, list(model.iterations(xy)), model.n_search_iter_


def measure(xy: Floats, steps: list[Iteration], search_steps: int) -> dict[str, float]:
    """Judge a run on the points that it kept, against the best of many starts with its own k."""
    centres, labels = steps[-1]
    kept = xy[labels >= 0]
    error = squared_lengths(kept - centres[labels[labels >= 0]]).sum()
    starts = (StandardKMeans(len(centres), random_state=seed) for seed in range(RESTARTS))
    return {
        "k": len(centres),
        "iterations": len(steps) - 1,
        "search steps": search_steps,
        "noise, %": 100 * float(np.mean(labels < 0)),
        "RMS error, km": float(np.sqrt(error / len(kept))),
        "local optimum, %": 100 * (error > CAUGHT * min(s.fit(kept).inertia_ for s in starts)),
    }


def draw(
    xy: Floats, steps: list[Iteration], title: str, outlines: gpd.GeoSeries | None = None
) -> Figure:
    """Draw a panel for the start and for each iteration, or an even choice of very many."""
    shown = np.unique(np.linspace(0, len(steps) - 1, MOST_PANELS).round().astype(int))
    columns = min(COLUMNS, len(shown))
    rows = -(-len(shown) // columns)
    figure = Figure(figsize=(4 * columns, 3.1 * rows + 0.5), layout="constrained")
    figure.suptitle(f"{title}\n■ centroid   × noise")
    for panel, step in enumerate(shown, start=1):
        ax = figure.add_subplot(rows, columns, panel)
        if outlines is not None:
            for line in outlines:
                ax.plot(*np.array(line.coords).T, color="0.75", linewidth=0.6, zorder=0)
            ax.set(xticks=[], yticks=[])
        plot_clusters(xy, steps[step].labels, steps[step].centres, ax)
        ax.set_title(f"Iteration {step}" if step else "Start", fontsize=10)
    return figure


def save(figure: Figure, folder: Path, name: str) -> None:
    path = folder / f"{'_'.join(name.replace(' = ', '').replace(',', '').split())}.png"
    figure.savefig(path, dpi=100)
    print("Wrote", path)


def paper_experiment(folder: Path, seeds: int) -> pd.DataFrame:
    tables = commute.split_windows(commute.read_records(ROOT / "config" / "hangzhou.yaml"))
    outlines = districts().to_crs(UTM_51N).boundary.scale(1e-3, 1e-3, origin=(0, 0)).explode()
    rows = []
    for side, table in (("workplaces", tables.work), ("homes", tables.sleep)):
        for seed in range(seeds):
            sample = table.iloc[np.random.default_rng(seed).choice(len(table), POINTS, False)]
            points = gpd.GeoSeries.from_xy(sample["lon"], sample["lat"], crs="EPSG:4326")
            xy_km = points.to_crs(UTM_51N).get_coordinates().to_numpy() / 1000
            for name, steps, search_steps in run_methods(xy_km, seed):
                rows.append({"side": side, "method": name, **measure(xy_km, steps, search_steps)})
                if seed == 0:
                    title = f"{POINTS} simulated {side} in Hangzhou: {name}"
                    title += f", after a search of {search_steps} steps" if search_steps else ""
                    save(draw(xy_km, steps, title, outlines), folder, f"{side} {name}")
    return pd.DataFrame(rows).groupby(["side", "method"], sort=False).mean()


def tutorial(folder: Path) -> None:
    for name, rows in TUTORIAL.items():
        xy = np.array(rows, dtype=float)
        model = StandardKMeans(2, random_state=0).fit(xy)
        centres = model.cluster_centers_.round(2).tolist()
        print(f"Tutorial, {name}: centres {centres} after {model.n_iter_} iterations")
        title = f"The tutorial's {name}: standard, k = 2"
        save(draw(xy, list(model.iterations(xy)), title), folder, f"tutorial {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "output" / "kmeans")
    parser.add_argument("--seeds", type=int, default=200)
    args = parser.parse_args()
    if args.seeds < 1:
        parser.error("--seeds must be 1 or more")
    args.folder.mkdir(parents=True, exist_ok=True)
    means = paper_experiment(args.folder, args.seeds)
    print(f"\nMeans over {args.seeds} draws of {POINTS} simulated records.", end=" ")
    print("The paper reports 8 iterations against 3.", means.round(1).to_string(), "", sep="\n")
    tutorial(args.folder)


if __name__ == "__main__":
    main()
