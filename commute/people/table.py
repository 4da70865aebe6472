"""The table of people, which joins the pass over the records to all that follows it."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from commute.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


class Status(StrEnum):
    """What a person is to the study. Everybody has exactly one."""

    COMMUTER = "commuter"
    NIGHT_SHIFT = "night_shift"
    NO_WORKPLACE = "no_workplace"
    INBOUND = "inbound"
    OUTBOUND = "outbound"
    VISITOR = "visitor"
    STATIONARY_DEVICE = "stationary_device"
    TOO_LITTLE_DATA = "too_little_data"


COMMUTING = (Status.COMMUTER, Status.NIGHT_SHIFT, Status.INBOUND, Status.OUTBOUND)
COUNTED = (*COMMUTING, Status.NO_WORKPLACE)
EXCLUDED = (Status.VISITOR, Status.STATIONARY_DEVICE, Status.TOO_LITTLE_DATA)

# A row of a table of people is a person, or a group of like people. It has `status`, a categorical
# over the values above in their order, and these WGS-84 degrees. Work is NaN with no workplace away
# from home, an anchor that was never seen is NaN, and so are both for the excluded.
#
# `key` is the row's privacy key. A source may add `count` (the people observed, otherwise 1),
# `weight` (all the people whom the row stands for, otherwise its count), and `has_distance`, which
# is false where the positions do not show the commute's length. Further columns travel through.
ANCHOR_COLUMNS = ("home_lon", "home_lat", "work_lon", "work_lat")
# A source that can give times has these too. They are NaN where unknown or withheld.
TIME_COLUMNS = ("commute_min", "p_within_45min", "p_over_60min", "leaves_min")

DECIMALS = 6  # a tenth of a metre, in degrees
KEYS = 4096  # privacy keys run from 0 to one below this

# The side of a flow that lies in no district, and the pool of flows too small to show.
OUTSIDE = "outside"
OTHER = "other"


def keys_of(hashes: NDArray[np.uint64]) -> NDArray[np.uint16]:
    """Give the privacy key of each hashed id. Its bits are not those that choose a sample.

    >>> keys_of(np.array([0x123_4567_89AB], np.uint64)).tolist() == [0x123]
    True
    """
    return ((np.asarray(hashes, np.uint64) >> np.uint64(32)) % np.uint64(KEYS)).astype(np.uint16)


def counted_people(everybody: pd.DataFrame) -> pd.DataFrame:
    """Give the people who count, with `count`, `weight` and `commutes`.

    Values are rounded as in `people.csv`, so that a study of that file gives the same figures.
    """
    people = with_counts(everybody[everybody["status"].isin(COUNTED)])
    people = people.astype(dict.fromkeys(people.select_dtypes("float32"), float)).round(DECIMALS)
    people = people[(people["count"] > 0) & (people["weight"] > 0)]
    if people.empty:
        raise _nobody_counts(everybody["status"])
    return people.assign(commutes=people["status"].isin(COMMUTING))


def with_counts(people: pd.DataFrame) -> pd.DataFrame:
    """Fill in the `count` and `weight` that a source did not give."""
    count = people.get("count", 1.0)
    return people.assign(count=count, weight=people.get("weight", count))


def _nobody_counts(status: pd.Series) -> InputError:
    shares = status.value_counts(normalize=True)
    reasons = ", ".join(f"{status} {share:.0%}" for status, share in shares.items() if share)
    return InputError(
        f"Nobody is left to count, since all were set aside ({reasons}). A home needs records of "
        "one id on several days and nights. Check period, windows and records.columns.user."
    )
