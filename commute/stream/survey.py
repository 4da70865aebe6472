"""Look at a sample of the people before any anchor is found, to learn what the data covers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.quality.counts import Counts, count
from commute.quality.rhythm import trips_by_hour
from commute.stream.buckets import Bucket

SURVEY_PEOPLE = 2_000


class Survey(NamedTuple):
    people_by_hour: NDArray[np.int64]  # [day, hour]
    trips_by_hour: NDArray[np.float64]


def survey(buckets: list[Bucket], days: range) -> Survey:
    """Survey the people whose ids hash lowest: a fair sample, whatever the files and buckets.

    People are counted, never records, so neither duplicates nor a busy device can sway it.
    """
    counts, trips, wanted = Counts.zero(len(days)), np.zeros(24), SURVEY_PEOPLE
    for bucket in buckets:
        tracks = bucket.tracks(days).tracks.head(wanted)
        counts.add(count(tracks, tracks.filler, days))
        trips += trips_by_hour(tracks)
        wanted -= len(tracks.user)
        if not wanted:
            break
    return Survey(counts.people_by_hour.reshape(-1, 24), trips)
