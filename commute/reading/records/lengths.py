"""Tell whether rows are stays, and which column gives their length, whatever it is called.

One person's stays follow each other closely, and do not overlap. So a column is a length if, in
some unit, it often nearly fills the gap to the person's next row and rarely runs past it. Where
the row's time is the end of the stay, the same holds of the gap to the row before.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from commute.config.model import Records
from commute.errors import InputError
from commute.reading.durations import UNITS, stated_unit, to_seconds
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
from commute.reading.values import hash_text, is_grouped
from commute.support.arrays import Floats

_STAY_S = 1800  # where most time is spent in shorter rows, those are calls or other events
_MOST_OVERRUNS = 0.1
_ENOUGH_GAPS = 1000
_FIRST_ROWS = 5000  # whose people are followed
_MOST_CHUNKS = 100  # to follow them through; a fifth as many for a number of any name
_OF_A_STAY = re.compile("(?i)dwell|stay|[停驻]留")
_GAP, _BEFORE = "gap", "before"


def with_lengths(tables: Sequence[Preview], converter: Converter, records: Records) -> Layout:
    """Complete the layout of tables with one header by the end or the duration of their stays."""
    table, finder = tables[0], finder_of(tables[0], records)
    layout = _find_lengths(tables, converter, finder)
    if not layout.of_stays:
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
    starts = [replace(layout, time=as_keys(i), end=layout.time) for i in others]
    starts = [each for each in starts if _never_precedes(table.sample, converter, each)]
    if finder.named("duration"):
        starts, ends, numbers = [], [], list(named)
    if not (starts or ends or numbers):
        return layout
    columns = {*as_keys(*numbers), *(key for each in starts + ends for key in each.time + each.end)}
    rows = _follow(tables, converter, columns, _MOST_CHUNKS if named or ends else _MOST_CHUNKS // 5)
    gaps = rows[_GAP].to_numpy()
    for each in ends:  # any small number may be a time of day, so that must prove itself
        lengths = _lengths(rows, converter, each)
        if _fits(lengths, gaps, prove=True) if each.end[1:] else _rarely_overrun(lengths, gaps):
            return each
    readings = [(i, each) for i in numbers for each in _readings(layout, table, i)]
    for _, each in readings:
        if _fits(_lengths(rows, converter, each), gaps, prove=True):
            return each
    before, said_to_end = rows[_BEFORE].to_numpy(), int(layout.time[-1]) in finder.candidates("end")
    for each in starts + [replace(each, backwards=True) for _, each in readings]:
        if _fits_before(_lengths(rows, converter, each), before, said_to_end=said_to_end):
            return each
    for i, each in readings:
        if i in named and _fits(_lengths(rows, converter, each), gaps, prove=False):
            return each
    for i in (i for i in numbers if i in named):
        header = table.header.names[i]
        if unit := stated_unit(header, table.sample[str(i)]):
            grouped = unit <= 60 and is_grouped(table.sample[str(i)])  # not hours to 3 decimals
            stays = replace(layout, duration=as_keys(i), unit_s=unit, grouped=grouped)
            return replace(stays, backwards=said_to_end)
        may_be_calls = len(gaps) >= ENOUGH_ROWS and not _OF_A_STAY.search(header)
        if finder.named("duration") or not may_be_calls:
            raise InputError(
                f'{table.name}: the unit of "{header[:30]}" does not show in the gaps between one '
                "person's stays. Put it in the header, such as duration_min or duration_s, or set "
                "records.columns.end."
            )
    return layout


def _readings(layout: Layout, table: Preview, column: int) -> Iterator[Layout]:
    """Give each way to read a column of durations, the longest first."""
    for grouped in (True, False) if is_grouped(table.sample[str(column)]) else (False,):
        for unit_s in [1] if stated_unit("", table.sample[str(column)]) else UNITS:
            yield replace(layout, duration=as_keys(column), unit_s=unit_s, grouped=grouped)


def _ending(table: Preview, layout: Layout, finder: Finder, end: tuple[str, ...]) -> Layout:
    """An end that is a time of day falls on the end's date, or else on the start's."""
    zoned = getattr(table.sample[layout.time[0]].dtype, "time_zone", None)
    if (
        len(end) == 1
        and not zoned
        and is_time_of_day(table.sample[end[0]], digits=len(layout.time) == 2)
    ):
        end = (as_keys(finder.find("end_date", key="end")) or layout.time[:1]) + end
    return replace(layout, end=end)


def _lengths(frame: pl.DataFrame, converter: Converter, layout: Layout) -> Floats:
    """Give the length of each stay in seconds, or NaN where that is impossible."""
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
    return is_grouped(values) or bool((to_seconds(values, 1) > 0).mean() > 0.5)


def _follow(
    tables: Sequence[Preview], converter: Converter, columns: set[str], most_chunks: int
) -> pl.DataFrame:
    """Read on for the first people, and give their rows with the gaps to the next and the last."""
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
        followed = (rows if len(rows) else frame.head(_FIRST_ROWS))["who"].unique()
        frame = frame.filter(pl.col("who").is_in(followed.implode()))
        frame = frame.with_columns(at=converter.clock.seconds(take(frame, layout.time)))
        frame = frame.filter(pl.col("at") != NO_TIME)
        rows = pl.concat([rows, frame], how="diagonal_relaxed").sort("who", "at")
        if rows.select((gap > 0).sum()).item() >= _ENOUGH_GAPS:
            break
    rows = rows.with_columns(gap.alias(_GAP), gap.shift().alias(_BEFORE))
    return rows.filter(pl.col(_GAP) > 0).head(10 * _ENOUGH_GAPS)


def _overruns(lengths: Floats, gaps: Floats) -> int:
    """Count the lengths that are impossible or, beyond rounding, run into the next row."""
    return int(np.count_nonzero(~(lengths <= 1.05 * gaps + 60)))


def _rarely_overrun(lengths: Floats, gaps: Floats) -> bool:
    return _overruns(lengths, gaps) <= _MOST_OVERRUNS * len(gaps)


def _fits(lengths: Floats, gaps: Floats, *, prove: bool) -> bool:
    """Tell lengths that often nearly fill their gaps, and rarely overrun them.

    To `prove` it, they must overrun other rows' gaps far more often. A number that happens to be
    just below a fixed beat does not.
    """
    overruns = _overruns(lengths, gaps)
    fills = np.count_nonzero((lengths > 0.7 * gaps) & (lengths <= 1.05 * gaps + 60))
    by_chance = _overruns(lengths, np.random.default_rng(0).permutation(gaps))
    proven = not prove or by_chance >= 4 * (overruns + 2)
    return _rarely_overrun(lengths, gaps) and bool(fills >= 2 * overruns + 3) and proven


def _fits_before(lengths: Floats, gaps: Floats, *, said_to_end: bool) -> bool:
    """Tell lengths that end at their rows' times. The time since the last row is no such length."""
    known = gaps > 0
    since_last = np.isclose(lengths, gaps, rtol=0.001, atol=60).sum() > 0.9 * known.sum()
    return _fits(lengths[known], gaps[known], prove=True) and (said_to_end or not since_last)
