import threading
import time

import pytest

from commute.support.threads import MOST_PEOPLE, side_by_side


def test_two_steps_run_at_once():
    meeting = threading.Barrier(2, timeout=30)
    assert sorted(side_by_side(lambda _: meeting.wait(), "ab", people=1)) == [0, 1]


def test_steps_on_very_many_people_take_turns():
    def step(_):
        time.sleep(0.01)
        return threading.get_ident()

    assert len(set(side_by_side(step, range(4), people=MOST_PEOPLE + 1))) == 1


def test_the_error_is_that_of_the_first_step_even_if_a_later_one_fails_sooner():
    failed = threading.Event()

    def step(name):
        failed.wait(30) if name == "first" else failed.set()
        raise ValueError(name)

    with pytest.raises(ValueError, match="first"):
        side_by_side(step, ["first", "second"], people=1)
