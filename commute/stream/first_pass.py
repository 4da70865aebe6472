"""Drive the reading of all pieces, in the background, and hold the spill for as long as needed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from commute.config.model import Period
from commute.errors import InputError
from commute.reading.records.source import Source
from commute.stream.scratch import scratch_folder
from commute.stream.spill import RECORD, Spill, SpillPlan, segment_rows, slot_bits, spill_piece
from commute.stream.workers import Workers, start_workers
from commute.support.progress import Progress


@dataclass(frozen=True)
class FirstPass:
    """A pass that is under way. `finish` waits for it."""

    source: Source
    workers: Workers
    period: Period
    share: float
    finish: Callable[[], Spill]


@contextmanager
def start_first_pass(
    source: Source,
    period: Period,
    progress: Progress,
    share: float = 1,
    scheduler: str | None = None,
    scratch: Path | None = None,
) -> Iterator[FirstPass]:
    """Start to spill the records. Leaving the block stops the work and removes the spill."""
    rows = source.estimated_rows * share
    with (
        scratch_folder(scratch, int(rows * RECORD.itemsize)) as folder,
        start_workers(scheduler, folder) as workers,
    ):
        advance = progress("Reading records", sum(piece.size for piece in source.pieces))
        plan = SpillPlan(folder, slot_bits(rows), segment_rows(rows), period, share)
        spills = workers.map(spill_piece, source.pieces, plan, workers.watch(advance))

        def finish() -> Spill:
            total = Spill()
            for piece, spill in zip(source.pieces, spills, strict=True):
                total.add(spill)
                if not workers.local:
                    advance(piece.size)
            total.tally, total.use_all, total.doubts = source.verify(total.tally)
            _check_something_left(total)
            return total

        yield FirstPass(source, workers, period, share, finish)


def _check_something_left(spill: Spill) -> None:
    if spill.rows_by_day:
        return
    if spill.filtered["not_sampled"]:
        raise InputError("--sample leaves nobody. Take a larger share.")
    raise InputError(
        "period leaves no records: all lie outside it. "
        "Check period.from, period.to and period.exclude against the dates of the records."
    )
