"""Sets of people. Districts, areas, flows and centres differ only in how they choose them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from commute.columns import Who
from commute.support.arrays import Bools, Ints


@dataclass(frozen=True)
class Sets:
    """`size` sets, which may overlap: person `row[i]` is `role[i]` to the set `number[i]`."""

    size: int
    row: Ints
    number: Ints
    role: NDArray[np.uint8]

    @classmethod
    def of(
        cls,
        size: int,
        row: Ints,
        number: ArrayLike,
        *,
        lives: ArrayLike = False,
        works: ArrayLike = False,
        commutes: ArrayLike = True,
        stays: ArrayLike | None = None,
    ) -> Sets:
        """Make sets from their members. Those who live and work in one stay, unless told."""
        stays = np.logical_and(lives, works) if stays is None else stays
        role = np.zeros(len(row), np.uint8)
        for who, holds in (
            (Who.LIVES, lives),
            (Who.WORKS, works),
            (Who.COMMUTES, commutes),
            (Who.STAYS, stays),
            (Who.CROSSES, np.logical_not(stays)),
        ):
            role |= np.asarray(holds, np.uint8) * np.uint8(who)
        return cls(size, row, np.broadcast_to(np.asarray(number, np.int64), len(row)), role)

    @classmethod
    def of_zones(cls, size: int, home: Ints, work: Ints, commutes: Bools) -> Sets:
        """Give each zone its residents and its workers. The zone -1 is outside all of them.

        >>> sets = Sets.of_zones(2, np.array([0, 0, -1]), np.array([0, 1, 1]), np.ones(3, bool))
        >>> [part.tolist() for part in sets.members(Who.WORKS | Who.CROSSES)]
        [[1, 2], [1, 1]]
        """
        residents, incomers = (
            np.flatnonzero(home >= 0),
            np.flatnonzero((work >= 0) & (work != home)),
        )
        row, number = np.r_[residents, incomers], np.r_[home[residents], work[incomers]]
        lives, works = home[row] == number, work[row] == number
        return cls.of(size, row, number, lives=lives, works=works, commutes=commutes[row])

    @classmethod
    def one(cls, lives: Bools, works: Bools, commutes: Bools, stays: Bools) -> Sets:
        """Make the one set of all who live or work somewhere."""
        row = np.flatnonzero(lives | works)
        return cls.of(
            1, row, 0, lives=lives[row], works=works[row], commutes=commutes[row], stays=stays[row]
        )

    def __getitem__(self, chosen: Ints) -> Sets:
        """Keep some of the sets, and number them in this order."""
        renumbered = np.full(self.size, -1)
        renumbered[chosen] = np.arange(len(chosen))
        kept = (number := renumbered[self.number]) >= 0
        return Sets(len(chosen), self.row[kept], number[kept], self.role[kept])

    def only(self, who: Who) -> Sets:
        """Keep some of the members."""
        kept = np.flatnonzero(self.role & int(who) == int(who))
        if len(kept) == len(self.row):
            return self
        return Sets(self.size, self.row[kept], self.number[kept], self.role[kept])

    def members(self, who: Who) -> tuple[Ints, Ints]:
        """Give the rows of some of the members, and the number of the set of each."""
        some = self.only(who)
        return some.row, some.number
