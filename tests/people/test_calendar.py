import datetime as dt

import pytest

from commute.config.model import CalendarSettings
from commute.errors import InputError
from commute.people.calendar import working_days
from commute.wording.words import Words


def week(first, timezone, n_days=7, **settings):
    """Give the days as w (working) and dots, and the doubts as one text."""
    day = (dt.date.fromisoformat(first) - dt.date(1970, 1, 1)).days
    flags, doubts = working_days(day, n_days, timezone, CalendarSettings(**settings))
    return "".join("w" if flag else "." for flag in flags), " ".join(
        Words().doubt(d) for d in doubts
    )


@pytest.mark.parametrize(
    ("first", "timezone", "days"),
    [
        ("2018-03-05", "Asia/Shanghai", "wwwww.."),
        ("2018-09-28", "Asia/Shanghai", "www...."),  # a make-up weekend before National Day
        ("2018-09-28", "PRC", "www...."),
        ("2018-12-25", "Asia/Shanghai", "wwwww.."),  # a make-up Saturday for the next New Year
        ("2024-07-01", "America/New_York", "www.w.."),
        ("2024-03-04", "Asia/Riyadh", "wwww..w"),
        ("2024-05-13", "Europe/Oslo", "wwww..."),  # shares its clock with Berlin, not its holidays
    ],
)
def test_the_time_zones_country_decides(first, timezone, days):
    assert week(first, timezone) == (days, "")


@pytest.mark.parametrize("country", ["CN", "cn", "CHN", "China"])
def test_the_config_may_name_the_country(country):
    assert week("2018-09-28", "UTC", country=country) == ("www....", "")


def test_the_configs_own_days_come_on_top():
    own = {"workdays": ["2018-10-01"], "rest_days": ["2018-09-29", "2001-01-01"]}
    assert week("2018-09-28", "Asia/Shanghai", **own) == ("w.ww...", "")


def test_a_time_zone_with_no_country_keeps_weekends_and_says_so():
    days, doubts = week("2018-10-01", "UTC")
    assert days == "wwwww.."
    assert "calendar.country" in doubts


@pytest.mark.parametrize(
    ("monday", "timezone"), [("2060-03-01", "Asia/Shanghai"), ("2103-03-05", "Europe/Paris")]
)
def test_a_year_beyond_the_library_keeps_weekends_and_says_so(monday, timezone):
    days, doubts = week(monday, timezone)
    assert days == "wwwww.."
    assert f"not known in full for {monday[:4]}" in doubts


def test_an_unknown_country_is_refused():
    with pytest.raises(InputError, match=r'calendar\.country: "Chnia".*"CHINA"'):
        week("2018-03-05", "UTC", country="Chnia")
