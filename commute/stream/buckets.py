"""Divide the spill into buckets of whole people, and read one back."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from commute.errors import InputError
from commute.stream.cipher import crypt
from commute.stream.spill import RECORD, Spill
from commute.stream.tracks import Cleaned, make_tracks
from commute.support import limits

BUCKET_ROWS = (1_000_000, 4_000_000)  # small ones suit the CPU's cache, large ones the disk
_ENOUGH_BUCKETS = 256


@dataclass(frozen=True)
class Bucket:
    """Records `first[i]` to `first[i] + counts[i]` of each of the `files`."""

    files: list[tuple[str, bytes]] = field(repr=False)  # the path and the secret
    first: NDArray[np.int64]
    counts: NDArray[np.int64]
    use_all: bool

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    def tracks(self, days: range) -> Cleaned:
        """Read the records that fall on `days`, in order of person and time."""
        return make_tracks(self._read(), days, self.use_all)

    def _read(self) -> NDArray[np.void]:
        """Give the records, each person's in the order of the input."""
        records = np.empty(self.size, RECORD)
        parts = np.split(records.view(np.uint8), self.counts.cumsum()[:-1] * RECORD.itemsize)
        for (path, secret), first, part in zip(self.files, self.first.tolist(), parts, strict=True):
            try:
                with Path(path).open("rb") as file:
                    file.seek(first * RECORD.itemsize)
                    data = file.read(len(part))
            except OSError:
                data = b""
            if len(data) < len(part):
                raise InputError(f"{path}: this scratch file was removed or cut short. Run again.")
            crypt(data, secret, first * RECORD.itemsize, out=part)
        return records


def plan_buckets(spill: Spill) -> list[Bucket]:
    """Join neighbouring slots into buckets of about equal size, in rising order of user."""
    segments = spill.segments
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
    files = [(segment.path, segment.secret) for segment in segments]
    first = np.array([segment.first for segment in segments])
    spans = zip(cuts[:-1], np.diff(cuts, axis=0), strict=True)
    return [Bucket(files, first + start, n, spill.use_all) for start, n in spans if n.any()]
