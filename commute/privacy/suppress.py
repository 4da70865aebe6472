"""Choose the counts to hide: the small ones, and as few others as will cover them."""

import math

import numpy as np

from commute.privacy import ledger as names
from commute.privacy.inference import components, find_pinned, remainders
from commute.privacy.ledger import Ledger, is_small
from commute.support.arrays import Bools, Ints

# What a planner can best do without comes first, after the flows between zones.
_EXPENDABLE = (
    (names.NO_WORKPLACE,),
    (names.OUTFLOW, names.INFLOW),
    (names.INTERNAL,),
    (names.RESIDENTS, names.JOBS),
    (names.HOME, names.WORK),
)
# Up to so many counts, about 30 districts, all start hidden and each is shown if it can be. That
# would be slow with more, where a cover is grown from the small counts and then trimmed.
_JUDGED_IN_TURN = 500
_TRIAL_ENTRIES = 200_000  # bounds that trimming: trials times entries


def suppress(ledger: Ledger, min_count: int) -> Bools:
    """Tell which entries to hide, so that no sum leaves a small remainder and none is pinned."""
    small = ledger.hideable & is_small(ledger.values, min_count)
    if not small.any():
        return small
    cover = _Cover(ledger, min_count)
    if (ledger.hideable & ~small).sum() <= _JUDGED_IN_TURN:
        return cover.trimmed(ledger.hideable, small, math.inf)
    hidden = small.copy()
    while len(more := cover.next_to_hide(hidden)):
        hidden[more] = True
    return cover.trimmed(hidden, small, _TRIAL_ENTRIES // len(hidden))


class _Cover:
    """The search for the further counts to hide."""

    def __init__(self, ledger: Ledger, min_count: int) -> None:
        self.ledger, self.min_count, self.hideable = ledger, min_count, ledger.hideable
        # What the summary's totals and the zeros give away, however much is hidden.
        self.hopeless = find_pinned(ledger, self.hideable).either
        self.tier = np.zeros(len(ledger.values), np.int64)
        self.size = np.where(ledger.values > 0, ledger.values, ledger.values.max())
        for tier, kinds in enumerate(_EXPENDABLE, start=1):
            entries = np.array([ledger.of[kind] for kind in kinds])
            self.tier[entries] = tier
            if len(kinds) > 1 and names.INFLOW not in kinds:  # lose both sides of one ratio
                self.size[entries] = ledger.values[entries].sum(axis=0)
        self.tier[_zeros_to_keep(ledger, min_count)] = len(_EXPENDABLE) + 1

    def next_to_hide(self, hidden: Bools) -> Ints:
        """Give some entries that should be hidden as well, or none once the table is safe."""
        if len(more := self._to_fill_remainders(hidden)):
            return more
        pinned = find_pinned(self.ledger, hidden)
        spare = self.hideable & ~self.hopeless & ~hidden
        more = np.empty(0, np.int64)
        if (pinned.by_sums & ~self.hopeless).any():
            more = self._to_close_cycles(hidden, pinned.by_sums, spare)
        elif (pinned.by_status & ~self.hopeless).any():
            more = self._to_offset_status(hidden, spare)
        else:
            return more
        if len(more):
            return more
        # No nearby count helps. Hide the cheapest tenth of the rest, so that the search must end.
        rest = self._by_cost(np.flatnonzero(spare))
        return rest[: 1 + len(rest) // 10]

    def trimmed(self, hidden: Bools, small: Bools, trials: float) -> Bools:
        """Show whatever need not be hidden, the most valued first. A batch that fails is halved."""
        extra = self._by_cost(np.flatnonzero(hidden & ~small))
        batches = np.split(extra, np.flatnonzero(np.diff(self.tier[extra])) + 1)
        while batches and trials:
            batch = batches.pop()
            if not len(batch := batch[hidden[batch]]):
                continue
            trials -= 1
            if (trial := self._showing(batch, hidden, small)) is not None:
                hidden = trial
            elif len(batch) > 1:
                batches += np.array_split(batch, 2)
        return hidden

    def _showing(self, entries: Ints, hidden: Bools, small: Bools) -> Bools | None:
        """Show these entries and all that they give away, unless a small count then follows."""
        trial = hidden.copy()
        trial[entries] = False
        if len(self._to_fill_remainders(trial)):
            return None
        trial &= ~find_pinned(self.ledger, trial).either | self.hopeless
        return trial if trial[small].all() and not len(self.next_to_hide(trial)) else None

    def _to_fill_remainders(self, hidden: Bools) -> Ints:
        """Take one more part of each sum whose hidden parts add up to a small count."""
        values = self.ledger.values
        for parent in self.ledger.sums:
            owner, left = remainders(values, parent, hidden)
            short = is_small(left, self.min_count)
            parts = np.flatnonzero(self.hideable & ~hidden & short[owner] & (values > 0))
            if len(parts):
                return parts[_first_of_each(owner[parts], self.tier[parts], self.size[parts])]
        return np.empty(0, np.int64)

    def _to_close_cycles(self, hidden: Bools, pinned: Bools, spare: Bools) -> Ints:
        """Extend each dead end of the hidden network by an edge, if possible back into it."""
        tail, head, size = self.ledger.tail, self.ledger.head, len(hidden)
        blob = components(tail[hidden & ~pinned], head[hidden & ~pinned], size)
        pinned = pinned & ~self.hopeless
        tree = components(blob[tail[pinned]], blob[head[pinned]], size)
        degree = np.bincount(np.r_[blob[tail[pinned]], blob[head[pinned]]], minlength=size)
        # The largest end of each tree waits for the others to reach it.
        ends = np.flatnonzero(degree == 1)
        waiting = ends[_first_of_each(tree[ends], -np.bincount(blob)[ends])]
        edges = np.flatnonzero(spare & (blob[tail] != blob[head]))
        edges, near, far = (
            np.r_[edges, edges],
            blob[np.r_[tail[edges], head[edges]]],
            blob[np.r_[head[edges], tail[edges]]],
        )
        one_flow_away = far[np.isin(near, waiting) & (self.tier[edges] == 0)]
        for growing in (np.setdiff1d(ends, waiting), np.flatnonzero(degree)):
            if (usable := np.isin(near, growing)).any():
                break
        edges, near, far = edges[usable], near[usable], far[usable]
        aims = [tree[near] == tree[far], degree[far] > 0, np.isin(far, one_flow_away)]
        strays = np.select(aims, range(len(aims)), len(aims))
        return np.asarray(edges[_first_of_each(near, self.tier[edges], strays, self.size[edges])])

    def _to_offset_status(self, hidden: Bools, spare: Bools) -> Ints:
        """Open the people with no workplace in one more zone, where that costs least."""
        of = self.ledger.of
        zones = np.flatnonzero(spare[of[names.NO_WORKPLACE]])
        shown = np.sum([~hidden[of[kind][zones]] for kind in names.COUNTS], axis=0)
        entries, size = of[names.NO_WORKPLACE][zones], self.size[of[names.RESIDENTS][zones]]
        return entries[np.lexsort((size, shown, self.ledger.values[entries] == 0))[:1]]

    def _by_cost(self, entries: Ints) -> Ints:
        return entries[np.lexsort((self.size[entries], self.tier[entries]))]


def _zeros_to_keep(ledger: Ledger, min_count: int) -> Ints:
    """Give the zero inflows and outflows that are hidden only when nothing else will do.

    The others save a ratio: beside no outflow, a small inflow equals work_users - home_users.
    """
    users, crossing = (
        np.array([ledger.of[name] for name in pair])
        for pair in ((names.HOME, names.WORK), (names.INFLOW, names.OUTFLOW))
    )
    has_ratio = (ledger.values[users] >= min_count).all(axis=0)
    saves_ratio = has_ratio & is_small(ledger.values[crossing].sum(axis=0), min_count)
    return np.asarray(crossing[(ledger.values[crossing] == 0) & ~saves_ratio])


def _first_of_each(groups: Ints, *keys: Ints) -> Ints:
    """Give the position of the least member of each group, by the first key that differs."""
    order = np.lexsort((*keys[::-1], groups))
    return order[np.unique(groups[order], return_index=True)[1]]
