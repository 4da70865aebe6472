"""The edge of the data. A day is 24 letters, one for each hour: see `conftest.SITES`."""

import numpy as np
import pytest

from commute.people.anchors.find import find_anchors
from commute.people.anchors.settle import foresee
from commute.people.table import ANCHOR_COLUMNS, Status
from commute.people.windows import SLEEP, WORK

HOME, GONE = "H" * 24, "." * 24
OFFICE = "HHHHHHHHHWWWWWWWWHHHHHHH"
COMES_IN, GOES_OUT = OFFICE.replace("H", "."), OFFICE.replace("W", ".")
NIGHTS = ["H" * 22 + "WW", *["W" * 6 + "H" * 16 + "WW"] * 4, "W" * 6 + "H" * 18, HOME]
COMMUTER, AT_HOME = ("commuter", "H", "W"), ("no_workplace", "H", None)
INBOUND, OUTBOUND = ("inbound", None, "W"), ("outbound", "H", None)


def awake(day, first, end):
    return "." * first + day[first:end] + "." * (24 - end)


@pytest.mark.parametrize("n_days", [3, 5, 14, 35])
@pytest.mark.parametrize("residents", [0, 1, 30])
def test_commuters_from_and_to_outside(diary, n_days, residents):
    def life(weekday, weekend):
        return diary.rows(*(([weekday] * 5 + [weekend] * 2) * 5)[:n_days])

    lives = [life(COMES_IN, GONE), life(GOES_OUT, HOME), *[life(OFFICE, HOME)] * residents]
    assert diary.study(*lives).people == [INBOUND, OUTBOUND, *[COMMUTER] * residents]


def test_night_shifts_across_the_edge(diary):
    comes, goes = (diary.rows("".join(NIGHTS * 2).replace(site, ".")) for site in "HW")
    people = diary.study(comes, goes, *[diary.weeks(OFFICE)] * 30).people
    assert people[:2] == [INBOUND, OUTBOUND]


def test_a_part_timer_from_outside_is_no_visitor(diary):
    life = diary.rows(*[COMES_IN, GONE, COMES_IN, *[GONE] * 4] * 2)
    assert diary.study(life, diary.weeks(OFFICE)).people[0] == INBOUND


def test_a_commuter_from_outside_does_not_live_at_the_gym(diary):
    life = diary.weeks("." * 9 + "W" * 8 + "X" + "." * 6, GONE)
    assert diary.study(life, diary.weeks(OFFICE)).people[0] == INBOUND
    assert diary.study(life, life).people == [INBOUND] * 2  # a district where nobody lives


def test_driving_through_twice_a_day_gives_neither_home_nor_job(diary):
    life = diary.weeks("." * 9 + "X" + "." * 8 + "X" + "." * 5, GONE)
    assert diary.study(life, diary.weeks(OFFICE), diary.weeks(COMES_IN, GONE)).people[0] == (
        "visitor",
        None,
        None,
    )


def test_an_edge_in_one_corner_of_the_data_is_an_edge_there_alone(diary):
    def moved(life, east):
        return [(hour, lon + east, lat) for hour, lon, lat in life]

    shop, resident = diary.weeks(COMES_IN, COMES_IN), diary.weeks(OFFICE)
    corner = [shop, *[diary.weeks(COMES_IN, GONE)] * 5]
    people = diary.study(moved(shop, 1), *corner, *[moved(resident, 1)] * 100).people
    assert [status for status, *_ in people[:2]] == ["no_workplace", "inbound"]


def test_a_tower_on_the_way_out_is_no_workplace(diary):
    life = diary.weeks("H" * 9 + "X" + "." * 8 + "H" * 6)
    assert diary.study(life, diary.weeks(OFFICE)).people[0] == OUTBOUND


@pytest.mark.parametrize(("first", "end"), [(6, 23), (7, 22), (8, 21), (8, 20)])
@pytest.mark.parametrize("inbound", [0, 10])
def test_a_phone_that_is_quiet_at_night_is_never_inbound(diary, first, end, inbound):
    home, office = awake(HOME, first, end), awake(OFFICE, first, end)
    others = [diary.weeks(OFFICE)] * 10 + [diary.weeks(COMES_IN, GONE)] * inbound
    people = diary.study(diary.weeks(home, home), diary.weeks(office, home), *others).people
    assert people[:2] == [AT_HOME, COMMUTER]


def test_a_quiet_commuter_keeps_a_home_with_no_rest_day_to_show_it(diary):
    days = [awake(OFFICE, 8, 20), *[OFFICE] * 10, *[COMES_IN] * 10]
    assert diary.study(*(diary.rows(*[day] * 5) for day in days)).people[0] == COMMUTER


def test_a_phone_left_on_for_one_weekend_night_is_not_outbound(diary):
    day = awake(HOME, 7, 23)
    life = diary.rows(*[day] * 5, awake(HOME, 7, 24), awake(HOME, 0, 23), *[day] * 7)
    assert diary.study(life, diary.weeks(OFFICE)).people[0] == AT_HOME


def test_a_phone_that_is_quiet_every_day_is_not_outbound(diary):
    assert diary.study(diary.weeks(GOES_OUT, GOES_OUT), diary.weeks(OFFICE)).people[0] == AT_HOME


def test_hours_that_the_data_lacks_are_nobodys_absence(diary):
    life, other = (diary.rows(*[GOES_OUT] * 3, last) for last in (HOME, OFFICE))
    assert diary.study(life, diary.rows(*[OFFICE] * 4)).people[0] == OUTBOUND
    assert diary.study(life, other, missing=np.s_[:3, 9:17]).people == [AT_HOME, COMMUTER]


def test_a_shop_open_daily_is_inbound_only_where_the_data_has_an_edge(diary):
    lives = [diary.weeks(COMES_IN, COMES_IN), *[diary.weeks(OFFICE)] * 9]
    closed = diary.study(*lives)
    assert closed.people[0] == ("no_workplace", "W", None)
    assert "For about 10% of the people, the records cannot tell" in closed.doubts[-1]

    cut = diary.study(*lives, *[diary.weeks(COMES_IN, GONE)] * 10)
    assert cut.people[0] == INBOUND
    assert len(cut.doubts) == 1
    assert "about 55% of the people commute across it" in cut.doubts[0]


@pytest.mark.parametrize(
    ("n_days", "said"),
    [(3, ["less than a week", "no rest day"]), (6, ["less than a week"]), (7, [])],
)
def test_a_short_period_is_a_doubt(diary, n_days, said):
    doubts = diary.study(diary.rows(*([OFFICE] * 5 + [HOME] * 2)[:n_days])).doubts
    assert len(doubts) == len(said)
    assert all(words in doubt for words, doubt in zip(said, doubts, strict=True))


def test_a_four_day_visit_in_a_week_gives_no_home_and_a_doubt(diary):
    week = diary.study(diary.rows(*[OFFICE] * 4), diary.weeks(OFFICE, n=1))
    assert week.people == [("visitor", None, None), COMMUTER]
    assert len(week.doubts) == 1
    assert "visitors who stay 5 days or more count as residents" in week.doubts[0]
    assert diary.study(diary.rows(*[OFFICE] * 4), diary.weeks(OFFICE)).doubts == []


@pytest.mark.parametrize(("still", "n_days", "said"), [(2, 7, 1), (1, 7, 0), (2, 14, 0)])
def test_many_phones_that_never_move_are_a_doubt_in_a_short_period(diary, still, n_days, said):
    lives = [diary.rows(*[HOME] * n_days)] * still + [diary.weeks(OFFICE, n=n_days // 7)] * 23
    doubts = diary.study(*lives).doubts
    assert ["About 8% of the people never move" in doubt for doubt in doubts] == [True] * said


def test_a_quiet_phone_from_outside_is_inbound(diary):
    life = diary.weeks("." * 10 + "W...W" + "." * 9, GONE)
    assert diary.study(life, diary.weeks(OFFICE)).people[0] == INBOUND


def test_a_part_timer_from_outside_in_a_single_week(diary):
    life = diary.rows(COMES_IN, COMES_IN)
    assert diary.study(life, diary.weeks(OFFICE, n=1)).people[0] == INBOUND
    assert diary.study(life, diary.weeks(OFFICE)).people[0] == ("visitor", None, None)


@pytest.mark.parametrize("day", ["H.H.H.....H............H", "." * 10 + "H........H...."])
def test_few_records_are_no_absence_in_a_town_with_no_commuter(diary, day):
    assert diary.study(*[diary.rows(*[day] * 3)] * 5).people == [AT_HOME] * 5


@pytest.mark.parametrize("seed", range(5))
def test_anchors_fit_the_status_whatever_the_lives(diary, seed):
    rng = np.random.default_rng(seed)
    days = [HOME, GONE, OFFICE, COMES_IN, GOES_OUT, *NIGHTS[:2], "W" * 6 + "." * 17 + "W"]
    days += ["".join(rng.choice(list("HhNEWXY...."), 24)) for _ in range(4)]
    lives = [diary.weeks(*rng.choice(days, 2), n=rng.integers(1, 5)) for _ in range(300)]
    table = diary.study(*filter(None, lives)).table
    assert list(table.columns) == ["status", *ANCHOR_COLUMNS]
    assert list(table["status"].cat.categories) == list(Status)
    assert table["status"].nunique() >= 6
    homed = table["status"].isin(["commuter", "night_shift", "no_workplace", "outbound"])
    working = table["status"].isin(["commuter", "night_shift", "inbound"])
    assert table["home_lon"].notna().equals(homed)
    assert table["work_lat"].notna().equals(working)


def test_the_likely_status_needs_no_company(diary):
    calls = "." * 10 + "H...H....H" + "." * 4
    days = [(COMES_IN, GONE), (GOES_OUT, HOME), (OFFICE, HOME), (calls, calls.replace("H", "X", 1))]
    tracks = diary.tracks([diary.weeks(*pair) for pair in days])
    found = find_anchors(tracks, diary.calendar(14), WORK, SLEEP)
    assert foresee(found)["status"].tolist() == ["inbound", "outbound", "commuter", "no_workplace"]


def test_the_night_is_foreseen_for_those_who_spend_it_here(diary):
    quiet = [(OFFICE, HOME), (GOES_OUT, HOME), (COMES_IN, GONE), ("." * 8 + "X" + "." * 15, GONE)]
    lives = [diary.weeks(*(awake(day, 7, 23) for day in pair)) for pair in quiet]
    lives += [diary.rows(*NIGHTS * 2), diary.rows("".join(NIGHTS * 2).replace("W", "."))]
    found = find_anchors(diary.tracks(lives), diary.calendar(14), WORK, SLEEP)
    home, work = diary.at("H")[0], diary.at("W")[0]
    assert foresee(found)["night_lon"].fillna(0).tolist() == [home, home, 0, 0, work, 0]


def test_records_that_exist_in_the_two_windows_alone(diary):
    def life(day):
        return diary.rows(*[day[:6] + "..." + day[9:17] + "......" + day[23]] * 4)

    lives = [life(day) for day in (OFFICE, HOME, COMES_IN, GOES_OUT)]
    assert diary.study(*lives).people == [COMMUTER, AT_HOME, INBOUND, OUTBOUND]
