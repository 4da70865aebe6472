from functools import partial

import pytest

from commute.people.table import TIME_COLUMNS


@pytest.mark.parametrize(
    ("seen", "doubt"),
    [
        (lambda town: town.records(town.periodic_alone), "times_silent"),
        (lambda town: town.records(partial(town.calls, a_day=1)), "times_unseen"),
        (lambda town: town.stays(loose_min=12), "times_loose_stays"),
        (lambda town: town.stays(stretched=True), "times_impossible"),
    ],
)
def test_times_are_withheld_when_the_records_cannot_tell(commuters, seen, doubt):
    town = commuters()
    people, doubts = town.measure(seen(town))
    assert doubts == [doubt]
    assert people[list(TIME_COLUMNS)].isna().all(axis=None)


def test_a_handful_of_people_on_one_day_have_no_times(commuters):
    town = commuters(n=8, days=1)
    people, doubts = town.measure(town.records(town.beat))
    assert doubts == ["times_unseen"]
    assert people["commute_min"].isna().all()


def test_times_that_rest_mostly_on_other_people_are_given_with_a_doubt(commuters):
    town = commuters(n=1500)
    people, doubts = town.measure(town.records(partial(town.calls, a_day=6)))
    assert doubts == ["times_rough"]
    assert people["commute_min"].mean() == pytest.approx(town.true_min.mean(), abs=5)


def test_a_town_with_no_commuter_has_the_columns_and_no_doubt(commuters):
    town = commuters(n=3, days=2)
    people, doubts = town.measure(
        town.records(town.beat), town.anchors().assign(work_lon=float("nan"))
    )
    assert not doubts
    assert people[list(TIME_COLUMNS)].isna().all(axis=None)
