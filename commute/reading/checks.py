"""Judge the tally of the long pass: stop when too little is left, and say what is doubtful."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from commute import limits
from commute.config import Records
from commute.errors import Doubt, InputError
from commute.reading.convert import Batch, Converter, take
from commute.reading.survey import Table
from commute.reading.tally import Tally
from commute.reading.time_checks import unreadable_times
from commute.reading.times import NO_TIME
from commute.reading.triggers import list_triggers
from commute.reading.values import to_text

_WORTH_SAYING = 0.02  # a larger invalid share is a doubt
_MOST_HOURS_LOST = 0.5
ENOUGH_ROWS = 20  # to judge a file by
_EXCEL_ROWS = 1 << 20

ASSUMED_DATUM = Doubt(
    "The coordinates were taken to be WGS-84. In mainland China they are often GCJ-02, about "
    "500 m away: set records.datum.",
    "坐标按 WGS-84 处理。中国大陆的数据常为 GCJ-02，两者相差约 500 米，请设置 records.datum。",
)
_NO_TRIGGER = Doubt(
    "Records with no trigger column were all used, those caused by calls and data use included.",
    "记录中没有触发类型列，因此使用了全部记录，包括通话和上网产生的记录。",
)
_EXCEL_FULL = Doubt(
    "The records fill exactly one Excel sheet, so Excel may have cut off the rest.",
    "记录数恰好等于 Excel 工作表的行数上限，其余记录可能已被 Excel 截断。",
)
_FAULTS = {
    "malformed": ("have more fields than the header", "字段多于表头"),
    "no_user": ("have no id", "缺少用户标识"),
    "bad_time": ("have no readable time", "时间无法识别"),
    "bad_position": ("have no valid position", "坐标无效"),
    "unknown_cell": ("have a cell that is not in the cell table", "小区不在基站表中"),
}
_REMEDIES = {
    "malformed": "Put quotes around values that hold the separator, such as decimal commas.",
    "no_user": "Check records.columns.user.",
    "bad_time": "Check records.time_format. A stay must end after it starts, and within "
    f"{limits.STAY_DAYS} days.",
    "bad_position": "Check records.columns.lon and lat, and records.datum.",
    "unknown_cell": "Check records.cells, and that records.columns.cell has the same parts.",
}


class Input(NamedTuple):
    """A table, and how to read it."""

    table: Table
    converter: Converter

    def trial(self) -> Batch:
        """Convert the sample."""
        return next(self.converter.convert(self.table.sample, self.table.name))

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
    times = take(table.sample, converter.layout.time)
    unread = pl.Series(converter.clock.seconds(times) == NO_TIME)
    if worst == "bad_time" and unread.sum() > table.sample.height / 100:
        remedy = unreadable_times(converter.clock, [column.filter(unread) for column in times])
    if sum(shares.values()) < 0.999:
        remedy += " To go on without them, raise records.max_invalid."
    named = [reason for reason in shares if shares[reason] >= 0.005 or reason == worst]
    faults = " and ".join(f"{shares[reason]:.1%} {_FAULTS[reason][0]}" for reason in named)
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
    if 0 < tally.latest_s < 24 * 60 and tally.read >= ENOUGH_ROWS and not records.time_format:
        raise InputError(
            f"{name}: read as hours, minutes and seconds, every time falls before 00:24. If the "
            'times have no seconds, set records.time_format, such as "%Y%m%d %H%M".'
        )
    doubts = _check_hours_lost(tally.hours_lost(), name, chosen=bool(records.passive))
    if invalid > _WORTH_SAYING:
        doubts.append(_invalid_doubt(shares))
    if not records.passive and not all(c.layout.trigger for _, c in inputs):
        doubts.append(_NO_TRIGGER)
    if tally.read in (_EXCEL_ROWS - 1, _EXCEL_ROWS):
        doubts.append(_EXCEL_FULL)
    return doubts


def _check_hours_lost(lost: float, name: str, *, chosen: bool) -> list[Doubt]:
    if lost <= _MOST_HOURS_LOST:
        return []
    fact = f"loses {lost:.0%} of the working hours in which people were seen"
    if not chosen:
        raise InputError(
            f"{name}: the passive filter {fact}, since a busy phone rarely sends a periodic "
            "update. Set `passive: all` under records, or list the triggers to keep there."
        )
    en = f"The passive filter {fact}, so workplaces may be missed. Consider `passive: all`."
    zh = (
        f"只保留被动记录会丢失 {lost:.0%} 的工作时段观测，可能漏判工作地。可考虑设置 passive: all。"
    )
    return [Doubt(en, zh)]


def _invalid_doubt(shares: dict[str, float]) -> Doubt:
    en = ", ".join(f"{share:.1%} {_FAULTS[reason][0]}" for reason, share in shares.items())
    zh = "，".join(f"{share:.1%} {_FAULTS[reason][1]}" for reason, share in shares.items())
    return Doubt(f"Invalid records were dropped: {en}.", f"已剔除无效记录：{zh}。")
