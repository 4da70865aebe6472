"""The report's tables of zones."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from markupsafe import Markup, escape

from commute.outputs.html.story import FEW_ZONES, UNSURE, Story

MAX_ROWS = 5000  # the CSV file holds the rest
FIRST_ROWS = 25  # of a long table, until the reader searches or asks for more
# Both ratios come first, so that a narrow screen shows them together.
_RATIO_GROUPS = {
    "everyone": ("ratio", "balance"),
    "commuters": ("commuter_ratio", "commuter_balance"),
    "people": ("home_users", "work_users", "resident_commuters", "commuter_jobs"),
}


class Group(NamedTuple):
    """Columns of `district_ratios.csv` under one heading."""

    heading: str
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """A table as the template lays it out. The first `shown` rows are visible at first."""

    title: str
    groups: list[Group]
    rows: list[Markup]
    shown: int
    notes: list[str]


def all_tables(story: Story) -> list[Table]:
    """Give the tables of ratios, of commuting, and of the census when there is one."""
    tables = [ratios(story), _commuting(story)]
    return [*tables, _expanded(story)] if "census_residents" in story.districts else tables


def ratios(story: Story) -> Table:
    """Give the table of both ratios, with their counts, intervals and flags."""
    groups = {**_RATIO_GROUPS, "check": ("ratio_direct",)}
    return _table(story, "ratios", groups, ["limits", "interval", "direct", "hidden"])


def _commuting(story: Story) -> Table:
    measures = ("self_containment", "mean_km", "median_km", "share_within_5km")
    groups = {
        "trips": ("internal_commuters", "outflow", "inflow"),
        "by_home": tuple(f"resident_{measure}" for measure in measures),
        "by_work": tuple(f"job_{measure}" for measure in measures),
    }
    return _table(story, "commuting", groups, ["straight", "hidden"])


def _expanded(story: Story) -> Table:
    groups = {
        heading: tuple(f"expanded_{column}" for column in columns)
        for heading, columns in _RATIO_GROUPS.items()
    }
    groups["census"] = ("census_residents", "sampling_rate")
    return _table(story, "expanded", groups, ["weights"])


def _table(story: Story, name: str, groups: dict[str, tuple[str, ...]], notes: list[str]) -> Table:
    say, zones = story.say, listed_zones(story)
    columns = [_cells(story, column) for group in groups.values() for column in group]
    rows = [
        Markup(f"<th>{escape(story.names[zone])}</th>{''.join(cells[zone] for cells in columns)}")
        for zone in zones
    ]
    texts = [say(f"table_note.{note}", mark=UNSURE, **story.limits()) for note in notes]
    if story.is_grid:
        texts.append(say("table_note.squares", crs=story.summary["crs"]))
    if left_out := len(story.names) - len(zones):
        texts.append(say("table_note.left_out", n=f"{left_out:,}"))
    return Table(
        say(f"table.{name}"),
        [Group(say(f"table.{heading}"), names) for heading, names in groups.items()],
        rows,
        len(rows) if len(rows) <= FEW_ZONES else FIRST_ROWS,
        texts,
    )


def listed_zones(story: Story) -> list[int]:
    """List a few zones by falling ratio, or of many those with people, busiest first."""
    if story.has_few_zones:
        return [int(zone) for zone in np.argsort(-story.numbers("ratio"), kind="stable")]
    return [zone for zone in story.busiest_first[:MAX_ROWS] if story.people[zone]]


def _cells(story: Story, column: str) -> list[str]:
    """Write a column's cells here, since a template takes seconds over 3,000 zones."""
    texts = [text.replace("<", "&lt;") for text in story.written(column)]
    if column.endswith("balance"):
        pairs = zip(story.districts[column].tolist(), texts, strict=True)
        return [
            f'<td class="text"><span class="flag {flag}">{text}</span></td>' for flag, text in pairs
        ]
    if column.endswith("ratio"):
        raw = column.removeprefix("expanded_")
        asides = story.intervals(raw.removesuffix("ratio")) if raw == column else story.written(raw)
        pairs = zip(texts, asides, strict=True)
        return [f"<td><b>{text}</b> <small>{aside}</small></td>" for text, aside in pairs]
    return [f"<td>{text}</td>" for text in texts]
