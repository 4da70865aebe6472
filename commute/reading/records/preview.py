"""Look at the first rows of every file, and group the files that are laid out alike."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import polars as pl

from commute.errors import InputError
from commute.reading.files import delimited, lines
from commute.reading.files.finding import File, expansion, reading
from commute.reading.files.headers import Header, plain
from commute.reading.files.whole import by_index, flat, label
from commute.reading.files.workbook import read_sheets
from commute.reading.records.layout import ROLES
from commute.reading.records.stretches import (
    BATCH_ROWS,
    FrameStretch,
    ParquetStretch,
    RowGroups,
    Stretch,
    TextSpan,
    TextStretch,
    name_of,
    open_parquet,
)  # fmt: skip
from commute.reading.values import from_arrow

FILE = "file"  # the column of a sample that names each row's file

_PIECE_BYTES = 48 << 20  # of text
_MOST_PIECES = 2000  # beyond this, pieces grow instead
_ROW_BYTES = 80  # of text, to weigh rows of other forms
_PACKING = 5  # the usual ratio of compressed records
_SAMPLE_ROWS = 5000
_PROBES, _PROBE_BYTES = 16, 1 << 12

Span = TypeVar("Span")


@dataclass(frozen=True)
class Preview:
    """Files with the same columns. `constants` are further columns, from a partition's folders."""

    name: str
    header: Header
    sample: pl.DataFrame
    stretches: Sequence[Stretch]
    rows: int  # an estimate, for text
    simulated: bool = False
    constants: dict[str, str] = field(default_factory=dict)


def preview_files(
    files: Sequence[File], known: Collection[str], encoding: str | None
) -> list[Preview]:
    """Describe the files as tables. Those with no rows are left out."""
    partitions = defaultdict(list)
    for file in files:
        folders = file.partition().items()
        partitions[tuple(pair for pair in folders if _may_be_read(pair[0], known))].append(file)
    share = 1 / max(1, len(files))
    tables = []
    for pairs, part in partitions.items():
        found = [
            *_text_tables(
                [f for f in part if f.kind in ("text", "packed")], known, encoding, share
            ),
            *_parquet_tables([file for file in part if file.kind == "parquet"], share),
            *(t for file in part if file.kind == "workbook" for t in _sheet_tables(file, known)),
        ]
        tables += [_with_constants(table, dict(pairs)) for table in found if table.sample.height]
    return tables


def _may_be_read(key: str, known: Collection[str]) -> bool:
    """Tell a partition key that may stand for a column. Others would only make more tables."""
    return plain(key) in known and ROLES.get(plain(key)) in (None, "date", "user", "trigger")


def _with_constants(table: Preview, partition: dict[str, str]) -> Preview:
    names = table.header.names
    held = {ROLES.get(plain(name), plain(name)) for name in names}
    new = {key: v for key, v in partition.items() if ROLES.get(plain(key), plain(key)) not in held}
    constants = {str(len(names) + i): value for i, value in enumerate(new.values())}
    header = replace(table.header, names=(*names, *new))
    return replace(
        table, header=header, sample=add_constants(table.sample, constants), constants=constants
    )


def add_constants(frame: pl.DataFrame, constants: dict[str, str]) -> pl.DataFrame:
    """Add a partition's columns."""
    return (
        frame.with_columns(**{k: pl.lit(v) for k, v in constants.items()}) if constants else frame
    )


def _pack(spans: Sequence[Span], weigh: Callable[[Span], int]) -> Iterator[tuple[Span, ...]]:
    """Gather spans into pieces that are worth a task each. `weigh` gives bytes of text."""
    total = sum(map(weigh, spans))
    enough = min(max(_PIECE_BYTES * 0.9, total / _MOST_PIECES), max(total / 2, 1 << 22))
    first = weight = 0
    for end, span in enumerate(spans, start=1):
        weight += weigh(span)
        if weight >= enough or end == len(spans):
            yield tuple(spans[first:end])
            first, weight = end, 0


@dataclass(frozen=True)
class _Glimpse:
    """What the first look at a text file found. `rows` is an estimate for the whole file."""

    span: TextSpan
    sample: bytes
    rows: float


def _text_tables(
    files: Sequence[File], known: Collection[str], encoding: str | None, share: float
) -> Iterator[Preview]:
    groups: dict[delimited.Dialect, list[_Glimpse]] = defaultdict(list)
    packed = [file for file in files if file.kind == "packed"]
    ratio = expansion(max(packed, key=lambda file: file.size)) if packed else 1
    top = b""
    for file in files:
        # The start of a packed file is all that can be seen of it, so more of that is read.
        size = max(1 << 12, int(share * (1 << 20 if file.kind == "packed" else 1 << 17)))
        start = lines.read_start(file, size, encoding)
        if delimited.is_blank(start.lines) and start.whole:
            continue
        if not (top and start.lines.startswith(top)):  # most files begin like the one before
            dialect, above = delimited.find_dialect(start.lines, known)
            top = b"".join(line + b"\n" for line in start.lines.split(b"\n", above)[:above])
        span = TextSpan(file, start.coding, above, 0, file.size)
        glimpse = _glimpse(span, start, dialect, share, ratio if file.kind == "packed" else 1)
        if not (start.whole and delimited.is_blank(glimpse.sample)):
            groups[_continued(dialect, groups)].append(glimpse)
    for dialect, glimpses in groups.items():
        yield _text_table(dialect, glimpses)


def _continued(
    dialect: delimited.Dialect, earlier: Collection[delimited.Dialect]
) -> delimited.Dialect:
    """A file that was split into parts has its header in the first alone."""
    shape = dialect.separator, len(dialect.header.names)
    alike = [other for other in earlier if (other.separator, len(other.header.names)) == shape]
    return alike[0] if len(alike) == 1 and not dialect.header.named else dialect


def _glimpse(
    span: TextSpan, start: lines.Start, dialect: delimited.Dialect, share: float, ratio: float
) -> _Glimpse:
    sample = delimited.below(start.lines, span.above)
    if start.whole and sample:
        delimited.check_last_row(start.lines, dialect, span.file)
    sample = delimited.without_blank_lines(sample.rstrip(b"\x1a\n") + b"\n")
    rows = sample.count(b"\n") * (1 if start.whole else max(1, span.size * ratio / start.size))
    if span.seekable and not start.whole:
        # The file may be sorted by time or by person, so the rest is probed, its end included.
        count = max(1, int(_PROBES * share))
        edges = [start.size + (span.size - start.size) * i // count for i in range(count + 1)]
        for before, end in pairwise(edges):
            first = max(before, end - _PROBE_BYTES)
            probe = replace(span, start=first, size=end - first)
            sample += b"".join(block for block, _ in probe.blocks(dialect))
    return _Glimpse(span, sample, rows)


def _text_table(dialect: delimited.Dialect, glimpses: list[_Glimpse]) -> Preview:
    name = name_of([glimpse.span.file for glimpse in glimpses])
    sample = delimited.parse(b"".join(glimpse.sample for glimpse in glimpses), dialect, name)
    counts = [glimpse.sample.count(b"\n") for glimpse in glimpses]
    sample = _labelled(sample, [str(glimpse.span.file) for glimpse in glimpses], counts)
    ranges = [part for glimpse in glimpses for part in _split(glimpse.span)]
    packs = _pack(ranges, lambda span: span.size * (_PACKING if span.file.kind == "packed" else 1))
    rows = round(sum(glimpse.rows for glimpse in glimpses))
    return Preview(
        name, dialect.header, sample, [TextStretch(dialect, pack) for pack in packs], rows
    )


def _labelled(sample: pl.DataFrame, files: list[str], counts: list[int]) -> pl.DataFrame:
    at = np.repeat(np.arange(len(files)), counts)[: sample.height]
    return sample.with_columns(pl.Series(FILE, files).gather(at))


def _split(span: TextSpan) -> list[TextSpan]:
    count = -(-span.size // lines.BLOCK_BYTES) if span.seekable else 1
    edges = [span.size * i // count for i in range(count + 1)]
    return [replace(span, start=start, size=end - start) for start, end in pairwise(edges)]


def _parquet_tables(files: Sequence[File], share: float) -> Iterator[Preview]:
    groups = defaultdict(list)
    for file in files:
        spans, sample, simulated = _preview_parquet(file, share)
        if spans:
            groups[tuple(sample.schema.items()), simulated].append((spans, sample, file))
    for (schema, simulated), members in groups.items():
        names = tuple(name for name, _ in schema)
        spans = [span for member in members for span in member[0]]
        sample = by_index(pl.concat([member[1] for member in members], rechunk=True))
        sample = _labelled(sample, [str(m[2]) for m in members], [m[1].height for m in members])
        stretches = [
            ParquetStretch(names, pack) for pack in _pack(spans, lambda s: s.rows * _ROW_BYTES)
        ]
        name, rows = name_of([span.file for span in spans]), sum(span.rows for span in spans)
        yield Preview(name, Header(names), sample, stretches, rows, simulated)


def _preview_parquet(file: File, share: float) -> tuple[list[RowGroups], pl.DataFrame, bool]:
    with reading(file), open_parquet(file) as stored:
        meta = stored.metadata
        if len(set(stored.schema_arrow.names)) < len(stored.schema_arrow.names):
            raise InputError(f"{file}: two columns have the same name. Rename one.")
        counts = {i: n for i in range(meta.num_row_groups) if (n := meta.row_group(i).num_rows)}
        spans = []
        for pack in _pack(list(counts), lambda group: counts[group] * _ROW_BYTES // 2):
            rows = sum(counts[group] for group in pack)
            spans.append(RowGroups(file, pack, rows, max(1, file.size * rows // meta.num_rows)))
        probed = list(counts)[:: -(-len(counts) // max(1, int(4 * share))) or 1]
        size = max(50, int(20_000 * share))
        firsts = [
            from_arrow(next(stored.iter_batches(size, [g], use_threads=False))) for g in probed
        ]
        flag = (meta.metadata or {}).get(b"simulated", b"false")
    sample = pl.concat(firsts) if firsts else pl.DataFrame()
    return spans, _spread(sample), flag.lower() not in (b"false", b"0", b"no")


def _spread(frame: Any) -> Any:
    step = max(1, len(frame) // _SAMPLE_ROWS)
    return frame if step == 1 else getattr(frame, "iloc", frame)[::step]


def _sheet_tables(file: File, known: Collection[str]) -> Iterator[Preview]:
    """Records that overflow one sheet go on in the next, under the same columns."""
    sheets = read_sheets(file, known)
    for header, frame in sheets:
        if sorted(header.names) == sorted(sheets[0][0].names):
            yield _frame_table(frame, header, str(file))
        elif not header.named and len(header.names) == len(sheets[0][0].names):
            yield _frame_table(frame, sheets[0][0], str(file))


def preview_frame(frame: Any) -> list[Preview]:
    """Describe a pandas or Polars frame as a table."""
    frame = flat(frame)
    placed = any(ROLES.get(plain(str(name))) == "lon" for name in frame.columns)
    if getattr(frame, "active_geometry_name", None) and not placed:
        points = frame.geometry.where(frame.geom_type == "Point")
        frame = frame.assign(lon=points.x, lat=points.y)
    header = Header(tuple(str(name).strip() for name in frame.columns))
    return [_frame_table(frame, header, label(frame))] if len(frame) else []


def _frame_table(frame: Any, header: Header, name: str) -> Preview:
    rows = getattr(frame, "iloc", frame)
    parts = [rows[start : start + BATCH_ROWS] for start in range(0, len(frame), BATCH_ROWS)]
    stretches = [FrameStretch(part, name, len(part) * _ROW_BYTES) for part in parts]
    sample = by_index(_spread(frame)).with_columns(pl.lit(name).alias(FILE))
    return Preview(name, header, sample, stretches, len(frame))
