"""Look at the first rows of every file, and group the files that are laid out alike."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, TypeVar

import polars as pl

from commute.errors import InputError
from commute.reading import delimited, lines
from commute.reading.files import File, reading
from commute.reading.headers import Header, plain
from commute.reading.runs import (
    BATCH_ROWS,
    FrameRun,
    ParquetRun,
    RowGroups,
    Run,
    TextRun,
    TextSpan,
    name_of,
    open_parquet,
)  # fmt: skip
from commute.reading.tables import by_index, flat, label
from commute.reading.workbook import read_sheets

FILE = "file"  # the column of a sample that names each row's file

_PIECE_BYTES = 48 << 20  # of text
_MOST_PIECES = 2000  # beyond this, pieces grow instead
_ROW_BYTES = 80  # of text, to weigh rows of other forms
_PACKING = 5  # the usual ratio of compressed records
_SAMPLE_ROWS = 5000
_PROBES = 16

Span = TypeVar("Span")


@dataclass(frozen=True)
class Table:
    """Files with the same columns. `constants` are further columns, from a partition's folders."""

    name: str
    header: Header
    sample: pl.DataFrame
    runs: Sequence[Run]
    rows: int  # an estimate, for text
    simulated: bool = False
    constants: dict[str, str] = field(default_factory=dict)


def survey_files(
    files: Sequence[File], known: Collection[str], encoding: str | None
) -> list[Table]:
    """Describe the files as tables. Those with no rows are left out."""
    partitions = defaultdict(list)
    for file in files:
        pairs = file.partition().items()
        partitions[tuple(pair for pair in pairs if plain(pair[0]) in known)].append(file)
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


def _with_constants(table: Table, partition: dict[str, str]) -> Table:
    names = table.header.names
    new = {name: value for name, value in partition.items() if plain(name) not in map(plain, names)}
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


def _text_tables(
    files: Sequence[File], known: Collection[str], encoding: str | None, share: float
) -> Iterator[Table]:
    groups: dict[delimited.Dialect, list[tuple[TextSpan, bytes, float]]] = defaultdict(list)
    top = b""
    for file in files:
        # The start of a packed file is all that can be seen of it, so more of that is read.
        size = max(1 << 12, int(share * (1 << 20 if file.kind == "packed" else 1 << 17)))
        coding, start, seen = lines.first_lines(file, size, encoding)
        if not start.strip():
            continue
        if not (top and start.startswith(top)):  # most files begin like the one before
            dialect, above = delimited.find_dialect(start, known)
            top = start[
                : start.rfind(b"\n", 0, len(start) - len(delimited.below(start, above))) + 1
            ]
        span = TextSpan(file, coding, above, 0, file.size)
        sample = delimited.below(start, above)
        if seen == 1 and sample and not start.endswith(b"\n"):
            delimited.check_last_row(start, dialect, file)
        sample = sample.rstrip(b"\x1a\n") + b"\n"
        rows = sample.count(b"\n") / seen
        if seen < 1 and span.seekable:
            sample += _probes(span, dialect, round(file.size * seen), max(1, int(_PROBES * share)))
        if sample.strip() or seen < 1:
            groups[dialect].append((span, sample, rows))
    for dialect, members in groups.items():
        yield _text_table(dialect, members)


def _probes(span: TextSpan, dialect: delimited.Dialect, after: int, count: int) -> bytes:
    """Sample the rest of a file, its end included, since it may be sorted by time or by person."""
    ends = [after + (span.size - after) * i // count for i in range(count + 1)]
    starts = [(max(before, end - (1 << 12)), end) for before, end in pairwise(ends) if before < end]
    probes = (replace(span, start=start, size=end - start) for start, end in starts)
    return b"".join(block for probe in probes for block, _ in probe.blocks(dialect))


def _text_table(dialect: delimited.Dialect, members: list[tuple[TextSpan, bytes, float]]) -> Table:
    spans, samples, rows = zip(*members, strict=True)
    name = name_of([span.file for span in spans])
    sample = delimited.parse(b"".join(samples), dialect, name)
    files = [str(s.file) for s, text, _ in members for _ in range(text.count(b"\n"))]
    sample = sample.with_columns(
        pl.Series(FILE, files) if len(files) == sample.height else pl.lit(name).alias(FILE)
    )
    ranges = [part for span in spans for part in _split(span)]
    packs = _pack(ranges, lambda span: span.size * (_PACKING if span.file.kind == "packed" else 1))
    return Table(
        name, dialect.header, sample, [TextRun(dialect, p) for p in packs], round(sum(rows))
    )


def _split(span: TextSpan) -> list[TextSpan]:
    count = -(-span.size // lines.BLOCK_BYTES) if span.seekable else 1
    edges = [span.size * i // count for i in range(count + 1)]
    return [replace(span, start=start, size=end - start) for start, end in pairwise(edges)]


def _parquet_tables(files: Sequence[File], share: float) -> Iterator[Table]:
    groups = defaultdict(list)
    for file in files:
        spans, sample, simulated = _survey_parquet(file, share)
        if spans:
            groups[tuple(sample.schema.items()), simulated].append((spans, sample, file))
    for (schema, simulated), members in groups.items():
        names = tuple(name for name, _ in schema)
        spans = [span for member in members for span in member[0]]
        sample = by_index(pl.concat([member[1] for member in members], rechunk=True))
        labels = [str(file) for _, rows, file in members for _ in range(rows.height)]
        runs = [ParquetRun(names, pack) for pack in _pack(spans, lambda s: s.rows * _ROW_BYTES)]
        name, rows = name_of([span.file for span in spans]), sum(span.rows for span in spans)
        yield Table(
            name, Header(names), sample.with_columns(pl.Series(FILE, labels)), runs, rows, simulated
        )


def _survey_parquet(file: File, share: float) -> tuple[list[RowGroups], pl.DataFrame, bool]:
    import pyarrow.parquet as pq

    with reading(file), open_parquet(pq, file) as stored:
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
            pl.DataFrame(next(stored.iter_batches(size, [g], use_threads=False))) for g in probed
        ]
        flag = (meta.metadata or {}).get(b"simulated", b"false")
    sample = pl.concat(firsts) if firsts else pl.DataFrame()
    return spans, _spread(sample), flag.lower() not in (b"false", b"0", b"no")


def _spread(frame: Any) -> Any:
    step = max(1, len(frame) // _SAMPLE_ROWS)
    return frame if step == 1 else getattr(frame, "iloc", frame)[::step]


def _sheet_tables(file: File, known: Collection[str]) -> Iterator[Table]:
    """Records that overflow one sheet go on in the next, under the same columns."""
    sheets = read_sheets(file, known)
    for header, frame in sheets:
        if sorted(header.names) == sorted(sheets[0][0].names):
            yield _frame_table(frame, header, str(file))
        elif not header.named and len(header.names) == len(sheets[0][0].names):
            yield _frame_table(frame, sheets[0][0], str(file))


def survey_frame(frame: Any) -> list[Table]:
    """Describe a pandas or Polars frame as a table."""
    frame = flat(frame)
    header = Header(tuple(str(name).strip() for name in frame.columns))
    return [_frame_table(frame, header, label(frame))] if len(frame) else []


def _frame_table(frame: Any, header: Header, name: str) -> Table:
    rows = getattr(frame, "iloc", frame)
    parts = [rows[start : start + BATCH_ROWS] for start in range(0, len(frame), BATCH_ROWS)]
    runs = [FrameRun(part, name, len(part) * _ROW_BYTES) for part in parts]
    sample = by_index(_spread(frame)).with_columns(pl.lit(name).alias(FILE))
    return Table(name, header, sample, runs, len(frame))
