"""Put a bucket's records in order of person and time, with one row to a second."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.people.windows import DAY_S
from commute.reading.records.rows import Tracks
from commute.stream.spill import KIND_BITS, KIND_MASK, Standing, standings
from commute.support.compiled import compiled
from commute.support.numbering import number

_SCRAMBLE = 0x2545F4914F6CDD1D  # any large odd number
_SECOND, _LON, _LAT_KIND = range(3)  # the columns of the table of rows


class Cleaned(NamedTuple):
    """The same people twice: with the rows that anchors rest on, and with `every` row."""

    tracks: Tracks
    every: Tracks
    dropped: Counter[str]


def make_tracks(records: NDArray[np.void], days: range, use_all: bool = False) -> Cleaned:
    """Make the tracks of the records that fall on `days`, people in rising order of user."""
    dropped: Counter[str] = Counter()
    standing = standings(use_all)
    person, users = number(records["user"])
    counts, first_s, end_s = np.zeros(len(users), np.int64), days.start * DAY_S, days.stop * DAY_S
    if not _count(records, person, first_s, end_s, counts):
        stray = (records["seconds"] < first_s) | (records["seconds"] >= end_s)
        lost = standing[records["lat_kind"][stray] & KIND_MASK]
        cleaned = make_tracks(records.compress(~stray), days, use_all)
        dropped["outside_period"] = int((lost == Standing.RECORD).sum())
        dropped.update(cleaned.dropped)
        return cleaned._replace(dropped=dropped)

    rising = users.argsort()
    starts = np.concatenate([[0], counts[rising].cumsum()])
    cursor, rows = np.empty(len(users), np.uint32), np.empty((len(records), 3), np.int32)
    cursor[rising] = starts[:-1]
    in_order = _group(records, person, cursor, np.zeros_like(cursor), rows)
    del records, person
    if not in_order:
        keys = (starts[:-1] << 32).repeat(np.diff(starts)) + rows[:, _SECOND].view(np.uint32)
        rows = rows.take(keys.argsort(), axis=0)

    seconds, kind = np.empty(len(rows), np.uint32), np.empty(len(rows), np.uint8)
    lon, lat = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
    dropped["duplicate"], dropped["same_second"] = _one_a_second(
        rows, starts, standing, KIND_BITS, seconds, lon, lat, kind
    )
    del rows
    kept = slice(starts[-1])
    every = Tracks(users[rising], starts, seconds[kept], lon[kept], lat[kept], kind[kept])
    used = (standing != Standing.UNUSED).take(kind[kept])
    tracks = every if used.all() else every.where(used)
    if len(tracks.user) < len(every.user):
        every = every.where(np.isin(every.user, tracks.user).repeat(np.diff(starts)))
    return Cleaned(tracks, every, dropped)


@compiled
def _count(
    records: NDArray[np.void],
    person: NDArray[np.uint32],
    first_s: int,
    end_s: int,
    counts: NDArray[np.int64],
) -> bool:
    """Count each person's records, and tell whether all lie between the two times."""
    inside = True
    for i in range(len(records)):
        counts[person[i]] += 1
        inside &= (records[i]["seconds"] >= first_s) & (records[i]["seconds"] < end_s)
    return inside


@compiled
def _group(
    records: NDArray[np.void],
    person: NDArray[np.uint32],
    cursor: NDArray[np.uint32],
    last_s: NDArray[np.uint32],
    rows: NDArray[np.int32],
) -> bool:
    """Bring each person's rows together, and tell whether they came in order of time."""
    in_order = True
    for i in range(len(records)):
        record, row = records[i], cursor[person[i]]
        cursor[person[i]] += 1
        in_order &= record["seconds"] >= last_s[person[i]]
        rows[row, _SECOND] = last_s[person[i]] = record["seconds"]
        rows[row, _LON], rows[row, _LAT_KIND] = record["lon"], record["lat_kind"]
    return in_order


@compiled
def _one_a_second(
    rows: NDArray[np.int32],
    starts: NDArray[np.int64],
    standing: NDArray[np.uint8],
    kind_bits: int,
    seconds: NDArray[np.uint32],
    lon: NDArray[np.int32],
    lat: NDArray[np.int32],
    kind: NDArray[np.uint8],
) -> tuple[int, int]:
    """Keep one row of each second, move `starts` to suit, and count duplicates and rivals.

    The lowest standing wins, and only records count. Among equals, a scramble of time and position
    decides, so that neither the order of the rows nor any direction on the map is favoured.
    """
    kept = first = duplicates = rivals = 0
    mask = (1 << kind_bits) - 1
    for person in range(1, len(starts)):
        stop = starts[person]
        while first < stop:
            second = np.uint32(rows[first, _SECOND])
            best, end = first, first + 1
            while end < stop and rows[end, _SECOND] == rows[first, _SECOND]:
                end += 1
            if end > first + 1:
                least = 0
                for i in range(first, end):
                    rank = ((rows[i, _LON] << 31) + rows[i, _LAT_KIND] + second) * _SCRAMBLE
                    rank = (rank ^ rank >> 32) * _SCRAMBLE
                    held = standing[rows[best, _LAT_KIND] & mask]
                    mine = standing[rows[i, _LAT_KIND] & mask]
                    if i == first or mine < held or (mine == held and rank < least):
                        best, least = i, rank
                for i in range(first, end):
                    if i != best and not standing[rows[i, _LAT_KIND] & mask]:
                        same = rows[i, _LON] == rows[best, _LON] and (
                            rows[i, _LAT_KIND] >> kind_bits == rows[best, _LAT_KIND] >> kind_bits
                        )
                        duplicates += same
                        rivals += not same
            lat_kind = rows[best, _LAT_KIND]
            seconds[kept], lon[kept] = second, rows[best, _LON]
            lat[kept], kind[kept] = lat_kind >> kind_bits, lat_kind & mask
            kept += 1
            first = end
        starts[person] = kept
    return duplicates, rivals
