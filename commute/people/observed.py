"""What every source of input ends in."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from commute.errors import Doubt

PEAK_FRAME = 24


@dataclass(frozen=True)
class Observed:
    """What the records say of each person. Private: no writer takes it."""

    # The table of `commute.people.table`, indexed by the hash of the id until `renumbered`.
    people: pd.DataFrame
    # The `records`, `windows`, `period` and `quality` sections of the summary.
    summary: dict[str, Any]
    # `frame` (an hour 0-23, or PEAK_FRAME), `lon`, `lat`, `people`: where counted people are on
    # a mean working day. Nobody weighs more than one in a frame. None without records.
    presence: pd.DataFrame | None = None
    # For `method: paper`: `user`, `side` (home or work), `lon`, `lat`, and the number of `days`
    # on which that site was the person's mode.
    daily_anchors: pd.DataFrame | None = None
    # The ids as text, indexed like `people`. Only when `people.csv` is asked for.
    ids: pd.Series | None = None
    simulated: bool = False
    doubts: list[Doubt] = field(default_factory=list)
    # The middles (`lon`, `lat`) of the squares that were silent from `first_day` to `last_day`
    # (days since 1970), each with a `weight` that follows its people on the other days,
    # and `is_long` if those days are too few to show every job.
    outages: pd.DataFrame | None = None
    # Whether `ids` are pseudonyms already.
    pseudonymous: bool = False

    def for_counting(self) -> Observed:
        """Keep only what counts the people of each status, which takes far less memory."""
        return replace(self, people=self.people.filter(["status", "key", "count", "weight"]).copy())

    def renumbered(self) -> Observed:
        """Number the people afresh, in an order that their own rows decide.

        Anybody can work out the hash of a known id, and its rank among hashes. So neither is kept.
        """
        by = [self.people[name] for name in ("work_lon", "home_lon", "key") if name in self.people]
        order, before = np.lexsort(by), self.people.index
        numbers = pd.RangeIndex(len(order), name="user")
        changes: dict[str, Any] = {"people": self.people.take(order).set_axis(numbers)}
        if self.ids is not None:
            changes["ids"] = self.ids.reindex(before).take(order).set_axis(numbers)
        for name in {each.name for each in fields(self)} - changes.keys():
            if isinstance(table := getattr(self, name), pd.DataFrame) and "user" in table:
                table = table.assign(user=before[order].get_indexer(table["user"]))
                changes[name] = table.sort_values("user", kind="stable", ignore_index=True)
        return replace(self, **changes)
