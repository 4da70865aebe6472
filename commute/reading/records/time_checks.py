"""Settle from a sample how a table's times are read, and stop where they are ambiguous."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from commute.errors import InputError
from commute.reading.records.time_formats import DAY_AND_MONTH, NUMBER, format_of, to_chrono
from commute.reading.records.times import NO_TIME, Clock
from commute.reading.values import to_numbers, to_text

_EXCEL_DAYS = (32874, 73051)  # 1990 to 2100
_ENOUGH_DISTINCT = 70  # so many Unix times do not all look like calendar digits by chance


def settle_clock(clock: Clock, columns: Sequence[pl.Series], name: object) -> Clock:
    """Complete a clock with what the sample's times show."""
    if len(columns) == 1 and columns[0].dtype == pl.Datetime:
        return clock
    text = _as_text(clock, columns)
    if text.is_empty():
        return clock
    if (
        _most(text.str.contains(r"^\d([.,]\d{1,6})?[eE]\+?(09|1\d)$"))
        and text.dtype == columns[0].dtype
    ):
        raise InputError(
            f"{name}: the times were rounded to a form like 2.01803E+13, as Excel does with long "
            "digits. Export the original again with times as text."
        )
    if clock.time_format:
        _check_format(clock, columns, name)
        return clock
    _check_ten_digits(text, name)
    numbers = to_numbers(text.set(text.str.contains(":"), None))  # quick for ordinary times
    excel_days = _most(numbers.is_between(*_EXCEL_DAYS)) and bool((numbers % 1 > 0).any())
    return replace(clock, day_first=_day_first(text, name), excel_days=excel_days)


def zone_in_name(column: str) -> str | None:
    """Believe a header such as `time_utc`, but not `time (UTC+8)`."""
    says_utc = re.search(r"(?<![a-z])utc(?!\s*[+-]?\d)", column.lower()) or column.endswith("UTC")
    return "UTC" if says_utc else None


def _as_text(clock: Clock, columns: Sequence[pl.Series]) -> pl.Series:
    return to_text(columns[0] if len(columns) == 1 else clock.joined(*columns)).drop_nulls()


def _most(mask: pl.Series) -> bool:
    return mask.sum() > len(mask) / 2


def _check_format(clock: Clock, columns: Sequence[pl.Series], name: object) -> None:
    form = to_chrono(clock.time_format or "")
    try:
        clock.seconds(columns)
        usable = form == NUMBER or (re.search("%-?[HIkTRX+]", form) and "%Z" not in form)
    except pl.exceptions.PolarsError:
        usable = False
    if not usable:
        raise InputError(
            f'{name}: records.time_format ("{clock.time_format}") must give a date and a time of '
            'day, such as "%d/%m/%Y %H:%M:%S", or be unix. For an offset, use %z.'
        )


def _check_ten_digits(text: pl.Series, name: object) -> None:
    ten = text.filter(text.str.contains(r"^\d{10}$")).unique()
    if len(ten) < text.n_unique() / 2:
        return
    day, hour = "(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])", "([01][0-9]|2[0-3])"
    for pattern, form, enough in (
        (rf"^20[0-3]\d{day}{hour}$", "%Y%m%d%H", 1),
        (rf"^\d\d{day}{hour}[0-5]\d$", "%y%m%d%H%M", _ENOUGH_DISTINCT),
    ):
        if len(ten) >= enough and ten.str.contains(pattern).all():
            raise InputError(
                f"{name}: the times may be Unix seconds or calendar digits. Set "
                f'records.time_format to unix or to "{form}".'
            )


def _day_first(text: pl.Series, name: object) -> bool | None:
    dated = text.filter(text.str.contains("^" + DAY_AND_MONTH))
    if dated.is_empty():
        return None
    day_first, month_first = (
        (dated.str.extract(DAY_AND_MONTH, group).cast(pl.Int8, strict=False) > 12).any()
        for group in (1, 3)
    )
    if day_first != month_first:
        return day_first
    if len(dated) < len(text) / 100:
        return None
    forms = [format_of(dated[0], order) for order in (True, False)]
    choice = '"{}" (day first) or "{}" (month first)'.format(*forms) if forms[0] else "the format"
    raise InputError(
        f"{name}: a date such as 03/04/2024 may be in March or in April. Set records.time_format "
        f"to {choice}."
    )


def describe_times(clock: Clock, columns: Sequence[pl.Series]) -> str:
    """Name the form of the times, for a person to check."""
    if clock.time_format:
        return clock.time_format
    if len(columns) == 1 and columns[0].dtype == pl.Datetime:
        return "stored as dates and times"
    readable = pl.Series(clock.seconds(columns) != NO_TIME)
    text = _as_text(clock, [column.filter(readable) for column in columns])
    form = format_of(text[0], clock.day_first) if len(text) else None
    if form != NUMBER:
        return form or "mixed"
    if not clock.is_naive(columns):
        return "Unix time"
    return "Excel day numbers" if clock.excel_days else "calendar digits, year first"


def unreadable_times(clock: Clock, columns: Sequence[pl.Series], role: str = "time") -> str:
    """Say what is wrong with times. Only their shape is shown, since the column may be another."""
    text = _as_text(clock, columns)
    if text.is_empty():
        return "The time column is empty. Set records.columns.time."
    shape = re.sub(r"[^\W\dTZ年月日]", "a", re.sub(r"\d", "0", text[len(text) // 2][:40]))
    tried = f' They do not fit "{clock.time_format}".' if clock.time_format else ""
    return (
        f"Times are shaped like {shape}, and need a date from 1990 on and a time of day.{tried} "
        f'Set records.time_format, such as "%d/%m/%y %H:%M", or records.columns.{role}.'
    )
