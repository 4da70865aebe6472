"""Which days are working days, and which hours the data covers."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import resources
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from commute.config.model import CalendarSettings, nearest
from commute.errors import Doubt, InputError
from commute.people.windows import date_of

if TYPE_CHECKING:
    from holidays import HolidayBase

SATURDAY = 5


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
    """Flag the working days: the country's calendar, with the config's own days on top.

    >>> saturday = 17_649  # 2018-04-28, a make-up workday before Labour Day
    >>> working_days(saturday, 5, "Asia/Shanghai", CalendarSettings())[0].tolist()
    [True, False, False, False, True]
    """
    dates = [date_of(first_day + day) for day in range(n_days)]
    years = sorted({date.year for date in dates})
    official = _official_calendar(settings.country, timezone, years)
    own = dict.fromkeys(settings.workdays, True) | dict.fromkeys(settings.rest_days, False)
    if official is None:
        usual = [date.weekday() < SATURDAY for date in dates]
        doubts = [] if own else [_no_country(timezone)]
    else:
        usual = [official.is_working_day(date) for date in dates]
        unknown = [year for year in years if year not in _known_years(official)]
        doubts = [_unknown_years(official.country, unknown)] if unknown else []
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


def _official_calendar(country: str | None, timezone: str, years: list[int]) -> HolidayBase | None:
    import holidays
    from holidays.registry import COUNTRIES

    codes = {name.upper(): names[1] for names in COUNTRIES.values() for name in names}
    name = country or country_of(timezone) or ""
    if code := codes.get(name.replace(" ", "").upper()):
        # A make-up workday in late December is listed under the holiday of the next year.
        return holidays.country_holidays(code, years=[*years, *(year + 1 for year in years)])
    if country:
        hint = nearest(country.upper(), list(codes))
        raise InputError(
            f'calendar.country: "{country}" has no known calendar. Give a code such as CN, or '
            f"leave it out and list calendar.rest_days.{hint}"
        )
    return None


def _known_years(official: HolidayBase) -> range:
    """China decrees its days off year by year, so its calendar ends with the last decree."""
    decreed = getattr(official, "special_public_holidays", {}) if official.country == "CN" else {}
    return range(official.start_year, max(decreed, default=official.end_year) + 1)


def _no_country(timezone: str) -> Doubt:
    return Doubt("no_country", values={"timezone": timezone})


def _unknown_years(country: str, years: list[int]) -> Doubt:
    listed = ", ".join(map(str, years))
    return Doubt("unknown_years", values={"country": country, "listed": listed})
