"""The comparison of two studies, as the Python API gives it."""

import os
from dataclasses import dataclass
from pathlib import Path

import geopandas as gpd
import pandas as pd

from commute.comparison.changes import find_changes, shared_zones
from commute.comparison.likeness import unlike
from commute.errors import Doubt
from commute.outputs.names import COMPARISON
from commute.outputs.stored import read_published
from commute.privacy.published import Published
from commute.study import Study

StudyLike = Study | str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Comparison:
    """What changed between two studies. It is made from their published figures alone."""

    changes: pd.DataFrame  # the table of `changes.csv`
    zones: dict[str, gpd.GeoDataFrame]  # by level
    doubts: list[Doubt]  # what makes the two unlike
    before: Published
    after: Published
    folders: tuple[Path, ...] = ()  # of the two studies, which are never written to

    def write(self, folder: str | os.PathLike[str] = COMPARISON) -> list[Path]:
        """Write `changes.csv`, the report and a copy of both studies' tables. Give the paths."""
        from commute.comparison.folder import write_comparison

        return write_comparison(self, Path(folder).expanduser())

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.changes):,} figures>"


def compare(before: StudyLike, after: StudyLike) -> Comparison:
    """Compare two studies, or their output folders. Zones that differ raise `InputError`."""
    old, new = (
        each.published if isinstance(each, Study) else read_published(Path(each).expanduser())
        for each in (before, after)
    )
    zones = shared_zones(old, new)
    folders = tuple(
        Path(each.output if isinstance(each, Study) else each).expanduser().absolute()
        for each in (before, after)
    )
    return Comparison(find_changes(old, new, zones), zones, unlike(old, new), old, new, folders)
