"""Tell the format of a time from its shape.

pandas' `guess_datetime_format` gives none for 6:15 PM, 12:15 AM or Chinese dates.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

NUMBER = "unix"  # any time that is one number
HALF_DAYS = {"上午": "AM", "下午": "PM"}

_TO_ZEROS = str.maketrans("123456789", "0" * 9)
_DATES = {
    r"\d{4}([-/.])\d\d?\1\d\d?": r"%Y\1%m\1%d",
    r"\d{4}年\d\d?月\d\d?日": "%Y年%m月%d日",
    r"\d{8}": "%Y%m%d",
    r"\d\d?([-/. ])[A-Za-z]{3,9}\1\d{4}": r"%d\1%B\1%Y",
    r"[A-Za-z]{3,9} \d\d?(,?) \d{4}": r"%B %d\1 %Y",
}
DAY_AND_MONTH = r"(\d\d?)([-/.])(\d\d?)[-/.]\d{4}"
_CLOCKS = {
    r"\d\d:\d\d:\d\d\.\d{3}(?!\d)": "%H:%M:%S%.3f",  # Polars is quicker with a known length
    r"\d\d:\d\d:\d\d\.\d{6}(?!\d)": "%H:%M:%S%.6f",
    r"\d\d?:\d\d?:\d\d?\.\d+": "%H:%M:%S%.f",
    r"\d\d?:\d\d?:\d\d?": "%H:%M:%S",
    r"\d\d?:\d\d?": "%H:%M",
    r"\d{6}\.\d+": "%H%M%S%.f",
    r"\d{6}": "%H%M%S",
    r"\d\d?([时点])\d\d?分\d\d?秒": r"%H\1%M分%S秒",
    r"\d\d?([时点])\d\d?分": r"%H\1%M分",
}
_ENDING = r"(?P<half> ?[AaPp][Mm])?(?P<zone> ?(?:Z|UTC|GMT)?)(?P<offset>[+-]\d\d(?::?\d\d)?)?"


@lru_cache(maxsize=256)
def format_of(text: str, day_first: bool | None) -> str | None:
    """Give the format of a date with a time of day, or None when it has no known one.

    >>> format_of("2018/3/1 8:05", None), format_of("03/04/2024 08:05", None)
    ('%Y/%m/%d %H:%M', None)
    """
    if re.fullmatch(r"\d+([.,]\d*)?([eE]\+?\d+)?", text):
        return NUMBER
    dates = dict(_DATES)
    if day_first is not None:
        dates[DAY_AND_MONTH] = r"%d\2%m\2%Y" if day_first else r"%m\2%d\2%Y"
    date, text = _take(dates, text)
    gap, text = _take({r"( ?)[AP]M( ?)": r"\1%p\2", r"(T|_|,? ?)": r"\1"}, text)
    clock, text = _take(_CLOCKS, text)
    ending = re.fullmatch(_ENDING, text)
    if not (date and clock and ending):
        return None
    clock = gap + clock + (ending["half"][:-2] + "%p" if ending["half"] else "")
    if "%p" in clock:
        clock = clock.replace("%H", "%I")
    return date + clock + ending["zone"] + ("%#z" if ending["offset"] else "")


def usual_format(texts: Iterable[str], day_first: bool | None) -> str | None:
    """Give the format to try first on a column that begins with these times.

    >>> usual_format(["", "2018-03-01 08:05:00", "2018-03-01 08:05:00.250"], None)
    '%Y-%m-%d %H:%M:%S%.f'
    """
    shapes = dict.fromkeys(text.translate(_TO_ZEROS) for text in texts)
    forms = [form for shape in shapes if (form := format_of(shape, day_first))]
    if len(set(forms)) > 1:  # most often, trailing zeros were left out of the fractions
        return re.sub(r"%S(%\.\d?f)?", "%S%.f", forms[0])
    return forms[0] if forms else None


def _take(forms: dict[str, str], text: str) -> tuple[str, str]:
    for pattern, form in forms.items():
        if match := re.match(pattern, text):
            return match.expand(form), text[match.end() :]
    return "", text


def to_chrono(time_format: str) -> str:
    """Translate a format of Python's strptime into the dialect of Polars."""
    if time_format.lower() in ("%s", NUMBER) and time_format != "%S":
        return NUMBER
    for ours, theirs in {".%f": "%.f", "%f": "%3f", "%z": "%#z", "%:z": "%#z", "%b": "%B"}.items():
        time_format = time_format.replace(ours, theirs)
    return time_format


class FixedShape(NamedTuple):
    """A time's bytes with 0 for a digit, and each pair's worth in a number like 20181003000123."""

    shape: bytes
    weights: dict[int, int]
    offset: str
    ahead_s: int


_FIELDS = {"%Y": (4, 10), "%m": (2, 8), "%d": (2, 6), "%H": (2, 4), "%M": (2, 2), "%S": (2, 0)}
_FILLERS = {"%.f": r"(?:\.\d+)?", "%.3f": r"\.\d+", "%.6f": r"\.\d+"}
_OFFSET = r"(?P<offset>(?P<sign>[+-])(?P<hours>[01]\d):?(?P<minutes>[0-5]\d)?)"


def fixed_shape(time: str, form: str) -> FixedShape | None:
    """Describe a time whose fields all have their full width, or give None."""
    if form == NUMBER:
        form = "%Y%m%d%H%M%S"
    parts = re.findall(r"%[.#]?\d?.|.", form)
    fields = [part for part in parts if part in _FIELDS]
    if sorted({*fields, "%S"}) != sorted(_FIELDS) or len({*fields}) < len(fields):
        return None
    known = {part: rf"(\d{{{width}}})" for part, (width, _) in _FIELDS.items()} | _FILLERS
    patterns = [known.get(part, re.escape(part)) for part in parts]
    pattern = "".join([*patterns[:-1], _OFFSET] if parts[-1] == "%#z" else patterns)
    if not (match := re.fullmatch(pattern.encode(), time.encode())):
        return None
    weights: dict[int, int] = {}
    for group, part in enumerate(fields, start=1):
        width, power = _FIELDS[part]
        weights |= {match.end(group) - 2 - k: 10 ** (power + k) for k in range(0, width, 2)}
    shape = re.sub(rb"\d", b"0", match[0])
    if parts[-1] != "%#z":
        return FixedShape(shape, weights, "", 0)
    minutes = int(match["hours"]) * 60 + int(match["minutes"] or 0)
    return FixedShape(
        shape, weights, match["offset"].decode(), minutes * int(match["sign"] + b"60")
    )
