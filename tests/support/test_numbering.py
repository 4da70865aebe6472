import numpy as np
import pandas as pd
import pytest

from commute.support.numbering import number


@pytest.mark.parametrize("n_keys", [0, 1, 1000, 16_384, 16_385, 200_000])
@pytest.mark.parametrize("shift", [0, 32, 45])
def test_keys_are_numbered_as_pandas_numbers_them(n_keys, shift):
    keys = np.random.default_rng(0).permutation(np.arange(n_keys).repeat(2) - 7) << shift
    for stored in (keys, keys.view(np.uint64)[::-1]):
        for ours, theirs in zip(number(stored), pd.factorize(stored), strict=True):
            np.testing.assert_array_equal(ours, theirs)
