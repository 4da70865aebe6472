"""The series of the charts. Each function gives its chart in a list, empty with no figures."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from commute.outputs.content import scales
from commute.outputs.content.scales import Key
from commute.outputs.content.story import Story
from commute.wording.words import clock, count, plain

INK, PALE, NIGHT = "#1d5c8f", "#b4c2cf", "#27304a"
MOST_TICKS = 6
LONG_MIN = 60  # commutes from here on have a colour of their own


class Tick(NamedTuple):
    """A mark on the axis of values, which runs from the first to the last."""

    value: float
    text: str


class Bar(NamedTuple):
    """A bar, with the text under it, in its tooltip and above it. A hidden one has no height."""

    value: float
    tick: str
    tip: str
    colour: str = INK
    label: str = ""


class BarChart(NamedTuple):
    """Upright bars of equal width. If `on_edges`, a bar's tick stands at its left edge."""

    name: str
    title: str
    ticks: list[Tick]
    bars: list[Bar]
    keys: Sequence[Key] = ()
    note: str = ""
    on_edges: bool = False


class Dot(NamedTuple):
    """A figure of one series with its interval. If `is_cut`, that goes on beyond the axis."""

    series: int
    value: float
    low: float
    high: float
    is_cut: bool
    tip: str


class DotChart(NamedTuple):
    """A row of dots for each name, over a shaded band. `keys` are the series."""

    name: str
    title: str
    ticks: list[Tick]
    rows: list[tuple[str, list[Dot]]]
    band: tuple[float, float]
    keys: Sequence[Key]
    note: str


Chart = BarChart | DotChart


def axis(top: float) -> list[float]:
    """Give round, even ticks from zero to a number or just past it.

    >>> axis(870)
    [0.0, 200.0, 400.0, 600.0, 800.0, 1000.0]
    """
    step = scales.round_numbers(top / 3)[-1]
    return [step * i for i in range(math.ceil(top / step) + 1)]


def ratios(story: Story) -> list[Chart]:
    """Give both ratios of a few districts, with their intervals, over the balanced band."""
    zones, say = story.districts, story.say
    series = [zones.sheet[name] for name in ("ratio", "commuter_ratio")]
    listed = np.argsort(-series[0].values, kind="stable")[: series[0].known.sum()].tolist()
    if not listed or not zones.has_few:
        return []
    ticks = axis(max(np.nanmax([each.values for each in series]), story.high) * 1.1)

    def dot(number: int, row: int) -> Dot:
        figures = series[number]
        value = figures.values[row]
        low, high = (np.nan_to_num(end[row], nan=value) for end in figures.bounds)
        tip = say(
            "common.pair",
            name=figures.title,
            text=zones.sheet.with_interval(figures.column.name, row),
        )
        return Dot(number, value, low, min(high, ticks[-1]), high > ticks[-1], tip)

    rows = [
        (zones.names[row], [dot(n, row) for n, each in enumerate(series) if each.known[row]])
        for row in listed
    ]
    colours = (NIGHT, scales.WORK_COLOUR)
    keys = [
        Key(each.title, colour, size_px=9) for each, colour in zip(series, colours, strict=True)
    ]
    notes = [say("chart_note.ratios", **story.limits())]
    if any(dot.is_cut for _, dots in rows for dot in dots):
        notes.append(say("chart_note.cut"))
    marks, band = [Tick(tick, plain(tick)) for tick in ticks], (story.low, story.high)
    return [DotChart("ratios", say("chart.ratios"), marks, rows, band, keys, say.joined(notes))]


def bands(story: Story, name: str, table: pd.DataFrame | None, unit: str) -> list[Chart]:
    """Give the share of commuters in each band of distance (`km`) or of time (`min`)."""
    if table is None or table.empty:
        return []
    places = []
    for start, end in zip(table[f"from_{unit}"], table[f"to_{unit}"], strict=True):
        span = plain(start) + ("+" if pd.isna(end) else f"–{plain(end)}")
        colour = scales.WORK_COLOUR if unit == "min" and start >= LONG_MIN else INK
        places.append((plain(start), f"{span} {story.say.unit(unit)}", colour))
    return _shares(story, name, table, places, labelled=True)


def departures(story: Story) -> list[Chart]:
    """Give the share of commuters who leave home in each quarter hour, from first to last."""
    table = story.published.departures
    if table is None or not len(filled := np.flatnonzero(table["commuters"].fillna(0) > 0)):
        return []
    table = table.iloc[filled[0] : filled[-1] + 1]
    every_min = 60 * math.ceil(len(table) / 4 / MOST_TICKS)
    places = [
        ("" if start % every_min else clock(start), f"{clock(start)}–{clock(end)}", INK)
        for start, end in zip(table["from_min"], table["to_min"], strict=True)
    ]
    return _shares(story, "departures", table, places, labelled=False)


def _shares(
    story: Story, name: str, table: pd.DataFrame, places: list[tuple[str, str, str]], labelled: bool
) -> list[Chart]:
    say, sheet = story.say, story.sheet(table)
    shares = sheet["share"]
    if not np.nansum(shares.values):
        return []
    bars = [
        Bar(
            100 * float(np.nan_to_num(shares.values[row])),
            tick,
            f"{span} · {shares.texts[row]} · {sheet.phrase('commuters', row)}",
            colour,
            shares.texts[row] if labelled else "",
        )
        for row, (tick, span, colour) in enumerate(places)
    ]
    ticks = [Tick(tick, f"{plain(tick)}%") for tick in axis(max(bar.value for bar in bars) * 1.08)]
    notes = [say(f"chart_note.{name}"), "" if shares.known.all() else say("chart_note.hidden")]
    return [BarChart(name, say(f"chart.{name}"), ticks, bars, (), say.joined(notes), on_edges=True)]


def records(story: Story) -> list[Chart]:
    """Give the records by day and by hour of the day, if the study had records."""
    if "quality" not in story.summary:
        return []
    say, quality = story.say, story.summary["quality"]
    days = quality["days"]
    every = math.ceil(len(days) / MOST_TICKS)
    by_day = [
        Bar(
            day["records"],
            "" if number % every else day["date"][5:] if len(days) < 366 else day["date"][:7],
            f"{day['date']} · {count(day['records'])}",
            INK if day["working"] else PALE,
        )
        for number, day in enumerate(days)
    ]
    by_hour = [
        Bar(number, "" if hour % 4 else clock(60 * hour), f"{clock(60 * hour)} · {count(number)}")
        for hour, number in enumerate(quality["records_by_hour"])
    ]
    keys = [Key(say("chart.working_day"), INK), Key(say("chart.rest_day"), PALE)]
    gap = quality["median_gap_min"]
    note = "" if pd.isna(gap) else say("chart_note.gap", minutes=plain(round(gap, 1)))

    def chart(name: str, bars: list[Bar], keys: Sequence[Key], note: str) -> Chart:
        ticks = [Tick(tick, say.short(tick)) for tick in axis(max(3, *(b.value for b in bars)))]
        return BarChart(name, say(f"chart.{name}"), ticks, bars, keys, note)

    return [chart("days", by_day, keys, ""), chart("hours", by_hour, (), note)]
