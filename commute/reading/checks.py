"""Judge the records: their samples before the long pass, and its tally afterwards."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from commute.config import Records
from commute.errors import Doubt, InputError
from commute.reading.convert import Converter, take
from commute.reading.positions import check_positions
from commute.reading.survey import FILE, Table
from commute.reading.tally import Tally
from commute.reading.time_checks import unreadable_times
from commute.reading.times import NO_TIME
from commute.reading.triggers import keeps_all, list_triggers, passive_values
from commute.reading.values import rounded_ids, to_text

_HOPELESS = 0.9  # a sample with a larger invalid share stops the run at once
_WORTH_SAYING = 0.02  # a larger invalid share is a doubt
_MOST_HOURS_LOST = 0.5
_ENOUGH_ROWS = 20  # to judge one file among several by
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
    "bad_position": "Check records.columns.lon and lat, and records.datum.",
    "unknown_cell": "Check records.cells, and that records.columns.cell has the same parts.",
}


class Input(NamedTuple):
    table: Table
    converter: Converter


def check_samples(
    inputs: Sequence[Input], records: Records
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Stop at what the samples already show, and give their positions in microdegrees."""
    lon, lat, tally = [], [], Tally()
    for table, converter in inputs:
        layout = converter.layout
        _check_ids(table.sample[layout.user[0]], table.name)
        if layout.lon:
            x, y = take(table.sample, layout.lon + layout.lat)
            check_positions(x, y, converter.datum, table.name, "records.columns")
        unfiltered = replace(converter, layout=replace(layout, trigger=(), end=()), keep_ids=False)
        batch = next(unfiltered.convert(table.sample, table.name))
        if "bad_time" in batch.tally.dropped:
            _check_each_file(table, converter)
        lon.append(batch.rows.lon)
        lat.append(batch.rows.lat)
        tally += batch.tally
    _check_triggers(inputs, records.passive)
    if (tally.read and not any(map(len, lon))) or _passive_share_invalid(inputs) > max(
        _HOPELESS, records.max_invalid
    ):
        raise _too_many(tally, inputs, "of the first records")
    return np.concatenate(lon), np.concatenate(lat)


def _passive_share_invalid(inputs: Sequence[Input]) -> float:
    tallies = (next(c.convert(table.sample, table.name)).tally for table, c in inputs)
    return sum(sum(tallies, Tally()).invalid().values())


def _check_ids(ids: pl.Series, name: str) -> None:
    """Excel keeps 15 digits of a number, and can write the rest as zeros."""
    text = to_text(ids)
    long = text.filter(text.str.contains(r"^[1-9]\d{16,}$")).unique()
    if len(long) >= 5 and long.str.contains(r"^\d{15}0+$").all():
        raise rounded_ids(name)


def _check_each_file(table: Table, converter: Converter) -> None:
    """One file in another time format would otherwise pass as a few bad rows."""
    sample = table.sample.filter(pl.col(converter.layout.time[-1]).is_not_null())
    readable = converter.clock.seconds(take(sample, converter.layout.time)) != NO_TIME
    files = sample.select(FILE, ok=readable).group_by(FILE).agg(pl.len(), pl.col("ok").any())
    lost = files.filter(~pl.col("ok"), pl.col("len") >= _ENOUGH_ROWS)[FILE].min()
    if lost is not None:
        times = take(sample.filter(pl.col(FILE) == lost), converter.layout.time)
        if not _has_excess(sample):
            raise InputError(
                f"{lost!s}: no time can be read. {unreadable_times(converter.clock, times)}"
            )


def _has_excess(sample: pl.DataFrame) -> bool:
    return "excess" in sample.columns and sample["excess"].null_count() < sample.height / 2


def sampled_triggers(inputs: Sequence[Input]) -> pl.Series | None:
    """Give the samples' triggers, or None when no table is filtered."""
    columns = [to_text(table.sample[key]) for table, c in inputs for key in c.layout.trigger]
    return pl.concat([column.rename("") for column in columns]) if columns else None


def _check_triggers(inputs: Sequence[Input], passive: Sequence[str]) -> None:
    triggers = sampled_triggers(inputs)
    if triggers is None:
        if passive and not keeps_all(passive):
            table = inputs[0].table
            raise InputError(
                f"{table.name}: records.passive is set, but there is no trigger column. "
                f"{table.header.listing()} Set records.columns.trigger."
            )
    elif passive_values(triggers, passive).is_empty():
        # A sample with one value may come from records sorted by trigger.
        if not passive or triggers.n_unique() > 1:
            raise _none_passive(inputs)


def _none_passive(inputs: Sequence[Input]) -> InputError:
    triggers = sampled_triggers(inputs)
    seen = f" The trigger column holds {list_triggers(triggers)}." if triggers is not None else ""
    return InputError(
        f"{inputs[0].table.name}: the passive filter removes every record.{seen} Set "
        "records.passive to the values that mark periodic updates, or to all."
    )


def _too_many(tally: Tally, inputs: Sequence[Input], of_what: str) -> InputError:
    shares = tally.invalid()
    worst = max(shares, key=shares.__getitem__)
    table, converter = max(
        inputs,
        key=lambda i: (
            next(i.converter.convert(i.table.sample, i.table.name)).tally.invalid().get(worst, 0)
        ),
    )
    times = take(table.sample, converter.layout.time)
    unread = pl.Series(converter.clock.seconds(times) == NO_TIME)
    remedy = _REMEDIES.get(worst) or (
        unreadable_times(converter.clock, [column.filter(unread) for column in times])
        if unread.any()
        else "Check records.time_format, and for stays that each ends after it starts."
    )
    parts = " and ".join(
        f"{share:.0%} {_FAULTS[reason][0]}"
        for reason, share in shares.items()
        if share >= 0.005 or reason == worst
    )
    leave = (
        "" if sum(shares.values()) > 0.999 else " To go on without them, raise records.max_invalid."
    )
    return InputError(f"{table.name}: {of_what}, {parts}. {remedy}{leave}")


def check_pass(tally: Tally, inputs: Sequence[Input], records: Records) -> list[Doubt]:
    """Stop when too much of the whole was dropped, and otherwise give the doubts."""
    name = inputs[0].table.name
    if not tally.read:
        raise InputError(f"{name}: there are no records in it. Check records.path.")
    if tally.dropped.get("not_passive") == tally.read:
        raise _none_passive(inputs)
    shares = tally.invalid()
    invalid = round(sum(shares.values()), 12)
    if invalid > records.max_invalid or invalid == 1:
        raise _too_many(tally, inputs, "of the records")
    if 0 < tally.latest_s < 24 * 60 and tally.read >= _ENOUGH_ROWS and not records.time_format:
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
    fact = f"Keeping passive records alone loses {lost:.0%} of the working hours in which people were seen"
    if not chosen:
        raise InputError(
            f"{name}: {fact.lower()}, since a busy phone rarely sends a periodic update. Set "
            "`passive: all` under records, or list the triggers to keep in records.passive."
        )
    zh = (
        f"只保留被动记录会丢失 {lost:.0%} 的工作时段观测，可能漏判工作地。可考虑设置 passive: all。"
    )
    return [Doubt(f"{fact}, so workplaces may be missed. Consider `passive: all`.", zh)]


def _invalid_doubt(shares: dict[str, float]) -> Doubt:
    en = ", ".join(f"{share:.1%} {_FAULTS[reason][0]}" for reason, share in shares.items())
    zh = "，".join(f"{share:.1%} {_FAULTS[reason][1]}" for reason, share in shares.items())
    return Doubt(f"Invalid records were dropped: {en}.", f"已剔除无效记录：{zh}。")
