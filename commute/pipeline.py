"""The whole study, from top to bottom.

Heavy libraries are imported while the records are read, so that no core waits for them.
"""

from __future__ import annotations

import importlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import commute
from commute.config.load import ConfigLike, load_config
from commute.errors import Doubt, InputError
from commute.reading.records.source import open_records
from commute.stream.first_pass import start_first_pass
from commute.support.progress import Progress, silent
from commute.support.stopping import stoppable

if TYPE_CHECKING:
    from commute.config.model import Config
    from commute.geo.zones import Zones
    from commute.people.observed import Observed
    from commute.study import Study

# The districts if they are polygons, their residents by the census, and doubts about them.
Area = tuple["Zones | None", Any, list[Doubt]]
_LATER_STAGES = ("indicators.measure", "privacy.publish", "outputs.files")


@stoppable()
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
    `scheduler` the address of a Dask cluster. A problem in the input raises `InputError`.
    """
    config = load_config(config)
    if not 0 < sample <= 1:
        raise InputError("The sample must be above 0% and at most 100%.")
    keep_ids = config.privacy.people != "none"
    if config.records:
        source = open_records(
            config.records,
            config.timezone,
            keep_ids=keep_ids,
            datum_required=config.districts is not None,
            work=config.windows.work,
        )
        folder = Path(scratch) if scratch else None
        with start_first_pass(
            source, config.period, progress, sample, scheduler, folder
        ) as running:
            area = _read_area(config, source.positions)
            from commute.stream.observe import observe

            for module in _LATER_STAGES:
                importlib.import_module(f"commute.{module}")
            observed = observe(running, config, progress)
    elif sample < 1 or scheduler:
        raise InputError("--sample and --scheduler work on records, and this config has anchors.")
    elif config.anchors:
        from commute.reading.anchors.table import read_anchors

        area = _read_area(config, None)
        observed = read_anchors(config.anchors, keep_ids=keep_ids)
    progress("Measuring districts", None)
    return _conclude(observed, area, config)


def _read_area(config: Config, positions: Any) -> Area:
    from commute.geo.zones import check_overlap
    from commute.reading.zones.census import read_census
    from commute.reading.zones.polygons import read_zones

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
    from commute.study import Study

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
