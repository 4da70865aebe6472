"""Read times in any usual form, as seconds since 1970 on the city's clock."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from commute.people.windows import DAY_S
from commute.reading.records.time_formats import (
    HALF_DAYS,
    NUMBER,
    fixed_shape,
    format_of,
    to_chrono,
    usual_format,
)
from commute.reading.strings import sum_pairs
from commute.reading.values import distinct, to_numbers, to_text
from commute.support.arrays import Floats
from commute.support.compiled import compiled
from commute.support.timezones import STEP_S, STEPS_A_DAY, shifts_s

Seconds = NDArray[np.int64]

NO_TIME = -1
# Outside these years a time is a placeholder, such as 0, 1970-01-01 or 9999-12-31.
FIRST_YEAR, END_YEAR = 1990, 2100
_MONTH_DAYS = (
    np.arange(f"{FIRST_YEAR}-01", f"{END_YEAR}-02", dtype="M8[M]").astype("M8[D]").astype(np.int64)
)
_FIRST_S, _END_S = (int(day) * DAY_S for day in _MONTH_DAYS[[0, -1]])
_EXCEL_1970_DAYS = 25569
_TICKS_A_SECOND = {"ms": 10**3, "us": 10**6, "ns": 10**9}


@dataclass(frozen=True)
class Clock:
    """How to read times. `written_in` is the zone of those that carry no offset."""

    city: str
    written_in: str
    time_format: str | None = None
    day_first: bool | None = None
    excel_days: bool = False

    def seconds(self, columns: Sequence[pl.Series]) -> Seconds:
        """Read one column, or a date and a time of day. What is unreadable gives NO_TIME."""
        if len(columns) == 1:
            return self._of_values(columns[0])
        pairs = pl.DataFrame({"date": columns[0], "clock": columns[1]}).to_struct()
        seconds = np.full(len(pairs), NO_TIME)
        if not self.time_format and all(
            c.dtype == pl.String or c.dtype.is_integer() for c in columns
        ):
            date, clock = (column.cast(pl.String) for column in columns)
            clock = clock if ":" in str(clock.first(ignore_nulls=True)) else clock.str.zfill(6)
            text = pl.select(pl.concat_str(date, clock, separator=" ")).to_series()
            seconds = self._by_shape(text, usual_format(text.head(1).drop_nulls(), self.day_first))
        return _filled(
            seconds, pairs, lambda rest: self._of_values(self.joined(*rest.struct.unnest()))
        )

    def is_naive(self, columns: Sequence[pl.Series]) -> bool:
        """Tell whether any of the times depends on the zone that it is taken to be in."""
        here, there = (replace(self, written_in=zone) for zone in ("UTC", "Etc/GMT-1"))
        return bool((here.seconds(columns) != there.seconds(columns)).any())

    def joined(self, date: pl.Series, clock: pl.Series) -> pl.Series:
        """Join a date and a time of day. As a number, the latter has lost its leading zeros."""
        if date.dtype == pl.Datetime:
            date = date.dt.date()
        if clock.dtype == pl.Duration:
            clock = clock.dt.total_nanoseconds().cast(pl.Time, strict=False)
        date, clock = (to_text(part).str.strip_suffix(".0") for part in (date, clock))
        date = date.str.replace(r"[ T]\d\d?:[\d:.]+( ?[AP]M)?$", "")
        digits = {"%H": 2, "%M": 4}.get((self.time_format or "")[-2:], 6)
        return date + " " + clock.str.zfill(digits).zip_with(~clock.str.contains(":"), clock)

    def _of_values(self, values: pl.Series) -> Seconds:
        if values.dtype == pl.Datetime:
            return self._of_datetimes(values)
        if self.time_format:
            if values.dtype.is_float():
                values = values.cast(pl.Int64, strict=False)
            return self._in_format(to_text(values), to_chrono(self.time_format))
        if values.dtype.is_numeric():
            return self._in_format(values, NUMBER)
        text = values if values.dtype == pl.String else to_text(values)
        if "午" in str(text.first(ignore_nulls=True)):
            text = text.str.replace_many(HALF_DAYS)
        usual = usual_format(text.head(20).drop_nulls(), self.day_first)
        return _filled(self._in_format(text, usual), text, self._in_any_format)

    def _in_any_format(self, text: pl.Series) -> Seconds:
        text = to_text(text).str.normalize("NFKC").str.replace_all(r"\s+", " ")
        text = text.str.replace(r"(:\d\d),(\d)", "$1.$2").str.replace("24:00:00", "23:59:60")
        text = text.str.replace_many(HALF_DAYS)
        shapes = text.str.replace_all(r"\d", "0").drop_nulls().unique()
        seconds = self._in_format(text, None)
        for form in sorted({format_of(shape, self.day_first) or "" for shape in shapes} - {""}):
            seconds = _filled(seconds, text, partial(self._by_polars, form=form))
        return seconds

    def _in_format(self, values: pl.Series, form: str | None) -> Seconds:
        seconds = self._by_shape(values, form)
        if form == NUMBER and not (seconds != NO_TIME).any():
            return self._by_polars(values, form)  # quicker than finding the distinct ones
        return _filled(seconds, values, partial(self._by_polars, form=form)) if form else seconds

    def _by_shape(self, values: pl.Series, form: str | None) -> Seconds:
        """Read the times that are shaped like the first, several times as fast as Polars does."""
        first = values.first(ignore_nulls=True)
        if not (form and isinstance(first, str) and (fixed := fixed_shape(first, form))):
            return np.full(len(values), NO_TIME)
        seconds = _of_digits(sum_pairs(values, fixed.shape, fixed.weights))
        if fixed.offset:  # the shape lets its digits vary
            seconds[~values.str.ends_with(fixed.offset).fill_null(False).to_numpy()] = NO_TIME
            seconds -= fixed.ahead_s
        return self._on_city_clock(seconds, "UTC" if _has_zone(form) else self.written_in)

    def _by_polars(self, values: pl.Series, form: str) -> Seconds:
        if form == NUMBER:
            return self._of_numbers(to_numbers(values).to_numpy())
        if "%H" in form and "%M" not in form:
            values, form = values + ":00", form + ":%M"
        times = values.str.to_datetime(form, time_unit="ms", strict=False, cache=False)
        return self._of_datetimes(times.dt.replace_time_zone("UTC") if _has_zone(form) else times)

    def _of_datetimes(self, times: pl.Series) -> Seconds:
        kind: Any = times.dtype
        ticks = times.to_physical().fill_null(NO_TIME).to_numpy()
        seconds = ticks // _TICKS_A_SECOND[kind.time_unit]
        return self._on_city_clock(seconds, "UTC" if kind.time_zone else self.written_in)

    def _of_numbers(self, numbers: Floats) -> Seconds:
        """Tell each number's form by its size. No two forms overlap within the years allowed."""
        seconds = np.full(len(numbers), NO_TIME)
        low, high = np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=0)
        for first, end, read, is_utc in _NUMBER_FORMS + [_EXCEL_FORM] * self.excel_days:
            if low < end and high >= first:
                inside = np.where((numbers >= first) & (numbers < end), numbers, 0)
                zone = "UTC" if is_utc else self.written_in
                found = self._on_city_clock(read(inside).astype(np.int64), zone)
                np.maximum(seconds, found, out=seconds)
        return seconds

    def _on_city_clock(self, seconds: Seconds, zone: str) -> Seconds:
        if not len(seconds) or (seconds.min() >= _FIRST_S and seconds.max() < _END_S):
            return seconds if zone == self.city else _moved(seconds, zone, self.city)
        valid = (seconds >= _FIRST_S) & (seconds < _END_S)
        moved = np.full(len(seconds), NO_TIME)
        moved[valid] = self._on_city_clock(seconds[valid], zone)
        return moved


def _has_zone(form: str) -> bool:
    return bool(re.search("(UTC|GMT|(?<!%)Z|%#z)$", form))


def _filled(seconds: Seconds, text: pl.Series, slowly: Callable[[pl.Series], Seconds]) -> Seconds:
    """Read the times that one way left unread with a slower and more lenient one."""
    if len(missed := np.flatnonzero(seconds == NO_TIME)) > text.null_count():
        values, at = distinct(text.gather(missed))
        seconds[missed] = slowly(values)[at]
    return seconds


def _of_digits(numbers: NDArray[Any]) -> Seconds:
    """Read numbers such as 20181003000123. Integers are overwritten."""
    seconds = numbers.astype(np.int64, copy=False)
    _count_seconds(seconds, _MONTH_DAYS)
    return seconds


@compiled
def _count_seconds(stamps: Seconds, month_days: Seconds) -> None:
    known, midnight = -1, NO_TIME  # neighbouring rows mostly share their date
    for i in range(len(stamps)):
        stamp = np.uint64(max(stamps[i], 0))  # unsigned numbers divide faster
        date: Any = np.int64(stamp // np.uint64(10**6))
        clock = np.uint32(stamp % np.uint64(10**6))
        if date != known:
            known, midnight = date, NO_TIME
            month, day = date // 100 % 100, date % 100
            months = (date // 10_000 - FIRST_YEAR) * 12 + month - 1
            if 1 <= month <= 12 and 0 <= months < len(month_days) - 1:
                days = month_days[months] + day - 1
                midnight = days * DAY_S if day >= 1 and days < month_days[months + 1] else NO_TIME
        hour, minutes = np.int64(clock // np.uint32(10_000)), np.int64(clock // np.uint32(100))
        minute, second = minutes - 100 * hour, clock - 100 * minutes
        valid = midnight != NO_TIME and clock <= 240_000 and minute < 60 and second <= 60
        stamps[i] = midnight + (hour * 60 + minute) * 60 + second if valid else NO_TIME


# The least and the end of a form's numbers, how they become seconds, and whether those are UTC.
_Form = tuple[float, float, Callable[[Floats], NDArray[Any]], bool]
_EXCEL_FORM: _Form = (0, 1e5, lambda days: np.rint((days - _EXCEL_1970_DAYS) * DAY_S), False)
_NUMBER_FORMS: list[_Form] = [
    (_FIRST_S, _END_S, lambda s: s, True),
    (_FIRST_S * 1e3, _END_S * 1e3, lambda ms: ms / 1e3, True),
    (_FIRST_S * 1e6, _END_S * 1e6, lambda us: us / 1e6, True),
    (_FIRST_S * 1e9, _END_S * 1e9, lambda ns: ns / 1e9, True),
    (FIRST_YEAR * 1e8, END_YEAR * 1e8, lambda to_minute: _of_digits(to_minute * 100), False),
    (FIRST_YEAR * 1e10, END_YEAR * 1e10, _of_digits, False),
    (FIRST_YEAR * 1e13, END_YEAR * 1e13, lambda to_ms: _of_digits(to_ms / 1e3), False),
]


def _moved(seconds: Seconds, zone: str, city: str) -> Seconds:
    """Move times to the city's clock. One that `zone` skipped in spring gives NO_TIME."""
    if not len(seconds):
        return seconds
    first = int(seconds.min()) // DAY_S
    steps = seconds // STEP_S - first * STEPS_A_DAY
    held = np.bincount(steps // STEPS_A_DAY)
    shifts = np.zeros((len(held), STEPS_A_DAY), np.int64)
    for day in np.flatnonzero(held).tolist():
        shifts[day] = shifts_s(first + day, zone, city)
    moved: Seconds = np.maximum(seconds + shifts.take(steps), NO_TIME)
    return moved
