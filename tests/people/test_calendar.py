import datetime as dt

import holidays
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


@pytest.mark.parametrize(
    ("first", "country", "days"),
    [
        ("2024-03-28", "HK", "w....ww"),  # Good Friday and Easter Monday
        ("2024-03-04", "HK", "wwwww.."),
        ("2024-03-28", "MO", "w...www"),
        ("2024-12-23", "MO", "w..ww.."),
        ("2024-03-28", "GB-ENG", "w....ww"),
        ("2024-03-28", "gb-sct", "w...www"),
        ("2024-02-19", "CA-ON", ".wwww.."),  # Family Day
        ("2024-02-19", "CA-QC", "wwwww.."),
        ("2024-12-30", "JP", "w......"),
        ("2024-06-17", "SE", "wwww..."),  # Midsummer Eve
        ("2024-02-07", "BR", "www...."),  # Carnival
    ],
)
def test_working_days_are_an_offices(first, country, days):
    assert week(first, "UTC", country=country) == (days, "")


@pytest.mark.parametrize(
    ("first", "timezone", "days", "date"),
    [
        ("2024-03-28", "Europe/London", "w....ww", "2024-04-01"),
        ("2024-02-19", "America/Toronto", ".wwww..", "2024-02-19"),
    ],
)
def test_with_no_subdivision_most_of_them_decide_and_a_doubt_says_so(first, timezone, days, date):
    found, doubts = week(first, timezone)
    assert found == days
    assert date in doubts
    assert week(first, timezone, rest_days=[date]) == (days, "")


def test_the_feast_of_one_small_region_is_no_doubt():
    assert week("2013-06-03", "America/Santiago") == ("wwwww..", "")


def test_an_unknown_subdivision_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r'"GB-LON".*GB-ENG, GB-NIR'):
        week("2018-03-05", "UTC", country="GB-LON")


def test_every_country_has_a_calendar():
    for country in holidays.list_supported_countries(include_aliases=False):
        assert "." in week("2024-03-04", "UTC", country=country)[0]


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
