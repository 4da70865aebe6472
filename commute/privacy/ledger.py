"""Every count of the district and flow tables, and the sums that tie them together.

In each zone, with flows to and from other zones::

    home_users = no_workplace + resident_commuters     work_users = no_workplace + commuter_jobs
    resident_commuters = internal_commuters + outflow  commuter_jobs = internal_commuters + inflow
    outflow = the flows that leave                     inflow = the flows that arrive

So the counts are the edges of a network through which each person takes one path, from the total
on the home side to the total on the work side. The outside is a last, extra zone.
"""

from dataclasses import dataclass

import numpy as np

from commute.support.arrays import Bools, Ints

HOME, WORK = "home_users", "work_users"
RESIDENTS, JOBS = "resident_commuters", "commuter_jobs"
INTERNAL, OUTFLOW, INFLOW = "internal_commuters", "outflow", "inflow"
NO_WORKPLACE = "no_workplace"  # in no column, but one subtraction away
COUNTS = (HOME, WORK, RESIDENTS, JOBS, INTERNAL, OUTFLOW, INFLOW, NO_WORKPLACE)
NOWHERE = -1  # the last entry, a zero: it stands for the sum of a count that is part of none
_FEW_ZONES = 40


def is_small(counts: Ints, min_count: int) -> Bools:
    """Tell the counts that may not be shown. Zero may be."""
    return (counts > 0) & (counts < min_count)


@dataclass(frozen=True)
class Ledger:
    """One entry a count: zone by zone for each of `COUNTS`, then the flows, then the totals."""

    values: Ints
    # The entries of each of `COUNTS`, the outside's last.
    of: dict[str, Ints]
    # The entries of the flows between zones.
    flows: Ints
    # Each of these gives, for every entry, the sum that it is a part of.
    sums: tuple[Ints, ...]
    # The two ends of each entry as an edge of the network.
    tail: Ints
    head: Ints
    # The entry that counts each person and is not a sum.
    person_entry: Ints

    @property
    def hideable(self) -> Bools:
        """Tell the entries that may be hidden: neither printed zeros nor the summary's totals.

        A zero inflow or outflow may be, where decoys can cover it.
        """
        placed = np.concatenate([*(entries[:-1] for entries in self.of.values()), self.flows])
        mask = np.zeros(len(self.values), bool)
        mask[placed] = self.values[placed] > 0
        mask[self.of[NO_WORKPLACE][:-1]] = mask[self.of[NO_WORKPLACE]].any()
        if len(self.of[HOME]) <= _FEW_ZONES:
            mask[self.of[INFLOW][:-1]] = mask[self.of[OUTFLOW][:-1]] = True
        return mask

    @property
    def least(self) -> Ints:
        """Give the least that each entry can be if hidden: a column nearly always shows a zero."""
        least = np.ones(len(self.values), np.int64)
        least[self.flows] = least[self.of[NO_WORKPLACE]] = 0
        return least


def count_people(home_zone: Ints, work_zone: Ints, commutes: Bools, n_zones: int) -> Ledger:
    """Make the ledger of some people, whose zones are -1 for outside."""
    size = n_zones + 1
    of = {name: i * size + np.arange(size) for i, name in enumerate(COUNTS)}
    home, work = home_zone % size, work_zone % size
    crosses = commutes & ((home != work) | (home == n_zones))
    pairs, pair = np.unique(home[crosses] * size + work[crosses], return_inverse=True)
    origin, destination = np.divmod(_with_decoys(pairs, size), size)
    flows = len(COUNTS) * size + np.arange(len(origin))
    n_entries = len(COUNTS) * size + len(flows) + 3
    all_homes, all_work, all_commuters = range(n_entries - 3, n_entries)

    def sums(*links: tuple[Ints, Ints | int]) -> Ints:
        parent = np.full(n_entries + 1, NOWHERE)
        for parts, total in links:
            parent[parts] = total
        return parent

    def side(users: str, commuters: str, crossing: str, zone: Ints, total: int) -> list[Ints]:
        below = [(of[name], of[commuters]) for name in (INTERNAL, crossing)]
        below.append((flows, of[crossing][zone]))
        above = [(of[name], of[users]) for name in (NO_WORKPLACE, commuters)]
        return [
            sums((of[users], total), *above, *below),
            sums((of[commuters], all_commuters), *below),
        ]

    by_home = side(HOME, RESIDENTS, OUTFLOW, origin, all_homes)
    by_work = side(WORK, JOBS, INFLOW, destination, all_work)
    by_flow = sums((flows, all_commuters), (of[INTERNAL], all_commuters))
    person_entry = np.where(commutes, of[INTERNAL][home], of[NO_WORKPLACE][home])
    person_entry[crosses] = flows[pair]
    own = np.arange(n_entries + 1)
    tail, head = (np.where(by[0] == NOWHERE, own, by[0]) for by in (by_home, by_work))
    return Ledger(
        _add_up(np.bincount(person_entry, minlength=len(own)), by_home[0], by_work[0], by_flow),
        of, flows, (*by_home, *by_work, by_flow), tail, head, person_entry,
    )  # fmt: skip


def _with_decoys(pairs: Ints, size: int) -> Ints:
    """Add empty flows, which no reader can tell from pooled ones, and which so give cover.

    Many zones have too many, and cover enough without them, save for a lone flow from or to the
    outside, which equals a total of the summary.
    """
    outside, zones = size - 1, np.arange(size)
    if size <= _FEW_ZONES:
        decoys = [np.flatnonzero(zones[:, None] != zones)]
    else:
        lines = (outside * size + zones, zones * size + outside)
        ends = np.divmod(pairs, size)
        decoys = [
            line for line, end in zip(lines, ends, strict=True) if (end == outside).sum() == 1
        ]
    return (
        np.concatenate([pairs, np.setdiff1d(decoys, pairs).astype(np.int64)]) if decoys else pairs
    )


def _add_up(parts: Ints, *sums: Ints) -> Ints:
    values = parts.copy()
    for parent in sums:
        carried = parts
        while carried.any():
            carried = np.bincount(parent % len(parts), carried, len(parts)).astype(np.int64)
            carried[NOWHERE] = 0
            values += carried
    return values
