"""The whole study, from top to bottom, and its first stages on their own.

    read → split into the work and sleep windows → find anchors → cluster → join → measure → publish

Records do not fit in memory, so `observe` splits them and finds anchors a bucket at a time.
"""

import logging
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

import commute
from commute.clustering.join import Joined, join_improved
from commute.clustering.paper import join_paper
from commute.config.load import ConfigLike, load_config
from commute.config.model import Config
from commute.errors import InputError
from commute.geo.geography import DISTRICTS, Geography
from commute.geo.zones import check_overlap
from commute.indicators.commutes import describe_commutes
from commute.indicators.expansion import expand
from commute.indicators.measure import measure
from commute.indicators.placing import Located, place
from commute.people.keeping import Keeper
from commute.people.observed import Observed
from commute.people.table import ANCHOR_COLUMNS, TIME_COLUMNS, counted_people
from commute.privacy.noise import Noise
from commute.privacy.publish import Findings, publish
from commute.quality.holes import name_holes
from commute.reading.anchors.table import read_anchors
from commute.reading.geography import read_geography
from commute.reading.records.source import open_records
from commute.stream.first_pass import FirstPass, start_first_pass
from commute.stream.observe import collect_records, observe
from commute.stream.scratch import remove_dead_spills
from commute.study import Study
from commute.support.progress import Progress, silent

_LOG = logging.getLogger("commute")


def analyse(
    config: ConfigLike,
    *,
    sample: float = 1,
    scratch: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    say: Callable[[str], None] = _LOG.warning,
) -> Study:
    """Run a study, given the path of its config, a `Config`, or a dict with the same keys.

    `sample` is the share of the people to study, `scratch` the folder for temporary files, and
    `scheduler` the address of a Dask scheduler. `say` is told what happens to the kept people.
    A problem in the input raises `InputError`.
    """
    config = load_config(config)
    if not 0 < sample <= 1:
        raise InputError("The sample must be above 0% and at most 100%.")
    if not config.records and (sample < 1 or scheduler):
        raise InputError("--sample and --scheduler work on records, and this config has none.")
    scratch = Path(scratch) if scratch else None
    remove_dead_spills(scratch)
    keeper, keep_ids = Keeper(config, sample < 1, say), config.privacy.people != "none"
    if kept := keeper.recall():
        observed, config = kept
        geography = read_geography(config)
    elif config.anchors:
        geography = read_geography(config)
        observed = read_anchors(config.anchors, geography.drawn, keep_ids=keep_ids)
    else:
        with _read(
            config, keep_ids, config.districts is not None, progress,
            share=sample, scheduler=scheduler, scratch=scratch,
        ) as reading:  # fmt: skip
            geography = read_geography(config)
            if (districts := geography.drawn.get(DISTRICTS)) and reading.source.positions:
                check_overlap(districts, *reading.source.positions, *reading.source.placed_by)
            observed = _locate(reading, config, progress)
    if not kept:
        observed = keeper.keep(observed.renumbered())
    progress("Measuring districts", None)
    people = counted_people(observed.people)
    if not keep_ids:  # nobody is listed, so the anchors need not be in memory twice
        observed, kept = observed.for_counting(), None
    return _conclude(people, observed, geography, config)


def read_records(config: ConfigLike) -> pd.DataFrame:
    """Load the cleaned records into memory: `user`, `time`, `lon` and `lat`.

    `user` numbers the people, `time` is on the city's clock and positions are WGS-84. A stay
    gives a row for each part of it. The result is as private as the input.
    """
    with _read(load_config(config), keep_ids=False) as reading:
        return collect_records(reading)


def locate_people(config: ConfigLike) -> pd.DataFrame:
    """Find each person's status, anchors and times, by id. It is as private as the input."""
    config = load_config(config)
    with _read(config, keep_ids=True) as reading:
        observed = _locate(reading, config, silent)
    people = observed.people.assign(user_id=observed.ids)
    people = people.filter(["user_id", "status", *ANCHOR_COLUMNS, *TIME_COLUMNS])
    return people.sort_values("user_id", ignore_index=True)


def _read(
    config: Config,
    keep_ids: bool,
    datum_required: bool = True,
    progress: Progress = silent,
    **options: Any,
) -> AbstractContextManager[FirstPass]:
    """Check the first rows of the records, and start to read the rest in the background."""
    if config.records is None:
        raise InputError("This stage works on records, and the config has none.")
    source = open_records(
        config.records,
        config.timezone,
        keep_ids=keep_ids,
        datum_required=datum_required,
        work=config.windows.work,
    )
    return start_first_pass(source, config.period, progress, **options)


def _locate(reading: FirstPass, config: Config, progress: Progress) -> Observed:
    """Split each person's records into the work and sleep windows, and find their anchors."""
    return observe(
        reading,
        timezone=config.timezone,
        holidays=config.calendar,
        windows=config.windows,
        daily=config.method == "paper",
        progress=progress,
    )


def _conclude(
    people: pd.DataFrame, observed: Observed, geography: Geography, config: Config
) -> Study:
    """Go from the people who count to what may be published."""
    given_weights = "weight" in observed.people and geography.census is None
    noise = Noise(config.privacy.min_count, given_weights)
    located = place(people, geography, noise)
    people = describe_commutes(located, geography, config.cost)
    doubts = [*observed.doubts, *geography.doubts, *name_holes(located, observed.outages, noise)]
    if census := geography.census:
        people["weight"], found = expand(
            people, located.levels[census.level], census.residents, noise
        )
        doubts += found
    located = replace(located, people=people)
    joined = _cluster_and_join(located, observed.daily_anchors, config.method)
    weighted = census is not None or given_weights
    measured = measure(located, joined, geography, noise, weighted=weighted)
    about = {
        "title": config.title,
        "simulated": config.simulated or observed.simulated,
        "language": config.language,
        "version": commute.__version__,
        "method": config.method,
        "crs": located.districts.zones.projection.name,
        "settings": config.model_dump(mode="json", by_alias=True),
    }
    findings = Findings(observed, located, joined, measured, geography.stations, doubts)
    published = publish(findings, noise, config.privacy, config.balance, about)
    return Study(published, config.output, config.tiles, config.side_files, config.keep)


def _cluster_and_join(located: Located, daily: pd.DataFrame | None, method: str) -> Joined:
    """Cluster the anchors by k-means, and credit each cluster to the district of its centroid."""
    zones, home, work = located.districts.zones, located.districts.home, located.districts.work
    if method == "improved" or daily is None:
        return join_improved(located.people, home, work, zones.locate, len(zones))
    daily = daily.assign(row=located.people.index.get_indexer(daily["user"])).query("row >= 0")
    x, y = zones.projection.forward(daily["lon"], daily["lat"]).T
    return join_paper(daily.assign(x=x, y=y), zones.locate, len(zones))
