"""The stretches of input that one worker reads, and how each kind becomes frames."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import polars as pl

from commute.reading.files import delimited, lines
from commute.reading.files.finding import File, reading
from commute.reading.files.whole import by_index
from commute.reading.values import from_arrow

BATCH_ROWS = 400_000
_SHORTEST_ROW_BYTES = 12


@dataclass(frozen=True)
class Chunk:
    """Raw columns named by index, what to call them in a message, and their stored size."""

    frame: pl.DataFrame
    name: str
    size: int


class Stretch(Protocol):
    @property
    def size(self) -> int: ...

    def chunks(self, columns: Sequence[str], numbers: Sequence[str]) -> Iterator[Chunk]:
        """Yield the `columns`. Those among `numbers` may come as floats in place of text."""

    def by_file(self) -> Iterator[tuple[File | None, Stretch]]:
        """Cut the stretch where its file changes."""


def name_of(files: Sequence[File]) -> str:
    """Name some files in a message."""
    return str(files[0]) if files[0] == files[-1] else f"the files from {files[0]} to {files[-1]}"


@dataclass(frozen=True)
class TextSpan:
    """A range of bytes of a text file, whose first `above` lines are not data."""

    file: File
    coding: lines.Coding
    above: int
    start: int
    size: int

    @property
    def seekable(self) -> bool:
        return self.file.kind == "text" and self.coding.bytewise

    def blocks(self, dialect: delimited.Dialect) -> Iterator[tuple[bytes, int]]:
        """Yield lines of data, each block with its stored size."""
        done, above = 0, 0 if self.start else self.above
        if self.seekable:
            end = self.start + self.size
            blocks = iter([(lines.read_range(self.file, self.coding, self.start, end), self.size)])
        else:
            blocks = lines.read_blocks(self.file, self.coding)
        before = b""
        for block, consumed in blocks:
            if block and not block.endswith(b"\n"):
                delimited.check_last_row(before + block, dialect, self.file)
                block = block.rstrip(b"\x1a") + b"\n"
            yield delimited.below(block, above), consumed - done
            before, done, above = block, consumed, 0
        yield b"", self.size - done


@dataclass(frozen=True)
class TextStretch:
    """Spans of one dialect. Small ones are parsed together, since each call has a fixed cost."""

    dialect: delimited.Dialect
    spans: tuple[TextSpan, ...]

    @property
    def size(self) -> int:
        return sum(span.size for span in self.spans)

    def chunks(self, columns: Sequence[str], numbers: Sequence[str]) -> Iterator[Chunk]:
        for block, name, size in self._gathered():
            for part in _bounded(block):
                frame = delimited.parse_records(part, self.dialect, name, columns, numbers)
                yield Chunk(frame, name, size)
                size = 0

    def by_file(self) -> Iterator[tuple[File | None, Stretch]]:
        return ((span.file, replace(self, spans=(span,))) for span in self.spans)

    def _gathered(self) -> Iterator[tuple[bytes, str, int]]:
        blocks: list[bytes] = []
        files: list[File] = []
        size = held = 0
        for span in self.spans:
            for block, stored in span.blocks(self.dialect):
                size, held = size + stored, held + len(block)
                if block:
                    blocks.append(block)
                    files.append(span.file)
                if held >= lines.BLOCK_BYTES // 2:
                    yield b"".join(blocks), name_of(files), size
                    blocks, files, size, held = [], [], 0, 0
        if blocks or size:
            yield b"".join(blocks), name_of([*files, span.file]), size


def _bounded(block: bytes) -> Iterator[bytes]:
    """Thin out and split a block of very short lines, since memory follows the number of rows."""
    probe = block[:: 251 + len(block) // 10_000 * 2]
    if probe.count(b"\n") * _SHORTEST_ROW_BYTES <= len(probe):
        yield block
        return
    block, start = delimited.without_blank_lines(block), 0
    while start < len(block):
        end = block.find(b"\n", start + BATCH_ROWS) + 1 or len(block)
        yield block[start:end]
        start = end


@dataclass(frozen=True)
class RowGroups:
    file: File
    groups: tuple[int, ...]
    rows: int
    size: int


@dataclass(frozen=True)
class ParquetStretch:
    """Row groups of files with one schema, whose columns are `names`."""

    names: tuple[str, ...]
    spans: tuple[RowGroups, ...]

    @property
    def size(self) -> int:
        return sum(span.size for span in self.spans)

    def chunks(self, columns: Sequence[str], numbers: Sequence[str]) -> Iterator[Chunk]:
        names = [self.names[int(key)] for key in columns]
        for span in self.spans:
            rows, size = span.rows, span.size
            with reading(span.file), open_parquet(span.file) as stored:
                for batch in stored.iter_batches(BATCH_ROWS, span.groups, names, use_threads=False):
                    frame = from_arrow(batch.select(names).rename_columns(list(columns)))
                    share = size * len(batch) // rows
                    rows, size = rows - len(batch), size - share
                    yield Chunk(frame, str(span.file), share)

    def by_file(self) -> Iterator[tuple[File | None, Stretch]]:
        return ((span.file, replace(self, spans=(span,))) for span in self.spans)


def open_parquet(file: File) -> Any:
    """Open a Parquet file so that a row group of any size is read a little at a time."""
    import pyarrow.parquet as pq

    return pq.ParquetFile(
        file.path, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True,
        coerce_int96_timestamp_unit="ms",  # in nanoseconds, the year 9999 would overflow
    )  # fmt: skip


@dataclass(frozen=True)
class FrameStretch:
    """A slice of a pandas or Polars frame, or of a sheet."""

    frame: Any
    name: str
    size: int
    file: File | None

    def chunks(self, columns: Sequence[str], numbers: Sequence[str]) -> Iterator[Chunk]:
        yield Chunk(by_index(self.frame, columns), self.name, self.size)

    def by_file(self) -> Iterator[tuple[File | None, Stretch]]:
        yield self.file, self


def read_stretch(
    stretch: Stretch, columns: Sequence[str], numbers: Sequence[str], labels: dict[str, str]
) -> Iterator[Chunk]:
    """Yield a stretch's columns, of which those in `labels` come from the paths of its files.

    Small chunks are joined, since converting each has a fixed cost.
    """
    labels = {key: label for key, label in labels.items() if key in columns}
    stored = [key for key in columns if key not in labels]
    held: list[Chunk] = []
    rows = 0
    for file, part in stretch.by_file() if labels else [(None, stretch)]:
        said = file.labels() if file else {}
        constants = {key: pl.lit(said[label]) for key, label in labels.items()}
        for chunk in part.chunks(stored, numbers):
            held.append(
                replace(chunk, frame=chunk.frame.with_columns(**constants)) if said else chunk
            )
            if (rows := rows + chunk.frame.height) >= BATCH_ROWS // 8:
                yield _joined(held)
                held, rows = [], 0
    if held:
        yield _joined(held)


def _joined(chunks: list[Chunk]) -> Chunk:
    first, last = chunks[0], chunks[-1]
    if first is last:
        return first
    frame = pl.concat([chunk.frame for chunk in chunks], how="vertical_relaxed", rechunk=True)
    name = first.name if first.name == last.name else f"{first.name} or a file after it"
    return Chunk(frame, name, sum(chunk.size for chunk in chunks))
