"""What the workbook holds: the indicators, every published table, and what explains them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from commute.columns import COLUMNS, EXPANDED, Column, Kind
from commute.outputs import names
from commute.outputs.content import accounts, tables
from commute.outputs.content.changes import ChangeStory, verdict_texts
from commute.outputs.content.sheet import Figures, Sheet, related
from commute.outputs.content.story import Story, Zoning
from commute.outputs.office.workbook import Cell, Field, Page, Workbook, number_format
from commute.wording.words import count

MOST_CELLS = 2_000_000  # with a figure, in one sheet. It keeps within Excel's rows too
MOST_MATRIX_ZONES = 5_000
_DAY_MIN = 24 * 60
# The figures of `changes.csv`, with their looks.
_FIGURES: dict[str, tuple[str, ...]] = {
    "before": (), "after": (), "change": ("bold",), "change_low": ("soft",),
    "change_high": ("soft",),
}  # fmt: skip


class _Entry(NamedTuple):
    sheet: str  # empty if it was left out
    holds: str
    file: str


def study_workbook(story: Story) -> bytes:
    """Give the workbook of a study."""
    book, say, published = _Sheets(story), story.say, story.published
    ends = [say("workbook.low"), say("workbook.high")]
    page = book.indicators([each for scope in story.scopes for each in (scope, *ends)])
    for figures in tables.all_indicators(story):
        unknown = np.full(len(story.scopes), np.nan)
        bounds = figures.bounds if figures.ends else (unknown, unknown)
        cells = [
            _number(figures.column, values[row], look)
            for row in range(len(story.scopes))
            for values, look in zip(
                (figures.values, *bounds), ("bold", "soft", "soft"), strict=True
            )
        ]
        book.indicator(page, figures, cells)
    for level in story.levels:
        is_first = level is story.districts
        files = (names.DISTRICTS, names.FLOWS) if is_first else names.of_level(level.key)
        book.table("zones", level.sheet, files[0], level.title)
        book.table("flows", Sheet(level.od, level.say, level.sheet.limits), files[1], level.title)
        book.matrix(level, files[1])
    if areas := story.areas:
        book.table("zones", areas.sheet, names.AREAS, areas.title)
        book.table("area_flows", story.sheet(areas.od), names.AREA_FLOWS)
    for field, file in {"centres": names.CENTRES, **names.TABLES}.items():
        if (table := getattr(published, field)) is not None:
            book.table(field, story.sheet(table), file)
    book.columns()
    return book.finish(tables.zone_tables(story, story.districts)[0].notes, accounts.method(story))


def comparison_workbook(story: ChangeStory) -> bytes:
    """Give the workbook of a comparison. Its sheets hold the rows of `changes.csv`, by level."""
    book, say = _Sheets(story), story.say
    headings = [say(f"change.{name}") for name in (*_FIGURES, "verdict")]
    page = book.indicators([say("workbook.scope"), *headings])
    for scope, changes in story.of_scopes.items():
        rows = changes.table.assign(verdict=verdict_texts(changes.table, say)).set_index(
            "indicator"
        )
        for name in dict.fromkeys([*changes.key_indicators(), *rows.index]):
            numbers = [
                _number(COLUMNS[name], rows[key][name], *looks, is_change="change" in key)
                for key, looks in _FIGURES.items()
            ]
            cells = [Cell(scope), *numbers, Cell(rows["verdict"][name])]
            book.indicator(page, changes.both.exactly(name), cells)
    for zoning, changes in story.of_zonings.items():
        judged = [name for own in changes.subjects.values() for name in own]
        places = changes.table["indicator"].map({name: n for n, name in enumerate(judged)})
        rows, sheet = changes.table.loc[places.sort_values(kind="stable").index], changes.both
        own = {name: sheet.exactly(name) for name in rows["indicator"].unique()}
        zones = rows["zone"].map(dict(zip(zoning.keys, zoning.names, strict=True)))
        forms = rows["indicator"].map({n: number_format(f.column) for n, f in own.items()}).tolist()
        titles = {name: book.heading(sheet, each.column) for name, each in own.items()}
        fields = [
            Field(zoning.say("column.district"), zones),
            Field(say("report.indicator"), rows["indicator"].map(titles)),
            *(Field(say(f"change.{k}"), rows[k], forms, looks) for k, looks in _FIGURES.items()),
            Field(headings[-1], verdict_texts(rows, say)),
            Field(say("workbook.code"), rows["zone"], looks=("soft",)),
            Field(say("workbook.column"), rows["indicator"], looks=("soft",)),
        ]
        book.add("changes", fields, 2, names.CHANGES, zoning.title)
    book.columns()
    return book.finish([say("workbook.points")], story.method())


def _number(column: Column, value: float, *looks: str, is_change: bool = False) -> Cell:
    if column.unit == "clock" and not is_change:
        return Cell(value / _DAY_MIN, looks, "hh:mm")
    return Cell(value, looks, number_format(column))


class _Sheets:
    """The sheets of one workbook. It notes each sheet and each column, to list them at the end."""

    def __init__(self, story: Story) -> None:
        self._story, self._say = story, story.say
        self._simulated = story.say("common.simulated") * story.summary["simulated"]
        self._book = Workbook(story.say, story.title, self._simulated)
        self._contents: list[_Entry] = []
        self._columns: dict[tuple[str, str], str] = {}

    def indicators(self, headings: list[str]) -> Page:
        story, say = self._story, self._say
        widths = [34, 10, *[16] * len(headings), 72, 30]
        page = self._book.page(say("sheet.indicators"), widths)
        page.line(story.title, "title")
        page.line(
            " · ".join(filter(None, [self._simulated, story.period(), story.basis()])), "soft"
        )
        if story.caveats:
            first, sheet = story.caveats[0].cause, say("sheet.notes")
            page.line(say("workbook.doubts", first=first, sheet=sheet), "warning")
        around = ("report.indicator", "workbook.unit", "report.definition", "workbook.column")
        texts = [say(key) for key in around]
        page.headings([*texts[:2], *headings, *texts[2:]], freeze=True)
        return page

    def indicator(self, page: Page, figures: Figures, cells: list[Cell]) -> None:
        column = figures.column
        unit = self._say.term("full_unit", column.unit, self._say.unit(column.unit))
        title = self._titled(self._story.city, figures)
        page.row([title, unit, *cells, figures.definition, Cell(column.name, ("soft",))])

    def heading(self, sheet: Sheet, column: Column) -> str:
        """Give a heading that no other column of the table has."""
        say, is_end = sheet.say, column.kind in (Kind.LOW, Kind.HIGH)
        blank = Sheet(pd.DataFrame(index=[0]), say, sheet.limits)
        figures = blank.exactly(column.of[0] if is_end else column.name)
        text = self._titled(sheet, figures)
        if column.kind == Kind.FLAG and (ratio := related(column, Kind.RATIO)):
            text = say("common.pair", name=figures.title, text=self.heading(sheet, ratio))
        if is_end:
            text = say("common.pair", name=text, text=say(f"workbook.{column.kind}"))
        elif column.unit != "people" and (unit := say.unit(column.unit)):
            text = say("common.unit", text=text, unit=unit)
        if not is_end:
            self._columns.setdefault((column.name, text), figures.definition)
        return text

    def table(self, kind: str, sheet: Sheet, file: str, level: str = "") -> None:
        """Add a table: its names, then the leading figures, the others, and the intervals."""

        def place(column: Column) -> int:
            if column.kind in (Kind.LOW, Kind.HIGH):
                return 3
            is_label = column.kind == Kind.LABEL and column.unit != "people"
            return 0 if is_label else 1 + (sheet.leading(column.name) != column.name)

        first = [sheet.leading(name) for name in ("commuters", "people")]
        if kind == "zones":
            first = [column.name for own in tables.subjects(sheet).values() for column in own]
        order = dict.fromkeys([*first, *sheet.table])
        columns = sorted(
            (COLUMNS[n] for n in order if n in sheet.table and n in COLUMNS), key=place
        )
        fields = [self._field(sheet, column) for column in columns]
        self.add(kind, fields, min(sum(place(c) == 0 for c in columns), 2), file, level)

    def add(self, kind: str, fields: list[Field], frozen: int, file: str, level: str) -> None:
        if self._simulated:
            marks = pd.Series([self._simulated] * len(fields[0].values), dtype="str")
            fields.append(Field(self._say("workbook.source"), marks, looks=("soft",)))
        name, holds = (self._say(f"{part}.{kind}", level=level) for part in ("sheet", "holds"))
        if sum(field.values.count() for field in fields) > MOST_CELLS:
            self._leave_out(holds, file)
        else:
            self._contents.append(_Entry(self._book.table(name, fields, frozen), holds, file))

    def matrix(self, level: Zoning, file: str) -> None:
        say, od, keys = level.say, level.od, level.keys
        name, holds = (say(f"{part}.matrix", level=level.title) for part in ("sheet", "holds"))
        if len(keys) > MOST_MATRIX_ZONES or len(od) > MOST_CELLS:
            self._leave_out(holds, file)
            return
        home, work = (keys.get_indexer(od[f"{end}_district"]) for end in ("home", "work"))
        sizes = od[self._story.sheet(od).leading("commuters")].to_numpy(float, na_value=np.nan)
        inside = (home >= 0) & (work >= 0)
        cells = zip(*(each[inside].tolist() for each in (home, work, sizes)), strict=True)
        corner = say("workbook.corner")
        if self._simulated:
            corner = say("common.aside", text=corner, aside=self._simulated)
        sheet = self._book.matrix(name, corner, keys.tolist(), cells)
        self._contents.append(_Entry(sheet, holds, file))

    def columns(self) -> None:
        say = self._say
        page = self._book.page(say("sheet.columns"), [48, 36, 80])
        headings = ("workbook.heading", "workbook.column", "report.definition")
        page.headings([say(key) for key in headings], freeze=True)
        for (name, heading), definition in self._columns.items():
            page.row([heading, Cell(name, ("soft",)), definition])
        self._contents.append(_Entry(say("sheet.columns"), say("holds.columns"), ""))

    def finish(self, notes: list[str], method: list[tuple[str, str]]) -> bytes:
        story, say = self._story, self._say
        page = self._book.page(say("sheet.notes"), [30, 90, 42])
        if story.caveats:
            page.line(say("report.doubts"), "section")
            for doubt in story.caveats:
                text = say.joined([doubt.cause, doubt.effect, doubt.remedy])
                page.line(say("common.pair", name=doubt.label, text=text))
            page.line()
        page.line(say("workbook.contents"), "section")
        page.headings([say(f"workbook.{name}") for name in ("sheet", "holds", "file")])
        for sheet, holds, file in self._contents:
            page.row([sheet, holds, Cell(file, ("soft",))], link=sheet)
        page.line(say("workbook.empty" if story.min_count > 1 else "note.exact", **story.limits()))
        page.line(say.joined(notes))
        page.line()
        page.line(say("report.about"), "section")
        for step, text in method:
            page.line(say("common.pair", name=step, text=text))
        page.line(say("report.made_with", version=story.summary["version"]), "soft")
        return self._book.finish()

    def _leave_out(self, holds: str, file: str) -> None:
        limits = {"cells": count(MOST_CELLS), "most": count(MOST_MATRIX_ZONES)}
        said = self._say.joined([holds, self._say("workbook.too_large", file=file, **limits)])
        self._contents.append(_Entry("", said, file))

    def _titled(self, sheet: Sheet, figures: Figures) -> str:
        """With weights, say of the figures that have an expanded twin that they are not it."""
        if EXPANDED + figures.column.name not in sheet.table:
            return figures.title
        return sheet.say("common.aside", text=figures.title, aside=sheet.say("workbook.raw"))

    def _field(self, sheet: Sheet, column: Column) -> Field:
        heading, cells = self.heading(sheet, column), sheet.table[column.name]
        if column.kind == Kind.FLAG:
            return Field(heading, pd.Series(sheet.exactly(column.name).texts))
        if column.name in ("kind", "side"):
            return Field(heading, cells.map(lambda value: sheet.say.term("value", value)))
        if column.unit == "text":
            return Field(heading, cells.astype("str"))
        looks = ("soft",) * (column.kind in (Kind.LOW, Kind.HIGH))
        return Field(heading, cells.astype(float), number_format(column), looks)
