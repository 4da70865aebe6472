"""Split delimited text into columns."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from commute.errors import InputError
from commute.reading.files.finding import File, damaged
from commute.reading.files.headers import FIRST_ROWS, GARBLED, Header, find_header
from commute.support.compiled import compiled

# A frame names its columns by index: "0", "1" and so on. This one holds a field too many.
EXCESS = "excess"

_SEPARATORS = "\t\x01|;,"  # of two that fit equally well, the earlier is less likely to be content
_QUOTED_BYTES = 2000
_BLANK = b" \r\n" + _SEPARATORS.encode()  # a spreadsheet saves an empty row as separators

_Encoding = Literal["utf8", "utf8-lossy"]


@dataclass(frozen=True)
class Dialect:
    separator: str
    header: Header


def find_dialect(start: bytes, known: Collection[str]) -> tuple[Dialect, int]:
    """Give the dialect of text that is not blank, and the number of lines above its data."""
    blank = start[: len(start) - len(start.lstrip())].count(b"\n")
    some = start.split(b"\n", blank + FIRST_ROWS)[blank : blank + FIRST_ROWS]
    lines = [line.decode() + "\n" for line in some]
    separator = max(_SEPARATORS, key=lambda mark: _fit(lines, mark))
    if _fit(lines, separator)[0] < _fit(lines, " ")[0] / 2:
        separator = " "
    if any('"' in line for line in lines):
        mended = _mend_quotes("".join(lines).encode(), separator, keep_lines=True)
        lines = [line + "\n" for line in mended.decode().split("\n")[:-1]]
    reader = csv.reader(lines, delimiter=separator)
    rows, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
    header, above = find_header(rows, known) if any(map(_filled, rows)) else (Header(("",)), 0)
    return Dialect(separator, header), blank + (ends[above - 1] if above else 0)


def _filled(row: list[str]) -> bool:
    return bool("".join(row).strip())


def _fit(lines: list[str], separator: str) -> tuple[int, int]:
    """Count the lines that have the usual number of separators outside quotes, and give that."""
    bare = (re.sub(r'"[^"]*"', "", line) if '"' in line else line for line in lines)
    counts = Counter(line.count(separator) for line in bare)
    return max(((lines, marks) for marks, lines in counts.items() if marks), default=(0, 0))


def _mend_quotes(block: bytes, separator: str, *, keep_lines: bool = False) -> bytes:
    """Keep the quotes that enclose a field and drop stray ones, which would swallow records."""
    mark = separator.encode()
    edge = re.escape(mark)
    field = rb'(?<![^%b\n]) *("(?:[^"]|""){0,%d}+") *(?![^%b\r\n])|"' % (edge, _QUOTED_BYTES, edge)

    def mend(match: re.Match[bytes]) -> bytes:
        quoted = match[1] or b""
        if b"\n" in quoted and quoted.count(mark) > 2:  # two stray quotes, records apart
            return quoted.replace(b'"', b"")
        return quoted if keep_lines else quoted.replace(b"\n", b" ")

    return re.sub(field, mend, block)


def _without_formulas(block: bytes, separator: str) -> bytes:
    """Unwrap `="0047"`, which exports write so that Excel keeps the digits."""
    if b"=" not in block:
        return block
    for edge in (separator.encode(), b"\n"):
        block = block.replace(edge + b'="', edge + b'"')
    return block[1:] if block.startswith(b'="') else block


def is_blank(block: bytes) -> bool:
    """Tell whether every row is empty."""
    return not block.strip(_BLANK)


def without_blank_lines(block: bytes) -> bytes:
    """Drop the empty rows below the first line."""
    return re.sub(rb"\n[%b]*\n" % _BLANK, b"\n", block)


def below(block: bytes, lines: int) -> bytes:
    """Drop the first lines of a block."""
    return b"".join(block.split(b"\n", lines)[lines:]) if lines else block


def parse(block: bytes, dialect: Dialect, name: object) -> pl.DataFrame:
    """Read lines into columns of text, one row a line. Bytes that are not UTF-8 become U+FFFD."""
    block = _without_formulas(block, dialect.separator)
    with suppress(pl.exceptions.PolarsError):
        return _read_lines(block, dialect, None, (), "utf8-lossy", quoted=b'"' in block)
    try:
        mended = _mend_quotes(block, dialect.separator)
        return _scan(mended, dialect, (), "utf8-lossy", quoted=True).collect()
    except pl.exceptions.PolarsError:
        raise damaged(name) from None


def parse_records(
    block: bytes, dialect: Dialect, name: object, columns: Sequence[str], numbers: Collection[str]
) -> pl.DataFrame:
    """Read some columns as `parse` does, and refuse corrupt text in them.

    Where the block is tidy, the columns in `numbers` come as floats, which is much quicker.
    """
    quoted, highest = _survey_bytes(np.frombuffer(block, np.uint8))
    if quoted:
        block = _without_formulas(block, dialect.separator)
    for floats in (numbers, ()) if numbers else ((),):
        with suppress(pl.exceptions.PolarsError):
            frame = _read_lines(block, dialect, columns, floats, "utf8", quoted=quoted)
            if highest >= 0xEF:  # the first byte of U+FFFD
                check_decoded(frame, name)
            return frame
    frame = parse(block, dialect, name).select(*columns, EXCESS)
    check_decoded(frame, name)
    return frame


@compiled
def _survey_bytes(data: NDArray[np.uint8]) -> tuple[bool, np.uint8]:
    """Tell whether there is a quote, and give the highest byte. Unlike `in`, it frees the GIL."""
    from_quote, highest = np.uint8(0xFF), np.uint8(0)
    for i in range(len(data)):
        from_quote, highest = min(from_quote, np.uint8(data[i] ^ ord('"'))), max(highest, data[i])
    return bool(from_quote == 0), highest


def _read_lines(
    block: bytes,
    dialect: Dialect,
    columns: Sequence[str] | None,
    floats: Collection[str],
    encoding: _Encoding,
    *,
    quoted: bool,
) -> pl.DataFrame:
    scan = _scan(block, dialect, floats, encoding, quoted=quoted)
    frame = (scan.select(*columns, EXCESS) if columns else scan).collect()
    if quoted and frame.height != block.count(b"\n") + (not block.endswith(b"\n")):
        raise pl.exceptions.ShapeError("quotes join lines")
    return frame


def _scan(
    block: bytes, dialect: Dialect, floats: Collection[str], encoding: _Encoding, *, quoted: bool
) -> pl.LazyFrame:
    if block.startswith((b"x^", b"x\x01")):  # Polars would take these bytes for zlib
        return _scan(b"\n" + block, dialect, floats, encoding, quoted=quoted).slice(1)
    names = [*map(str, range(len(dialect.header.names))), EXCESS]
    return pl.scan_csv(
        block,
        has_header=False,
        separator=dialect.separator,
        quote_char='"' if quoted else None,
        schema={key: pl.Float64 if key in floats else pl.String for key in names},
        encoding=encoding,
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )


def check_last_row(block: bytes, dialect: Dialect, file: File) -> None:
    """Refuse a file whose last line, which has no line end, looks cut off beside those above."""
    *above, last = block[-(1 << 15) :].split(b"\n")
    if not last.strip(b" \t\r\x1a`") or not above:
        return
    mark = dialect.separator.encode()
    above = [line.rstrip(b"\r") for line in above[-200:] if line.count(mark)]
    short = last.count(mark) < min((line.count(mark) for line in above[1:] or above), default=0)
    open_quote = last.count(b'"') % 2 and not any(line.count(b'"') % 2 for line in above[1:])
    ends = [line.rpartition(mark)[2] for line in above[1:]]
    if short or open_quote or _is_stump(last.rstrip(b"\r").rpartition(mark)[2], ends):
        raise InputError(
            f"{file}: the last row is cut off. Copy or export the file again. If nothing is "
            "missing, end that row with a line break."
        )


def _is_stump(value: bytes, others: list[bytes]) -> bool:
    if len(others) < 5 or value in others:
        return False
    if value and not re.search(rb"\d", value):
        return any(other.startswith(value) for other in others)
    return len(value) <= min(map(len, others)) - 2


def check_decoded(columns: Iterable[pl.Series], name: object) -> None:
    """Refuse columns whose bytes do not suit the encoding that they were read in."""
    texts = (column for column in columns if column.dtype == pl.String)
    if any(text.str.contains(GARBLED).any() for text in texts):
        raise InputError(
            f"{name}: part of the text is corrupt, or in another encoding. Set records.encoding, "
            "such as gb18030, or export the file again."
        )
