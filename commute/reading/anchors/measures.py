"""Read what a table says of its rows' people: how many they are, and how long they travel."""

import re

import numpy as np
import polars as pl

from commute.errors import InputError
from commute.people.table import TIME_COLUMNS
from commute.reading.amounts import EITHER, to_amounts
from commute.reading.anchors.ends import Columns
from commute.reading.durations import stated_unit, to_seconds
from commute.reading.rows import refuse
from commute.reading.values import to_numbers
from commute.reading.zones.headings import Column
from commute.support.arrays import Floats

MOST_PEOPLE = 1e9  # in one row
USUAL_MINUTES = (3, 240)  # a median beyond these shows hours or seconds


def read_sizes(
    columns: Columns, headers: dict[str, str], titles: tuple[str, ...], name: str
) -> dict[str, Floats]:
    """Give `count` and `weight`, where the table has them. A title's unit is that of the larger."""
    larger = "weight" if "weight" in columns else "count"
    # Coordinates stay text where they are untidy, as with a decimal comma.
    axes = [c for role, c in columns.items() if re.search("(lon|lat)$", role)]
    comma = any(c.dtype == pl.String and c.head(1000).str.contains(",").any() for c in axes)
    sizes = {
        role: _people(
            columns[role],
            role,
            comma,
            Column(0, (headers[role],), titles * (role == larger)).unit(),
            name,
        )
        for role in ("count", "weight", "factor")
        if role in columns
    }
    if "factor" in sizes:
        sizes.setdefault("weight", sizes["factor"] * sizes.get("count", 1))
        del sizes["factor"]
    if len(sizes) == 2:
        refuse(
            (sizes["count"] == 0) & (sizes["weight"] > 0),
            name,
            "has a weight but counts nobody. Give the people observed, or remove the row.",
        )
        if sizes["weight"].sum() < sizes["count"].sum() > len(sizes["count"]):
            raise InputError(
                f"{name}: the weights add up to fewer people than were counted. A weight must give "
                "all the people whom a row stands for, so multiply a factor by the count."
            )
    return sizes


def _people(column: pl.Series, role: str, comma: bool, unit: float, name: str) -> Floats:
    people = to_amounts(column, decimal_comma=comma).to_numpy()
    refuse(
        ~((people >= 0) & (people <= MOST_PEOPLE)),
        name,
        f"has a {role} that is not a number of people. Fill it in, or remove the row.",
    )
    if role == "count" and unit == 1 and column.dtype == pl.String:
        parts = people % 1 != 0
        if parts.any() and not parts.all() and column.filter(parts).str.contains(EITHER).all():
            refuse(
                parts,
                name,
                "has a count such as 1.234, which may be a fraction or over a thousand. Save the "
                "counts with no mark between the thousands.",
            )
    return np.asarray(people if unit == 1 else (people * unit).round(6))


def read_times(columns: Columns, headers: dict[str, str], name: str) -> dict[str, Floats]:
    """Give the columns of commute times. A vendor's minutes are taken as they are."""
    times = {role: _number(columns[role], role, name) for role in TIME_COLUMNS if role in columns}
    if "minutes" not in columns:
        return times
    unit_s = stated_unit(headers["minutes"], columns["minutes"]) or 60
    minutes = _number(columns["minutes"], "minutes", name, unit_s) / 60
    travelled = minutes[minutes > 0]
    if len(travelled) and not USUAL_MINUTES[0] <= np.median(travelled) <= USUAL_MINUTES[1]:
        raise InputError(
            f"{name}: the commute times look like hours or seconds. Put the unit in the header, "
            "as in travel_time (s), or set anchors.columns.minutes to another column, or to none."
        )
    unknown = minutes * 0
    known = (minutes, unknown + (minutes <= 45), unknown + (minutes > 60), minutes * np.nan)
    return dict(zip(TIME_COLUMNS, known, strict=True))


def _number(column: pl.Series, role: str, name: str, unit_s: float | None = None) -> Floats:
    column = column.replace(["-", "—"], None) if column.dtype == pl.String else column
    numbers = to_seconds(column, unit_s) if unit_s else to_numbers(column).to_numpy()
    wrong = column.is_not_null().to_numpy() & ~((numbers >= 0) & np.isfinite(numbers))
    refuse(wrong, name, f"has a value of {role} that is not a number from 0 up. Leave it empty.")
    return numbers
