"""Look up the position of each record's cell."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from commute.config.model import Cells
from commute.errors import Doubt, Gravity, InputError
from commute.reading.files.whole import label, read_table
from commute.reading.finder import Finder, known_headers
from commute.reading.positions import Degrees, check_positions, coordinates, read_positions
from commute.reading.records.layout import Keys, as_keys, find_cell, find_place, take
from commute.reading.records.roles import USUAL
from commute.reading.values import fill_from, hash_text, is_grouped, to_text, ungrouped
from commute.support import limits

_SAME_SITE_DEGREES = 0.01  # about 1 km: rows of one cell within this are surveys of one mast


@dataclass(frozen=True)
class CellTable:
    """The hash of each spelling of a cell's key, and its WGS-84 position.

    There are `count` cells, and a key has `parts` numbers. `header` is its last column's.
    """

    name: str
    header: str
    count: int
    keys: NDArray[np.uint64]
    lon: Degrees
    lat: Degrees
    parts: int

    def matching(self, columns: Keys) -> Keys:
        """Leave out the records' area code when the table has none."""
        return columns[-1:] if self.parts == 1 else columns

    def locate(self, columns: Sequence[pl.Series]) -> tuple[Degrees, Degrees]:
        """Give each record's position, which is NaN for an unknown cell."""
        keys = _joined(columns)
        rows = fill_from(self._rows(keys), keys, self._rows_when_tidied)
        at = rows.fill_null(len(self.keys)).to_numpy()
        return np.append(self.lon, np.nan)[at], np.append(self.lat, np.nan)[at]

    def _rows(self, keys: pl.Series) -> pl.Series:
        table = pl.DataFrame({"key": self.keys}).with_row_index("row")
        wanted = pl.DataFrame({"key": hash_text(keys)})
        return wanted.join(table, on="key", how="left", maintain_order="left")["row"]

    def _rows_when_tidied(self, keys: pl.Series) -> pl.Series:
        distinct = keys.unique()
        return keys.replace_strict(distinct, self._rows(_tidy(distinct)), default=None)


def _joined(columns: Sequence[pl.Series]) -> pl.Series:
    texts = [column if column.dtype == pl.String else to_text(column) for column in columns]
    return pl.select(pl.concat_str(texts, separator="-")).to_series() if texts[1:] else texts[0]


def _tidy(keys: pl.Series) -> pl.Series:
    """Write keys one way: `016789_0675`, `16789.0 - 675` and `16789-675` are one cell."""
    keys = to_text(keys).str.normalize("NFKC").str.to_lowercase()
    keys = keys.str.replace_all(r'[-_:/|,#"\s]+', "-").str.replace_all(r"\.0(-|$)", "$1")
    return keys.str.replace_all(r"\b0+(\w)", "$1")


def read_cells(cells: Cells, datum: str) -> tuple[CellTable, list[Doubt]]:
    """Read a cell table. A cell listed at places far apart is left out."""
    name = label(cells.path)
    given = dict(cells.columns)
    header, frame = read_table(cells.path, known_headers(USUAL, given), limits.LOOKUP_ROWS)
    finder = Finder(header, name, "records.cells.columns", USUAL, given)
    place = find_place(finder, frame, range(frame.width))
    others = [i for i in range(frame.width) if str(i) not in place]
    cell = as_keys(*others) if len(others) == 1 and not given["cell"] else find_cell(finder)
    x, y = coordinates(take(frame, place))
    check_positions(x, y, datum, name, finder.section)
    lon, lat = read_positions(x, y, datum)
    spelt = _joined([ungrouped(part) if is_grouped(part) else part for part in take(frame, cell)])
    keys = _tidy(spelt)
    if keys.str.contains(r"^\d[.-]\d+e\+\d+$").any():
        raise InputError(f"{name}: the cells were rounded by Excel. Export them again as text.")
    listed = pl.DataFrame({"key": keys, "lon": lon, "lat": lat}).drop_nulls().drop_nans()
    if listed.is_empty():
        raise InputError(f"{name}: no row has a cell and a position. Check {finder.section}.")
    position = pl.col("lon", "lat")
    spread = pl.max_horizontal(position.max() - position.min())
    table = listed.unique().group_by("key").agg(position.median(), spread=spread).sort("key")
    sure = table.filter(pl.col("spread") <= _SAME_SITE_DEGREES)
    parts = int(np.median(table["key"].str.count_matches("-").to_numpy())) + 1
    if sure.is_empty():
        raise InputError(
            f"{name}: every cell is listed at several places. Check {finder.section}.cell."
        )
    known = _with_spellings(sure, pl.DataFrame({"key": keys, "spelt": spelt}))
    hashes, lon, lat = hash_text(known["key"]), known["lon"].to_numpy(), known["lat"].to_numpy()
    doubts = [_listed_twice(1 - sure.height / table.height)] if sure.height < table.height else []
    return CellTable(
        name, header.names[int(cell[-1])], sure.height, hashes, lon, lat, parts
    ), doubts


def _with_spellings(table: pl.DataFrame, spellings: pl.DataFrame) -> pl.DataFrame:
    """Add each key as the table spells it. Records mostly do the same, and then need no tidying."""
    others = table.join(spellings, on="key").with_columns(key="spelt").drop("spelt")
    return pl.concat([table, others]).unique("key", keep="first", maintain_order=True)


def _listed_twice(share: float) -> Doubt:
    return Doubt(
        "cells_listed_twice", Gravity.NOTE if share < 0.02 else Gravity.CAUTION, {"share": share}
    )
