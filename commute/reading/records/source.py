"""Open the records: check their first rows, and cut them into pieces for the long pass."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from commute.config.model import Records, is_frame
from commute.errors import Doubt, Gravity, InputError
from commute.people.windows import WORK, Window
from commute.reading.files.finding import FILE_NAME, close_archives, find_files
from commute.reading.files.headers import plain
from commute.reading.finder import known_headers
from commute.reading.positions import Degrees, missing_datum, needs_datum
from commute.reading.records import checks
from commute.reading.records.cells import CellTable, read_cells
from commute.reading.records.convert import Batch, Converter
from commute.reading.records.early_checks import check_samples, is_coarse
from commute.reading.records.layout import (
    Layout,
    as_keys,
    check_named_after_people,
    find_layout,
    finder_of,
    free_columns,
    take,
)
from commute.reading.records.lengths import with_lengths
from commute.reading.records.preview import Preview, preview_files, preview_frame
from commute.reading.records.roles import USUAL
from commute.reading.records.stretches import Stretch, read_stretch
from commute.reading.records.tally import Tally
from commute.reading.records.time_checks import settle_clock, zone_in_name
from commute.reading.records.times import Clock
from commute.reading.zones.crs import rough_shift

__all__ = ["Batch", "Piece", "Source", "Tally", "open_records"]

_MOST_NAMED = 20
_WEIGHT = re.compile("weight|wgt|expansionfactor|权重|扩样.*")


@dataclass(frozen=True)
class Piece:
    """A stretch of the records that one worker reads alone. It can be pickled."""

    stretch: Stretch
    converter: Converter

    @property
    def size(self) -> int:
        """The stored bytes, to measure progress by."""
        return self.stretch.size

    def batches(self) -> Iterator[Batch]:
        """Read the piece, a bounded number of rows at a time."""
        layout = self.converter.layout
        labels = self.converter.labels
        for chunk in read_stretch(self.stretch, layout.used(), layout.numbers(), labels):
            yield from self.converter.convert(chunk.frame, chunk.name, chunk.size)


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

    def verify(self, tally: Tally) -> checks.Verdict:
        """Judge the whole pass: stop if too little is left, and otherwise give the doubts."""
        close_archives()
        verdict = checks.check_pass(tally, self.inputs, self.records)
        return verdict._replace(doubts=self.doubts + verdict.doubts)

    @property
    def placed_by(self) -> tuple[str, str]:
        """The file that holds the coordinates, and the config key of its columns."""
        table, converter = self.inputs[0]
        if converter.cells:
            return converter.cells.name, "records.cells.columns"
        return table.name, "records.columns"


def open_records(
    records: Records, timezone: str, *, keep_ids: bool, datum_required: bool, work: Window = WORK
) -> Source:
    """Check the first rows of every file, so that a mistake shows before the long pass."""
    tables = preview_records(records)
    cells, doubts = (
        read_cells(records.cells, records.datum or "wgs84") if records.cells else (None, [])
    )
    inputs = [
        checks.Input(table, replace(converter, work=work, keep_ids=keep_ids))
        for table, converter in settle_inputs(tables, records, timezone, cells)
    ]
    lon, lat = check_samples(inputs, records)
    if not records.datum and needs_datum(lon, lat):
        if datum_required:
            raise missing_datum(cells.name if cells else tables[0].name, "records.datum")
        doubts.append(Doubt("assumed_datum"))
    doubts += rough_shift(records.datum, lon, lat, "records")
    if is_coarse(lon, lat):
        doubts.append(Doubt("coarse_positions"))
    if unused := unused_columns(inputs, records):
        values = {"columns": unused, "section": "records.columns"}
        doubts.append(Doubt("unused_columns", Gravity.NOTE, values))
    if any(_WEIGHT.fullmatch(plain(name)) for name in unused.split(", ")):
        doubts.append(Doubt("unused_weight", Gravity.CAUTION))
    return Source(
        pieces=[Piece(stretch, c) for table, c in inputs for stretch in table.stretches],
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
        if records.columns.user == FILE_NAME:
            tables = [table.with_labels([FILE_NAME]) for table in tables]
    if not tables:
        raise InputError(f"{name}: there are no records in it. Check records.path.")
    return tables


def settle_inputs(
    tables: Sequence[Preview], records: Records, timezone: str, cells: CellTable | None
) -> list[checks.Input]:
    """Settle how each table is read. Those with one header have one layout."""
    alike = defaultdict(list)
    for table in tables:
        alike[table.header].append(table)
    inputs: list[checks.Input] = []
    for group in alike.values():
        group.sort(key=lambda table: -table.rows)
        layout = find_layout(group[0], records, cells.header if cells else None)
        if cells and not records.columns.cell:
            layout = replace(layout, cell=cells.matching(layout.cell))
        if not layout.user:
            check_named_after_people(group, layout, records)
            layout = replace(layout, user=as_keys(len(group[0].header.names)))
            group = [table.with_labels([FILE_NAME]) for table in group]
        converters = [_converter(table, layout, records, timezone, cells) for table in group]
        try:
            layout = with_lengths(group, converters[0], records)
        finally:
            close_archives()
        inputs += map(checks.Input, group, (replace(c, layout=layout) for c in converters))
    return inputs


def _converter(
    table: Preview, layout: Layout, records: Records, timezone: str, cells: CellTable | None
) -> Converter:
    stated = zone_in_name(table.header.names[int(layout.time[-1])]) or table.zone
    clock = Clock(timezone, records.timezone or stated or timezone, records.time_format)
    clock = settle_clock(clock, take(table.sample, layout.time), table.name)
    datum = records.datum or "wgs84"
    return Converter(table.header, table.labels, layout, clock, records.passive, cells, datum)


def unused_columns(inputs: Sequence[checks.Input], records: Records) -> str:
    """List the columns that hold something and are not read."""
    names: dict[str, None] = {}
    for table, converter in inputs:
        free = free_columns(table, converter.layout.used())
        others = {*range(len(table.header.names))} - {i for i in free if table.header.names[i]}
        names |= dict.fromkeys(finder_of(table, records).unused(others))
    return ", ".join([*names][:_MOST_NAMED]) + (", …" if len(names) > _MOST_NAMED else "")
