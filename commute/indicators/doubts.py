"""What in the measured figures should make a reader doubt them."""

from collections.abc import Iterator

import pandas as pd

from commute.errors import Doubt

MUCH_OUTSIDE = 0.1  # of people, who have neither anchor in a zone


def doubts_about(
    districts: pd.DataFrame, share_outside: float, *, is_grid: bool, flags_differ: bool
) -> Iterator[Doubt]:
    """Give the doubts. `share_outside` is that of people with neither anchor in a zone."""
    if share_outside >= MUCH_OUTSIDE:
        yield _sparse_cells() if is_grid else _beyond_districts()
    if flags_differ:
        yield Doubt("flags_differ")
    if "sampling_rate" not in districts:
        return
    if (districts["sampling_rate"] > 1).any():
        yield Doubt("more_phones_than_residents")
    if (districts["sampling_rate"] == 0).any():
        yield Doubt("no_phones")


def _sparse_cells() -> Doubt:
    return Doubt("sparse_cells")


def _beyond_districts() -> Doubt:
    return Doubt("beyond_districts")
