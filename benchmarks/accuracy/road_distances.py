"""Check road distances on Porto Alegre's real streets against a plain, exact search.

The reference shares no code with the product. It measures edges on the ellipsoid, finds each
anchor's nearest road with GEOS, and runs SciPy's Dijkstra from every home. The commuters are
simulated: they live near a random street, and work from 200 m to 10 km away.

    python -m benchmarks.accuracy.road_distances DATA

DATA holds `networks/porto_alegre.osm.pbf` (OpenStreetMap contributors, ODbL). COMMUTE_EVAL_DATA
may name it instead. The exit status is 1 on a miss.
"""

import argparse
import os
import sys
from pathlib import Path

import numpy as np
import pyogrio
import pyproj
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from commute.config.model import Roads
from commute.geo.projection import Projection
from commute.geo.routes import road_km
from commute.reading.roads import read_roads
from commute.support.arrays import Floats, Ints

CRS = "EPSG:32722"
HOMES, JOBS_A_HOME = 400, 25
BANDS_KM = ((0, 1), (1, 3), (3, np.inf), (0, np.inf))
ALLOWED = 0.02


class Reference:
    """Every way that is tagged as a built road or path, those closed to the public included."""

    def __init__(self, path: Path) -> None:
        built = "highway IS NOT NULL AND highway NOT IN ('proposed', 'construction')"
        ways = pyogrio.read_dataframe(path, layer="lines", where=built).geometry.to_numpy()
        degrees, way = shapely.get_coordinates(ways, return_index=True)
        degrees, node = np.unique(degrees, axis=0, return_inverse=True)
        edges = np.unique(np.sort(np.c_[node[:-1], node[1:]][way[1:] == way[:-1]]), axis=0)
        metres = pyproj.Geod(ellps="WGS84").inv(*degrees[edges[:, 0]].T, *degrees[edges[:, 1]].T)[2]
        self.graph = csr_array((metres, edges.T), shape=(len(degrees), len(degrees)))
        piece = connected_components(self.graph, directed=False)[1]
        self.edges = edges[piece[edges[:, 0]] == np.bincount(piece).argmax()]
        to_plane = pyproj.Transformer.from_crs(4326, CRS, always_xy=True)
        self.xy = np.column_stack(to_plane.transform(*degrees.T))
        self.lines = shapely.linestrings(self.xy[self.edges])

    def _snap(self, xy: Floats) -> tuple[Ints, Floats, Floats]:
        points = shapely.points(xy)
        (_, edge), off_m = shapely.STRtree(self.lines).query_nearest(
            points, return_distance=True, all_matches=False
        )
        along_m = shapely.line_locate_point(self.lines[edge], points)
        return edge, np.c_[along_m, shapely.length(self.lines[edge]) - along_m], off_m

    def km(self, home: Floats, work: Floats) -> Floats:
        """Search from both ends of each home's edge."""
        home_edge, home_m, home_off_m = self._snap(home)
        work_edge, work_m, work_off_m = self._snap(work)
        metres = np.empty(len(home))
        for edge in np.unique(home_edge):
            rows = np.flatnonzero(home_edge == edge)
            reach = dijkstra(self.graph, directed=False, indices=self.edges[edge])
            ways = home_m[rows].T[..., None] + reach[:, self.edges[work_edge[rows]]] + work_m[rows]
            metres[rows] = ways.min(axis=(0, 2))
        metres = np.where(home_edge == work_edge, abs(home_m - work_m)[:, 0], metres)
        return np.asarray(metres + home_off_m + work_off_m) / 1000


def commuters(reference: Reference) -> tuple[Floats, Floats]:
    """Draw homes and workplaces within some 40 m of streets, by their length."""
    rng, length_m = np.random.default_rng(0), shapely.length(reference.lines)
    streets = rng.choice(reference.lines, 20_000, p=length_m / length_m.sum())
    on_streets = shapely.line_interpolate_point(streets, rng.random(len(streets)), normalized=True)
    places = shapely.get_coordinates(on_streets) + rng.normal(0, 40, (len(streets), 2))
    work = []
    for home in places[:HOMES]:
        apart_m = np.hypot(*(places - home).T)
        pull = (apart_m > 200) * (apart_m < 10_000) / (apart_m + 100) ** 1.5
        work.append(rng.choice(places, JOBS_A_HOME, p=pull / pull.sum()))
    return np.repeat(places[:HOMES], JOBS_A_HOME, axis=0), np.concatenate(work)


def main() -> int:
    parser = argparse.ArgumentParser(description="Check road distances against an exact search.")
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("COMMUTE_EVAL_DATA"))
    if (data := parser.parse_args().data) is None:
        parser.error("give DATA, or set COMMUTE_EVAL_DATA")
    path = data.resolve() / "networks" / "porto_alegre.osm.pbf"
    reference = Reference(path)
    home, work = commuters(reference)
    exact, found = (
        reference.km(home, work),
        road_km(read_roads(Roads(path=path), Projection(CRS))[0], home, work),
    )
    error, straight_km = abs(found / exact - 1), np.hypot(*(home - work).T) / 1000

    passed = True
    print("| Straight line | Commuters | Not routed | Mean error | Median error | Detour |")
    print("|---|---|---|---|---|---|")
    for least, most in BANDS_KM:
        band = (least <= straight_km) & (straight_km < most)
        mean, lost = np.nanmean(error[band]), np.isnan(found[band]).mean()
        detour = np.nanmean(found[band]) / straight_km[band].mean()
        print(
            f"| {least} to {most} km | {band.sum():,} | {lost:.1%} | {mean:.2%} "
            f"| {np.nanmedian(error[band]):.2%} | {detour:.2f} |"
        )
        passed &= bool(mean <= ALLOWED and lost <= 0.01)
    print("All targets met" if passed else "FAILED")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
