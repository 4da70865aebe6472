"""Giving everybody exactly one status."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.people.table import Status

_ORDER = list(Status)


def first_that_holds(*cases: tuple[Status, NDArray[np.bool_] | bool]) -> NDArray[np.int8]:
    """Give each person the code of the first status whose flag is set for them."""
    flags = np.broadcast_arrays(*(flags for _, flags in cases))
    return np.select(flags, [_ORDER.index(status) for status, _ in cases]).astype(np.int8)


def as_statuses(codes: NDArray[np.int8]) -> pd.Categorical:
    """Turn codes into the `status` column of the table of people."""
    return pd.Categorical.from_codes(codes, [status.value for status in Status])


def has(people: pd.DataFrame, *statuses: Status) -> NDArray[np.bool_]:
    """Flag the people who have any of these statuses."""
    wanted = np.array([status in statuses for status in _ORDER])
    return np.asarray(wanted[people["status"].array.codes])
