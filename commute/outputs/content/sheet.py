"""A published table with its columns named and written out, each by its declaration."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.columns import COLUMNS, EXPANDED, JOBS, RESIDENTS, Column, Kind
from commute.support.arrays import Floats
from commute.wording.words import MISSING, Words, clock, share

UNSURE = "†"
FLAGS = ("housing_rich", "balanced", "job_rich")
_SIDES = {RESIDENTS: "resident", JOBS: "job"}


@dataclass(frozen=True)
class Figures:
    """One column as a reader sees it. Row for row, `values` are NaN where `texts` are a dash."""

    column: Column
    heading: str
    title: str  # the heading, with whose commutes it describes
    definition: str
    unit: str  # of `texts`, which hold no unit but the per cent sign
    values: Floats  # as published. Of flags and names, their order
    rounded: Floats  # as written, so that a figure's colour can agree with its text
    texts: list[str]
    ends: tuple[Figures, Figures] | None = None  # of the 95% interval
    flags: list[str] | None = None  # of a column of flags, as published
    dash: str = "–"  # between the ends of an interval

    @property
    def known(self) -> NDArray[np.bool_]:
        """Where there is a figure."""
        return np.asarray(np.isfinite(self.values))

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        """The ends of each interval. A column with no intervals gives the figures themselves."""
        low, high = self.ends or (self, self)
        return low.values, high.values

    def interval(self, row: int) -> str:
        """Write a row's interval, or nothing where it has none or its ends read alike."""
        ends = [end.texts[row] for end in self.ends or ()]
        return "" if MISSING in ends or len(set(ends)) < 2 else self.dash.join(ends)


def side_of(column: Column) -> str | None:
    """Tell whether an indicator describes the commuters who live in a zone, or who work there."""
    return _SIDES.get(column.who) if column.indicator else None


def related(column: Column, kind: Kind) -> Column | None:
    """Find an end of a figure's interval, the flag of a ratio, or the ratio behind a flag."""
    of = (column.name,) if kind in (Kind.LOW, Kind.HIGH) else column.of[:2]
    return next((each for each in COLUMNS.values() if (each.kind, each.of[:2]) == (kind, of)), None)


class Sheet:
    """The columns of a published table. `sheet[name]` is the expanded column if there is one."""

    def __init__(self, table: pd.DataFrame, say: Words, limits: tuple[float, float]) -> None:
        self.table = table.reset_index(drop=True)
        self.say, self.limits = say, limits
        self._made: dict[str, Figures] = {}

    def __getitem__(self, name: str) -> Figures:
        return self.exactly(self.leading(name))

    def of_rows(self, rows: NDArray[np.intp]) -> Sheet:
        """Give a sheet of some of the rows."""
        return Sheet(self.table.iloc[rows], self.say, self.limits)

    def leading(self, name: str) -> str:
        """Name the column that a reader is shown first: with weights, the expanded one."""
        return EXPANDED + name if EXPANDED + name in self._filled else name

    def exactly(self, name: str) -> Figures:
        """Give a declared column. If the table lacks it, every figure is missing."""
        if name not in self._made:
            column = COLUMNS[name]
            make = {"flag": self._flags, "text": self._names}.get(column.unit, self._numbers)
            self._made[name] = make(column)
        return self._made[name]

    def shown(self) -> list[Column]:
        """List the columns of figures that hold any. Intervals go with their figures."""
        columns = [COLUMNS[name] for name in self._filled if name != "ratio_direct"]
        return [c for c in columns if c.unit != "text" and c.kind not in (Kind.LOW, Kind.HIGH)]

    def phrase(self, name: str, row: int = 0) -> str:
        """Write a figure with its unit, for a sentence."""
        figures = self[name]
        if figures.column.unit == "people":
            is_estimate = figures.column.kind == Kind.EXPANDED
            return self.say.people(figures.values[row], is_estimate=is_estimate)
        return f"{figures.texts[row]}\u00a0{figures.unit}".strip()

    def with_interval(self, name: str, row: int = 0) -> str:
        """Write a figure with its unit and, if it has one, its interval."""
        phrase, figures = self.phrase(name, row), self[name]
        if not (interval := figures.interval(row)):
            return phrase
        if figures.column.unit == "people" and figures.ends:
            interval = "–".join(self.say.people(end.rounded[row]) for end in figures.ends)
        return self.say("common.with_interval", figure=phrase, interval=interval)

    def unsure(self, flag: str) -> NDArray[np.bool_]:
        """Tell where a flag may be luck, since its ratio's interval reaches into another class."""
        ratio = related(COLUMNS[flag], Kind.RATIO)
        assert ratio is not None
        (low, high), (lower, upper) = self.exactly(ratio.name).bounds, self.limits
        return np.asarray(((low < lower) & (high >= lower)) | ((low <= upper) & (high > upper)))

    @cached_property
    def _filled(self) -> list[str]:
        return [str(name) for name in self.table.columns[self.table.notna().any()]]

    def _cells(self, name: str) -> pd.Series:
        return self.table.get(name, pd.Series(np.nan, self.table.index))

    def _named(self, column: Column, unit: str, values: Floats, texts: list[str]) -> Figures:
        say, key = self.say, column.indicator or column.name.removeprefix(EXPANDED)
        heading = title = say.term("column", key)
        if side := side_of(column):
            title = say("common.aside", text=heading, aside=say(f"side.{side}"))
        definition = say.term("definition", key, "")
        return Figures(column, heading, title, definition, unit, values, values, texts)

    def _names(self, column: Column) -> Figures:
        cells = self._cells(column.name).astype(object)
        order = cells.rank(method="dense").to_numpy(float)
        return self._named(column, "", order, cells.fillna(MISSING).tolist())

    def _flags(self, column: Column) -> Figures:
        flags = self._cells(column.name).astype(object).fillna("too_few")
        unsure = self.unsure(column.name) & flags.isin(FLAGS).to_numpy()
        names = flags.map({flag: self.say(f"flag.{flag}") for flag in set(flags)})
        texts = names.mask(unsure, names + f" {UNSURE}").tolist()
        order = flags.map({flag: place for place, flag in enumerate(FLAGS)}).to_numpy(float)
        return replace(self._named(column, "", order + unsure / 2, texts), flags=flags.tolist())

    def _numbers(self, column: Column) -> Figures:
        values = self._cells(column.name).to_numpy(float, na_value=np.nan)
        unit, power, decimals = self.say.unit(column.unit), 0, column.decimals
        is_population = column.unit == "people" and column.kind != Kind.COUNT
        if is_population and (large := self.say.large_unit(np.nanmax(values, initial=0))):
            # The smallest figure keeps two digits.
            unit, power = large
            decimals = min(max(power + 1 - math.floor(math.log10(values[values > 0].min())), 1), 3)

        def written(own: Column, values: Floats) -> Figures:
            distinct, place = np.unique(values, return_inverse=True)
            pairs = [self._write(v, column.unit, power, decimals) for v in distinct.tolist()]
            figures = self._named(own, unit, values, [pairs[i][1] for i in place.tolist()])
            return replace(figures, rounded=np.array([pair[0] for pair in pairs])[place])

        figures = written(column, values)
        low, high = (related(column, end) for end in (Kind.LOW, Kind.HIGH))
        if low is None or high is None or low.name not in self._filled:
            return figures
        lows, highs = (self._cells(e.name).to_numpy(float, na_value=np.nan) for e in (low, high))
        if is_population and not power:  # the ends of an estimate get three digits
            decimals = min(2 - math.floor(math.log10(np.nanmin(highs[highs > 0], initial=1e9))), 0)
        return replace(figures, ends=(written(low, lows), written(high, highs)))

    def _write(self, value: float, unit: str, power: int, decimals: int) -> tuple[float, str]:
        """Round a value as it is shown, and write it in multiples of a power of ten."""
        if not math.isfinite(value):
            return math.nan, MISSING
        if unit == "clock":
            return value, clock(value)
        if unit == "share":
            text = f"{value:.{decimals}%}" if decimals else share(value)
            return round(float(text.strip("<>%")) / 100, 8), text
        if unit == "ratio":
            # Never put a ratio on a limit that it is beyond, against its flag.
            low, high = self.limits
            while (
                decimals < 6 and not low <= value <= high and low <= round(value, decimals) <= high
            ):
                decimals += 1
        rounded = round(value, decimals - power)
        return rounded, f"{rounded / 10**power:,.{max(decimals, 0)}f}"
