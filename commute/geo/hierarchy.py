"""Exact shortest paths for millions of pairs, by a contraction hierarchy in dissection order.

The nodes are ranked by cutting the map in half again and again, and the nodes on a cut rank above
both halves. Taking the nodes out from the lowest rank up leaves shortcuts among the higher ones,
and puts all nodes in a tree. Every shortest path then climbs from each end to a common ancestor.
So one sweep down the tree gives every node's distances to its ancestors, and those answer every
pair. The sweep takes a few levels of the tree at a time, which keeps memory small.

Lengths are whole centimetres, so no result depends on the order of the sums.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.support.arrays import Bools, Floats, Ints
from commute.support.compiled import compiled

Small = NDArray[np.int32]

NO_PATH = 2**30 - 1  # two of these still add up within 32 bits
_LEVELS_AT_ONCE = 64
_SWEEP_BYTES = 200_000_000


class Hierarchy(NamedTuple):
    """The shortcuts up from node v are `head[start[v]:start[v + 1]]`, in rising rank.

    Nodes are numbered by rank. The first shortcut leads to the node's parent in the tree.
    """

    start: Ints
    head: Small
    length_cm: Small


class Ends(NamedTuple):
    """Points on edges. A row has the edge's lower and higher node, and the way to each."""

    nodes: Small
    along_cm: Small


def rank_nodes(xy: Floats, edges: Ints) -> tuple[Ints, int]:
    """Give each node's rank, and the most nodes that any one cut passes through."""
    n = len(xy)
    nodes, part, widest = np.arange(n), np.zeros(n, np.int64), 0
    # A node's sides of all the cuts so far, as digits in base 3. A node on a cut has the digit 2.
    address, digit = np.zeros(n, np.int64), 3 ** n.bit_length()
    in_order = [np.argsort(xy @ way, kind="stable") for way in ([1, 0], [0, 1], [1, 1], [1, -1])]
    while len(edges):
        sizes = np.bincount(part[nodes])
        halves = np.array([_halve(order, part, sizes) for order in in_order])
        cut_edges = [
            np.bincount(part[edges[half[edges[:, 0]] != half[edges[:, 1]], 0]], None, len(sizes))
            for half in halves
        ]
        side = np.zeros(n, np.int64)
        side[nodes] = halves[np.argmin(cut_edges, axis=0)[part[nodes]], nodes]
        cut = _cover(edges[side[edges[:, 0]] != side[edges[:, 1]]], n)
        side[cut] = 2
        widest = max(widest, np.bincount(part[cut]).max(initial=0))
        address += digit * side
        part, digit = 2 * part + side, digit // 3
        nodes, *in_order = (order[side[order] != 2] for order in (nodes, *in_order))
        edges = edges[(side[edges[:, 0]] != 2) & (side[edges[:, 1]] != 2)]
    return np.argsort(np.argsort(address, kind="stable")), int(widest)


def _halve(order: Ints, part: Ints, sizes: Ints) -> Bools:
    """Tell which nodes come in the later half of their part, in this order."""
    order = order[np.argsort(part[order], kind="stable")]
    later = np.zeros(len(part), bool)
    later[order] = np.arange(len(order)) >= (sizes.cumsum() - sizes // 2)[part[order]]
    return later


def _cover(edges: Ints, n: int) -> Ints:
    """Choose one end of each edge: the end that more of these edges share."""
    shared = np.bincount(edges.ravel(), minlength=n)[edges]
    return np.unique(np.where(shared[:, 0] >= shared[:, 1], edges[:, 0], edges[:, 1]))


def contract(n: int, edges: Ints, length_cm: Ints) -> Hierarchy:
    """Add the shortcuts to edges between ranks, which are sorted rows of (lower, higher)."""
    first = np.searchsorted(edges[:, 0], np.arange(n + 1))
    return Hierarchy(*_contract(first, edges[:, 1].copy(), length_cm, NO_PATH))


@compiled
def _contract(first: Ints, to: Ints, edge_cm: Ints, no_path: int) -> tuple[Ints, Small, Small]:
    n = len(first) - 1
    start = np.zeros(n + 1, np.int64)
    head, length_cm = np.empty(2 * n, np.int32), np.empty(2 * n, np.int32)
    # Each lower node waits in a list at the next node that it has a shortcut to.
    waiting, behind, shortcut = np.full(n, -1), np.full(n, -1), np.zeros(n, np.int64)
    best_cm, found = np.full(n, no_path + 1), np.empty(n, np.int32)
    for node in range(n):
        count = first[node + 1] - first[node]
        for i in range(count):
            found[i] = to[first[node] + i]
            best_cm[found[i]] = min(edge_cm[first[node] + i], no_path)
        lower = waiting[node]
        while lower >= 0:
            here, following = shortcut[lower], behind[lower]
            for k in range(here + 1, start[lower + 1]):
                other = head[k]
                if best_cm[other] > no_path:
                    found[count], best_cm[other] = other, no_path
                    count += 1
                best_cm[other] = min(best_cm[other], length_cm[here] + length_cm[k])
            if here + 1 < start[lower + 1]:
                shortcut[lower], behind[lower] = here + 1, waiting[head[here + 1]]
                waiting[head[here + 1]] = lower
            lower = following

        here = start[node]
        start[node + 1] = here + count
        if here + count > len(head):
            head, length_cm = np.concatenate((head, head)), np.concatenate((length_cm, length_cm))
        found[:count].sort()
        for i in range(count):
            head[here + i], length_cm[here + i] = found[i], best_cm[found[i]]
            best_cm[found[i]] = no_path + 1
        if count:
            shortcut[node], behind[node] = here, waiting[found[0]]
            waiting[found[0]] = node
    return start, head[: start[n]].copy(), length_cm[: start[n]].copy()


def shortest_cm(hierarchy: Hierarchy, origins: Ends, destinations: Ends) -> Small:
    """Give the length of each pair's shortest path by way of a node, or `NO_PATH`."""
    n = len(hierarchy.start) - 1
    used = np.zeros(n, bool)
    used[origins.nodes[:, 0]] = used[destinations.nodes[:, 0]] = True
    parent, depth = np.full(n, n, np.int32), np.full(n + 1, -1, np.int32)
    _grow_tree(hierarchy.start, hierarchy.head, used, parent, depth)

    levels = int(np.clip(_SWEEP_BYTES // (4 * n), 8, _LEVELS_AT_ONCE))
    up_cm, ancestor = np.empty((n, levels), np.int32), np.empty(n, np.int32)
    best_cm = np.full(len(origins.nodes), NO_PATH, np.int32)
    nodes, pairs = np.flatnonzero(used), np.argsort(origins.nodes[:, 0])
    for top in range(0, depth.max() + 1, levels):
        nodes = nodes[depth[nodes] >= top]
        _sweep(*hierarchy, nodes, depth, top, NO_PATH, up_cm, ancestor)
        more = _meet(*origins, *destinations, pairs, parent, depth, top, up_cm, ancestor, best_cm)
        pairs = pairs[more]
    return best_cm


@compiled
def _grow_tree(start: Ints, head: Small, used: Bools, parent: Small, depth: Small) -> None:
    """Find parents and depths, and mark the ancestors of the used nodes as used."""
    for node in range(len(parent)):
        if start[node] < start[node + 1]:
            parent[node] = head[start[node]]
            used[parent[node]] |= used[node]
    for node in range(len(parent) - 1, -1, -1):
        depth[node] = depth[parent[node]] + 1


@compiled
def _sweep(
    start: Ints, head: Small, length_cm: Small, nodes: Ints, depth: Small, top: int, no_path: int,
    up_cm: Small, ancestor: Small,
) -> None:  # fmt: skip
    """Give each node its way up to its ancestors at these levels, and the lowest of them."""
    levels = up_cm.shape[1]
    for node in nodes[::-1]:
        row = up_cm[node]
        row[:] = no_path
        if depth[node] < top + levels:
            row[depth[node] - top], ancestor[node] = 0, node
        else:
            ancestor[node] = ancestor[head[start[node]]]
        for k in range(start[node], start[node + 1]):
            if depth[head[k]] < top:
                break
            above, step_cm = up_cm[head[k]], length_cm[k]
            for level in range(levels):
                row[level] = min(row[level], np.int32(above[level] + step_cm))


@compiled
def _meet(
    nodes: Small, along_cm: Small, other_nodes: Small, other_along_cm: Small, pairs: Ints,
    parent: Small, depth: Small, top: int, up_cm: Small, ancestor: Small, best_cm: Small,
) -> Bools:  # fmt: skip
    """Try each pair's common ancestors at these levels. Tell which pairs may have lower ones."""
    levels, more = up_cm.shape[1], np.zeros(len(pairs), np.bool_)
    for i, pair in enumerate(pairs):
        (a, b), (c, d) = nodes[pair], other_nodes[pair]
        common, other = ancestor[a], ancestor[c]
        while common != other:
            common, other = parent[min(common, other)], max(common, other)
        more[i] = min(depth[a], depth[c], depth[common] + 1) >= top + levels

        # A higher node above these levels has no way up to them: use the lower one twice.
        a_cm, c_cm = along_cm[pair, 0], other_along_cm[pair, 0]
        b, b_cm = (b, along_cm[pair, 1]) if depth[b] >= top else (a, a_cm)
        d, d_cm = (d, other_along_cm[pair, 1]) if depth[d] >= top else (c, c_cm)
        shortest = np.int64(best_cm[pair])
        for level in range(depth[common] - top + 1):
            there = min(up_cm[a, level] + a_cm, up_cm[b, level] + b_cm)
            back = min(up_cm[c, level] + c_cm, up_cm[d, level] + d_cm)
            shortest = min(shortest, there + back)
        best_cm[pair] = shortest
    return more
