"""Read the sheets of an Excel workbook as text."""

import re
import zipfile
from collections.abc import Collection
from typing import Any

import polars as pl

from commute.errors import InputError
from commute.reading.files.finding import File, damaged, reading
from commute.reading.files.headers import FIRST_ROWS, Header, find_header, plain
from commute.support import limits

_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]{0,99}>')


def read_sheets(file: File, known: Collection[str]) -> list[tuple[Header, pl.DataFrame]]:
    """Give the visible sheets that hold anything, those with most `known` columns first."""
    import fastexcel

    with reading(file):
        _check_size(file)
        try:
            book = fastexcel.read_excel(file.path.read_bytes())
            sheets = [_read_sheet(book, i, known) for i in range(len(book.sheet_names))]
        except fastexcel.FastExcelError:
            raise damaged(file) from None
    return sorted(
        (sheet for sheet in sheets if sheet),
        key=lambda sheet: -sum(plain(name) in known for name in sheet[0].names),
    )


def _check_size(file: File) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell can exhaust the memory."""
    if not zipfile.is_zipfile(file.path):
        return
    with zipfile.ZipFile(file.path) as archive:
        sheets = [name for name in archive.namelist() if "worksheets/" in name]
        if any(_cells_spanned(archive, name) > limits.SHEET_CELLS for name in sheets):
            raise InputError(
                f"{file}: a sheet spans over {limits.SHEET_CELLS:,} cells, which is the limit. "
                "Delete stray cells, or save the table as CSV."
            )


def _cells_spanned(archive: zipfile.ZipFile, name: str) -> int:
    """Measure a sheet by its filled cells, since the size that it declares is often wrong."""
    rows = columns = 0
    with archive.open(name) as part:
        text = b""
        while more := part.read(1 << 22):
            text = text[-200:] + more
            cells = _FILLED_CELL.findall(text)
            rows = max(rows, int(cells[-1][1])) if cells else rows
            for letters in {letters for letters, _ in cells}:
                columns = max(columns, sum((c - 64) * 26**i for i, c in enumerate(letters[::-1])))
    return rows * columns


def _read_sheet(book: Any, at: int, known: Collection[str]) -> tuple[Header, pl.DataFrame] | None:
    sheet = book.load_sheet(at, header_row=None, skip_rows=0, dtypes="string")
    if sheet.visible != "visible" or not sheet.height or not sheet.width:
        return None
    cells = pl.DataFrame(sheet)
    cells.columns = [str(i) for i in range(cells.width)]
    rows = cells.head(FIRST_ROWS).fill_null("").rows()
    if not any(cell.strip() for row in rows for cell in row):
        return None
    header, above = find_header(rows, known)
    frame = pl.DataFrame([_as_shown(column) for column in cells[above:]])
    if long := [column for column in frame if column.str.contains(r"^\d{16,}$").any()]:
        typed = book.load_sheet(at, header_row=None, skip_rows=above, schema_sample_rows=None)
        kinds = [column.dtype for column in typed.available_columns()]
        # Excel keeps 15 digits of a number, so longer ones must not pass for exact text.
        rounded = [column.name for column in long if kinds[int(column.name)] in ("float", "int")]
        frame = frame.with_columns(pl.col(rounded).cast(pl.Float64, strict=False))
    return header, frame


def _as_shown(column: pl.Series) -> pl.Series:
    """Excel has one type for dates and times of day, and fills in the half that is missing."""
    if column.str.ends_with(" 00:00:00").all():
        column = column.str.strip_suffix(" 00:00:00")
    return column.str.replace(r"^1899-12-3[01] ", "").replace("1899-12-31", "00:00:00")
