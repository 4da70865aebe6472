"""The first stages of a study, each on its own.

They give the caller's own records back, person by person, so their results are as private as the
input. Nothing here is written anywhere.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from commute.config.load import ConfigLike, load_config
from commute.config.model import Config
from commute.errors import InputError
from commute.people.table import ANCHOR_COLUMNS
from commute.quality.dates import span_of
from commute.reading.records.rows import MICRODEGREES
from commute.reading.records.source import open_records
from commute.stream.buckets import Bucket, plan_buckets
from commute.stream.first_pass import FirstPass, start_first_pass
from commute.stream.observe import observe
from commute.stream.tracks import make_tracks
from commute.support.progress import silent


def read_records(config: ConfigLike) -> pd.DataFrame:
    """Load the cleaned records into memory: `user`, `time`, `lon` and `lat`.

    `user` numbers the people, `time` is on the city's clock and positions are WGS-84. A stay
    gives a row for each part of it.
    """
    with _reading(load_config(config), keep_ids=False) as running:
        spill = running.finish()
        days, _ = span_of(spill.rows_by_day)
        parts = running.workers.map(_records_of, plan_buckets(spill.runs), days)
        records = pd.concat(parts, ignore_index=True)
    return records.assign(user=pd.factorize(records["user"])[0])


def locate_people(config: ConfigLike) -> pd.DataFrame:
    """Find each person's status and anchors, in the columns of `people.csv`, with their ids."""
    config = load_config(config)
    with _reading(config, keep_ids=True) as running:
        observed = observe(running, config, silent)
    people = observed.people.assign(user_id=observed.ids)[["user_id", "status", *ANCHOR_COLUMNS]]
    return people.sort_values("user_id", ignore_index=True)


@contextmanager
def _reading(config: Config, keep_ids: bool) -> Iterator[FirstPass]:
    if config.records is None:
        raise InputError("This stage works on records, and the config has anchors.")
    source = open_records(
        config.records,
        config.timezone,
        keep_ids=keep_ids,
        datum_required=True,
        work=config.windows.work,
    )
    with start_first_pass(source, config.period, silent) as running:
        yield running


def _records_of(bucket: Bucket, days: range) -> pd.DataFrame:
    tracks = make_tracks(bucket.read(), days).tracks
    return pd.DataFrame(
        {
            "user": np.repeat(tracks.user, np.diff(tracks.starts)),
            "time": tracks.seconds.astype("datetime64[s]"),
            "lon": tracks.lon / MICRODEGREES,
            "lat": tracks.lat / MICRODEGREES,
        }
    )
