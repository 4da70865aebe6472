"""Divide the spill into buckets of whole people, and read one back."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from commute.errors import InputError
from commute.stream.spill import RECORD, Segment
from commute.support import limits

BUCKET_ROWS = (600_000, 4_000_000)  # small ones suit the CPU's cache, large ones the disk
_ENOUGH_BUCKETS = 256


@dataclass(frozen=True)
class Bucket:
    """Records `first[i]` to `first[i] + counts[i]` of each file `paths[i]`."""

    paths: list[str]
    first: NDArray[np.int64]
    counts: NDArray[np.int64]

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    def read(self) -> NDArray[np.void]:
        """Give the records, each person's in the order of the input."""
        records = np.empty(self.size, RECORD)
        parts = np.split(records.view(np.uint8), self.counts.cumsum()[:-1] * RECORD.itemsize)
        for path, first, part in zip(self.paths, self.first.tolist(), parts, strict=True):
            try:
                with Path(path).open("rb") as file:
                    file.seek(first * RECORD.itemsize)
                    whole = file.readinto(part.data) == len(part)
            except OSError:
                whole = False
            if not whole:
                raise InputError(f"{path}: this scratch file was removed or cut short. Run again.")
        return records


def plan_buckets(segments: list[Segment]) -> list[Bucket]:
    """Join neighbouring slots into buckets of about equal size, in rising order of user."""
    ends = np.zeros(len(segments[0].offsets), np.int64)
    for segment in segments:
        ends += segment.offsets
    sizes = np.diff(ends)
    if sizes.max() > limits.DEVICE_RECORDS + 2 * np.median(sizes):
        raise InputError(
            f"One id has over {limits.DEVICE_RECORDS:,} records, which is the limit. "
            "Check that records.columns.user names the column of ids."
        )
    target = np.clip(ends[-1] // _ENOUGH_BUCKETS, *BUCKET_ROWS)
    edges = np.unique([*np.searchsorted(ends, np.arange(0, ends[-1], target)), len(sizes)])
    cuts = np.stack([segment.offsets[edges] for segment in segments], axis=1).astype(np.int64)
    paths, first = (
        [segment.path for segment in segments],
        np.array([segment.first for segment in segments]),
    )
    spans = zip(cuts[:-1], np.diff(cuts, axis=0), strict=True)
    return [Bucket(paths, first + start, counts) for start, counts in spans if counts.any()]
