"""Look at the first rows of every file, and group the files that are laid out alike."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import polars as pl
import shapely

from commute.errors import InputError
from commute.reading.files import delimited, lines
from commute.reading.files.finding import File, expansion, reading
from commute.reading.files.headers import Header, plain
from commute.reading.files.whole import by_index, flat, label
from commute.reading.files.workbook import read_sheets
from commute.reading.records.roles import ROLES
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
_LAYERS = (".geojson", ".geojsonl", ".gpkg", ".shp", ".fgb")
_WRITERS_OF_UTC = (b"org.apache.spark.", b"writer.time.zone")  # in the footers of Spark and Hive

Span = TypeVar("Span")


@dataclass(frozen=True)
class Preview:
    """Files with the same columns.

    `labels` are further columns, which come from the files' paths. `zone` is the zone of the
    times, where the files' format has one.
    """

    name: str
    files: Sequence[File]
    header: Header
    sample: pl.DataFrame
    stretches: Sequence[Stretch]
    rows: int  # an estimate, for text
    simulated: bool = False
    zone: str | None = None
    labels: dict[str, str] = field(default_factory=dict)

    def with_labels(self, labels: Sequence[str]) -> Preview:
        """Add columns that the paths hold."""
        new = {str(i): label for i, label in enumerate(labels, len(self.header.names))}
        said = {str(file): file.labels() for file in self.files} if new else {}
        columns = {
            key: pl.col(FILE).replace_strict(list(said), [each[label] for each in said.values()])
            for key, label in new.items()
        }
        header = replace(self.header, names=(*self.header.names, *labels))
        sample = self.sample.with_columns(**columns)
        return replace(self, header=header, sample=sample, labels=self.labels | new)


def preview_files(
    files: Sequence[File], known: Collection[str], encoding: str | None
) -> list[Preview]:
    """Describe the files as tables. Those with no rows are left out."""
    groups: dict[tuple[str, ...], dict[str, list[File]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        keys = tuple(key for key in file.partition() if _may_be_read(key, known))
        form = "layer" if file.path.suffix.lower() in _LAYERS else file.kind
        groups[keys]["text" if form == "packed" else form].append(file)
    share = 1 / max(1, len(files))
    tables = []
    for keys, forms in groups.items():
        for table in (
            *_text_tables(forms["text"], known, encoding, share),
            *_parquet_tables(forms["parquet"], share),
            *(table for file in forms["workbook"] for table in _sheet_tables(file, known)),
            *(table for file in forms["layer"] for table in _layer_tables(file)),
        ):
            held = {ROLES.get(plain(name), plain(name)) for name in table.header.names}
            labels = [key for key in keys if ROLES.get(plain(key), plain(key)) not in held]
            tables += [table.with_labels(labels)] if table.sample.height else []
    return tables


def _may_be_read(key: str, known: Collection[str]) -> bool:
    """Tell a partition key that may stand for a column."""
    return plain(key) in known and ROLES.get(plain(key)) in (None, "date", "user", "trigger")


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
    files = [glimpse.span.file for glimpse in glimpses]
    name = name_of(files)
    sample = delimited.parse(b"".join(glimpse.sample for glimpse in glimpses), dialect, name)
    counts = [glimpse.sample.count(b"\n") for glimpse in glimpses]
    sample = _labelled(sample, files, counts)
    ranges = [part for glimpse in glimpses for part in _split(glimpse.span)]
    packs = _pack(ranges, lambda span: span.size * (_PACKING if span.file.kind == "packed" else 1))
    rows = round(sum(glimpse.rows for glimpse in glimpses))
    return Preview(
        name, files, dialect.header, sample, [TextStretch(dialect, pack) for pack in packs], rows
    )


def _labelled(sample: pl.DataFrame, files: list[File], counts: list[int]) -> pl.DataFrame:
    at = np.repeat(np.arange(len(files)), counts)[: sample.height]
    return sample.with_columns(pl.Series(FILE, list(map(str, files))).gather(at))


def _split(span: TextSpan) -> list[TextSpan]:
    count = -(-span.size // lines.BLOCK_BYTES) if span.seekable else 1
    edges = [span.size * i // count for i in range(count + 1)]
    return [replace(span, start=start, size=end - start) for start, end in pairwise(edges)]


def _parquet_tables(files: Sequence[File], share: float) -> Iterator[Preview]:
    groups = defaultdict(list)
    for file in files:
        spans, sample, footer = _preview_parquet(file, share)
        if spans:
            groups[tuple(sample.schema.items()), footer].append((spans, sample, file))
    for (schema, footer), members in groups.items():
        names = tuple(name for name, _ in schema)
        spans = [span for member in members for span in member[0]]
        alike = [member[2] for member in members]
        sample = by_index(pl.concat([member[1] for member in members], rechunk=True))
        sample = _labelled(sample, alike, [member[1].height for member in members])
        packs = _pack(spans, lambda span: span.rows * _ROW_BYTES)
        stretches = [ParquetStretch(names, pack) for pack in packs]
        rows = sum(span.rows for span in spans)
        yield Preview(name_of(alike), alike, Header(names), sample, stretches, rows, *footer)


def _read_footer(meta: Any) -> tuple[bool, str | None]:
    """Tell whether the records are simulated, and the zone of times that pyarrow leaves naive."""
    said = meta.metadata or {}
    in_utc = any(key.startswith(_WRITERS_OF_UTC) for key in said) and any(
        meta.schema.column(i).physical_type == "INT96" for i in range(meta.num_columns)
    )
    simulated = said.get(b"simulated", b"false").lower() not in (b"false", b"0", b"no")
    return simulated, "UTC" if in_utc else None


def _preview_parquet(
    file: File, share: float
) -> tuple[list[RowGroups], pl.DataFrame, tuple[bool, str | None]]:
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
    sample = pl.concat(firsts) if firsts else pl.DataFrame()
    return spans, _spread(sample), _read_footer(meta)


def _spread(frame: Any) -> Any:
    step = max(1, len(frame) // _SAMPLE_ROWS)
    return frame if step == 1 else getattr(frame, "iloc", frame)[::step]


def _sheet_tables(file: File, known: Collection[str]) -> Iterator[Preview]:
    """Records that overflow one sheet go on in the next, under the same columns."""
    sheets = read_sheets(file, known)
    for header, frame in sheets:
        if sorted(header.names) == sorted(sheets[0][0].names):
            yield _frame_table(frame, header, file)
        elif not header.named and len(header.names) == len(sheets[0][0].names):
            yield _frame_table(frame, sheets[0][0], file)


def _layer_tables(file: File) -> list[Preview]:
    import pyogrio

    with reading(file):
        return preview_frame(pyogrio.read_dataframe(file.path, datetime_as_string=True), file)


def preview_frame(frame: Any, file: File | None = None) -> list[Preview]:
    """Describe a pandas, GeoPandas or Polars frame as a table."""
    frame = flat(frame)
    placed = any(ROLES.get(plain(str(name))) == "lon" for name in frame.columns)
    if (shapes := getattr(frame, "active_geometry_name", None)) and not placed:
        x, y, _, _ = shapely.bounds(shapely.centroid(frame[shapes].to_numpy())).T
        frame = pd.DataFrame(frame).assign(lon=x, lat=y, **{shapes: None})
    header = Header(tuple(str(name).strip() for name in frame.columns))
    return [_frame_table(frame, header, file)] if len(frame) else []


def _frame_table(frame: Any, header: Header, file: File | None) -> Preview:
    name, rows = str(file) if file else label(frame), getattr(frame, "iloc", frame)
    parts = [rows[start : start + BATCH_ROWS] for start in range(0, len(frame), BATCH_ROWS)]
    stretches = [FrameStretch(part, name, len(part) * _ROW_BYTES, file) for part in parts]
    sample = by_index(_spread(frame)).with_columns(pl.lit(name).alias(FILE))
    return Preview(name, [file] if file else [], header, sample, stretches, len(frame))
