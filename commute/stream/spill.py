"""The first half of the pass: a piece of input becomes a file of records, grouped by user."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from commute.people.windows import DAY_S, day_number
from commute.reading.records.rows import Kind, Rows, is_filler
from commute.reading.records.source import Tally
from commute.stream.cipher import crypt, new_secret
from commute.stream.scratch import unusable
from commute.support.arrays import Bools, Ints
from commute.support.compiled import compiled
from commute.support.private import new_name

if TYPE_CHECKING:
    from commute.config.model import Period
    from commute.errors import Doubt
    from commute.reading.records.source import Piece

Label = TypeVar("Label")
Column = NDArray[Any]
Columns = tuple[Column, Column, Column, Column, Column]  # those of `Rows`, in its order

KIND_BITS = 3
KIND_MASK = (1 << KIND_BITS) - 1
# `lat_kind` holds the latitude above the bits of the row's `Kind`.
RECORD = np.dtype([("user", "u8"), ("seconds", "u4"), ("lon", "i4"), ("lat_kind", "i4")])
SEGMENT_ROWS = (200_000, 4_000_000)  # sorted and written at a time
_SLOT_ROWS = 250_000
_SAMPLE_STEPS = 1 << 32


@dataclass(frozen=True)
class SpillPlan:
    """Where records go, and which are kept. The top `slot_bits` of a user are their slot."""

    folder: Path
    slot_bits: int
    segment_rows: int
    period: Period
    share: float


@dataclass(frozen=True)
class Segment:
    """A part of a spill file: slot `i` holds its records `first + offsets[i : i + 2]`."""

    path: str
    secret: bytes = field(repr=False)
    first: int
    offsets: NDArray[np.uint32]


class Ids:
    """The distinct ids seen so far, in memory that follows their number."""

    def __init__(self) -> None:
        self.frames: list[pl.DataFrame] = []

    def add(self, *frames: pl.DataFrame) -> None:
        self.frames += frames
        if self.frames and sum(map(len, self.frames)) > 3 * len(self.frames[0]):
            self.frames = [self.distinct()]

    def distinct(self) -> pl.DataFrame:
        return pl.concat(self.frames).unique("user")


class Standing(IntEnum):
    """What a kind of row is to a study. In one second, the lowest is kept."""

    RECORD = 0
    FILLER = 1
    UNUSED = 2  # except for commute times


def standings(use_all: bool) -> NDArray[np.uint8]:
    """Give the standing of each kind. With `use_all`, records count whatever caused them."""
    kind = np.arange(KIND_MASK + 1, dtype=np.uint8)
    unused = (kind >= Kind.MOVING) & (not use_all)
    return np.where(unused, Standing.UNUSED, is_filler(kind)).astype(np.uint8)


@dataclass
class Spill:
    """What was written, and what was counted on the way. Spills of pieces add up.

    Rows are counted by kind, because `use_all` is known only when all have been read.
    """

    segments: list[Segment] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    by_reason_and_kind: Counter[tuple[str, int]] = field(default_factory=Counter)
    by_day_and_kind: Counter[tuple[int, int]] = field(default_factory=Counter)
    ids: Ids = field(default_factory=Ids)
    doubts: list[Doubt] = field(default_factory=list)
    use_all: bool = False

    def add(self, other: Spill) -> None:
        self.segments += other.segments
        self.tally += other.tally
        self.by_reason_and_kind += other.by_reason_and_kind
        self.by_day_and_kind += other.by_day_and_kind
        self.ids.add(*other.ids.frames)

    @property
    def filtered(self) -> Counter[str]:
        """The records that were not written, by reason."""
        return self._total(self.by_reason_and_kind, Standing.RECORD)

    @property
    def rows_by_day(self) -> Counter[int]:
        """The rows that anchors can rest on."""
        return self._total(self.by_day_and_kind, Standing.FILLER)

    def _total(self, counts: Counter[tuple[Label, int]], at_most: Standing) -> Counter[Label]:
        total: Counter[Label] = Counter()
        standing = standings(self.use_all)
        for (label, kind), rows in counts.items():
            if standing[kind] <= at_most:
                total[label] += rows
        return total


def slot_bits(estimated_rows: float) -> int:
    """Choose enough slots that a bucket is several, also when the estimate is far too low."""
    return min(max(int(estimated_rows / _SLOT_ROWS).bit_length(), 8), 14)


def segment_rows(estimated_rows: float) -> int:
    """Short segments suit the CPU's cache, but every bucket is read from every segment."""
    return int(np.clip(50 * estimated_rows**0.5, *SEGMENT_ROWS))


def spill_piece(piece: Piece, plan: SpillPlan, advance: Callable[[int], None] | None) -> Spill:
    """Write a piece's records to a new file, and tell `advance` how much input was read.

    Only the file named in the result is ever read, so a task may be tried again.
    """
    spill = Spill()
    waiting: list[Columns] = []
    for batch in piece.batches():
        spill.tally += batch.tally
        if batch.ids is not None:
            spill.ids.add(batch.ids)
        if len((columns := _select(batch.rows, plan, spill))[0]):
            waiting.append(columns)
        if sum(len(part[0]) for part in waiting) >= plan.segment_rows:
            _write_segment(waiting, plan, spill)
        if advance:
            advance(batch.size)
    if waiting:
        _write_segment(waiting, plan, spill)
    return spill


def _select(rows: Rows, plan: SpillPlan, spill: Spill) -> Columns:
    kind = np.zeros(len(rows.user), np.uint8) if rows.kind is None else rows.kind
    columns: Columns = rows.user, rows.seconds, rows.lon, rows.lat, kind

    def keep(wanted: Bools, reason: str) -> Columns:
        by_kind = np.bincount(columns[-1][~wanted]).tolist()
        spill.by_reason_and_kind.update({(reason, kind): n for kind, n in enumerate(by_kind)})
        kept = np.flatnonzero(wanted)
        return cast("Columns", tuple(column.take(kept) for column in columns))

    period = plan.period
    if period.first or period.last or period.exclude:
        columns = keep(_in_period(rows.seconds // DAY_S, period), "outside_period")
    if plan.share < 1:
        columns = keep(columns[0] % _SAMPLE_STEPS < plan.share * _SAMPLE_STEPS, "not_sampled")
    return columns


def _in_period(days: NDArray[np.uint32], period: Period) -> NDArray[np.bool_]:
    inside = ~np.isin(days, [day_number(date) for date in period.exclude])
    if period.first:
        inside &= days >= day_number(period.first)
    if period.last:
        inside &= days <= day_number(period.last)
    return inside


def _write_segment(waiting: list[Columns], plan: SpillPlan, spill: Spill) -> None:
    offsets, shift = np.zeros((1 << plan.slot_bits) + 1, np.uint32), np.uint64(64 - plan.slot_bits)
    for user, seconds, _, _, kind in waiting:
        first_day, last_day = int(seconds.min()) // DAY_S, int(seconds.max()) // DAY_S
        by_day = np.zeros((last_day - first_day + 1, KIND_MASK + 1), np.int64)
        _count(user, seconds, kind, shift, first_day, offsets[1:], by_day)
        for day, each in np.argwhere(by_day).tolist():
            spill.by_day_and_kind[first_day + day, each] += int(by_day[day, each])
    offsets = offsets.cumsum(dtype=np.uint32)
    records, cursor = np.empty(offsets[-1], RECORD), offsets.copy()
    while waiting:
        _pack(*waiting.pop(0), shift, cursor, records)
    plain, segments = records.view(np.uint8), spill.segments
    data = np.empty_like(plain)
    try:
        if segments:
            last = segments[-1]
            path, secret, first = last.path, last.secret, last.first + int(last.offsets[-1])
        else:
            path, secret, first = str(plan.folder / f"{new_name()}.spill"), new_secret(), 0
            Path(path).touch(0o600, exist_ok=False)
        crypt(plain.data, secret, first * RECORD.itemsize, out=data)
        with Path(path).open("r+b") as file:
            file.seek(0, os.SEEK_END)
            file.write(data.data)
    except OSError as error:
        raise unusable(plan.folder.parent, error) from None
    segments.append(Segment(path, secret, first, offsets))


@compiled
def _count(
    user: NDArray[np.uint64],
    seconds: NDArray[np.uint32],
    kind: NDArray[np.uint8],
    shift: np.uint64,
    first_day: int,
    by_slot: NDArray[np.uint32],
    by_day_and_kind: Ints,
) -> None:
    for i in range(len(user)):
        by_slot[user[i] >> shift] += 1
        by_day_and_kind[seconds[i] // DAY_S - first_day, kind[i]] += 1


@compiled
def _pack(
    user: NDArray[np.uint64],
    seconds: NDArray[np.uint32],
    lon: NDArray[np.int32],
    lat: NDArray[np.int32],
    kind: NDArray[np.uint8],
    shift: np.uint64,
    cursor: NDArray[np.uint32],
    records: NDArray[np.void],
) -> None:
    """Put each row where the cursor of its slot stands."""
    for i in range(len(user)):
        record = records[cursor[user[i] >> shift]]
        cursor[user[i] >> shift] += 1
        record["user"], record["seconds"], record["lon"] = user[i], seconds[i], lon[i]
        record["lat_kind"] = lat[i] << KIND_BITS | kind[i]
