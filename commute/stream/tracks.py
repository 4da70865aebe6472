"""Put a bucket's records in order of person and time, with one row to a second."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.people.windows import DAY_S
from commute.reading.records.rows import Tracks
from commute.stream.spill import KIND_BITS, KIND_MASK, Standing, standings
from commute.support.compiled import compiled

_SCRAMBLE = 0x2545F4914F6CDD1D  # any large odd number


class Cleaned(NamedTuple):
    """The same people twice: with the rows that anchors rest on, and with `every` row."""

    tracks: Tracks
    every: Tracks
    dropped: Counter[str]


def make_tracks(records: NDArray[np.void], days: range, use_all: bool = False) -> Cleaned:
    """Make the tracks of the records that fall on `days`, people in rising order of user."""
    dropped: Counter[str] = Counter()
    seconds, standing = records["seconds"], standings(use_all)
    stray = (seconds < days.start * DAY_S) | (seconds >= days.stop * DAY_S)
    if stray.any():
        lost = standing[records["lat_kind"][stray] & KIND_MASK]
        dropped["outside_period"] = int((lost == Standing.RECORD).sum())
        records = records.compress(~stray)

    person, users = pd.factorize(records["user"])
    rising = users.argsort()
    counts = np.bincount(person, minlength=len(users))[rising]
    starts = np.concatenate([[0], counts.cumsum()])
    cursor = np.empty(len(users), np.int64)
    cursor[rising] = starts[:-1]
    keys, places = np.empty(len(records), np.int64), np.empty((len(records), 2), np.int32)
    _group(records, person, cursor.copy(), cursor, keys, places)
    del records, person
    if (keys[1:] < keys[:-1]).any():
        order = keys.argsort()
        keys, places = keys[order], places.take(order, axis=0)

    seconds, kind = np.empty(len(keys), np.uint32), np.empty(len(keys), np.uint8)
    lon, lat = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    dropped["duplicate"], dropped["same_second"] = _one_a_second(
        keys, places, starts, standing, KIND_BITS, seconds, lon, lat, kind
    )
    del keys, places
    kept = slice(starts[-1])
    every = Tracks(users[rising], starts, seconds[kept], lon[kept], lat[kept], kind[kept])
    used = (standing != Standing.UNUSED).take(kind[kept])
    tracks = every if used.all() else every.where(used)
    if len(tracks.user) < len(every.user):
        every = every.where(np.isin(every.user, tracks.user).repeat(np.diff(starts)))
    return Cleaned(tracks, every, dropped)


@compiled
def _group(
    records: NDArray[np.void],
    person: NDArray[np.int64],
    start: NDArray[np.int64],
    cursor: NDArray[np.int64],
    keys: NDArray[np.int64],
    places: NDArray[np.int32],
) -> None:
    """Bring each person's rows together, under keys that sort by person and then by time."""
    for i in range(len(records)):
        row = cursor[person[i]]
        cursor[person[i]] += 1
        keys[row] = (start[person[i]] << 32) + records[i]["seconds"]
        places[row, 0] = records[i]["lon"]
        places[row, 1] = records[i]["lat_kind"]


@compiled
def _one_a_second(
    keys: NDArray[np.int64],
    places: NDArray[np.int32],
    starts: NDArray[np.int64],
    standing: NDArray[np.uint8],
    kind_bits: int,
    seconds: NDArray[np.uint32],
    lon: NDArray[np.int32],
    lat: NDArray[np.int32],
    kind: NDArray[np.uint8],
) -> tuple[int, int]:
    """Keep one row of each key, move `starts` to suit, and count duplicates and rivals.

    The lowest standing wins, and only records count. Among equals, a scramble of time and position
    decides, so that neither the order of the rows nor any direction on the map is favoured.
    """
    kept = person = first = duplicates = rivals = 0
    mask = (1 << kind_bits) - 1
    while first < len(keys):
        if first == 0 or keys[first] >> 32 != keys[first - 1] >> 32:
            starts[person] = kept
            person += 1
        second = keys[first] & 0xFFFFFFFF
        best, end = first, first + 1
        while end < len(keys) and keys[end] == keys[first]:
            end += 1
        if end > first + 1:
            least = 0
            for i in range(first, end):
                rank = ((places[i, 0] << 31) + places[i, 1] + second) * _SCRAMBLE
                rank = (rank ^ rank >> 32) * _SCRAMBLE
                held, mine = standing[places[best, 1] & mask], standing[places[i, 1] & mask]
                if i == first or mine < held or (mine == held and rank < least):
                    best, least = i, rank
            for i in range(first, end):
                if i != best and not standing[places[i, 1] & mask]:
                    same = places[i, 0] == places[best, 0] and (
                        places[i, 1] >> kind_bits == places[best, 1] >> kind_bits
                    )
                    duplicates += same
                    rivals += not same
        seconds[kept] = second
        lon[kept] = places[best, 0]
        lat[kept] = places[best, 1] >> kind_bits
        kind[kept] = places[best, 1] & mask
        kept += 1
        first = end
    starts[person] = kept
    return duplicates, rivals
