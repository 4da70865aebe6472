"""Seeded groups of points whose true centres are known."""

import numpy as np
import pytest


@pytest.fixture
def blobs():
    """Draw normal groups around centres. `sizes` and `spreads` may be one for all, or one each."""

    def draw(centres, sizes=200, spreads=1.0, seed=0):
        rng = np.random.default_rng(seed)
        sizes, spreads = (np.broadcast_to(each, len(centres)) for each in (sizes, spreads))
        groups = zip(centres, sizes, spreads, strict=True)
        return np.vstack([rng.normal(centre, spread, (n, 2)) for centre, n, spread in groups])

    return draw


@pytest.fixture
def scattered():
    """Give k centres, each jittered about a knot of a lattice, at least 0.7 steps apart."""

    def place(k, step=10, seed=0):
        rng = np.random.default_rng(seed)
        side = int(np.ceil(np.sqrt(1.3 * k)))
        knots = np.column_stack(np.divmod(rng.permutation(side**2)[:k], side))
        return step * (knots + rng.uniform(-0.15, 0.15, (k, 2)))

    return place
