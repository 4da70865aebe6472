"""The body of a report: for each topic its findings, charts and short tables."""

from typing import NamedTuple

import numpy as np

from commute.outputs.content import charts
from commute.outputs.content.findings import Finding, surely_above
from commute.outputs.content.sheet import Sheet
from commute.outputs.content.story import CITY, Story
from commute.outputs.content.tables import Table, ranking

MOST_RANKED = 10
_REACH = ["job_mean_km", "job_catchment_km", "job_mean_min", "job_share_over_60min"]


class Chapter(NamedTuple):
    """One topic of the report."""

    topic: str
    title: str
    findings: list[Finding]
    charts: list[charts.Chart]
    tables: list[Table]


def chapters(story: Story, findings: list[Finding]) -> list[Chapter]:
    """Place some findings among the charts and tables. A topic with none of these is left out."""
    published = story.published
    parts = {
        "balance": (charts.ratios(story), []),
        "time": (
            charts.bands(story, "times", published.time_bands, "min") + charts.departures(story),
            _long_commutes(story),
        ),
        "distance": (charts.bands(story, "distances", published.distance_bands, "km"), []),
        "flows": ([], _largest_flows(story)),
        "centres": ([], _reaches(story)),
        "rail": ([], _planned_lines(story)),
    }
    every = [
        Chapter(topic, story.say(f"topic.{topic}"), [f for f in findings if f.topic == topic], *own)
        for topic, own in parts.items()
    ]
    return [chapter for chapter in every if chapter.findings or chapter.charts or chapter.tables]


def _falling(sheet: Sheet, column: str, rows: list[int] | None = None) -> list[int]:
    figures = sheet[column]
    rows = np.flatnonzero(figures.known).tolist() if rows is None else rows
    return sorted(rows, key=lambda row: -figures.values[row])


def _long_commutes(story: Story) -> list[Table]:
    """Rank the zones of the level that has most with surely more long commutes than the city."""
    column, limit = "resident_share_over_60min", story.city["share_over_60min"].values[CITY]
    found = [(level, surely_above(level.sheet[column], limit, 1)) for level in story.levels]
    level, rows = max(found, key=lambda pair: (not pair[0].is_grid and bool(pair[1]), len(pair[1])))
    columns = ["parent", column, "resident_mean_min", "resident_mean_km", "resident_commuters"]
    rows = _falling(level.sheet, column, rows[:MOST_RANKED])
    return ranking(story, "long_commutes", level.sheet, level.names, columns, rows)


def _largest_flows(story: Story) -> list[Table]:
    zones = story.districts
    flows = zones.flows.of_rows(np.arange(min(MOST_RANKED, len(zones.flows.table))))
    names = [f"{zones.names[f.home]} → {zones.names[f.work]}" for f in flows.table.itertuples()]
    columns = ["commuters", "mean_km", "mean_min", "rail_share"]
    return ranking(story, "flows", flows, names, columns, list(range(len(names))))


def _reaches(story: Story) -> list[Table]:
    sets = {"centres": (story.job_centres, story.job_centres["name"].texts, "people")}
    if story.areas:
        sets["areas"] = (story.areas.sheet, story.areas.names, "commuter_jobs")
    return [
        table
        for name, (sheet, names, size) in sets.items()
        for table in ranking(
            story, name, sheet, names, [size, *_REACH], _falling(sheet, _REACH[0])[:MOST_RANKED]
        )
    ]


def _planned_lines(story: Story) -> list[Table]:
    if story.published.lines is None:
        return []
    lines = story.sheet(story.published.lines)
    rows = np.argsort(-lines["commuters"].values, kind="stable").tolist()
    columns = ["stations", "commuters", "share"]
    return ranking(story, "lines", lines, lines["line"].texts, columns, rows)
