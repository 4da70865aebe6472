"""The report's charts, as inline SVG, whose text takes the browser's own fonts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from commute.outputs.html import scales
from commute.outputs.html.story import RATIOS, Story
from commute.outputs.html.tables import listed_zones
from commute.outputs.html.views import Key
from commute.wording.words import count, plain, share

WIDTH, HEIGHT = 440, 220
LEFT, TOP, BOTTOM = 46, 16, 196
INK, PALE, NIGHT = "#1d5c8f", "#b4c2cf", "#27304a"
ROW_PX = 24
MOST_TICKS = 6


class Chart(NamedTuple):
    """A finished chart."""

    title: str
    svg: Markup
    keys: Sequence[Key] = ()
    note: str = ""


class Bar(NamedTuple):
    """A bar, with the text under it, in its tooltip and above it."""

    value: float
    tick: str
    tip: str
    colour: str = INK
    label: str = ""


def all_charts(story: Story) -> list[Chart]:
    """Give the charts for which the study has figures."""
    charts = [_ratios(story), _distance_bands(story)]
    if "quality" in story.summary:
        charts += [_records_by_day(story), _records_by_hour(story)]
    return [chart for chart in charts if chart]


def _text(x: float, y: float, text: str, anchor: str = "middle") -> Markup:
    return Markup(f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>')


def _line(x1: float, y1: float, x2: float, y2: float, colour: str = "#e1e5ea") -> Markup:
    return Markup(f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>')


def _box(x: float, y: float, width: float, height: float, colour: str, tip: str) -> Markup:
    size = f'x="{x:.1f}" y="{y:.1f}" width="{width:.2f}" height="{height:.1f}"'
    return Markup(f'<rect {size} fill="{colour}"><title>{escape(tip)}</title></rect>')


def _svg(parts: list[Markup], height: float) -> Markup:
    return Markup('<svg viewBox="0 0 {} {}">{}</svg>').format(WIDTH, height, Markup().join(parts))


def _axis(top: float) -> list[float]:
    """Give round, even ticks from zero to a number or just past it.

    >>> _axis(870)
    [0.0, 200.0, 400.0, 600.0, 800.0, 1000.0]
    """
    step = scales.round_numbers(top / 3)[-1]
    return [step * i for i in range(math.ceil(top / step) + 1)]


def _short(value: float, language: str) -> str:
    units = {1e8: "亿", 1e4: "万"} if language == "zh" else {1e9: "bn", 1e6: "M", 1e3: "k"}
    size = next((size for size in units if value >= size), None)
    return plain(value / size) + units[size] if size else plain(value)


def _bars(story: Story, bars: list[Bar], unit: str = "") -> Markup:
    ticks = _axis(max([2.0, *(bar.value for bar in bars)]))
    scale, slot = (BOTTOM - TOP) / ticks[-1], (WIDTH - LEFT - 8) / len(bars)
    parts = []
    for tick in ticks:
        y = BOTTOM - tick * scale
        name = _short(tick, story.say.language) + unit
        parts += [_line(LEFT, y, WIDTH - 8, y), _text(LEFT - 6, y + 4, name, "end")]
    for number, bar in enumerate(bars):
        x, height = LEFT + number * slot, bar.value * scale
        parts.append(_box(x + 0.1 * slot, BOTTOM - height, 0.8 * slot, height, bar.colour, bar.tip))
        for y, text in ((BOTTOM + 16, bar.tick), (BOTTOM - height - 4, bar.label)):
            parts += [_text(x + slot / 2, y, text)] if text else []
    return _svg(parts, HEIGHT)


def _ratios(story: Story) -> Chart | None:
    """Draw both ratios of each zone with their intervals, over the band that is balanced."""
    zones = [zone for zone in listed_zones(story) if np.isfinite(story.numbers("ratio")[zone])]
    if not zones or not story.has_few_zones:
        return None
    highest = np.nanmax([story.numbers(f"{prefix}ratio") for prefix in RATIOS])
    ticks = _axis(max(highest, story.high) * 1.15)
    left, bottom = 104, 6 + ROW_PX * len(zones)

    def x_of(ratio: float) -> float:
        return left + min(ratio / ticks[-1], 1) * (WIDTH - left - 14)

    band = x_of(story.high) - x_of(story.low)
    parts = [_box(x_of(story.low), 0, band, bottom, "#f3ecd4", story.say("flag.balanced"))]
    for tick in ticks:
        parts += [
            _line(x_of(tick), 0, x_of(tick), bottom),
            _text(x_of(tick), bottom + 16, plain(tick)),
        ]
    keys = []
    for prefix, colour, shift in zip(RATIOS, (NIGHT, scales.WORK_COLOUR), (-4, 4), strict=True):
        keys.append(Key(story.say(f"column.{prefix}ratio_long"), colour, size_px=9))
        columns = [story.numbers(f"{prefix}ratio{end}")[zones] for end in ("", "_low", "_high")]
        for row, (zone, ratio, low, high) in enumerate(zip(zones, *columns, strict=True)):
            y, tip = 3 + ROW_PX * (row + 0.5) + shift, story.written(f"{prefix}ratio")[zone]
            if np.isfinite(low + high):
                parts.append(_line(x_of(low), y, x_of(high), y, colour))
            if np.isfinite(ratio):
                parts.append(_box(x_of(ratio) - 3, y - 3, 6, 6, colour, tip))
    for row, zone in enumerate(zones):
        parts.append(_text(left - 8, 7 + ROW_PX * (row + 0.5), _cut(story.names[zone]), "end"))
    note = story.say("chart.ratios_note", **story.limits())
    return Chart(story.say("chart.ratios"), _svg(parts, bottom + 24), keys, note)


def _cut(name: str) -> str:
    most = 14 if name.isascii() else 8
    return name if len(name) <= most else name[: most - 1] + "…"


def _distance_bands(story: Story) -> Chart | None:
    bands = story.published.distance_bands
    if bands is None:
        return None
    people = bands["commuters"].to_numpy(float, na_value=0)
    total = people.sum()
    if not total:
        return None
    bars = []
    for start, end, number in zip(bands["from_km"], bands["to_km"], people, strict=True):
        name = f"{plain(start)}+" if pd.isna(end) else f"{plain(start)}–{plain(end)}"
        tip = f"{name} km: {count(number)}"
        bars.append(Bar(100 * number / total, name, tip, label=share(number / total)))
    note = story.say("chart.bands_note")
    return Chart(story.say("chart.bands"), _bars(story, bars, "%"), note=note)


def _records_by_day(story: Story) -> Chart:
    days = story.summary["quality"]["days"]
    every = math.ceil(len(days) / MOST_TICKS)
    bars = [
        Bar(
            day["records"],
            "" if number % every else day["date"][5:] if len(days) < 366 else day["date"][:7],
            f"{day['date']}: {count(day['records'])}",
            INK if day["working"] else PALE,
        )
        for number, day in enumerate(days)
    ]
    keys = [Key(story.say("chart.working_day"), INK), Key(story.say("chart.rest_day"), PALE)]
    return Chart(story.say("chart.days"), _bars(story, bars), keys)


def _records_by_hour(story: Story) -> Chart:
    quality = story.summary["quality"]
    bars = [
        Bar(records, "" if hour % 3 else f"{hour:02}:00", f"{hour:02}:00: {count(records)}")
        for hour, records in enumerate(quality["records_by_hour"])
    ]
    gap = quality["median_gap_min"]
    note = "" if pd.isna(gap) else story.say("chart.gap", minutes=plain(round(gap, 1)))
    return Chart(story.say("chart.hours"), _bars(story, bars), note=note)
