"""Turn a frame of raw columns into the internal rows, counting what is dropped."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from commute.errors import InputError
from commute.people.windows import DAY_S, HOUR_S, Window
from commute.reading.files.delimited import EXCESS
from commute.reading.files.headers import Header
from commute.reading.positions import Degrees, read_positions
from commute.reading.records.cells import CellTable
from commute.reading.records.layout import Keys, Layout
from commute.reading.records.rows import MICRODEGREES, Rows
from commute.reading.records.stays import fill_stays
from commute.reading.records.tally import Sketch, Tally, sketch
from commute.reading.records.times import NO_TIME, Clock, Seconds
from commute.reading.records.triggers import is_passive
from commute.reading.values import hash_text, to_ids, to_text
from commute.support import limits
from commute.support.arrays import Bools

_MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, with well-spread bits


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
    layout: Layout
    clock: Clock
    passive: tuple[str, ...]
    cells: CellTable | None
    datum: str
    work: Window
    keep_ids: bool

    def convert(self, frame: pl.DataFrame, name: object, size: int = 0) -> Iterator[Batch]:
        """Yield the frame's valid rows: one batch, or several when stays fill out to many."""
        ids = to_ids(frame[self.layout.user[0]], name)
        user = hash_text(ids)
        starts, ends = self._times(frame)
        faults = {
            "malformed": _has_excess(frame),
            "no_user": ids.is_null().to_numpy(),
            "bad_time": starts == NO_TIME,
        }
        sound = ~(faults["malformed"] | faults["no_user"] | faults["bad_time"])
        passive = self._passive(frame)
        chosen = sound & passive
        wanted = np.flatnonzero(chosen)
        lon, lat = self._positions(frame, chosen)
        located = ~np.isnan(lon)
        kept, lon, lat = (
            (wanted, lon, lat) if located.all() else (wanted[located], lon[located], lat[located])
        )
        dropped = self._count_faults(frame, np.flatnonzero(~sound), faults, passive, name)
        dropped["not_passive"] += int(np.count_nonzero(sound)) - len(wanted)
        dropped["unknown_cell" if self.cells else "bad_position"] = len(wanted) - len(kept)
        seconds = starts.astype(np.uint32)
        of_day = _time_of_day(seconds if sound.all() else seconds.compress(sound))
        tally = Tally(
            len(kept) + sum(dropped.values()),
            {reason: count for reason, count in dropped.items() if count},
            *self._working_hours(user, seconds, sound, passive),
            int(of_day.min(initial=DAY_S)),
            int(of_day.max(initial=0)),
        )
        rows = Rows(user[kept], seconds[kept], _micro(lon), _micro(lat))
        names = None
        if self.keep_ids:
            names = pl.DataFrame({"user": rows.user, "user_id": ids.gather(kept)}).unique("user")
        for part in [rows] if ends is None else fill_stays(rows, ends[kept]):
            yield Batch(part, tally, names, size)
            tally, size = Tally(), 0

    def _times(self, frame: pl.DataFrame) -> tuple[Seconds, Seconds | None]:
        starts = self.clock.seconds(take(frame, self.layout.time))
        if not self.layout.end:
            return starts, None
        ends = self.clock.seconds(take(frame, self.layout.end))
        ends = np.where(ends == NO_TIME, starts, ends)  # an open stay is one record
        if self.layout.end[:-1] and self.layout.end[0] == self.layout.time[0]:
            ends += (ends < starts) * DAY_S  # one date for both ends: the stay passed midnight
        # A stay may seem to end up to an hour before it starts, when clocks go back.
        possible = (ends > starts - HOUR_S) & (ends <= starts + limits.STAY_DAYS * DAY_S)
        return np.where(possible, starts, NO_TIME), ends

    def _passive(self, frame: pl.DataFrame) -> Bools:
        if not self.layout.trigger:
            return np.ones(frame.height, bool)
        return is_passive(frame[self.layout.trigger[0]], self.passive)

    def _positions(self, frame: pl.DataFrame, chosen: Bools) -> tuple[Degrees, Degrees]:
        columns = take(frame, self.layout.cell + self.layout.lon + self.layout.lat)
        if not chosen.all():
            mask = pl.Series(chosen)
            columns = [column.filter(mask) for column in columns]
        return (
            self.cells.locate(columns)
            if self.cells
            else read_positions(columns[0], columns[1], self.datum)
        )

    def _count_faults(
        self,
        frame: pl.DataFrame,
        rows: NDArray[np.intp],
        faults: dict[str, Bools],
        passive: Bools,
        name: object,
    ) -> dict[str, int]:
        """Give each unsound row one reason. Blank rows and repeated headers are not records."""
        if not len(rows):
            return {"not_passive": 0}
        text = {key: to_text(frame[key].gather(rows)).fill_null("") for key in self.layout.used()}
        left = ~(
            self._is_header(text, name) | np.all([(t == "").to_numpy() for t in text.values()], 0)
        )
        active = ~passive[rows] & ~faults["malformed"][rows]
        for key in self.layout.trigger:
            active &= (text[key] != "").to_numpy()
        counts = {}
        for reason, mask in {
            "not_passive": active,
            **{r: m[rows] for r, m in faults.items()},
        }.items():
            counts[reason] = int(np.count_nonzero(left & mask))
            left &= ~mask
        return counts

    def _is_header(self, text: dict[str, pl.Series], name: object) -> Bools:
        names = [column.lower() for column in self.header.names]
        lower = {
            key: values.str.to_lowercase() for key, values in text.items() if not values.is_empty()
        }
        is_name = {key: values.is_in(names).to_numpy() for key, values in lower.items()}
        header: Bools = (
            is_name[self.layout.user[0]] & is_name[self.layout.time[-1]] & self.header.named
        )
        header &= (lower[self.layout.user[0]] != "").to_numpy()
        for key, values in lower.items():
            if (header & is_name[key] & (values != names[int(key)]).to_numpy()).any():
                raise InputError(
                    f"{name}: a second header puts the columns in another order. Keep the "
                    "tables as separate files, and list them in records.path."
                )
        return header

    def _working_hours(
        self, user: Sketch, seconds: NDArray[np.uint32], sound: Bools, passive: Bools
    ) -> tuple[Sketch, Sketch]:
        """Sketch the pairs of a person and a working hour, with and without the trigger filter."""
        if not self.layout.trigger:
            return Tally().hours, Tally().hours
        at_work = _time_of_day(seconds - np.uint32(self.work.start_s)) < self.work.length_s
        rows = np.flatnonzero(sound & at_work)
        keys = (user[rows] ^ (seconds[rows] // HOUR_S).astype(np.uint64) * _MIX) * _MIX
        return sketch(keys), sketch(keys.compress(passive[rows]))


def take(frame: pl.DataFrame, keys: Keys) -> list[pl.Series]:
    """Give the columns of one role."""
    return [frame[key] for key in keys]


def _has_excess(frame: pl.DataFrame) -> Bools:
    if EXCESS not in frame.columns or frame[EXCESS].null_count() == frame.height:
        return np.zeros(frame.height, bool)
    return (to_text(frame[EXCESS]).fill_null("") != "").to_numpy()


def _time_of_day(seconds: NDArray[np.uint32]) -> NDArray[np.uint32]:
    day = np.uint32(DAY_S)
    return seconds - seconds // day * day  # NumPy divides several times as fast as it takes a rest


def _micro(degrees: Degrees) -> NDArray[np.int32]:
    return np.rint(degrees * MICRODEGREES).astype(np.int32)
