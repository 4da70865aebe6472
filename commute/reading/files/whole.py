"""Read a table whole: a cell table, a census, stations, or a table of homes and workplaces."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from commute.config.model import is_frame
from commute.errors import InputError
from commute.reading.files import delimited, lines
from commute.reading.files.finding import File, close_archives, find_files, identify, reading
from commute.reading.files.headers import NULLS, Header, plain
from commute.reading.files.workbook import is_web_page, read_cells, read_sheets
from commute.reading.values import from_arrow, from_pandas, to_text

_START_BYTES = 1 << 20

Table = tuple[Header, pl.DataFrame]
Numbers = Callable[[Header], Collection[int]] | None


def read_table(
    source: Any, known: Collection[str] = (), most_rows: int | None = None, numbers: Numbers = None
) -> Table:
    """Read a frame, a file, or a folder or zip of like files, into columns of unpadded text.

    Columns are named by their index. Empty cells are null and empty rows are left out. `known`
    holds column names to expect, which find the header below a title. A file of more than
    `most_rows` is refused before it fills the memory.

    `numbers` makes a large table quick: numbers that are stored as such then stay numbers, and
    so do the columns of text that it picks, if they are tidy.
    """
    known = {plain(name) for name in known} - {""}
    parts = [_of_frame(source)] if is_frame(source) else []
    for file in [] if parts else _files(source):
        parts.append(_read(file, known, most_rows, numbers))
        _check_rows(source, sum(len(frame) for _, frame in parts), most_rows)
    parts = [(header, tidy(frame, typed=bool(numbers))) for header, frame in parts]
    if not (parts := [(header, frame) for header, frame in parts if len(frame)]):
        raise _no_rows(source)
    if len({header for header, _ in parts}) > 1:
        raise InputError(f"{source}: holds tables with different columns. Name the one to read.")
    return parts[0][0], pl.concat([frame for _, frame in parts], how="vertical_relaxed")


def read_grids(source: Any, most_rows: int) -> dict[str, pl.DataFrame]:
    """Read every sheet as it is laid out, with its titles, headings and notes among the rows."""
    files = [] if is_frame(source) else _files(source)
    if len(files) == 1 and (files[0].kind == "workbook" or is_web_page(files[0])):
        grids = read_cells(files[0])
    elif len(files) == 1 and files[0].kind != "parquet":
        grids = {"": _read_text(files[0], None, most_rows, None)[1]}
    else:
        header, frame = read_table(source, most_rows=most_rows)
        grids = {"": pl.concat([pl.DataFrame([header.names], frame.schema, orient="row"), frame])}
    if not (grids := {name: tidy(grid) for name, grid in grids.items() if len(grid)}):
        raise _no_rows(source)
    return grids


def tidy(frame: pl.DataFrame, *, typed: bool = False) -> pl.DataFrame:
    """Give unpadded text, or also numbers if `typed`, with empty cells null and no empty rows."""

    def unpadded(column: pl.Series) -> pl.Series:
        if typed and column.dtype.is_numeric():
            return column.fill_nan(None) if column.dtype.is_float() else column
        stored = isinstance(column.dtype, pl.BaseExtension)  # as the shapes of GeoParquet are
        text = to_text(column.ext.storage() if stored else column)
        return text.set(text.is_in(NULLS), None)

    frame = pl.DataFrame([unpadded(column) for column in frame])
    return frame.filter(pl.any_horizontal(pl.all().is_not_null())) if frame.width else frame


def _no_rows(source: Any) -> InputError:
    return InputError(f"{label(source)}: the table has no rows. Export it again.")


def label(source: Any) -> str:
    """Name a path or a frame in a message."""
    return "the DataFrame" if is_frame(source) else str(source)


def flat(frame: Any) -> Any:
    """Give a frame that can be sliced, with a pandas index that has names as columns."""
    if isinstance(frame, pl.LazyFrame):
        return frame.collect()
    if isinstance(frame, pl.DataFrame):
        return frame
    if not hasattr(frame, "iloc"):
        return pl.DataFrame(frame)
    levels = [name for name in frame.index.names if name and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def by_index(frame: Any, columns: Collection[str] | None = None) -> pl.DataFrame:
    """Take columns of a pandas or Polars frame, named by their index."""
    return pl.DataFrame(
        {
            key: frame.to_series(int(key))
            if isinstance(frame, pl.DataFrame)
            else from_pandas(frame.iloc[:, int(key)])
            for key in columns or map(str, range(len(frame.columns)))
        }
    )


def _of_frame(source: Any) -> Table:
    frame = flat(source)
    return Header(tuple(str(name).strip() for name in frame.columns)), by_index(frame)


def _files(path: Path) -> list[File]:
    return find_files([path]) if path.is_dir() and any(path.iterdir()) else identify(path)


def _read(file: File, known: Collection[str], most_rows: int | None, numbers: Numbers) -> Table:
    if file.kind == "workbook" or is_web_page(file):
        return next(iter(read_sheets(file, known)), (Header(()), pl.DataFrame()))
    if file.kind == "parquet":
        import pyarrow.parquet as pq

        with reading(file), pq.ParquetFile(file.path) as stored:
            _check_rows(file, stored.metadata.num_rows, most_rows)
            return _of_frame(from_arrow(stored.read()))
    return _read_text(file, known, most_rows, numbers)


def _read_text(
    file: File, known: Collection[str] | None, most_rows: int | None, numbers: Numbers
) -> Table:
    """With None for `known`, the header and all above it stay among the rows."""
    try:
        start = lines.read_start(file, _START_BYTES, None)
        if delimited.is_blank(start.lines):
            return Header(()), pl.DataFrame()
        text = b"".join(_blocks(file, start.coding, most_rows))
    finally:
        close_archives()
    dialect, above = delimited.find_dialect(start.lines, known or ())
    delimited.check_last_row(text, dialect, file)
    above = 0 if known is None else above
    text = delimited.below(text, above).rstrip(b"\x1a")
    if numbers:
        columns = [str(i) for i in range(len(dialect.header.names))]
        floats = [str(i) for i in numbers(dialect.header)]
        frame = delimited.parse_records(text, dialect, file, columns, floats)
    else:
        frame = delimited.parse(text, dialect, file)
    long = to_text(frame[delimited.EXCESS]) != ""
    if known is None:  # a title or a note may hold any number of separators
        long &= frame.select(pl.any_horizontal(pl.all().str.contains(r"^[\d. ]+$"))).to_series()
    if long.any():
        raise InputError(
            f"{file}: line {above + long.arg_true()[0] + 1} has more fields than the header. "
            f"Put quotes around values that hold {dialect.separator!r}."
        )
    return dialect.header, frame.drop(delimited.EXCESS)


def _blocks(file: File, coding: lines.Coding, most_rows: int | None) -> Iterator[bytes]:
    rows = -1  # the header is not a row
    for block, _ in lines.read_blocks(file, coding):
        rows += block.count(b"\n") if most_rows else 0
        _check_rows(file, rows, most_rows)
        yield block


def _check_rows(name: object, rows: int, most_rows: int | None) -> None:
    if most_rows is not None and rows > most_rows:
        raise InputError(
            f"{name}: this table may have at most {most_rows:,} rows. Check that the config does "
            "not name the records here, and cut the table to the study's region."
        )
