"""The tables: the city's indicators, every zone's figures by subject, and short rankings."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from commute.columns import Column, Kind
from commute.outputs.content.sheet import UNSURE, Figures, Sheet, side_of
from commute.outputs.content.story import CITY, Story, Zoning

# The indicators of a city's yearly commuting report.
KEY_INDICATORS = (
    "commuters", "mean_commute_min", "share_within_45min", "share_over_60min", "rail_share",
    "mean_commute_km", "mean_road_km", "share_within_5km", "min_commute_km", "radius_km",
)  # fmt: skip
# The subjects, in order, each with the columns or the values of people that belong to it.
# Any other column comes under `more`.
_SUBJECTS = {
    "balance": ("ratio", "balance", "commuter_ratio", "commuter_balance", "home_users",
                "work_users", "resident_commuters", "commuter_jobs"),
    "exchange": ("commuters", "internal_commuters", "outflow", "inflow",
                 "resident_self_containment", "job_self_containment", "works_in_core"),
    "time": ("commute_min", "p_within_45min", "p_over_60min", "cost"),
    "distance": ("km", "within_5km", "road_km", "within_5km_road"),
    "rail": ("rail", "rail_home", "rail_work", "rail_planned"),
    "more": (),
    "sample": ("census_residents", "sampling_rate"),
}  # fmt: skip


@dataclass(frozen=True)
class Table:
    """Some columns of a sheet. `rows` are the rows to list, in order, and `names` name them all."""

    name: str
    title: str
    corner: str  # the heading over the names
    names: list[str]
    columns: list[Figures]
    rows: list[int]
    notes: list[str]
    groups: list[tuple[str, int]]  # any headings over the columns, each with how many it spans


def key_indicators(story: Story) -> list[Figures]:
    """Give the few indicators that head a report. Their rows are `story.scopes`."""
    figures = [story.city[name] for name in KEY_INDICATORS]
    return [each for each in figures if each.known[CITY]]


def all_indicators(story: Story) -> list[Figures]:
    """Give every indicator of the city and the core, the key ones first."""
    city = story.city
    names = [each.column.name for each in key_indicators(story)]
    names += [city.leading(column.name) for column in city.shown() if column.kind != Kind.FLAG]
    return [city.exactly(name) for name in dict.fromkeys(names)]


def subjects(sheet: Sheet) -> dict[str, list[Column]]:
    """Sort the columns of a table of zones by subject. Those before weighting are the `sample`."""
    places = {
        sheet.leading(key): (subject, place)
        for subject, keys in _SUBJECTS.items()
        for place, key in enumerate(keys)
    }
    # The ratios are listed even when all are withheld, so that every zone has a row.
    columns = {
        c.name: c for c in (*(sheet[n].column for n in _SUBJECTS["balance"]), *sheet.shown())
    }
    found: dict[str, list[tuple[bool, int, Column]]] = {subject: [] for subject in _SUBJECTS}
    for name, column in columns.items():
        subject, place = places.get(column.value or name, ("more", 0))
        if sheet.leading(name) != name:
            if name not in _SUBJECTS["balance"] or column.kind == Kind.FLAG:
                continue
            subject, place = "sample", len(_SUBJECTS["sample"]) + (column.kind != Kind.COUNT)
        found[subject].append((side_of(column) == "job", place, column))
    return {
        subject: [entry[2] for entry in sorted(entries, key=lambda entry: entry[:2])]
        for subject, entries in found.items()
        if entries
    }


def zone_tables(story: Story, zoning: Zoning) -> list[Table]:
    """Give a table for each subject. A few zones go by falling ratio, and many by their people."""
    say, sheet = zoning.say, zoning.sheet
    rows = zoning.busiest_first
    if zoning.has_few:
        rows = np.argsort(-sheet["ratio"].values, kind="stable").tolist()
    parent = [sheet["parent"]] if "parent" in sheet.table else []
    tables = []
    for subject, columns in subjects(sheet).items():
        figures = [*parent, *(sheet.exactly(column.name) for column in columns)]
        notes = [say.term("subject_note", subject, "", mark=UNSURE, **story.limits())]
        if zoning.is_grid:
            notes.append(say("note.squares", crs=story.summary["crs"]))
        title = say("common.aside", text=say(f"subject.{subject}"), aside=zoning.title)
        tables.append(
            make_table(
                story, subject, title, say("column.district"), zoning.names, figures, rows, notes
            )
        )
    return tables


def ranking(
    story: Story, name: str, sheet: Sheet, names: list[str], columns: list[str], rows: list[int]
) -> list[Table]:
    """Give a short table of some rows, with those of the columns that hold a figure, if any do."""
    figures = [sheet[column] for column in columns if sheet[column].known[rows].any()]
    title, corner, note = (sheet.say.term(part, name, "") for part in ("ranking", "corner", "note"))
    return [make_table(story, name, title, corner, names, figures, rows, [note])] if figures else []


def closing_notes(story: Story) -> list[str]:
    """Give the lines that stand under any set of tables."""
    return [story.say("note.interval"), story.privacy()]


def make_table(
    story: Story,
    name: str,
    title: str,
    corner: str,
    names: list[str],
    columns: list[Figures],
    rows: list[int],
    notes: list[str],
) -> Table:
    """Make a table, with headings over its columns if they describe both homes and jobs."""
    sides = [(side, len(list(run))) for side, run in groupby(side_of(c.column) for c in columns)]
    groups = [(story.say(f"side_heading.{side}") if side else "", span) for side, span in sides]
    has_both = {"resident", "job"} <= {side for side, _ in sides}
    return Table(
        name, title, corner, names, columns, rows, [*filter(None, notes)], groups * has_both
    )
