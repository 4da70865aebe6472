import numpy as np
import pytest

from commute.reading.records.tally import Tally, sketch


def test_counts_add_up():
    total = Tally(5, {"no_user": 1}) + Tally() + Tally(7, {"no_user": 2, "not_passive": 2})
    assert total == Tally(12, {"no_user": 3, "not_passive": 2})
    assert total.invalid() == {"no_user": 0.3}


@pytest.mark.parametrize("distinct", [100, 5000, 200_000])
def test_the_share_of_lost_hours_is_near_the_truth_however_the_records_are_split(distinct):
    dice = np.random.default_rng(distinct)
    hours = dice.integers(0, 1 << 64, distinct, np.uint64)
    seen = dice.permutation(np.tile(np.arange(distinct), 400_000 // distinct))
    shares = set()
    for pieces in (1, 7):
        tallies = (
            Tally(hours=sketch(hours[part]), passive_hours=sketch(hours[part[part % 10 >= 3]]))
            for part in np.array_split(seen, pieces)
        )
        shares.add(sum(tallies, Tally()).hours_lost())
    assert list(shares) == [pytest.approx(0.3, abs=0.03)]
