"""Guesses that `commute init` offers for a person to check. A run never makes them."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl

from commute.config.model import Columns
from commute.errors import InputError
from commute.reading.files.finding import File, find_files
from commute.reading.files.headers import Header
from commute.reading.finder import Finder
from commute.reading.records.layout import usual_time
from commute.reading.records.preview import Preview, preview_files
from commute.reading.records.roles import ROLES, USUAL
from commute.reading.values import to_numbers, to_text

_MOST_CANDIDATES = 30
_CELL_WORDS = (
    "cell",
    "tower",
    "station",
    "site",
    "antenna",
    "bts",
    "grid",
    "网格",
    "基站",
    "小区",
    "工参",
)
_LARGEST_CELL_TABLE_BYTES = 200 << 20


def _has(header: Header, role: str) -> bool:
    return bool(Finder(header, "", "", USUAL).candidates(role))


def _has_place(header: Header) -> bool:
    return _has(header, "lon") or _has(header, "position")


def needs_cells(table: Preview) -> bool:
    """Tell whether the records hold cells in place of coordinates."""
    return _has(table.header, "cell") and not _has_place(table.header)


def find_cell_table(paths: Sequence[Path]) -> tuple[Path | None, bool]:
    """Look for a cell table near the records, and tell whether `paths` take it in as well."""
    records = find_files(paths)
    folder = records[0].path.parent
    nearby: list[File] = []
    for pattern in ("*.csv", "*.txt", "*.tsv", "*.xlsx", "*.parquet"):
        for path in (*sorted(folder.glob(pattern))[:1000], *folder.resolve().parent.glob(pattern)):
            if path.parent == folder or _named_so(path):
                with suppress(InputError):
                    nearby += find_files([path])
    files = [file for file in {*records, *nearby} if file.size < _LARGEST_CELL_TABLE_BYTES]
    files.sort(key=lambda file: (not _named_so(file.path), file.size, str(file)))
    if found := next(filter(_is_cell_table, files[:_MOST_CANDIDATES]), None):
        return found.path, found in records and len(records) > 1
    for parts in filter(_named_so, sorted(folder.glob("*/"))):  # a table saved in parts
        with suppress(InputError):
            if any(_is_cell_table(file) for file in find_files([parts])[:1]):
                return parts, any(file.path.is_relative_to(parts) for file in records)
    return None, False


def _named_so(path: Path) -> bool:
    return any(word in path.name.lower() for word in _CELL_WORDS)


def _is_cell_table(file: File) -> bool:
    with suppress(InputError):
        for table in preview_files([file], ROLES, None):
            placed = _has(table.header, "cell") and _has_place(table.header)
            return placed and not _has(table.header, "time")
    return False


def by_content(table: Preview) -> Columns:
    """Guess the columns of a table with no header. Longitude comes first unless it cannot."""
    columns = {str(i + 1): table.sample[str(i)] for i in range(len(table.header.names))}
    time = next((key for key, values in columns.items() if usual_time(values)), None)
    degrees = [key for key, values in columns.items() if key != time and _holds_degrees(values)]
    user = next((key for key in columns if key != time and key not in degrees), None)
    lon, lat = degrees[:2] if len(degrees) >= 2 else (None, None)
    if lat and (to_numbers(columns[lat]).abs() > 90).sum() > table.sample.height / 2:
        lon, lat = lat, lon
    return Columns(user=user, time=(time,) if time else (), lon=lon, lat=lat)


def _holds_degrees(values: pl.Series) -> bool:
    return to_text(values).str.contains(r"^-?\d{1,3}[.,]\d+$").sum() > len(values) / 2
