"""Judge the tally of the long pass: stop when too little is left, and say what is doubtful."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from commute.config.model import Records
from commute.errors import Doubt, InputError
from commute.people.windows import HOUR_S
from commute.reading.records.convert import Batch, Converter, take
from commute.reading.records.preview import Preview
from commute.reading.records.rows import is_filler
from commute.reading.records.tally import Tally
from commute.reading.records.time_checks import unreadable_times
from commute.reading.records.times import NO_TIME
from commute.reading.records.triggers import list_triggers
from commute.reading.values import to_text
from commute.support import limits
from commute.wording.words import Words

_WORTH_SAYING = 0.02  # a larger invalid share is a doubt
_MOST_HOURS_LOST = 0.5
ENOUGH_ROWS = 20  # to judge a file by
_EXCEL_ROWS = 1 << 20

ASSUMED_DATUM = Doubt("assumed_datum")
COARSE_POSITIONS = Doubt("coarse_positions")
_NO_TRIGGER = Doubt("no_trigger")
_EXCEL_FULL = Doubt("excel_full")
_REMEDIES = {
    "malformed": "Put quotes around values that hold the separator, such as decimal commas, and "
    "see that the header names every column.",
    "no_user": "Check records.columns.user.",
    "bad_time": "Check records.time_format. A stay must end after it starts, and within "
    f"{limits.STAY_DAYS} days.",
    "bad_position": "Check records.columns.lon and lat, and records.datum.",
    "unknown_cell": "Check that records.columns.cell and records.cells.columns.cell name the same "
    "parts, such as LAC and CI.",
}


class Input(NamedTuple):
    """A table, and how to read it."""

    table: Preview
    converter: Converter

    def trial(self) -> Batch:
        """Convert the sample."""
        return next(self.converter.convert(self.table.sample, self.table.name))

    def estimated_rows(self) -> int:
        """Estimate the internal rows, of which a stay makes several."""
        kind = self.trial().rows.kind if self.converter.layout.end else None
        if kind is None or not len(kind):
            return self.table.rows
        return round(self.table.rows / (1 - float(is_filler(kind).mean())))

    def is_naive(self, city: str) -> bool:
        """Tell whether times were taken to be on the city's clock for want of an offset."""
        clock, layout = self.converter.clock, self.converter.layout
        return clock.written_in == city and clock.is_naive(take(self.table.sample, layout.time))


def none_passive(inputs: Sequence[Input]) -> InputError:
    """Describe a trigger filter that keeps nothing."""
    seen = list_triggers(sampled_triggers(inputs))
    return InputError(
        f"{inputs[0].table.name}: the passive filter removes every record. The trigger column "
        f"holds {seen}. Set records.passive to the values that mark periodic updates, or to all."
    )


def sampled_triggers(inputs: Sequence[Input]) -> pl.Series:
    """Give the triggers of the samples."""
    columns = [to_text(table.sample[key]) for table, c in inputs for key in c.layout.trigger]
    return pl.concat([pl.Series(dtype=pl.String), *(column.rename("") for column in columns)])


def too_many_invalid(tally: Tally, inputs: Sequence[Input], of_what: str) -> InputError:
    """Describe the faults, with the remedy for the most common one."""
    shares = tally.invalid()
    worst = max(shares, key=shares.__getitem__)
    table, converter = max(inputs, key=lambda each: each.trial().tally.invalid().get(worst, 0))
    remedy = _REMEDIES[worst]
    if worst == "unknown_cell" and converter.cells:
        remedy = f"The cell table is {converter.cells.name}. {remedy}"
    times = take(table.sample, converter.layout.time)
    unread = pl.Series(converter.clock.seconds(times) == NO_TIME)
    if worst == "bad_time" and unread.sum() > table.sample.height / 100:
        remedy = unreadable_times(converter.clock, [column.filter(unread) for column in times])
    if sum(shares.values()) < 0.999:
        remedy += " To go on without them, raise records.max_invalid."
    named = [reason for reason in shares if shares[reason] >= 0.005 or reason == worst]
    faults = " and ".join(
        f"{shares[reason]:.1%} {Words().term('fault', reason)}" for reason in named
    )
    return InputError(f"{table.name}: of {of_what}, {faults}. {remedy}")


def check_pass(tally: Tally, inputs: Sequence[Input], records: Records) -> list[Doubt]:
    """Stop when too much of the whole was dropped, and otherwise give the doubts."""
    name = inputs[0].table.name
    if not tally.read:
        raise InputError(f"{name}: there are no records in it. Check records.path.")
    if tally.dropped.get("not_passive") == tally.read:
        raise none_passive(inputs)
    shares = tally.invalid()
    invalid = round(sum(shares.values()), 12)
    if invalid > records.max_invalid or invalid == 1:
        raise too_many_invalid(tally, inputs, "the records")
    if tally.read >= ENOUGH_ROWS:
        _check_times_of_day(tally, inputs[0])
    doubts = _check_hours_lost(tally.hours_lost(), name, chosen=bool(records.passive))
    if invalid > _WORTH_SAYING:
        doubts.append(_invalid_doubt(shares))
    if not records.passive and not all(c.layout.trigger for _, c in inputs):
        doubts.append(_NO_TRIGGER)
    if tally.read in (_EXCEL_ROWS - 1, _EXCEL_ROWS):
        doubts.append(_EXCEL_FULL)
    return doubts


def _check_times_of_day(tally: Tally, first: Input) -> None:
    """Stop at times that can all be read, but have lost a part."""
    name, two_columns = first.table.name, len(first.converter.layout.time) == 2
    if two_columns and 0 < tally.latest_s < 24 * 60:
        form = "%H" if tally.latest_s < 24 else "%H%M"
        raise InputError(
            f"{name}: read as hours, minutes and seconds, every time falls before 00:24. If the "
            f'times are shorter, set records.time_format, such as "%Y%m%d {form}".'
        )
    if not tally.latest_s:
        raise InputError(
            f"{name}: every time is midnight, so the column holds dates alone. Set "
            "records.columns.time to one with a time of day, or to [date, time]."
        )
    if (tally.earliest_s // HOUR_S, tally.latest_s // HOUR_S) == (1, 12):
        raise InputError(
            f"{name}: every time falls between 01:00 and 12:59, as on a 12-hour clock that has "
            "lost its AM and PM. Export the times again on a 24-hour clock."
        )


def _check_hours_lost(lost: float, name: str, *, chosen: bool) -> list[Doubt]:
    if lost <= _MOST_HOURS_LOST:
        return []
    fact = f"loses {lost:.0%} of the working hours in which people were seen"
    if not chosen:
        raise InputError(
            f"{name}: the passive filter {fact}, since a busy phone rarely sends a periodic "
            "update. Set `passive: all` under records, or list the triggers to keep there."
        )
    return [Doubt("passive_loses_hours", values={"lost": lost})]


def _invalid_doubt(shares: dict[str, float]) -> Doubt:
    faults = {f"fault.{reason}": f"{share:.1%}" for reason, share in shares.items()}
    return Doubt("invalid_records", values={"faults": faults})
