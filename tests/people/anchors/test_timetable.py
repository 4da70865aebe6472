import numpy as np
import pytest

from commute.people.anchors.timetable import Part, Timetable
from commute.people.calendar import Calendar
from commute.people.windows import SLEEP, WORK, Window


def test_a_night_belongs_to_the_day_that_it_ends():
    friday_to_sunday = Calendar(1, np.array([True, False, False]), np.ones((3, 24), bool))
    held_h = Timetable.lay(friday_to_sunday, WORK, SLEEP).held_h
    assert held_h[Part.WORK].tolist() == [0, 8, 0, 0, 0]
    assert held_h[Part.NIGHT].tolist() == [6, 7, 0, 0, 0]
    assert held_h[Part.REST_DAY].tolist() == [0, 0, 17, 17, 0]
    assert held_h[Part.REST_NIGHT].tolist() == [0, 0, 7, 1, 0]


@pytest.mark.parametrize(
    ("work", "sleep"),
    [
        ("08:45-17:10", "00:30-06:15"),
        ("22:00-06:00", "08:00-15:00"),
        ("01:00-09:00", "14:00-21:30"),
    ],
)
def test_every_covered_hour_lies_in_exactly_one_part(work, sleep):
    rng = np.random.default_rng(0)
    calendar = Calendar(100, rng.random(9) < 0.7, rng.random((9, 24)) < 0.8)
    timetable = Timetable.lay(calendar, Window.parse(work), Window.parse(sleep))
    assert timetable.held_h.sum() == pytest.approx(calendar.covered.sum())


def test_a_day_cut_off_in_the_morning_is_no_day_to_attend():
    covered = np.ones((2, 24), bool)
    covered[1, 11:] = False
    timetable = Timetable.lay(Calendar(4, np.ones(2, bool), covered), WORK, SLEEP)
    assert timetable.days_with(Part.WORK).tolist() == [False, True, False, False]
