"""Open the records: check their first rows, and cut them into pieces for the long pass."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from commute.config.model import Records, is_frame
from commute.errors import Doubt, InputError
from commute.people.windows import WORK, Window
from commute.reading.files.finding import close_archives, find_files
from commute.reading.finder import known_headers
from commute.reading.positions import Degrees, missing_datum, needs_datum
from commute.reading.records import checks
from commute.reading.records.cells import CellTable, read_cells
from commute.reading.records.convert import Batch, Converter, take
from commute.reading.records.early_checks import check_samples, is_coarse
from commute.reading.records.layout import USUAL, Layout, find_layout
from commute.reading.records.preview import Preview, add_constants, preview_files, preview_frame
from commute.reading.records.stretches import Stretch
from commute.reading.records.tally import Tally
from commute.reading.records.time_checks import settle_clock, zone_in_name
from commute.reading.records.times import Clock
from commute.reading.records.triggers import keeps_all

__all__ = ["Batch", "Piece", "Source", "Tally", "open_records"]


@dataclass(frozen=True)
class Piece:
    """A stretch of the records that one worker reads alone. It can be pickled."""

    stretch: Stretch
    converter: Converter
    constants: dict[str, str]

    @property
    def size(self) -> int:
        """The stored bytes, to measure progress by."""
        return self.stretch.size

    def batches(self) -> Iterator[Batch]:
        """Read the piece, a bounded number of rows at a time."""
        layout = self.converter.layout
        columns = [key for key in layout.used() if key not in self.constants]
        for chunk in self.stretch.chunks(columns, layout.lon + layout.lat):
            frame = add_constants(chunk.frame, self.constants)
            yield from self.converter.convert(frame, chunk.name, chunk.size)


@dataclass(frozen=True)
class Source:
    """Records whose first rows are sound. `positions` is a sample of theirs, in WGS-84."""

    pieces: list[Piece]
    estimated_rows: int
    simulated: bool
    positions: tuple[Degrees, Degrees]
    naive_times: bool
    inputs: list[checks.Input]
    records: Records
    doubts: list[Doubt]

    def verify(self, tally: Tally) -> list[Doubt]:
        """Judge the whole pass: stop if too little is left, and otherwise give the doubts."""
        close_archives()
        return self.doubts + checks.check_pass(tally, self.inputs, self.records)


def open_records(
    records: Records, timezone: str, *, keep_ids: bool, datum_required: bool, work: Window = WORK
) -> Source:
    """Check the first rows of every file, so that a mistake shows before the long pass."""
    tables = preview_records(records)
    cells, doubts = (
        read_cells(records.cells, records.datum or "wgs84") if records.cells else (None, [])
    )
    inputs = [
        checks.Input(
            table, make_converter(table, records, timezone, cells, work, keep_ids=keep_ids)
        )
        for table in tables
    ]
    lon, lat = check_samples(inputs, records)
    if not records.datum and needs_datum(lon, lat):
        if datum_required:
            raise missing_datum(tables[0].name, "records.datum")
        doubts.append(checks.ASSUMED_DATUM)
    if is_coarse(lon, lat):
        doubts.append(checks.COARSE_POSITIONS)
    return Source(
        pieces=[
            Piece(stretch, c, table.constants) for table, c in inputs for stretch in table.stretches
        ],
        estimated_rows=sum(each.estimated_rows() for each in inputs),
        simulated=any(table.simulated for table in tables),
        positions=(lon, lat),
        naive_times=not records.timezone and any(each.is_naive(timezone) for each in inputs),
        inputs=inputs,
        records=records,
        doubts=doubts,
    )


def preview_records(records: Records) -> list[Preview]:
    """Find the records' files and sample them."""
    if is_frame(records.path):
        tables, name = preview_frame(records.path), "the DataFrame"
    else:
        known = known_headers(USUAL, dict(records.columns))
        cells = records.cells.path if records.cells else None
        files = find_files(records.path, but=cells if isinstance(cells, Path) else None)
        try:
            tables = preview_files(files, known, records.encoding)
        finally:
            close_archives()
        name = ", ".join(map(str, records.path[:3]))
    if not tables:
        raise InputError(f"{name}: there are no records in it. Check records.path.")
    return tables


def make_converter(
    table: Preview,
    records: Records,
    timezone: str,
    cells: CellTable | None,
    work: Window,
    *,
    keep_ids: bool,
) -> Converter:
    """Settle how one table is read."""
    layout = find_layout(
        table.header, table.sample, records.columns, table.name,
        by_cell=cells is not None, filtered=not keeps_all(records.passive),
    )  # fmt: skip
    if cells and not records.columns.cell:
        layout = replace(layout, cell=cells.matching(layout.cell))
    clock = make_clock(table, layout, records, timezone)
    datum = records.datum or "wgs84"
    return Converter(table.header, layout, clock, records.passive, cells, datum, work, keep_ids)


def make_clock(table: Preview, layout: Layout, records: Records, timezone: str) -> Clock:
    """Settle how one table's times are read."""
    zone = records.timezone or zone_in_name(table.header.names[int(layout.time[-1])]) or timezone
    clock = Clock(timezone, zone, records.time_format)
    return settle_clock(clock, take(table.sample, layout.time), table.name)
