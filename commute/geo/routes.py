"""Distances along a network of roads."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from commute.errors import InputError
from commute.geo.hierarchy import NO_PATH, Ends, Hierarchy, contract, rank_nodes, shortest_cm
from commute.support.arrays import Bools, Floats, Ints

REACH_M = 1000  # an anchor that lies farther from every road is not routed
SAME_VERTEX_M = 0.1
# A piece of the network that joins no other is a stray fragment if it is shorter than this share
# of the longest piece, held within these bounds. A longer one is an island or a river's far bank.
FRAGMENT_SHARE, FRAGMENT_M = 0.1, (1000, 30_000)
JOINED_SHARE = 0.2  # of all the length; if the longest piece has less, the lines do not join
MOST_ACROSS = 4000  # lines through one cut across the network; the work grows as its cube

_MARK_SPACING_M = 40
_MOST_MARKS = 5_000_000
_CANDIDATES = 6
_ANCHORS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Network:
    """Straight edges that run both ways, between nodes in metres that are numbered by rank."""

    xy: Floats
    edges: Ints  # the lower and the higher node
    hierarchy: Hierarchy

    @classmethod
    def of_lines(cls, xy: Floats, line: Ints, name: str = "roads") -> Network:
        """Join lines at their shared vertices. `line` tells which line each vertex is on.

        The network is the same in whatever order and direction the lines come.
        """
        on_grid = np.round(xy / SAME_VERTEX_M) + 0.0
        points, node = np.unique(on_grid[:, 0] + 1j * on_grid[:, 1], return_inverse=True)
        xy = np.column_stack([points.real, points.imag]) * SAME_VERTEX_M
        edges = _distinct(np.column_stack([node[:-1], node[1:]])[np.diff(line) == 0])
        if not len(edges):
            raise InputError(f"{name}: its lines have no length. Give roads.path a layer of roads.")
        kept, node = np.unique(edges[_on_main_pieces(xy, edges, name)], return_inverse=True)
        xy, edges = xy[kept], node.reshape(-1, 2)

        rank, widest = rank_nodes(xy, edges)
        if widest > MOST_ACROSS:
            raise InputError(
                f"{name}: over {MOST_ACROSS:,} lines cross the middle of the network, "
                "which is the limit. Cut the file down to the roads of the study area."
            )
        xy, edges = xy[np.argsort(rank)], _distinct(rank[edges])
        return cls(xy, edges, contract(len(xy), edges, _in_cm(_length_m(xy, edges))))


def road_km(network: Network, home_xy: Floats, work_xy: Floats) -> Floats:
    """Give the shortest way from each home to its workplace, or NaN where there is none.

    It runs straight to the nearest point of a road, along roads, and straight to the other anchor.
    Anchors that are nearer to each other than those two straight parts together need no road.

    >>> corner = np.array([[0, 0], [3000, 0], [3000, 4000.0]])
    >>> network = Network.of_lines(corner, np.zeros(3, int))
    >>> road_km(network, np.array([[0, -100.0], [0, 5000]]), np.array([[3000, 4000.0]] * 2))
    array([7.1, nan])
    """
    finder = _EdgeFinder(network)
    (home_edge, home_m, home_off_m), (work_edge, work_m, work_off_m) = (
        finder.nearest(xy) for xy in (home_xy, work_xy)
    )
    near = (home_off_m <= REACH_M) & (work_off_m <= REACH_M)
    origins, destinations = (
        finder.ends(edge[near], along_m[near])
        for edge, along_m in ((home_edge, home_m), (work_edge, work_m))
    )
    path_cm = shortest_cm(network.hierarchy, origins, destinations)
    path_m = np.full(len(near), np.nan)
    path_m[near] = np.where(path_cm < NO_PATH, path_cm / 100, np.nan)
    path_m = np.where(near & (home_edge == work_edge), abs(home_m - work_m), path_m)

    straight_m, off_m = np.hypot(*(home_xy - work_xy).T), home_off_m + work_off_m
    need_no_road = np.isfinite(path_m) & (straight_m < off_m)
    return np.asarray(np.where(need_no_road, straight_m, path_m + off_m) / 1000)


class _EdgeFinder:
    """Finds the edge nearest to an anchor, among those of the nearest marks along the edges."""

    def __init__(self, network: Network) -> None:
        self._edges, self._length_m = network.edges, _length_m(network.xy, network.edges)
        self._first = network.xy[network.edges[:, 0]]
        self._way = (network.xy[network.edges[:, 1]] - self._first) / self._length_m[:, None]
        self._spacing_m = max(_MARK_SPACING_M, self._length_m.sum() / _MOST_MARKS)
        marks = np.ceil(self._length_m / self._spacing_m).astype(np.int64)
        self._edge = np.repeat(np.arange(len(marks)), marks)
        marks_to_end = marks.cumsum()[self._edge] - np.arange(len(self._edge)) - 0.5
        along_m = marks_to_end * (self._length_m / marks)[self._edge]
        at = self._first[self._edge] + along_m[:, None] * self._way[self._edge]
        self._tree = KDTree(at, balanced_tree=False)

    def nearest(self, xy: Floats) -> tuple[Ints, Floats, Floats]:
        """Give each anchor's edge, the way along it, and how far off it the anchor lies."""
        edge, along_m = np.zeros(len(xy), np.int64), np.zeros(len(xy))
        off_m = np.full(len(xy), np.inf)
        known = np.flatnonzero(np.isfinite(xy).all(axis=1))
        known = known[np.lexsort((xy[known, 1], xy[known, 0] // REACH_M))]  # neighbours are quicker
        for first in range(0, len(known), _ANCHORS_AT_ONCE):
            rows = known[first : first + _ANCHORS_AT_ONCE]
            _, marks = self._tree.query(
                xy[rows], _CANDIDATES, distance_upper_bound=REACH_M + self._spacing_m
            )
            edges = self._edge.take(marks, mode="clip")  # any edge will do where none is in reach
            offset, way = xy[rows, None] - self._first[edges], self._way[edges]
            along = np.einsum("ijk,ijk->ij", offset, way).clip(0, self._length_m[edges])
            off = np.hypot(*np.moveaxis(offset - along[..., None] * way, -1, 0))
            best = np.arange(len(rows)), off.argmin(axis=1)
            edge[rows], along_m[rows], off_m[rows] = edges[best], along[best], off[best]
        return edge, along_m, off_m

    def ends(self, edge: Ints, along_m: Floats) -> Ends:
        """Describe points on edges for the search."""
        both_ways_m = np.column_stack([along_m, self._length_m[edge] - along_m])
        return Ends(self._edges[edge].astype(np.int32), _in_cm(both_ways_m).astype(np.int32))


def _distinct(edges: Ints) -> Ints:
    """Give each edge once, in order and with its lower node first."""
    lower, higher = np.sort(edges[edges[:, 0] != edges[:, 1]]).T
    return np.column_stack(np.divmod(np.unique(lower * 2**32 + higher), 2**32))


def _on_main_pieces(xy: Floats, edges: Ints, name: str) -> Bools:
    """Tell which edges belong to no stray fragment."""
    graph = coo_array((np.ones(len(edges), bool), edges.T), shape=(len(xy), len(xy)))
    piece = connected_components(graph, directed=False)[1][edges[:, 0]]
    piece_m = np.bincount(piece, _length_m(xy, edges))
    if (share := piece_m.max() / piece_m.sum()) < JOINED_SHARE:
        raise InputError(
            f"{name}: its lines do not join, since the largest connected piece holds {share:.0%} "
            "of their length. Lines join only at shared vertices. Split them where they meet, "
            'for example with "Split with lines" in QGIS, or set roads.detour instead.'
        )
    least_m = min(np.clip(FRAGMENT_SHARE * piece_m.max(), *FRAGMENT_M), piece_m.max() / 2)
    return np.asarray(piece_m[piece] >= least_m)


def _length_m(xy: Floats, edges: Ints) -> Floats:
    return np.asarray(np.hypot(*(xy[edges[:, 0]] - xy[edges[:, 1]]).T))


def _in_cm(metres: Floats) -> Ints:
    return np.asarray(np.round(100 * metres).clip(max=NO_PATH), np.int64)
