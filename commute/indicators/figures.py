"""The one piece of code that gives the indicators of any sets of people."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from commute.columns import COLUMNS, EXPANDED, Column, Columns, Kind, Who
from commute.indicators.ratio import ratio
from commute.indicators.sets import Sets
from commute.support.arrays import Floats, Ints

_OF_COUNTS = (Kind.COUNT, Kind.EXPANDED)
_OF_VALUES = (Kind.MEAN, Kind.SHARE, Kind.QUANTILE)


@dataclass(frozen=True)
class Figure:
    """One exact figure of each set, with the people on whom it rests."""

    value: Floats
    count: Floats
    key: Ints  # the sum of their privacy keys
    spread: Floats  # the standard error: over √count for a mean, and times √count for a total
    # 1 where the weights are equal, and near 0 where a few people have nearly all the weight.
    evenness: Floats

    @classmethod
    def of_count(cls, count: Floats, key: ArrayLike) -> Figure:
        """Give the number of people in each set."""
        ones = np.ones(len(count))
        return cls(count, count, np.asarray(key).astype(np.int64), ones, ones)

    def __getitem__(self, sets: Any) -> Figure:
        return Figure(*(each[sets] for each in vars(self).values()))

    def expand(self, weight: Floats, squares: Floats) -> Figure:
        """Give the people whom a count stands for, from their weights' sum and sum of squares."""
        spread, evenness = (
            np.sqrt(ratio(squares, self.count)),
            ratio(weight**2, squares * self.count),
        )
        return replace(self, value=weight, spread=spread, evenness=evenness)

    def with_value(self, value: Any) -> Figure:
        """Give another figure of the same people."""
        return replace(self, value=np.asarray(value, np.float64).reshape(self.count.shape))


@dataclass(frozen=True)
class Table:
    """A private table. The privacy step publishes those of its `columns` that can be made."""

    columns: Columns
    labels: Mapping[str, Any]
    figures: dict[str, Figure]


@dataclass(frozen=True)
class Members:
    """Some rows of the table of people, each in one of `size` sets."""

    people: pd.DataFrame
    size: int
    row: Ints
    number: Ints

    def column(self, name: str) -> Floats:
        """Give a column of the table of people, for these rows."""
        return np.asarray(self.people[name].to_numpy().take(self.row), np.float64)

    def total(self, values: Floats) -> Floats:
        """Add up a value of each member, set by set."""
        return np.bincount(self.number, values, self.size).astype(np.float64)

    @cached_property
    def count(self) -> Figure:
        """The people in the data."""
        return Figure.of_count(*(self.total(self.column(name)) for name in ("count", "key")))

    @cached_property
    def expanded(self) -> Figure:
        """The people whom they stand for."""
        return self.count.expand(self.total(self._weight), self.total(self._squares))

    def mean(self, values: Floats) -> Figure:
        """Give the sum of weight × value over the sum of weights."""
        weight = self.expanded.value
        mean = ratio(self.total(self._weight * values), weight)
        squares = self.total(self._squares * (values - mean[self.number]) ** 2)
        count = self.count.value
        spread = ratio(np.sqrt(squares * ratio(count**2, count - 1)), weight)
        return replace(self.expanded, value=mean, spread=spread)

    def quantile(self, values: Floats, share: float) -> Figure:
        """Give the value that has this share of the weight at or below it.

        Where the share falls just between two values, it is their mean, as for a median.
        """
        if not len(values):
            return self.count.with_value(np.full(self.size, np.nan))
        order = values.argsort()
        order = order[
            self.number[order].astype(np.min_scalar_type(self.size)).argsort(kind="stable")
        ]
        below, weight = self._weight[order].cumsum(), self.expanded.value
        wanted, slack = weight.cumsum() - (1 - share) * weight, 1e-11 * below[-1]
        ends = np.searchsorted(below, [wanted - slack, wanted + slack]).clip(max=len(below) - 1)
        middle = values[order[ends]].mean(axis=0)
        return self.expanded.with_value(np.where(weight > 0, middle, np.nan))

    @cached_property
    def _weight(self) -> Floats:
        return self.column("weight")

    @cached_property
    def _squares(self) -> Floats:
        """The sum of the squared weights of each row's people."""
        return self._weight**2 / self.column("count")


def figures_of(
    people: pd.DataFrame, sets: Sets, columns: Columns, *, weighted: bool
) -> dict[str, Figure]:
    """Measure the counts, means, shares and quantiles that these columns show or are made from.

    >>> people = pd.DataFrame({"km": [1, 4, np.nan], "count": 1, "weight": [2, 1, 5], "key": 7})
    >>> columns = (COLUMNS["mean_km"],)
    >>> figures = figures_of(people, Sets.of(1, np.arange(3), 0), columns, weighted=True)
    >>> figures["mean_km"].value.tolist(), figures["mean_km"].count.tolist()
    ([2.0], [2.0])
    """
    by_who: dict[Who, list[Column]] = {}
    for column in dict.fromkeys(_with_sources(columns)):
        is_count = column.kind == Kind.COUNT or (column.kind == Kind.EXPANDED and weighted)
        if is_count or (column.kind in _OF_VALUES and column.value in people):
            by_who.setdefault(column.who, []).append(column)
    figures: dict[str, Figure] = {}
    for who, theirs in by_who.items():
        figures |= _measure(Members(people, sets.size, *sets.members(who)), theirs)
    return figures


def with_whole(
    parts: dict[str, Figure], wholes: dict[str, Figure], whole_of: Ints
) -> dict[str, Figure]:
    """Give each set, as `all_commuters`, the commuters of the larger set that it is a part of."""
    return parts | {
        name: each[whole_of] for name, each in wholes.items() if "all_commuters" in name
    }


def stack(tables: list[Table]) -> Table:
    """Put like tables one below the other."""
    first = tables[0]
    labels = {name: np.concatenate([each.labels[name] for each in tables]) for name in first.labels}
    figures = {
        name: Figure(
            *map(
                np.concatenate,
                zip(*(vars(each.figures[name]).values() for each in tables), strict=True),
            )
        )
        for name in first.figures
    }
    return Table(first.columns, labels, figures)


def _measure(everybody: Members, columns: list[Column]) -> dict[str, Figure]:
    figures, members, had = {}, everybody, np.ones(len(everybody.row), bool)
    rows: slice | Ints = slice(None)
    for column in columns:
        if column.value is None:
            figures[column.name] = (
                everybody.count if column.kind == Kind.COUNT else everybody.expanded
            )
            continue
        values = everybody.column(column.value)
        known = ~np.isnan(values)
        if (known != had).any():  # most values are known for the same people
            had, rows = known, np.flatnonzero(known)
            members = replace(everybody, row=everybody.row[rows], number=everybody.number[rows])
        figures[column.name] = (
            members.quantile(values[rows], column.quantile)
            if column.kind == Kind.QUANTILE
            else members.mean(values[rows])
        )
    return figures


def _with_sources(columns: Iterable[Column]) -> Iterator[Column]:
    for column in columns:
        yield column
        names = (*column.of, *(EXPANDED + name for name in column.of if column.kind == Kind.PART))
        yield from _with_sources(COLUMNS[name] for name in names)
