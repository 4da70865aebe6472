"""What the document holds, in order: the yearly report of a study, or that of a comparison."""

from dataclasses import replace
from itertools import accumulate, pairwise

from commute.outputs.content import accounts, news, tables
from commute.outputs.content.changes import ChangeStory
from commute.outputs.content.chapters import Chapter, chapters
from commute.outputs.content.findings import Finding, findings, headlines
from commute.outputs.content.sheet import Figures
from commute.outputs.content.story import FEW_ZONES, Story, Zoning
from commute.outputs.content.tables import Table
from commute.outputs.office.canvas import Picture
from commute.outputs.office.document import Cell, Document
from commute.outputs.office.figures import MAPPED
from commute.wording.words import count

FIRST_ROWS = 10  # of a chapter's table of many zones
MOST_ROWS = 250  # of a level's table at the end, which fills about seven pages
_DIGEST = (
    "parent", "home_users", "ratio", "balance", "commuter_ratio", "resident_mean_min",
    "resident_mean_km",
)  # fmt: skip
_SUBJECTS = {"flows": "exchange"}  # of the topics whose tables go by another name
# The figures of each topic. Those of districts are followed by one at the finest drawn level.
_FIGURES = {
    "balance": ("districts_ratio", "districts_ratio_whole", "districts_commuter_ratio",
                "{finest}_ratio", "home_heat", "work_heat"),
    "time": ("districts_resident_mean_min", "{finest}_resident_mean_min", "peak_heat"),
    "distance": ("districts_resident_mean_km",),
    "flows": ("districts_flows", "districts_core_share", "{finest}_core_share"),
    "centres": ("centres", "catchment_centres_1", "catchment_areas_1"),
    "rail": ("districts_resident_rail_share", "rail"),
}  # fmt: skip


def study_report(story: Story, pictures: dict[str, Picture]) -> bytes:
    """Give the document of a study."""
    report, say, found = _Report(story, pictures), story.say, findings(story)
    report.summary(headlines(found), say("report.nothing_sure"))
    report.indicators(say("document.key"), tables.key_indicators(story))
    by_subject = {table.name: table for table in tables.zone_tables(story, story.districts)}
    finest = max(story.levels, key=lambda level: (not level.is_grid, len(level.names))).key
    for chapter in chapters(story, found):
        names = [f"chart_{chart.name}" for chart in chapter.charts]
        names += [name.format(finest=finest) for name in _FIGURES.get(chapter.topic, ())]
        report.chapter(chapter, names, by_subject.get(_SUBJECTS.get(chapter.topic, chapter.topic)))
    report.levels()
    report.about(accounts.method(story))
    report.accounts()
    return report.finish()


def comparison_report(story: ChangeStory, pictures: dict[str, Picture]) -> bytes:
    """Give the document of a comparison. A further level has a map where it has a clear change."""
    report, found = _Report(story, pictures), news.news(story)
    report.summary([news.verdict(story), *news.main_news(found)], "")
    for table in news.scope_tables(story):
        report.table(table)
    by_subject = {table.name: table for table in news.change_tables(story, story.districts)}
    for chapter in news.change_chapters(story, found):
        names = [
            f"{zoning.key}_{name}"
            for zoning, changes in story.of_zonings.items()
            for place, name in enumerate(MAPPED.get(chapter.topic, ()))
            if (zoning is story.districts and not place)
            or (
                changes.leading(name) in changes.judged
                and changes[changes.leading(name)].clear_rows()
            )
        ]
        report.chapter(chapter, names, by_subject.get(chapter.topic))
    report.about(story.method())
    report.definitions(story.definitions())
    return report.finish()


def _digest(story: Story, zoning: Zoning) -> Table:
    """Give a level's main figures. If all its zones are listed, they keep their file's order."""
    say, sheet = zoning.say, zoning.sheet
    columns = [sheet[name] for name in _DIGEST if sheet[name].known.any()]
    title = say("common.aside", text=say("document.key"), aside=zoning.title)
    notes = [*tables.zone_tables(story, zoning)[0].notes, say("document.by_home")]
    corner, rows = say("column.district"), zoning.busiest_first
    rows = sorted(rows) if len(rows) <= MOST_ROWS else rows
    return tables.make_table(story, "digest", title, corner, zoning.names, columns, rows, notes)


def _cell(figures: Figures, row: int) -> Cell:
    return Cell(figures.texts[row], figures.interval(row))


class _Report:
    def __init__(self, story: Story, pictures: dict[str, Picture]) -> None:
        self._story, self._say, self._pictures = story, story.say, pictures
        say, simulated = story.say, story.say("common.simulated") * story.summary["simulated"]
        made = say("report.made_with", version=story.summary["version"])
        header = " · ".join(filter(None, (story.title, simulated)))
        self._document = document = Document(say, story.title, header, made)
        document.paragraph(story.kind, "CoverKind")
        document.paragraph(story.title, "Title")
        document.paragraph(story.period(), "Subtitle")
        if simulated:
            warning = say("common.pair", name=simulated, text=say("report.simulated"))
            document.paragraph(warning, "Warning")
        if story.min_count == 1:
            document.paragraph(story.privacy(), "Warning")
        document.contents()
        self.finish = document.finish

    def summary(self, found: list[Finding], otherwise: str) -> None:
        document, say = self._document, self._say
        document.chapter(say("report.summary"))
        if self._story.caveats:
            document.paragraph(say("report.doubts"), "Heading2")
        for doubt in self._story.caveats:
            lead = say("common.pair", name=doubt.label, text=doubt.cause)
            document.paragraph(say.joined([doubt.effect, doubt.remedy]), "Doubt", lead)
        document.paragraph(say("document.findings"), "Heading2")
        for finding in found:
            document.paragraph(finding.support, "Finding", finding.claim)
        document.paragraph("" if found else otherwise)

    def indicators(self, title: str, listed: list[Figures]) -> None:
        story, say = self._story, self._say
        headings = (say("report.indicator"), *story.scopes, say("report.definition"))
        rows = [
            [
                Cell(say("common.unit", text=f.heading, unit=f.unit) if f.unit else f.heading),
                *(_cell(f, row)._replace(is_strong=True) for row in range(len(story.scopes))),
                Cell(f.definition),
            ]
            for f in listed
        ]
        is_text = [True, *[False] * len(story.scopes), True]
        self._document.table(title, [[*map(Cell, headings)], *rows], is_text)
        core = say("note.core") * (len(story.scopes) > 1)
        self._document.note(say.joined([story.basis(), say("report.small_figures"), core]))

    def chapter(self, chapter: Chapter, figures: list[str], of_zones: Table | None) -> None:
        self._document.chapter(chapter.title)
        for finding in chapter.findings:
            self._document.paragraph(finding.support, lead=finding.claim)
        for name in dict.fromkeys(figures):
            if name in self._pictures:
                self._document.picture(self._pictures[name])
        for table in chapter.tables:
            self.table(table)
        if of_zones:
            self.table(self._cut(of_zones, FEW_ZONES))

    def levels(self) -> None:
        """Add the tables of each level that the chapters do not show whole."""
        further = [
            self._cut(_digest(self._story, zoning), MOST_ROWS)
            for zoning in self._story.zonings
            if zoning is not self._story.districts or FEW_ZONES < len(zoning.names) <= MOST_ROWS
        ]
        if further:
            self._document.chapter(self._say("document.levels"))
        for table in further:
            self.table(table)

    def about(self, method: list[tuple[str, str]]) -> None:
        self._document.chapter(self._say("report.about"))
        for step, text in method:
            self._document.paragraph(step, "Heading2")
            self._document.paragraph(text)

    def definitions(self, defined: dict[str, str]) -> None:
        self._document.paragraph(self._say("change.definitions"), "Heading2")
        for heading, text in defined.items():
            self._document.paragraph(text, lead=self._say("change.defined", name=heading))

    def accounts(self) -> None:
        document, say = self._document, self._say
        document.paragraph(say("document.reading"), "Heading2")
        for note in tables.closing_notes(self._story):
            document.paragraph(note)
        self.indicators(say("report.indicators"), tables.all_indicators(self._story))
        document.paragraph(say("report.set_aside"), "Heading2")
        headings = [Cell(""), Cell(say("document.number")), Cell(say("column.share"))]
        for title, lines, note in accounts.ledgers(self._story):
            rows = [[Cell(text, "", line.is_total) for text in line[:3]] for line in lines]
            document.table(title, [headings, *rows], [True, False, False])
            document.note(note)

    def table(self, table: Table) -> None:
        """A page is narrow, so each group of columns makes a table of its own."""
        groups = table.groups or [("", len(table.columns))]
        spans = pairwise(accumulate((span for _, span in groups), initial=0))
        named = [
            (text, table.columns[a:b]) for (text, _), (a, b) in zip(groups, spans, strict=True)
        ]
        common = [column for text, own in named if not text for column in own]
        for text, own in [pair for pair in named if pair[0]] or [("", [])]:
            columns = [*common, *own]
            rows = [
                [Cell(table.corner), *(Cell(each.heading, each.unit) for each in columns)],
                *([Cell(table.names[r]), *(_cell(c, r) for c in columns)] for r in table.rows),
            ]
            is_text = [True, *(each.column.unit in ("text", "flag") for each in columns)]
            title = self._say("common.pair", name=table.title, text=text) if text else table.title
            self._document.table(title, rows, is_text)
            self._document.note(self._say.joined(table.notes))

    def _cut(self, table: Table, most: int) -> Table:
        if len(table.rows) <= most:
            return table
        note = self._say("document.largest", shown=FIRST_ROWS, all=count(len(table.rows)))
        return replace(table, rows=table.rows[:FIRST_ROWS], notes=[note, *table.notes])
