"""Tell whether rows are stays, and which column gives their length, whatever it is called.

One person's stays follow each other closely, and do not overlap. So a column is a length if, in
some unit, it often nearly fills the gap to the person's next row and rarely runs past it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from commute.config.model import Records
from commute.errors import InputError
from commute.people.windows import DAY_S, HOUR_S
from commute.reading.files.headers import plain
from commute.reading.finder import Finder
from commute.reading.records.convert import Converter
from commute.reading.records.layout import (
    ENOUGH_ROWS,
    Layout,
    as_keys,
    finder_of,
    free_columns,
    is_time_of_day,
    take,
)
from commute.reading.records.preview import Preview
from commute.reading.records.roles import ROLES
from commute.reading.records.rows import Kind
from commute.reading.records.stretches import read_stretch
from commute.reading.records.times import NO_TIME
from commute.reading.records.triggers import keeps_all, kinds_of
from commute.reading.values import hash_text, to_seconds
from commute.support.arrays import Floats

# Each unit in seconds, its name, and how a header says it.
UNITS = {
    DAY_S: ("days", "days?|天"),
    HOUR_S: ("hours", "h|hrs?|hours?|小时"),
    60: ("minutes", "mins?|minutes?|分钟?"),
    1: ("seconds", "s|secs?|seconds?|(?<!毫)秒"),
    0.001: ("milliseconds", "ms|millis(econds?)?|毫秒"),
}
_STAY_S = 1800  # where most time is spent in shorter rows, those are calls or other events
_MOST_OVERRUNS = 0.1
_ENOUGH_GAPS = 1000
_MOST_ROWS = 100_000  # whose people are followed
_MOST_CHUNKS = 100  # to follow them through, for a column that is called a duration
_GAP = "gap"


def with_lengths(tables: Sequence[Preview], converter: Converter, records: Records) -> Layout:
    """Complete the layout of tables with one header by the end or the duration of their stays."""
    table, finder = tables[0], finder_of(tables[0], records)
    layout = _find_lengths(tables, converter, finder)
    if not (layout.end or layout.duration):
        return layout
    lengths = np.nan_to_num(_lengths(table.sample, converter, layout))
    stated = records.columns.end or records.columns.duration
    brief = lengths[lengths >= _STAY_S].sum() < lengths.sum() / 2
    if brief and len(lengths) >= ENOUGH_ROWS and not stated:
        return converter.layout
    # The trigger of a stay mostly names the event that began it, which says nothing of the rest.
    if layout.trigger and (not records.passive or keeps_all(records.passive)):
        passive = kinds_of(table.sample[layout.trigger[0]]) == Kind.PASSIVE
        if records.passive or passive.mean() < 0.5:
            return replace(layout, trigger=())
    return layout


def _find_lengths(tables: Sequence[Preview], converter: Converter, finder: Finder) -> Layout:
    table, layout = tables[0], converter.layout
    free = free_columns(table, layout.used())
    if not finder.named("duration") and (
        end := as_keys(*finder.named("end")) or as_keys(finder.find("end", free))
    ):
        return _ending(table, layout, finder, end)
    named = finder.named("duration") or finder.candidates("duration", free)
    others = [i for i in free if ROLES.get(plain(table.header.names[i])) in (None, "time")]
    ends = [_ending(table, layout, finder, as_keys(i)) for i in others if i not in named]
    ends = [each for each in ends if _never_precedes(table.sample, converter, each)]
    numbers = [i for i in dict.fromkeys((*named, *others)) if _are_lengths(table.sample[str(i)])]
    if finder.named("duration"):
        ends, numbers = [], list(named)
    if not (ends or numbers):
        return layout
    columns = {*as_keys(*numbers), *(key for each in ends for key in each.end)}
    rows = _follow(tables, converter, columns, _MOST_CHUNKS if named or ends else 1)
    gaps = rows[_GAP].to_numpy()
    # A time of day is any small number, so it must show by the gaps that it is an end.
    for each in ends:
        lengths = _lengths(rows, converter, each)
        fills, overruns = _compare(lengths, gaps)
        if overruns <= _MOST_OVERRUNS and (len(each.end) == 1 or _tracks(lengths, gaps, fills)):
            return each
    for i in numbers:
        for unit_s in UNITS:
            lengths = to_seconds(rows[str(i)], unit_s)
            fills, overruns = _compare(lengths, gaps)
            clear = overruns <= _MOST_OVERRUNS and fills * len(gaps) >= 3 and fills > 2 * overruns
            if clear and (i in named or _tracks(lengths, gaps, fills)):
                return replace(layout, duration=as_keys(i), unit_s=unit_s)
    for i in (i for i in numbers if i in named):
        if unit := _stated_unit(table.header.names[i], table.sample[str(i)]):
            return replace(layout, duration=as_keys(i), unit_s=unit)
        if finder.named("duration") or len(gaps) < ENOUGH_ROWS:
            raise InputError(
                f'{table.name}: the unit of "{table.header.names[i][:30]}" does not show in the '
                "gaps between one person's stays. Put it in the header, such as duration_min or "
                "duration_s, or set records.columns.end."
            )
    return layout


def _ending(table: Preview, layout: Layout, finder: Finder, end: tuple[str, ...]) -> Layout:
    """An end that is a time of day falls on the end's date, or else on the start's."""
    if len(end) == 1 and len(layout.time) == 2 and is_time_of_day(table.sample[end[0]]):
        end = (as_keys(finder.find("end_date", key="end")) or layout.time[:1]) + end
    return replace(layout, end=end)


def _lengths(frame: pl.DataFrame, converter: Converter, layout: Layout) -> Floats:
    starts, ends = replace(converter, layout=layout).times(frame)
    return np.where(starts == NO_TIME, np.nan, (starts if ends is None else ends) - starts)


def _never_precedes(sample: pl.DataFrame, converter: Converter, layout: Layout) -> bool:
    """Tell a second time that follows the first, unlike the one time at which rows were loaded."""
    starts, ends = (
        converter.clock.seconds(take(sample, keys)) for keys in (layout.time, layout.end)
    )
    both = (starts != NO_TIME) & (ends != NO_TIME)
    lengths = _lengths(sample, converter, layout)[both]
    return bool(
        both.mean() > 0.5
        and (lengths >= 0).mean() >= 0.95
        and (lengths > 0).any()
        and len(np.unique(ends)) >= len(np.unique(starts)) / 2
    )


def _are_lengths(values: pl.Series) -> bool:
    return bool((to_seconds(values, 1) > 0).mean() > 0.5)


def _follow(
    tables: Sequence[Preview], converter: Converter, columns: set[str], most_chunks: int
) -> pl.DataFrame:
    """Read on for the first people, and give their rows with the gap to each one's next row."""
    layout = converter.layout
    keys = sorted({*layout.user, *layout.time, *columns}, key=int)

    def frames() -> Iterator[pl.DataFrame]:
        for table in tables:
            for stretch in table.stretches:
                yield from (chunk.frame for chunk in read_stretch(stretch, keys, (), table.labels))

    rows = pl.DataFrame()
    gap = pl.when(pl.col("who") == pl.col("who").shift(-1)).then(-pl.col("at").diff(-1))
    for frame in islice(frames(), most_chunks):
        frame = frame.select(keys).with_columns(who=hash_text(frame[layout.user[0]]))
        known = pl.col("who").is_in(rows["who"].implode()) if len(rows) else True
        frame = frame.filter(known).head(_MOST_ROWS)
        frame = frame.with_columns(at=converter.clock.seconds(take(frame, layout.time)))
        frame = frame.filter(pl.col("at") != NO_TIME)
        rows = pl.concat([rows, frame], how="diagonal_relaxed").sort("who", "at")
        if rows.select((gap > 0).sum()).item() >= _ENOUGH_GAPS:
            break
    return rows.with_columns(gap.alias(_GAP)).filter(pl.col(_GAP) > 0).head(10 * _ENOUGH_GAPS)


def _compare(lengths: Floats, gaps: Floats) -> tuple[float, float]:
    """Give the shares of the gaps that the lengths nearly fill, and that they run past."""
    overruns = lengths > 1.05 * gaps + 60
    fills = (lengths > 0.7 * gaps) & ~overruns
    return float(fills.sum() / max(1, len(gaps))), float(overruns.sum() / max(1, len(gaps)))


def _tracks(lengths: Floats, gaps: Floats, fills: float) -> bool:
    """Tell lengths that grow with the gaps, as a code that happens to fit a beat does not."""
    pairs = pl.DataFrame({"length": lengths, "gap": gaps}).drop_nans()
    agreement = pairs.select(pl.corr("length", "gap", method="spearman")).item() or 0
    return len(gaps) >= ENOUGH_ROWS and fills >= 0.4 and bool(agreement > 0.5)


def _stated_unit(header: str, values: pl.Series) -> float | None:
    if np.array_equal(to_seconds(values, 1), to_seconds(values, 60), equal_nan=True):
        return 1  # the values show their own
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower()
    said = (unit for unit, (_, word) in UNITS.items() if re.search(rf"(?<![a-z])({word})\b", words))
    return next(said, None)
