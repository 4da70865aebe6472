import numpy as np

from commute.quality.coverage import coverage
from commute.wording.words import Words

WORKING = np.array([True] * 5 + [False] * 2 + [True] * 5 + [False] * 2)


def cover(people, excluded=()):
    covered, doubts = coverage(people, WORKING, range(14), excluded)
    return covered, " ".join(Words().doubt(doubt) for doubt in doubts)


def test_quiet_nights_and_empty_weekend_offices_are_covered():
    people = np.full((14, 24), 100)
    people[~WORKING] = 20
    people[:, :6] = 0
    covered, said = cover(people)
    assert covered.all()
    assert not said


def test_chance_gaps_among_few_people_are_covered():
    covered, said = cover(np.random.default_rng(0).poisson(3, (14, 24)))
    assert covered.all()
    assert not said


def test_a_trickle_of_records_does_not_make_a_day():
    people = np.full((14, 24), 100)
    people[:9] = 2
    covered, said = cover(people, excluded=[0])
    assert covered.any(axis=1).tolist() == [False] * 9 + [True] * 5
    assert "1970-01-02 – 1970-01-09." in said


def test_an_outage_within_a_day():
    people = np.full((14, 24), 100)
    people[2, 10:15] = 5
    covered, said = cover(people)
    assert np.argwhere(~covered).tolist() == [[2, hour] for hour in range(10, 15)]
    assert "1970-01-03 (10:00-15:00)" in said
