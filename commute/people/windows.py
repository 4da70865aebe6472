"""The daily windows, and the stage that splits records into the work and sleep tables."""

from __future__ import annotations

import datetime as dt
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

HOUR_S = 3600
DAY_S = 86400
_EPOCH = dt.date(1970, 1, 1)


def day_number(date: dt.date) -> int:
    """Count the days from 1970-01-01 to a date."""
    return (date - _EPOCH).days


def date_of(day: int) -> dt.date:
    """Give the date that lies so many days after 1970-01-01."""
    return _EPOCH + dt.timedelta(days=int(day))


@dataclass(frozen=True)
class Window:
    """A stretch of every day on the city's clock, end excluded. It may cross midnight.

    Times are seconds since 1970-01-01 00:00 on the city's clock.

    >>> night = Window.parse("23:00-06:00")
    >>> seconds = np.array([DAY_S + 2 * HOUR_S, DAY_S + 6 * HOUR_S])
    >>> night.holds(seconds).tolist(), night.day(seconds).tolist()
    ([True, False], [0, 0])
    """

    start_s: int
    length_s: int

    @classmethod
    def parse(cls, text: str) -> Window:
        """Read a window such as ``09:00-17:00``."""
        clock = r"\s*([01]?\d|2[0-3]|24(?=[:：]00))[:：]([0-5]\d)\s*"
        match = re.fullmatch(f"{clock}[-–—~～]{clock}", text)
        if not match:
            raise ValueError(f'expected a window such as "09:00-17:00", found "{text}"')
        start, end = (int(match[i]) * HOUR_S + int(match[i + 1]) * 60 for i in (1, 3))
        if (end - start) % DAY_S == 0:
            raise ValueError(f'the window "{text}" starts and ends at the same time')
        return cls(start % DAY_S, (end - start) % DAY_S)

    def holds(self, seconds: NDArray[np.integer]) -> NDArray[np.bool_]:
        """Tell which times lie inside the window."""
        return (seconds.astype(np.int64) - self.start_s) % DAY_S < self.length_s

    def day(self, seconds: NDArray[np.integer]) -> NDArray[np.int64]:
        """Give the day on which the window last began: a night belongs to its evening."""
        return (seconds.astype(np.int64) - self.start_s) // DAY_S

    def __str__(self) -> str:
        ends = (self.start_s, (self.start_s + self.length_s) % DAY_S)
        return "-".join(f"{s // HOUR_S:02}:{s % HOUR_S // 60:02}" for s in ends)


WORK = Window.parse("09:00-17:00")
SLEEP = Window.parse("23:00-06:00")
PEAK = Window.parse("08:00-09:00")


class WindowTables(NamedTuple):
    """The records of the work window and of the sleep window."""

    work: pd.DataFrame
    sleep: pd.DataFrame


def split_windows(
    records: pd.DataFrame, work: Window | str = WORK, sleep: Window | str = SLEEP
) -> WindowTables:
    """Split records, whose ``time`` is on the city's clock, into the work and sleep tables.

    Each table gains ``day``, the date on which that window began.
    """
    seconds = records["time"].dt.tz_localize(None).to_numpy("datetime64[s]").astype(np.int64)

    def table(window: Window) -> pd.DataFrame:
        inside = window.holds(seconds)
        return records[inside].assign(day=window.day(seconds[inside]).astype("datetime64[D]"))

    return WindowTables(table(Window.parse(str(work))), table(Window.parse(str(sleep))))
