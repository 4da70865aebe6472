"""Stop at the mistakes that the samples already show, before the long pass."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from commute.config.model import Records
from commute.errors import InputError
from commute.reading.files.delimited import EXCESS, check_decoded
from commute.reading.files.headers import NULLS
from commute.reading.positions import Degrees, check_positions, coordinates
from commute.reading.records import checks
from commute.reading.records.checks import Input
from commute.reading.records.convert import Converter
from commute.reading.records.layout import ENOUGH_ROWS, take
from commute.reading.records.preview import FILE, Preview
from commute.reading.records.rows import MICRODEGREES
from commute.reading.records.tally import Tally
from commute.reading.records.time_checks import unreadable_times
from commute.reading.records.times import NO_TIME
from commute.reading.records.triggers import holds_passive, keeps_all
from commute.reading.values import rounded_ids, to_text

_MOST_MERGED = 0.01  # of the ids
_HOPELESS = 0.9  # a sample is not the whole, so only so large an invalid share stops the run early


def check_samples(inputs: Sequence[Input], records: Records) -> tuple[Degrees, Degrees]:
    """Check every table's sample, and give the samples' positions."""
    for table, converter in inputs:
        _check_table(table, converter)
    trials = [each.trial() for each in inputs]
    tally = checks.as_used(sum((trial.tally for trial in trials), Tally()), records.passive)
    if sum(tally.invalid().values()) > max(_HOPELESS, records.max_invalid):
        raise checks.too_many_invalid(tally, inputs, "the first records")
    _check_triggers(inputs, records.passive)
    rows = [trial.rows for trial in trials]
    lon, lat = np.concatenate([(part.lon, part.lat) for part in rows], axis=1) / MICRODEGREES
    return lon, lat


def is_coarse(lon: Degrees, lat: Degrees) -> bool:
    """Tell positions that were rounded to two decimals, where chance cannot explain it."""
    hundredths = np.unique(lon + 1j * lat) * 100
    return len(hundredths) >= ENOUGH_ROWS and np.allclose(hundredths, hundredths.round(), 0)


def _check_table(table: Preview, converter: Converter) -> None:
    layout, sample = converter.layout, table.sample
    check_decoded(sample.select(layout.used()), table.name)
    if EXCESS in sample.columns:  # shifted fields say nothing about their columns
        sample = sample.filter(to_text(sample[EXCESS]).fill_null("") == "")
    _check_ids(sample[layout.user[0]], table)
    if layout.place:
        x, y = coordinates(take(sample, layout.place))
        check_positions(x, y, converter.datum, table.name, "records.columns")
    for role, keys in (("time", layout.time), ("end", layout.end)):
        if keys:
            _check_times(sample.select(*keys, FILE), converter, role)


def _check_ids(ids: pl.Series, table: Preview) -> None:
    """Stop at ids that have lost digits. Excel keeps 15, and can write the rest as zeros.

    That is harmless where the first 15 lie so far apart that hardly two people share them.
    """
    name, text = table.name, to_text(ids)
    long = text.filter(text.str.contains(r"^[1-9][0-9]{16,}$")).unique()
    if len(long) >= 5 and long.str.contains(r"^\d{15}0+$").all():
        apart = np.median(np.diff(long.str.head(15).cast(pl.Int64).sort()))
        if table.rows / table.sample.height > _MOST_MERGED * apart:  # the whole has more ids
            raise rounded_ids(name)
    if text.str.contains(r"^\+?\d+\*{3,}\d*$").sum() > len(text) / 2:
        raise InputError(
            f"{name}: the ids have digits masked by asterisks, so different people share one. "
            "Ask the supplier for hashed ids, or set records.columns.user to such a column."
        )


def _check_times(sample: pl.DataFrame, converter: Converter, role: str) -> None:
    """One file in another time format would otherwise pass as a few bad rows."""
    sample = sample.filter(~to_text(sample[:, -2]).is_in(NULLS))
    readable = converter.clock.seconds(sample.drop(FILE).get_columns()) != NO_TIME
    if readable.all():
        return
    files = sample.select(FILE, ok=readable).group_by(FILE).agg(pl.len(), pl.col("ok").any())
    lost = files.filter(~pl.col("ok"), pl.col("len") >= ENOUGH_ROWS)[FILE].sort()
    if len(lost):
        times = sample.filter(pl.col(FILE) == lost[0]).drop(FILE).get_columns()
        cause = unreadable_times(converter.clock, times, role)
        raise InputError(f"{lost[0]}: no {role} can be read. {cause}")


def _check_triggers(inputs: Sequence[Input], passive: tuple[str, ...]) -> None:
    if not passive or keeps_all(passive):
        return
    if any(converter.layout.trigger for _, converter in inputs):
        triggers = checks.sampled_triggers(inputs)
        if not holds_passive(triggers, passive) and triggers.n_unique() > 1:  # or else sorted
            raise checks.none_passive(inputs)
    else:
        table = inputs[0].table
        raise InputError(
            f"{table.name}: records.passive is set, but there is no trigger column. "
            f"{table.header.listing()} Set records.columns.trigger."
        )
