"""The whole study, from top to bottom, and its first stages on their own.

    read → split into the work and sleep windows → find anchors → cluster → join → measure → publish

Records do not fit in memory, so `observe` splits them and finds anchors a bucket at a time.
"""

import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import pandas as pd

import commute
from commute.config.load import ConfigLike, load_config
from commute.config.model import Config
from commute.errors import Doubt, InputError
from commute.geo.zones import Zones, check_overlap
from commute.people.observed import Observed
from commute.people.table import ANCHOR_COLUMNS
from commute.reading.anchors.table import read_anchors
from commute.reading.records.source import open_records
from commute.reading.zones.census import read_census
from commute.reading.zones.polygons import read_zones
from commute.stream.first_pass import FirstPass, start_first_pass
from commute.stream.observe import collect_records, observe
from commute.study import Study
from commute.support.progress import Progress, silent

# The districts if they are polygons, their residents by the census, and doubts about them.
Area = tuple[Zones | None, Any, list[Doubt]]


def analyse(
    config: ConfigLike,
    *,
    sample: float = 1,
    scratch: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Study:
    """Run a study, given the path of its config, a `Config`, or a dict with the same keys.

    `sample` is the share of the people to study, `scratch` the folder for temporary files, and
    `scheduler` the address of a Dask scheduler. A problem in the input raises `InputError`.
    """
    config = load_config(config)
    if not 0 < sample <= 1:
        raise InputError("The sample must be above 0% and at most 100%.")
    keep_ids = config.privacy.people != "none"
    if config.anchors:
        if sample < 1 or scheduler:
            raise InputError(
                "--sample and --scheduler work on records, and this config has anchors."
            )
        area = _read_area(config, None)
        observed = read_anchors(config.anchors, keep_ids=keep_ids)
    else:
        with _read(
            config, keep_ids, config.districts is not None, progress,
            share=sample, scheduler=scheduler, scratch=Path(scratch) if scratch else None,
        ) as reading:  # fmt: skip
            area = _read_area(config, reading.source.positions)
            observed = _locate(reading, config, progress)
    progress("Measuring districts", None)
    return _conclude(observed, area, config)


def read_records(config: ConfigLike) -> pd.DataFrame:
    """Load the cleaned records into memory: `user`, `time`, `lon` and `lat`.

    `user` numbers the people, `time` is on the city's clock and positions are WGS-84. A stay
    gives a row for each part of it. The result is as private as the input.
    """
    with _read(load_config(config), keep_ids=False) as reading:
        return collect_records(reading)


def locate_people(config: ConfigLike) -> pd.DataFrame:
    """Find each person's status and anchors, with their ids. It is as private as the input."""
    config = load_config(config)
    with _read(config, keep_ids=True) as reading:
        observed = _locate(reading, config, silent)
    people = observed.people.assign(user_id=observed.ids)[["user_id", "status", *ANCHOR_COLUMNS]]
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


def _read_area(config: Config, positions: Any) -> Area:
    if config.districts is None or config.districts.path is None:
        return None, None, []
    zones, doubts = read_zones(config.districts, config.crs)
    if positions is not None:
        check_overlap(zones, *positions)
    return zones, read_census(config.census, zones) if config.census else None, doubts


def _conclude(observed: Observed, area: Area, config: Config) -> Study:
    from commute.geo.zones import grid_zones
    from commute.indicators.measure import measure
    from commute.people.table import anchor_positions, check_somebody_counts
    from commute.privacy.publish import publish

    check_somebody_counts(observed.people)
    zones, residents, doubts = area
    if zones is None:
        size_m = config.districts.grid_m if config.districts else None
        lon, lat = anchor_positions(observed.people)
        zones = grid_zones(lon, lat, size_m, config.privacy.min_count, config.crs)
    measured = measure(
        observed, zones, method=config.method, balance=config.balance, residents=residents
    )
    about = {
        "title": config.title,
        "simulated": config.simulated or observed.simulated,
        "language": config.language,
        "version": commute.__version__,
        "method": config.method,
        "crs": zones.projection.name,
        "settings": config.model_dump(mode="json", by_alias=True),
    }
    doubts = [*observed.doubts, *doubts, *measured.doubts]
    published = publish(observed, measured, zones, config.privacy, about, doubts)
    return Study(published, config.output, config.tiles, config.side_files)
