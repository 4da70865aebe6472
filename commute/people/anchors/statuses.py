"""Giving everybody exactly one status."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.people.table import Status

_ORDER = list(Status)
_DTYPE = pd.CategoricalDtype([status.value for status in Status])


def first_that_holds(
    *cases: tuple[Status, NDArray[np.bool_] | bool], otherwise: NDArray[np.int8] | int = 0
) -> NDArray[np.int8]:
    """Give each person the code of the first status whose flag is set for them."""
    flags = np.broadcast_arrays(*(flags for _, flags in cases))
    codes = [_ORDER.index(status) for status, _ in cases]
    return np.select(flags, codes, otherwise).astype(np.int8)


def as_statuses(codes: NDArray[np.int8]) -> pd.Categorical:
    """Turn codes into the `status` column of the table of people."""
    return pd.Categorical.from_codes(codes, dtype=_DTYPE)


def has(people: pd.DataFrame, *statuses: Status) -> NDArray[np.bool_]:
    """Flag the people who have any of these statuses."""
    wanted = np.array([status in statuses for status in _ORDER])
    return np.asarray(wanted[people["status"].array.codes])
