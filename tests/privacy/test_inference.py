import numpy as np
import pytest

from commute.privacy.inference import find_pinned
from commute.privacy.ledger import count_people


@pytest.mark.parametrize("seed", range(25))
def test_pinned_entries_are_those_that_linear_algebra_determines(seed):
    rng = np.random.default_rng(seed)
    home, work = rng.integers(-1, 3, (2, 400))
    commutes = rng.random(400) < 0.7
    ledger = count_people(home, np.where(commutes, work, home), commutes, 3)
    hidden = ledger.hideable & (rng.random(len(ledger.values)) < 0.65)
    equations = np.array(
        [
            (parent == total) - 1.0 * (np.arange(len(parent)) == total)
            for parent in ledger.sums
            for total in set(parent) - {-1}
        ]
    )
    assert not (equations @ ledger.values).any()
    # Whatever the shown entries determine has no part in the null space of the hidden ones.
    system = equations[:, hidden]
    free = np.eye(hidden.sum()) - np.linalg.pinv(system) @ system
    assert (find_pinned(ledger, hidden).either[hidden] == (free.diagonal() < 1e-9)).all()
