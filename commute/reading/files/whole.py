"""Read a small table whole: a cell table, a census or a table of homes and workplaces."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from commute.config.model import is_frame
from commute.errors import InputError
from commute.reading.files import delimited, lines
from commute.reading.files.finding import File, close_archives, identify, reading
from commute.reading.files.headers import NULLS, Header, plain
from commute.reading.files.workbook import read_sheets
from commute.reading.values import from_arrow, from_pandas, to_text

_START_BYTES = 1 << 20


def read_table(
    source: Any, known: Collection[str] = (), most_rows: int | None = None
) -> tuple[Header, pl.DataFrame]:
    """Read a file (delimited text, xlsx or Parquet) or a frame into columns of unpadded text.

    Columns are named by their index. Empty cells are null and empty rows are left out. `known`
    holds column names to expect, which find the header below a title. A file of more than
    `most_rows` is refused before it fills the memory.
    """
    if is_frame(source):
        header, frame = _of_frame(source)
    else:
        header, frame = _read(Path(source), {plain(name) for name in known}, most_rows)
    texts = [to_text(column) for column in frame]
    frame = pl.DataFrame([text.set(text.is_in(NULLS), None) for text in texts])
    if frame.width:
        frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
    if frame.is_empty():
        raise InputError(f"{label(source)}: the table has no rows. Export it again.")
    return header, frame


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


def _of_frame(source: Any) -> tuple[Header, pl.DataFrame]:
    frame = flat(source)
    return Header(tuple(str(name).strip() for name in frame.columns)), by_index(frame)


def _read(path: Path, known: Collection[str], most_rows: int | None) -> tuple[Header, pl.DataFrame]:
    files = identify(path)
    if len(files) != 1:
        raise InputError(f"{path}: expected one table in the zip, found {len(files)}. Unpack it.")
    if files[0].kind == "workbook":
        return next(iter(read_sheets(files[0], known)), (Header(()), pl.DataFrame()))
    if files[0].kind == "parquet":
        import pyarrow.parquet as pq

        with reading(path), pq.ParquetFile(path) as stored:
            _check_rows(files[0], stored.metadata.num_rows, most_rows)
            return _of_frame(from_arrow(stored.read()))
    try:
        return _read_text(files[0], known, most_rows)
    finally:
        close_archives()


def _read_text(
    file: File, known: Collection[str], most_rows: int | None
) -> tuple[Header, pl.DataFrame]:
    start = lines.read_start(file, _START_BYTES, None)
    if delimited.is_blank(start.lines):
        return Header(()), pl.DataFrame()
    dialect, above = delimited.find_dialect(start.lines, known)
    text = b"".join(_blocks(file, start.coding, most_rows))
    delimited.check_last_row(text, dialect, file)
    frame = delimited.parse(delimited.below(text, above).rstrip(b"\x1a"), dialect, file)
    if (long := to_text(frame[delimited.EXCESS]) != "").any():
        raise InputError(
            f"{file}: line {above + long.arg_true()[0] + 1} has more fields than the header. "
            f"Put quotes around values that hold {dialect.separator!r}."
        )
    return dialect.header, frame.drop(delimited.EXCESS)


def _blocks(file: File, coding: lines.Coding, most_rows: int | None) -> Iterator[bytes]:
    rows = -1  # the header is not a row
    for block, _ in lines.read_blocks(file, coding):
        rows += block.count(b"\n")
        _check_rows(file, rows, most_rows)
        yield block


def _check_rows(file: File, rows: int, most_rows: int | None) -> None:
    if most_rows is not None and rows > most_rows:
        raise InputError(
            f"{file}: this table may have at most {most_rows:,} rows. Check that the config does "
            "not name the records here, and cut the table to the study's region."
        )
