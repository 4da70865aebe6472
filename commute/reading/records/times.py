"""Read times in any usual form, as seconds since 1970 on the city's clock."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from commute.people.windows import DAY_S, HOUR_S
from commute.reading.records.time_formats import (
    HALF_DAYS,
    NUMBER,
    format_of,
    to_chrono,
    usual_format,
)
from commute.reading.values import fill_from, hash_text, to_numbers, to_text

Seconds = NDArray[np.int64]

NO_TIME = -1
# Outside these years a time is a placeholder, such as 0, 1970-01-01 or 9999-12-31.
FIRST_YEAR, END_YEAR = 1990, 2100
_MONTH_DAYS = (
    np.arange(f"{FIRST_YEAR}-01", f"{END_YEAR}-02", dtype="M8[M]").astype("M8[D]").astype(np.int64)
)
_FIRST_S, _END_S = (int(day) * DAY_S for day in _MONTH_DAYS[[0, -1]])
_EXCEL_1970_DAYS = 25569
_ZONE_STEP_S = 900  # every zone changes its offset on a quarter of an hour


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
        if len(columns) == 1 and columns[0].dtype == pl.Datetime:
            return self._of_datetimes(columns[0]).fill_null(NO_TIME).to_numpy()
        # Records in time order repeat each time, and it need be read only once.
        rows, starts = len(columns[0]), _run_starts(columns)
        if starts is not None:
            columns = [column.gather(starts) for column in columns]
        values = columns[0] if len(columns) == 1 else self.joined(*columns)
        seconds = self._of_values(values).fill_null(NO_TIME).to_numpy()
        return seconds if starts is None else np.repeat(seconds, np.diff(starts, append=rows))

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
        digits = {"%H": 2, "%M": 4}.get((self.time_format or "")[-2:], 6)
        return date + " " + clock.str.zfill(digits).zip_with(~clock.str.contains(":"), clock)

    def _of_values(self, values: pl.Series) -> pl.Series:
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
        return fill_from(self._in_format(text, usual), text, self._in_any_format)

    def _in_any_format(self, text: pl.Series) -> pl.Series:
        text = to_text(text).str.normalize("NFKC").str.replace_all(r"\s+", " ")
        text = text.str.replace(r"(:\d\d),(\d)", "$1.$2").str.replace("24:00:00", "23:59:60")
        text = text.str.replace_many(HALF_DAYS)
        shapes = text.str.replace_all(r"\d", "0").drop_nulls().unique()
        seconds = self._in_format(text, None)
        for form in sorted({format_of(shape, self.day_first) or "" for shape in shapes} - {""}):
            seconds = fill_from(seconds, text, lambda rest, form=form: self._in_format(rest, form))
        return seconds

    def _in_format(self, values: pl.Series, form: str | None) -> pl.Series:
        if form is None:
            return pl.repeat(None, len(values), dtype=pl.Int64, eager=True)
        if form == NUMBER:
            return self._of_numbers(to_numbers(values).to_numpy())
        if "%H" in form and "%M" not in form:
            values, form = values + ":00", form + ":%M"
        if form.endswith("%#z") and (offset := _common_offset(values)):
            # As fixed text, an offset is read several times as fast.
            fixed = form.removesuffix("%#z") + offset
            times = values.str.to_datetime(fixed, time_unit="ms", strict=False, cache=False)
            ahead = datetime.strptime(offset, "%z").utcoffset()
            return self._of_datetimes((times - ahead).dt.replace_time_zone("UTC"))
        times = values.str.to_datetime(form, time_unit="ms", strict=False, cache=False)
        in_utc = re.search("(UTC|GMT|Z)$", form) and not form.endswith("%Z")
        return self._of_datetimes(times.dt.replace_time_zone("UTC") if in_utc else times)

    def _of_datetimes(self, times: pl.Series) -> pl.Series:
        has_zone = getattr(times.dtype, "time_zone", None)
        seconds = times.dt.epoch("s").fill_null(NO_TIME).to_numpy()
        return self._on_city_clock(seconds, "UTC" if has_zone else self.written_in)

    def _of_numbers(self, numbers: NDArray[np.float64]) -> pl.Series:
        """Tell each number's form by its size. No two forms overlap within the years allowed."""
        seconds = pl.repeat(None, len(numbers), dtype=pl.Int64, eager=True)
        low, high = np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=0)

        for first, end, read, is_utc in _NUMBER_FORMS + [_EXCEL_FORM] * self.excel_days:
            if low < end and high >= first:
                inside = np.where((numbers >= first) & (numbers < end), numbers, 0)
                zone = "UTC" if is_utc else self.written_in
                found = self._on_city_clock(read(inside).astype(np.int64), zone)
                seconds = found.zip_with(found.is_not_null(), seconds)
        return seconds

    def _on_city_clock(self, seconds: Seconds, zone: str) -> pl.Series:
        valid = (seconds >= _FIRST_S) & (seconds < _END_S)
        if zone != self.city and valid.any():
            seconds = _moved(np.where(valid, seconds, seconds[valid.argmax()]), zone, self.city)
            valid &= seconds > 0
        times = pl.Series(seconds)
        return times if valid.all() else times.set(pl.Series(~valid), None)


def _common_offset(text: pl.Series) -> str | None:
    found = re.search(r"(?<=\d)[+-][01]\d:?[0-5]\d$", str(text.first(ignore_nulls=True)))
    return found[0] if found and text.str.ends_with(found[0]).all() else None


def _run_starts(columns: Sequence[pl.Series]) -> NDArray[np.intp] | None:
    """Give the rows at which the values change, or None when most do."""

    def starts(rows: int) -> NDArray[np.intp]:
        changes = np.zeros(rows, bool)
        changes[0] = True
        for column in columns:
            hashes = hash_text(column.head(rows))  # quicker to compare than the text
            changes[1:] |= hashes[1:] != hashes[:-1]
        return np.flatnonzero(changes)

    rows = len(columns[0])
    return None if rows < 1000 or len(starts(1000)) > 750 else starts(rows)


def _of_digits(numbers: NDArray[np.float64]) -> Seconds:
    """Read numbers such as 20181003000123."""
    stamps = numbers.astype(np.int64)
    date = (stamps // 1_000_000).astype(np.int32)
    clock = (stamps - date * np.int64(1_000_000)).astype(np.int32)
    year, month, day = _pairs(date)
    hour, minute, second = _pairs(clock)
    months = np.clip((year - FIRST_YEAR) * 12 + month - 1, 0, len(_MONTH_DAYS) - 2)
    days = _MONTH_DAYS[months] + (day - 1)
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (days < _MONTH_DAYS[months + 1])
    valid &= (clock <= 240_000) & (minute < 60) & (second <= 60)
    return np.where(valid, days * DAY_S + (hour * HOUR_S + minute * 60 + second), NO_TIME)


def _pairs(numbers: NDArray[np.int32]) -> tuple[NDArray[np.int32], ...]:
    first, first_two = numbers // 10_000, numbers // 100
    return first, first_two - first * 100, numbers - first_two * 100


# The least and the end of a form's numbers, how they become seconds, and whether those are UTC.
_Form = tuple[float, float, Callable[[NDArray[np.float64]], NDArray[Any]], bool]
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
    """Move times to the city's clock. One that `zone` skipped in spring comes out negative."""
    steps = seconds // _ZONE_STEP_S
    first, last = int(steps.min()), int(steps.max())
    dense = last - first < len(steps)
    known = (np.arange(first, last + 1) if dense else steps) * _ZONE_STEP_S
    local = (
        pl.Series(known * 1000)
        .cast(pl.Datetime("ms"))
        .dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        .dt.convert_time_zone(city)
        .dt.replace_time_zone(None)
    )
    offsets: Seconds = local.dt.epoch("s").fill_null(-DAY_S).to_numpy() - known
    return seconds + (offsets[steps - first] if dense else offsets)
