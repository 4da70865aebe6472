"""Turn a frame of raw columns into the internal rows, counting what is dropped."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
import polars as pl
from numpy.typing import NDArray

from commute.errors import InputError
from commute.people.windows import DAY_S, HOUR_S, WORK, Window
from commute.reading.durations import to_seconds
from commute.reading.files.delimited import EXCESS
from commute.reading.files.headers import Header
from commute.reading.positions import Degrees, coordinates, read_positions
from commute.reading.records.cells import CellTable
from commute.reading.records.layout import Layout, take
from commute.reading.records.rows import MICRODEGREES, Kind, Rows
from commute.reading.records.stays import fill_stays
from commute.reading.records.tally import Tally, tally_rows
from commute.reading.records.times import NO_TIME, Clock, Seconds
from commute.reading.records.triggers import kinds_of
from commute.reading.values import hash_ids, to_text, ungrouped
from commute.support import limits
from commute.support.arrays import Bools


@dataclass(frozen=True)
class Batch:
    """Some valid rows. `size` is the part of its piece's size that the batch used up."""

    rows: Rows
    tally: Tally
    ids: pl.DataFrame | None
    size: int


@dataclass(frozen=True)
class Converter:
    """All that is needed to read one kind of table."""

    header: Header
    labels: dict[str, str]  # the columns that come from the paths of the files
    layout: Layout
    clock: Clock
    passive: tuple[str, ...]
    cells: CellTable | None
    datum: str
    work: Window = WORK
    keep_ids: bool = False

    def convert(self, frame: pl.DataFrame, name: object, size: int = 0) -> Iterator[Batch]:
        """Yield the frame's valid rows: one batch, or several when stays fill out to many."""
        ids = frame[self.layout.user[0]]
        user, no_user = hash_ids(ids, name)
        starts, ends = self.times(frame)
        lon, lat = self.positions(frame)
        kind = np.zeros(frame.height, np.uint8)
        if self.layout.trigger:
            kind = kinds_of(frame[self.layout.trigger[0]], self.passive)
        faults = {
            "malformed": _has_excess(frame),
            "no_user": no_user,
            "bad_time": starts == NO_TIME,
            "unknown_cell" if self.cells else "bad_position": np.isnan(lon),
        }
        valid = ~reduce(np.logical_or, faults.values())
        tally = Tally()
        if not valid.all():
            tally = self._count_faults(frame, np.flatnonzero(~valid), faults, kind, name)
            ids, ends = ids.filter(valid), None if ends is None else ends[valid]
            user, starts, lon, lat, kind = (a[valid] for a in (user, starts, lon, lat, kind))
        rows = Rows(user, starts.astype(np.uint32), _micro(lon), _micro(lat), kind)
        tally += tally_rows(rows.user, rows.seconds, kind, self.work)
        names = None
        if self.keep_ids:
            names = pl.DataFrame({"user": user, "user_id": ids}).unique("user")
            names = names.with_columns(user_id=to_text(names["user_id"]))
        for part in [rows] if ends is None else fill_stays(rows, ends):
            yield Batch(part, tally, names, size)
            tally, size = Tally(), 0

    def times(self, frame: pl.DataFrame) -> tuple[Seconds, Seconds | None]:
        """Give each row's time, and its end if the rows are stays."""
        layout = self.layout
        starts = self.clock.seconds(take(frame, layout.time))
        if layout.duration:
            written = frame[layout.duration[0]]
            lengths = to_seconds(ungrouped(written) if layout.grouped else written, layout.unit_s)
            whole = np.nan_to_num(lengths).clip(-DAY_S, 1e9).round().astype(np.int64)
            if layout.backwards:
                starts = np.maximum(starts - whole * (starts != NO_TIME), NO_TIME)
            ends = starts + whole
        elif layout.end:
            ends = self.clock.seconds(take(frame, layout.end))
            ends = np.where(ends == NO_TIME, starts, ends)  # an open stay is one record
            if layout.end[:-1] and layout.end[0] == layout.time[0]:
                ends += (ends < starts) * DAY_S  # one date for both ends: the stay passed midnight
        else:
            return starts, None
        # A stay may seem to end up to an hour before it starts, when clocks go back.
        possible = (ends > starts - HOUR_S) & (ends <= starts + limits.STAY_DAYS * DAY_S)
        return np.where(possible, starts, NO_TIME), ends

    def positions(self, frame: pl.DataFrame) -> tuple[Degrees, Degrees]:
        """Give each row's position, with NaN for the longitude where there is none."""
        if self.cells:
            return self.cells.locate(take(frame, self.layout.cell))
        return read_positions(*coordinates(take(frame, self.layout.place)), self.datum)

    def _count_faults(
        self,
        frame: pl.DataFrame,
        rows: NDArray[np.intp],
        faults: dict[str, Bools],
        kind: NDArray[np.uint8],
        name: object,
    ) -> Tally:
        """Give each invalid row one reason. Blank rows and repeated headers are not records."""
        left = np.ones(len(rows), bool)
        active = (kind[rows] != Kind.PASSIVE) & ~faults["malformed"][rows]
        if (unsure := faults["bad_time"][rows]).any():
            doubtful = frame.select(self.layout.used())[rows[unsure]]
            text = {column.name: to_text(column).fill_null("") for column in doubtful}
            blank = [(text[key] == "").to_numpy() for key in text if key not in self.labels]
            left[unsure] = ~(self._is_header(text, name) | np.all(blank, 0))
            for key in self.layout.trigger:  # a row that is cut short has lost its trigger
                active[unsure] &= (text[key] != "").to_numpy()
        read, dropped, of_active = int(left.sum()), Counter[str](), Counter[str]()
        for reason, mask in faults.items():
            dropped[reason] = int(np.count_nonzero(left & mask[rows] & ~active))
            of_active[reason] = int(np.count_nonzero(left & mask[rows] & active))
            left &= ~mask[rows]
        dropped["not_passive"] = of_active.total()
        return Tally(read, dropped, of_active)

    def _is_header(self, text: dict[str, pl.Series], name: object) -> Bools:
        names = [column.lower() for column in self.header.names]
        lower = {key: values.str.to_lowercase() for key, values in text.items()}
        is_name = {key: values.is_in(names).to_numpy() for key, values in lower.items()}
        time = self.layout.time[-1]
        user = time if self.layout.user[0] in self.labels else self.layout.user[0]
        header: Bools = is_name[user] & is_name[time] & self.header.named
        header &= (lower[user] != "").to_numpy()
        for key, values in lower.items():
            if (header & is_name[key] & (values != names[int(key)]).to_numpy()).any():
                raise InputError(
                    f"{name}: a second header puts the columns in another order. Keep the "
                    "tables as separate files, and list them in records.path."
                )
        return header


def _has_excess(frame: pl.DataFrame) -> Bools:
    if EXCESS not in frame.columns or frame[EXCESS].null_count() == frame.height:
        return np.zeros(frame.height, bool)
    return (to_text(frame[EXCESS]).fill_null("") != "").to_numpy()


def _micro(degrees: Degrees) -> NDArray[np.int32]:
    scaled = degrees * MICRODEGREES
    return np.rint(scaled, out=scaled).astype(np.int32)
