import subprocess
import sys

SCRIPT = """
import sys
import numpy as np
from commute.indicators.simplex import least_cost

rng = np.random.default_rng(0)
supply = rng.integers(1, 9, 60)
demand, cost = rng.permutation(supply), rng.random((60, 60))
ours = least_cost(supply, demand, cost)
assert not {"ot", "scipy", "sklearn"} & set(sys.modules)

import ot

assert np.isclose(ours, ot.emd2(supply * 1.0, demand * 1.0, cost))
assert np.isclose(ot.emd2_1d(np.array([0.0, 1]), np.array([2.0, 3])), 4)
assert ot.lp.emd_wrap.dist(np.zeros((1, 1)), np.ones((1, 1))) == 1
"""


def test_equals_pot_without_importing_it_and_leaves_it_whole():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
