"""Judge the tally of the long pass: stop when too little is left, and say what is doubtful."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from commute.config.model import Records
from commute.errors import Doubt, Gravity, InputError
from commute.people.windows import HOUR_S
from commute.reading.records.convert import Batch, Converter
from commute.reading.records.layout import ENOUGH_ROWS, take
from commute.reading.records.preview import Preview
from commute.reading.records.rows import is_filler
from commute.reading.records.tally import Tally
from commute.reading.records.time_checks import unreadable_times
from commute.reading.records.times import NO_TIME
from commute.reading.records.triggers import keeps_all, list_triggers
from commute.reading.values import to_text
from commute.support import limits
from commute.wording.words import Words

_WORTH_SAYING = 0.02  # a larger invalid share is a doubt
_BIASING = 0.05  # and a larger one than this may bias the figures
_MOST_HOURS_LOST = 0.5
_EXCEL_ROWS = 1 << 20

_REMEDIES = {
    "malformed": "Put quotes around values that hold the separator, such as decimal commas, and "
    "see that the header names every column.",
    "no_user": "Check records.columns.user.",
    "bad_time": "Check records.time_format. A stay must end after it starts, and within "
    f"{limits.STAY_DAYS} days.",
    "bad_position": "Check records.columns.lon and lat (or position), and records.datum.",
    "unknown_cell": "Check that records.columns.cell and records.cells.columns.cell name the same "
    "parts, such as LAC and CI.",
}


class Verdict(NamedTuple):
    """What the whole pass showed. With `use_all`, anchors rest on records of every kind."""

    tally: Tally
    use_all: bool
    doubts: list[Doubt]


class Input(NamedTuple):
    """A table, and how to read it."""

    table: Preview
    converter: Converter

    def trial(self) -> Batch:
        """Convert the sample."""
        return next(self.converter.convert(self.table.sample, self.table.name))

    def estimated_rows(self) -> int:
        """Estimate the internal rows, of which a stay makes several."""
        kind = self.trial().rows.kind if self.converter.layout.of_stays else None
        if kind is None or not len(kind):
            return self.table.rows
        return round(self.table.rows / (1 - float(is_filler(kind).mean())))

    def is_naive(self, city: str) -> bool:
        """Tell whether the zone of the times was assumed, for want of an offset."""
        clock, layout = self.converter.clock, self.converter.layout
        assumed = clock.written_in == city or self.table.zone
        return bool(assumed) and clock.is_naive(take(self.table.sample, layout.time))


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


def _uses_all(tally: Tally, passive: Sequence[str]) -> bool:
    """Tell whether to use every record: when asked to, or when passive ones leave the day bare."""
    if passive:
        return keeps_all(passive)
    return not tally.has_passive() or tally.hours_lost() > _MOST_HOURS_LOST


def as_used(tally: Tally, passive: Sequence[str]) -> Tally:
    """Give the tally of the records that the study uses."""
    return tally.of_all() if _uses_all(tally, passive) else tally


def check_pass(tally: Tally, inputs: Sequence[Input], records: Records) -> Verdict:
    """Stop when too much of the whole was dropped, and otherwise settle which records to use."""
    if not tally.read:
        raise InputError(f"{inputs[0].table.name}: there are no records in it. Check records.path.")
    use_all, used = _uses_all(tally, records.passive), as_used(tally, records.passive)
    if not used.has_passive():
        raise none_passive(inputs)
    shares = used.invalid()
    invalid = round(sum(shares.values()), 12)
    if invalid > records.max_invalid or invalid == 1:
        raise too_many_invalid(used, inputs, "the records")
    if tally.read >= ENOUGH_ROWS:
        _check_times_of_day(tally, inputs[0])
    doubts = list(_trigger_doubts(tally, inputs, records.passive))
    if invalid > _WORTH_SAYING:
        faults = {f"fault.{reason}": f"{share:.1%}" for reason, share in shares.items()}
        gravity = Gravity.CAUTION if invalid > _BIASING else Gravity.NOTE
        doubts.append(Doubt("invalid_records", gravity, {"faults": faults}))
    if tally.read in (_EXCEL_ROWS - 1, _EXCEL_ROWS):
        doubts.append(Doubt("excel_full", Gravity.GRAVE))
    return Verdict(used, use_all, doubts)


def _trigger_doubts(
    tally: Tally, inputs: Sequence[Input], passive: Sequence[str]
) -> Iterator[Doubt]:
    lost = round(tally.hours_lost(), 2)
    if passive:
        if tally.hours_lost() > _MOST_HOURS_LOST and not keeps_all(passive):
            yield Doubt("passive_loses_hours", Gravity.GRAVE, {"lost": lost})
    elif not tally.has_passive():
        yield Doubt("no_passive", Gravity.NOTE)
    elif _uses_all(tally, passive):
        yield Doubt("few_passive", Gravity.NOTE, {"lost": lost})
    elif not all(c.layout.trigger or c.layout.of_stays for _, c in inputs):
        yield Doubt("no_trigger", Gravity.NOTE)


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
