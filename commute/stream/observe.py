"""From the spill to what the records say of each person."""

from collections import Counter
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import pandas as pd

from commute.config.model import CalendarSettings, Period, Windows
from commute.errors import Doubt, InputError
from commute.people.anchors.find import warm_up
from commute.people.anchors.settle import settle
from commute.people.calendar import Calendar, working_days
from commute.people.observed import Observed
from commute.people.table import keys_of
from commute.people.trips.estimate import add_times
from commute.people.windows import date_of, day_number
from commute.quality.coverage import coverage
from commute.quality.dates import check_no_long_break, name_days, span_of
from commute.quality.outages import find_outages
from commute.quality.positions import drop_false_positions, position_doubts
from commute.quality.rhythm import check_rhythm, check_shifts
from commute.quality.rotation import check_ids_last
from commute.quality.summary import describe_records
from commute.quality.twins import twin_doubts
from commute.reading.records.rows import MICRODEGREES
from commute.stream.buckets import Bucket, plan_buckets
from commute.stream.first_pass import FirstPass
from commute.stream.reduce import Flaws, Reduced, reduce_bucket
from commute.stream.spill import Ids
from commute.stream.survey import Survey, survey
from commute.support.arrays import Ints
from commute.support.memory import return_freed_memory
from commute.support.progress import Progress

Table = TypeVar("Table")


def observe(
    first_pass: FirstPass,
    *,
    timezone: str,
    holidays: CalendarSettings,
    windows: Windows,
    daily: bool,
    progress: Progress,
) -> Observed:
    """Finish the pass, and turn its buckets into people, with their `daily` anchors if asked."""
    working_days(0, 1, timezone, holidays)  # an unknown country shows now
    if first_pass.workers.local:
        warm_up()
    spill = first_pass.finish()
    days, date_doubts = span_of(spill.rows_by_day)
    buckets = plan_buckets(spill)
    [surveyed] = first_pass.workers.map(survey, [buckets], days)
    if first_pass.source.naive_times:
        check_rhythm(surveyed.trips_by_hour, timezone)
    calendar, calendar_doubts = _calendar(
        surveyed, days, first_pass.period, timezone, holidays, windows
    )
    outages, silent_places = find_outages(surveyed.people_by_square, calendar)
    flaws = Flaws(surveyed.default_positions, outages, surveyed.probes, surveyed.network)

    reduced = _reduce(first_pass, buckets, calendar, flaws, windows, daily, progress)
    check_ids_last(reduced.counts, _joined(reduced.commutes, pd.concat), calendar)
    people, anchor_doubts = settle(_joined(reduced.people, pd.concat), calendar)
    if first_pass.source.naive_times:
        check_shifts(people["status"], timezone)
    people, time_doubts = add_times(
        people, _joined(reduced.trips, np.concatenate), surveyed.network
    )
    dropped = Counter(spill.tally.dropped) + spill.filtered + reduced.dropped
    work, sleep = windows.work, windows.sleep
    doubts = spill.doubts + date_doubts + calendar_doubts + anchor_doubts + time_doubts
    doubts += position_doubts(dropped, reduced.counts.records_by_day.sum())
    doubts += twin_doubts(reduced.has_twin)
    return Observed(
        people.assign(key=keys_of(people.index.to_numpy())),
        describe_records(spill.tally.read, dropped, reduced.counts, calendar, work, sleep),
        reduced.presence.table(),
        pd.concat(reduced.daily_anchors, ignore_index=True) if reduced.daily_anchors else None,
        _ids_of(people, spill.ids),
        first_pass.source.simulated,
        _sample_doubts(first_pass.share) + doubts,
        silent_places,
    )


def collect_records(first_pass: FirstPass) -> pd.DataFrame:
    """Finish the pass, and load its records: `user` (a number), `time`, `lon` and `lat`."""
    spill = first_pass.finish()
    days, _ = span_of(spill.rows_by_day)
    buckets = plan_buckets(spill)
    [surveyed] = first_pass.workers.map(survey, [buckets], days)
    parts = first_pass.workers.map(_records_of, buckets, days, surveyed.default_positions)
    records = pd.concat(parts, ignore_index=True)
    return records.assign(user=pd.factorize(records["user"])[0])


def _records_of(bucket: Bucket, days: range, default_positions: Ints) -> pd.DataFrame:
    tracks, every, _ = bucket.tracks(days)
    tracks, _, _ = drop_false_positions(tracks, every, default_positions)
    return pd.DataFrame(
        {
            "user": np.repeat(tracks.user, np.diff(tracks.starts)),
            "time": tracks.seconds.astype("datetime64[s]"),
            "lon": tracks.lon / MICRODEGREES,
            "lat": tracks.lat / MICRODEGREES,
        }
    )


def _calendar(
    surveyed: Survey,
    days: range,
    period: Period,
    timezone: str,
    holidays: CalendarSettings,
    windows: Windows,
) -> tuple[Calendar, list[Doubt]]:
    working, doubts = working_days(days.start, len(days), timezone, holidays)
    excluded = [day_number(date) for date in period.exclude]
    covered, gaps = coverage(surveyed.people_by_hour, working, days, excluded)
    held = [day for day, hours in zip(days, covered, strict=True) if hours.any()]
    if not held:
        raise InputError("The records are too few and too scattered to cover any day.")
    check_no_long_break(held)
    if not any(working[day - days.start] for day in held):
        raise InputError(
            f"The records hold no working day: they cover {name_days(held)}, and the calendar has "
            "only weekends and public holidays there. To study them as working days, set "
            f"calendar: {{workdays: [{', '.join(str(date_of(day)) for day in held[:10])}]}}"
        )
    if (date := windows.peak_date) and day_number(date) not in held:
        raise InputError(
            f"windows.peak_date is {date}, which has no records. Choose from {name_days(held)}."
        )
    return Calendar(days.start, working, covered), doubts + gaps


def _reduce(
    first_pass: FirstPass,
    buckets: list[Bucket],
    calendar: Calendar,
    flaws: Flaws,
    windows: Windows,
    daily: bool,
    progress: Progress,
) -> Reduced:
    advance = progress("Finding homes and workplaces", sum(bucket.size for bucket in buckets))
    parts = first_pass.workers.map(reduce_bucket, buckets, calendar, flaws, windows, daily)
    total = next(parts)
    advance(buckets[0].size)
    for bucket, part in zip(buckets[1:], parts, strict=True):
        total.add(part)
        advance(bucket.size)
    return total


def _joined(parts: list[Table], join: Callable[[list[Table]], Table]) -> Table:
    """Join the buckets' tables and let go of them, so that nobody is in memory twice."""
    return_freed_memory()
    whole = join(parts)
    parts.clear()
    return_freed_memory()
    return whole


def _ids_of(people: pd.DataFrame, ids: Ids) -> pd.Series | None:
    if not ids.frames:
        return None
    return ids.distinct().to_pandas().set_index("user")["user_id"].reindex(people.index)


def _sample_doubts(share: float) -> list[Doubt]:
    if share == 1:
        return []
    percent = f"{share * 100:g}%"
    return [Doubt("trial", values={"percent": percent})]
