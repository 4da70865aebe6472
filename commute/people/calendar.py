"""Which days are working days, and which hours the data covers."""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass
from importlib import resources
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from commute.config.model import CalendarSettings, nearest
from commute.errors import Doubt, Gravity, InputError
from commute.people.windows import date_of

if TYPE_CHECKING:
    from holidays import HolidayBase

SATURDAY, SUNDAY = 5, 6
# Where offices close on more days than the law gives every worker, the further category of days.
_OFFICE_DAYS = {
    "BR": "optional",
    "HK": "optional",
    "JP": "bank",
    "MO": "optional",
    "SE": "de_facto",
}
_DISSENT = 0.25  # of a country's subdivisions; fewer keep a local feast of their own


@dataclass(frozen=True)
class Calendar:
    """The dates of a study, from `first_day` (days since 1970) on.

    `working` has a flag for each date. `covered` has one for each date and hour, set when the
    data as a whole holds that hour: a missing or cut-off day is never anybody's absence.
    """

    first_day: int
    working: NDArray[np.bool_]
    covered: NDArray[np.bool_]

    @property
    def held(self) -> NDArray[np.bool_]:
        """A flag for each date, set when the data holds any of its hours."""
        return np.asarray(self.covered.any(axis=1))

    @property
    def n_dates(self) -> int:
        """The number of dates that the data holds."""
        return int(self.held.sum())


def working_days(
    first_day: int, n_days: int, timezone: str, settings: CalendarSettings
) -> tuple[NDArray[np.bool_], list[Doubt]]:
    """Flag the working days: those of the country's offices, with the config's own days on top.

    If no subdivision is named, each date goes as it does in most of them.

    >>> saturday = 17_649  # 2018-04-28, a make-up workday before Labour Day
    >>> working_days(saturday, 5, "Asia/Shanghai", CalendarSettings())[0].tolist()
    [True, False, False, False, True]
    """
    dates = [date_of(first_day + day) for day in range(n_days)]
    years = sorted({date.year for date in dates})
    calendars = _office_calendars(settings.country, timezone, years)
    own = dict.fromkeys(settings.workdays, True) | dict.fromkeys(settings.rest_days, False)
    if calendars:
        open_share = np.mean([[*map(each.is_working_day, dates)] for each in calendars], axis=0)
        usual = list(open_share > 1 / 2)
        split = np.flatnonzero(np.minimum(open_share, 1 - open_share) >= _DISSENT)
        doubts = _doubts(calendars[0], years, [dates[i] for i in split if dates[i] not in own])
    else:
        usual = [date.weekday() < SATURDAY for date in dates]
        doubts = [] if own else [Doubt("no_country", Gravity.NOTE, {"timezone": timezone})]
    flags = [own.get(date, flag) for date, flag in zip(dates, usual, strict=True)]
    return np.array(flags, dtype=np.bool_), doubts


def country_of(timezone: str) -> str | None:
    """Give the ISO code of the country that a time zone lies in, if it has one.

    >>> country_of("Asia/Shanghai"), country_of("Asia/Chongqing"), country_of("UTC")
    ('CN', 'CN', None)
    """
    folder = resources.files("tzdata.zoneinfo")
    rows = (line.split("\t") for line in folder.joinpath("zone.tab").read_text("utf-8").split("\n"))
    countries = {row[2]: row[0] for row in rows if len(row) > 2 and not row[0].startswith("#")}
    lines = folder.joinpath("tzdata.zi").read_text("utf-8").splitlines()
    links = {old: new for _, new, old in (line.split() for line in lines if line[:2] == "L ")}
    return countries.get(timezone) or countries.get(links.get(timezone, ""))


def _office_calendars(country: str | None, timezone: str, years: list[int]) -> list[HolidayBase]:
    """Give the calendar of the subdivision that is named, or else one for each subdivision."""
    import holidays
    from holidays.registry import COUNTRIES

    codes = {name.upper(): names[1] for names in COUNTRIES.values() for name in names}
    name, _, part = (country or country_of(timezone) or "").replace(" ", "").upper().partition("-")
    if name not in codes:
        if not country:
            return []
        raise InputError(
            f'calendar.country: "{country}" has no known calendar. Give a code such as CN or '
            f"GB-ENG, or leave it out and list calendar.rest_days.{nearest(name, list(codes))}"
        )
    code = codes[name]
    known = holidays.country_holidays(code).subdivisions
    parts = [each for each in known if part in ("", each.replace(" ", "").upper())]
    if part and not parts:
        choices = ", ".join([code, *(f"{code}-{each}" for each in known)])
        raise InputError(
            f'calendar.country: "{country}" has no known calendar. Choose from {choices}.'
        )
    # A make-up workday in late December is listed under the holiday of the next year.
    years = [*years, *(year + 1 for year in years)]
    categories = ("public", _OFFICE_DAYS.get(code, "public"))
    calendars = [
        holidays.country_holidays(code, each or None, years, categories=categories)
        for each in parts or [""]
    ]
    for calendar in calendars:
        if calendar.weekend == {SUNDAY}:  # the day of rest in law, but offices have two
            calendar.weekend = {SATURDAY, SUNDAY}
    return calendars


def _known_years(official: HolidayBase) -> range:
    """China decrees its days off year by year, so its calendar ends with the last decree."""
    decreed = getattr(official, "special_public_holidays", {}) if official.country == "CN" else {}
    return range(official.start_year, max(decreed, default=official.end_year) + 1)


def _doubts(official: HolidayBase, years: list[int], split: list[dt.date]) -> list[Doubt]:
    """Name the years that the calendar lacks, and the dates on which subdivisions differ."""
    unknown = [year for year in years if year not in _known_years(official)]
    return [
        Doubt(key, Gravity.NOTE, {"country": official.country, "listed": ", ".join(map(str, some))})
        for key, some in (("unknown_years", unknown), ("regional_holidays", split))
        if some
    ]
