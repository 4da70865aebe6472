"""Time road distances for a million simulated commuters, on a simulated network of 300,000 nodes.

The network is a grid of streets 100 m apart, in which every node is a junction. That is the hard
case: most nodes of a real network are only bends. A river with few bridges runs through it.
"""

import argparse
import resource
import sys
import time

import geopandas as gpd
import numpy as np
import shapely

from benchmarks import harness
from benchmarks.harness import print_head, print_row
from commute.config.model import Roads
from commute.geo.projection import Projection
from commute.geo.routes import road_km
from commute.reading.roads import read_roads
from commute.support.arrays import Floats

BLOCK_M = 100
BRIDGE_EVERY = 40  # streets
MEDIAN_COMMUTE_M = 6000
PROJECTION = Projection("EPSG:32651")
CORNER = np.array([400_000, 3_300_000])


def streets(rng: np.random.Generator, side: int) -> gpd.GeoDataFrame:
    """Draw a line for each block's side, and leave out one in ten."""
    grid = np.moveaxis(np.mgrid[:side, :side], 0, -1)
    xy = CORNER + BLOCK_M * (grid + rng.uniform(-0.3, 0.3, grid.shape))
    east, north = np.stack([xy[:-1], xy[1:]], axis=2), np.stack([xy[:, :-1], xy[:, 1:]], axis=2)
    dry = np.ones(north.shape[:2], bool)
    dry[np.arange(side) % BRIDGE_EVERY != 0, side // 3] = False
    ends = np.concatenate([east.reshape(-1, 2, 2), north[dry]])
    lines = shapely.linestrings(ends[rng.random(len(ends)) > 0.1])
    return gpd.GeoDataFrame(geometry=lines, crs=PROJECTION.name)


def commuters(rng: np.random.Generator, n: int, side_m: float) -> tuple[Floats, Floats]:
    """Spread homes evenly. A workplace beyond the edge is mirrored back."""
    home = rng.uniform(0, side_m, (n, 2))
    step = MEDIAN_COMMUTE_M * np.exp(rng.normal(0, 0.9, n) + 2j * np.pi * rng.random(n))
    work = home + np.column_stack([step.real, step.imag])
    return CORNER + home, CORNER + side_m - abs(work % (2 * side_m) - side_m)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=1_000_000)
    parser.add_argument("--nodes", type=int, default=300_000)
    args, rng = parser.parse_args(), np.random.default_rng(0)
    side = int(np.ceil(np.sqrt(args.nodes)))
    roads = Roads(path=streets(rng, side), datum="wgs84")
    home, work = commuters(rng, args.people, BLOCK_M * (side - 1))
    print(harness.machine())

    started, cpu_started = time.perf_counter(), time.process_time()
    network, _ = read_roads(roads, PROJECTION)
    cpu_read = time.process_time()
    km = road_km(network, home, work)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (sys.platform == "darwin" or 1024)
    print_head(f"{args.people:,} simulated commuters, {len(network.xy):,} nodes", "Measured")
    print_row("Time", f"{time.perf_counter() - started:.1f} s")
    print_row("CPU time to prepare the network", f"{cpu_read - cpu_started:.1f} s")
    print_row("CPU time to route", f"{time.process_time() - cpu_read:.1f} s")
    print_row("Peak memory, with the input", f"{peak / 1e9:.2f} GB")
    print_row("Routed", f"{np.isfinite(km).mean():.1%}, with a mean of {np.nanmean(km):.2f} km")


if __name__ == "__main__":
    main()
