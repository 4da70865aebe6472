"""What a reader can work out about the hidden counts of a ledger from the rest."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csgraph, csr_array

from commute.privacy.ledger import NO_WORKPLACE, NOWHERE, Ledger
from commute.support.arrays import Bools, Ints


def remainders(values: Ints, parent: Ints, hidden: Bools) -> tuple[Ints, Ints]:
    """Give each entry's nearest shown sum, and what is left of each after its shown parts."""
    owner = parent.copy()
    while (climbing := hidden[owner]).any():
        owner[climbing] = parent[owner[climbing]]
    parts = np.flatnonzero(~hidden & (owner != NOWHERE))
    left = values - np.bincount(owner[parts], values[parts], len(values)).astype(np.int64)
    is_sum = np.zeros(len(values), bool)
    is_sum[parent[parent != NOWHERE]] = True
    return owner, np.where(is_sum & ~hidden, left, 0)


@dataclass(frozen=True)
class Pinned:
    """The hidden entries that can have one value only.

    A hidden count is open when one person could be moved around a cycle of hidden counts through
    it, since that changes no shown figure.
    """

    # Those on no such cycle.
    by_sums: Bools
    # Those whose every cycle would change the summary's number of people with no workplace.
    by_status: Bools

    @property
    def either(self) -> Bools:
        return self.by_sums | self.by_status


def find_pinned(ledger: Ledger, hidden: Bools) -> Pinned:
    """Find the hidden entries that the shown ones determine."""
    edges = np.r_[np.flatnonzero(hidden), ledger.flows[ledger.values[ledger.flows] == 0]]
    tail, head = ledger.tail[edges], ledger.head[edges]
    falls = ledger.values[edges] > ledger.least[edges]
    # The people with no workplace have a fixed total: one count rises only if another falls.
    stays = np.isin(edges, ledger.of[NO_WORKPLACE])
    rises = ~(stays & falls) | ((stays & falls).sum() > 1)
    arcs = np.r_[tail[rises], head[falls]], np.r_[head[rises], tail[falls]]
    part = components(*arcs, len(hidden), "strong")
    edges, stays = (array[part[tail] == part[head]] for array in (edges, stays))
    moved = _random_circulations(ledger.tail[edges], ledger.head[edges], part)
    gain = moved[:, stays].sum(axis=1)
    neutral = moved[0] * gain[1] - moved[1] * gain[0] if gain.any() else moved[0]
    on_cycle, is_open = np.zeros((2, len(hidden)), bool)
    on_cycle[edges], is_open[edges] = moved[0] != 0, neutral != 0
    is_open[edges[stays]] &= ledger.values[edges[stays]].any()
    return Pinned(hidden & ~on_cycle, hidden & on_cycle & ~is_open)


def components(tail: Ints, head: Ints, size: int, connection: str = "weak") -> Ints:
    """Label the connected parts of a network."""
    labels = csgraph.connected_components(_graph(tail, head, size), connection=connection)[1]
    return np.asarray(labels, np.int64)


def _graph(tail: Ints, head: Ints, size: int) -> csr_array:
    return csr_array((np.ones(len(tail)), (tail, head)), shape=(size, size))


def _random_circulations(tail: Ints, head: Ints, part: Ints) -> NDArray[np.uint64]:
    """Draw two flows that balance at every node, modulo 2^64. They are 0 on bridges alone.

    Edges outside a spanning forest take any value, and the forest carries what they leave over.
    """
    root = len(part)
    starts = tail[np.unique(part[tail], return_index=True)[1]]
    forest = _graph(np.r_[tail, np.full(len(starts), root)], np.r_[head, starts], root + 1)
    order, above = csgraph.breadth_first_order(forest, root, directed=False)
    down, up = above[head] == tail, above[tail] == head
    moved = np.random.default_rng(0).integers(1 << 64, size=(2, len(tail)), dtype=np.uint64)
    moved[:, down | up] = 0
    for flow in moved:
        surplus = np.zeros(root + 1, np.uint64)
        np.add.at(surplus, head, flow)
        np.subtract.at(surplus, tail, flow)
        _gather_upwards(surplus, order, above)
        flow[up], flow[down] = surplus[tail[up]], -surplus[head[down]]
    return moved


def _gather_upwards(values: NDArray[np.uint64], order: Ints, above: Ints) -> None:
    """Add to each node of a tree all that lies below it. `order` is breadth first."""
    rank = np.empty(len(values), np.int64)
    rank[order] = np.arange(len(order))
    rank_above = rank[above[order[1:]]]
    ends = [1]
    while ends[-1] < len(order):
        ends.append(1 + int(np.searchsorted(rank_above, ends[-1])))
    for start, end in zip(ends[-2::-1], ends[:0:-1], strict=True):
        np.add.at(values, above[order[start:end]], values[order[start:end]])
