"""Look at a sample of the people before any anchor is found, to learn what the data covers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from commute.people.trips.network import Network, add_to_sample, learn_network
from commute.quality.counts import Counts, count
from commute.quality.outages import count_by_square
from commute.quality.positions import count_arrivals, default_positions, drop_false_positions
from commute.quality.rhythm import trips_by_hour
from commute.quality.twins import Probes, choose_probes, join_probes
from commute.reading.records.rows import Tracks
from commute.stream.buckets import Bucket
from commute.support.arrays import Floats, Ints

SURVEY_PEOPLE = (2_000, 10_000)  # the most show an outage that hits one person in a thousand
_SURVEY_BELOW = 2**64 // 64  # the hashes of this share of the people, within those limits


class Survey(NamedTuple):
    people_by_hour: Ints  # [day, hour]
    people_by_square: pl.DataFrame
    trips_by_hour: Floats
    default_positions: Ints
    probes: Probes
    network: Network


def survey(buckets: list[Bucket], days: range) -> Survey:
    """Survey the people whose ids hash lowest: a fair sample, whatever the files and buckets."""
    counts, trips = Counts.zero(len(days)), np.zeros(24)
    squares, arrivals, probes = [], [], []
    whole: list[Tracks] = []
    for tracks, every in _sample(buckets, days):
        add_to_sample(whole, every, len(tracks.user))
        counts.add(count(tracks, days))
        trips += trips_by_hour(tracks)
        squares.append(count_by_square(tracks))
        arrivals.append(count_arrivals(tracks))
        probes.append(choose_probes(tracks))
    defaults = default_positions(arrivals)
    return Survey(
        counts.people_by_hour.reshape(-1, 24),
        pl.concat(squares).group_by("scale", "square", "day").sum(),
        trips,
        defaults,
        join_probes(probes),
        learn_network([drop_false_positions(part, part, defaults)[0] for part in whole]),
    )


def _sample(buckets: list[Bucket], days: range) -> Iterator[tuple[Tracks, Tracks]]:
    fewest, most = SURVEY_PEOPLE
    taken = 0
    for bucket in buckets:
        tracks, every, _ = bucket.tracks(days)
        low = int(np.count_nonzero(tracks.user < _SURVEY_BELOW))
        wanted = min(max(low, fewest - taken), most - taken)
        yield tracks.head(wanted), every
        if wanted < len(tracks.user):
            return
        taken += len(tracks.user)
