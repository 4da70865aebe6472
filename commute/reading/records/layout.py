"""Decide which column holds what."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from commute.config.model import Records
from commute.errors import InputError
from commute.people.windows import DAY_S
from commute.reading.files.finding import FILE_NAME
from commute.reading.files.headers import plain
from commute.reading.finder import Finder
from commute.reading.positions import SHAPES
from commute.reading.records.preview import FILE, Preview
from commute.reading.records.roles import CELLS_WITH_AREA, STARTS, USUAL
from commute.reading.records.times import NO_TIME, Clock
from commute.reading.records.triggers import MOST_TRIGGERS, holds_passive, keeps_all
from commute.reading.values import to_numbers, to_text

Keys = tuple[str, ...]

ENOUGH_ROWS = 20  # to judge a column or a file by
_LONGEST_STUDY_S = 730 * DAY_S  # numbers that spread wider only look like times


@dataclass(frozen=True)
class Layout:
    """The columns of each role, by index. A role that is not used has none.

    `place` is a longitude and a latitude, or one column with both. A duration of 1 is `unit_s`.
    """

    user: Keys
    time: Keys
    end: Keys = ()
    duration: Keys = ()
    place: Keys = ()
    cell: Keys = ()
    trigger: Keys = ()
    unit_s: float = 1
    grouped: bool = False  # whether durations have thousands separators
    backwards: bool = False  # whether a duration ends at the row's time

    @property
    def of_stays(self) -> bool:
        return bool(self.end or self.duration)

    def roles(self) -> dict[str, Keys]:
        """Give the columns of the roles in use, under their keys in the config."""
        x, y = self.place[:1], self.place[1:]
        roles = {"user": self.user, "time": self.time, "end": self.end, "duration": self.duration}
        roles |= {"lon": x, "lat": y} if y else {"position": x}
        roles |= {"cell": self.cell, "trigger": self.trigger}
        return {role: keys for role, keys in roles.items() if keys}

    def used(self) -> list[str]:
        """List the columns to read."""
        return sorted({key for keys in self.roles().values() for key in keys}, key=int)

    def numbers(self) -> Keys:
        """List the columns that are quicker to read as floats."""
        return self.place if len(self.place) == 2 else ()


def as_keys(*indexes: int | None) -> Keys:
    """Name columns as a frame does."""
    return tuple(str(index) for index in indexes if index is not None)


def take(frame: pl.DataFrame, keys: Keys) -> list[pl.Series]:
    """Give the columns of one role."""
    return [frame[key] for key in keys]


def finder_of(table: Preview, records: Records) -> Finder:
    """Make the finder of a table's columns."""
    return Finder(table.header, table.name, "records.columns", USUAL, dict(records.columns))


def free_columns(table: Preview, used: Iterable[str]) -> list[int]:
    """List the stored columns that hold anything and are not in use."""
    keys = {*map(str, range(len(table.header.names)))} - {*used, *table.labels}
    return sorted(int(key) for key in keys if (to_text(table.sample[key]) != "").any())


def find_layout(table: Preview, records: Records, cell_header: str | None = None) -> Layout:
    """Take the columns that the config names, and guess the rest, save a stay's length.

    `cell_header` is what the cell table calls its key. Without a user column, `user` is empty.
    """
    finder, sample, given = finder_of(table, records), table.sample, records.columns
    if len(given.time) > 2 or len(given.end) > 2:
        raise InputError(
            f"{table.name}: records.columns.time and end take one column, or a date and a time."
        )
    user = as_keys(finder.find("user"))
    if not user and not table.header.named:
        raise finder.missing("user")
    if user and not given.user:
        _check_not_row_numbers(table, user[0])
    time = as_keys(*finder.named("time")) or _find_time(finder, table, user)
    layout = Layout(user, time)
    free = free_columns(table, layout.used())
    if records.cells:
        if cell_header and plain(cell_header) in (plain(table.header.names[i]) for i in free):
            finder = replace(finder, usual=USUAL | {"cell": [plain(cell_header)]})
        layout = replace(layout, cell=find_cell(finder))
    else:
        remedy = ", or records.cells if the records hold cells"
        layout = replace(layout, place=find_place(finder, sample, free, remedy))
    trigger = _find_trigger(finder, table, free_columns(table, layout.used()), records.passive)
    layout = replace(layout, trigger=trigger)
    if len(layout.used()) < sum(map(len, layout.roles().values())):
        raise InputError(f"{table.name}: one column has two roles. Check records.columns.")
    return layout


def find_cell(finder: Finder) -> Keys:
    """Find the cell, with its area code in front when that is a column of its own."""
    if named := finder.named("cell"):
        return as_keys(*named)
    cell = finder.need("cell")
    holds_area = plain(finder.header.names[cell]) in CELLS_WITH_AREA
    return as_keys(None if holds_area else finder.find("area", key="cell"), cell)


def find_place(finder: Finder, sample: pl.DataFrame, free: Sequence[int], remedy: str = "") -> Keys:
    """Find a longitude and a latitude, or else one column that holds both."""
    if finder.named("position") or any(finder.find(role) is None for role in ("lon", "lat")):
        shapes = (i for i in free if _mostly(sample[str(i)], SHAPES))
        if found := as_keys(finder.find("position")) or as_keys(next(shapes, None)):
            return found
    return as_keys(*(finder.need(role, remedy=remedy) for role in ("lon", "lat")))


def _mostly(values: pl.Series, pattern: str) -> bool:
    text = to_text(values).drop_nulls()
    return text.str.contains(pattern).sum() > len(text) / 2


def is_time_of_day(values: pl.Series, *, digits: bool = True) -> bool:
    """Tell times that lack a date. With `digits`, a number such as 61553 is one."""
    pattern = r"^\d\d?:\d\d" + r"|^\d{1,6}(\.0)?$" * digits
    return values.dtype in (pl.Time, pl.Duration) or _mostly(values, pattern)


def _find_time(finder: Finder, table: Preview, user: Keys) -> Keys:
    starts = replace(finder, usual={"time": [STARTS]}).candidates("time")
    time = as_keys(finder.find("time", starts if starts and finder.candidates("end") else None))
    if time and not is_time_of_day(table.sample[time[0]]):
        return time
    if time := as_keys(finder.find("date", key="time")) + time:
        return time
    # Under other headers, one column of times is the time, and of two the earlier is a start.
    free = free_columns(table, user) if table.header.named else []
    found = sorted((at, i) for i in free if (at := usual_time(table.sample[str(i)])))
    if len(found) > 2:  # the time of the export is the same on every row
        found = [(at, i) for at, i in found if table.sample[str(i)].n_unique() > 1]
    if len(found) not in (1, 2):
        raise finder.missing("time")
    return as_keys(found[0][1])


def usual_time(values: pl.Series) -> float | None:
    """Give the mean of a column of times in seconds, or None if it holds something else."""
    for day_first in (True, False):
        seconds = Clock("UTC", "UTC", day_first=day_first).seconds([values])
        seconds = seconds[seconds != NO_TIME]
        if len(seconds) > len(values) / 2:
            spread = np.ptp(np.quantile(seconds, [0.1, 0.9]))
            return float(seconds.mean()) if spread < _LONGEST_STUDY_S else None
    return None


def _find_trigger(finder: Finder, table: Preview, free: list[int], passive: Keys) -> Keys:
    """A trigger column with an unusual name is known by its values."""
    if named := finder.named("trigger"):
        return as_keys(*named)
    among = [*free, *map(int, table.labels)]
    few = [i for i in among if to_text(table.sample[str(i)]).n_unique() <= MOST_TRIGGERS]
    by_words = [i for i in few if holds_passive(table.sample[str(i)])]
    if keeps_all(passive):  # any will do, since it only serves commute times
        return as_keys(*(finder.candidates("trigger", few) or by_words)[:1])
    return as_keys(finder.find("trigger", few)) or as_keys(*by_words[:1])


def _check_not_row_numbers(table: Preview, key: str) -> None:
    name, sample = table.header.names[int(key)], table.sample
    if plain(name) not in USUAL["user"][-1].split() or sample.height < ENOUGH_ROWS:
        return
    rising = (to_numbers(sample[key]).diff() > 0).sum() > 0.8 * sample.height
    if rising and sample.select(FILE, key).n_unique() > 0.99 * sample.height:
        raise InputError(
            f'{table.name}: the column "{name}" differs on every row, so it seems to number the '
            f"rows. {table.header.listing()} Set records.columns.user to the one with people's ids."
        )


def check_named_after_people(tables: Sequence[Preview], layout: Layout, records: Records) -> None:
    """Ask for the user column, unless the files' names must be the ids.

    They must be when no column is left over, and the files cover the same days as people's do.
    """
    clock = Clock("UTC", "UTC", records.time_format, day_first=True)
    times = [t.sample.select(FILE, at=clock.seconds(take(t.sample, layout.time))) for t in tables]
    table, files = tables[0], [file for table in tables for file in table.files]
    spans = (
        pl.concat(times)
        .filter(pl.col("at") != NO_TIME)
        .group_by(FILE)
        .agg(first=pl.col("at").min(), last=pl.col("at").max())
        .sort("first")
    )
    together = (spans["first"] < spans["last"].cum_max().shift()).sum() >= spans.height / 2 > 0
    numbered = any(file.labels()[FILE_NAME].startswith("part-") for file in files)
    if free_columns(table, layout.used()) or numbered or not together:
        remedy = f', which may be "{FILE_NAME}" if each file holds one person'
        raise finder_of(table, records).missing("user", remedy if len(files) > 1 else "")
