"""The table of people, which joins the pass over the records to all that follows it."""

from enum import StrEnum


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

# A table of people has one row a person: `status`, a categorical over the values above in their
# order, and these WGS-84 degrees. Work is NaN with no workplace away from home, an anchor that
# was never seen is NaN, and so are both for the excluded.
ANCHOR_COLUMNS = ("home_lon", "home_lat", "work_lon", "work_lat")

# The side of a flow that lies in no district, and the pool of flows too small to show.
OUTSIDE = "outside"
OTHER = "other"
