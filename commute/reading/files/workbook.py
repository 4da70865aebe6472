"""Read the sheets of an Excel workbook, or the tables of a web page, as text."""

import io
import re
import zipfile
from collections.abc import Collection

import polars as pl

from commute.errors import InputError
from commute.reading.files.finding import File, damaged, reading
from commute.reading.files.headers import FIRST_ROWS, Header, find_header, plain
from commute.reading.text import encoding_of
from commute.support import limits

_WEB_PAGE = re.compile(rb"(?is)(\xef\xbb\xbf)?\s*(<[^>]*>\s*){0,9}<(html|table)\b")
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]{0,99}>')


def is_web_page(file: File) -> bool:
    """Tell a page of HTML, as the "Excel" export of many a web site is."""
    if file.kind != "text":
        return False
    with reading(file), file.path.open("rb") as stream:
        return bool(_WEB_PAGE.match(stream.read(4096)))


def read_sheets(file: File, known: Collection[str]) -> list[tuple[Header, pl.DataFrame]]:
    """Give the visible sheets that hold anything, those with most `known` columns first."""
    sheets = [_below_header(file, name, cells, known) for name, cells in read_cells(file).items()]
    return sorted(sheets, key=lambda sheet: -sum(plain(name) in known for name in sheet[0].names))


def read_cells(file: File) -> dict[str, pl.DataFrame]:
    """Give all the cells of each visible sheet that holds anything, by the sheet's name."""
    with reading(file):
        sheets = _web_tables(file) if file.kind == "text" else _visible_sheets(file)
    return {
        name: cells.rename({old: str(i) for i, old in enumerate(cells.columns)})
        for name, cells in sheets.items()
        if any(column.head(FIRST_ROWS).str.contains(r"\S").any() for column in cells)
    }


def _web_tables(file: File) -> dict[str, pl.DataFrame]:
    import pandas as pd

    data = file.path.read_bytes()
    page = data.decode(encoding_of(data) or "utf-8", "replace")
    # With no heading cells, pandas leaves the headings among the rows, and so all cells as text.
    page = re.sub(r"(?i)(</?t)head\b", r"\1body", re.sub(r"(?i)(</?t)h\b", r"\1d", page))
    try:
        tables = pd.read_html(io.StringIO(page), flavor="lxml", thousands=None)
    except ValueError:
        raise InputError(f"{file}: this is a web page with no table. Download it again.") from None
    return {
        f"table {i}": pl.DataFrame(table.astype("string").rename(columns=str))
        for i, table in enumerate(tables, 1)
    }


def _visible_sheets(file: File) -> dict[str, pl.DataFrame]:
    import fastexcel

    _check_size(file)
    try:
        book = fastexcel.read_excel(file.path.read_bytes())
        sheets = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in book.sheet_names
        ]
        return {s.name: pl.DataFrame(s) for s in sheets if s.visible == "visible" and s.height}
    except fastexcel.FastExcelError:
        raise damaged(file) from None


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


def _below_header(
    file: File, name: str, cells: pl.DataFrame, known: Collection[str]
) -> tuple[Header, pl.DataFrame]:
    header, above = find_header(cells.head(FIRST_ROWS).fill_null("").rows(), known)
    frame = pl.DataFrame([_as_shown(column) for column in cells[above:]])
    long = [column for column in frame if column.str.contains(r"^\d{16,}$").any()]
    if long and file.kind == "workbook":
        import fastexcel

        book = fastexcel.read_excel(file.path.read_bytes())
        typed = book.load_sheet(name, header_row=None, skip_rows=above, schema_sample_rows=None)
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
