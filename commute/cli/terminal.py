"""What the command shows: progress, then the district table and the paths written."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import rich.box
import rich.progress
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from commute.wording.words import Words, count, share

if TYPE_CHECKING:
    from commute.outputs.content.story import Story
    from commute.privacy.published import Published
    from commute.support.progress import Progress

MOST_ROWS = 30
_LOG_EVERY_S = 30
_NARROW = 100  # characters, under which the tables go without the core's intervals and these
_WIDE_COLUMNS = ("work_users", "commuter_balance")
_HEADING_WIDTH = 9
# The columns, each with any flag that colours it.
_COLUMNS = {
    "home_users": None,
    "work_users": None,
    "ratio": None,
    "balance": "balance",
    "commuter_ratio": "commuter_balance",
    "commuter_balance": "commuter_balance",
    "resident_mean_min": None,
}
_COLOURS = {"job_rich": "dark_orange", "housing_rich": "dodger_blue1"}
_DOUBT_STYLES = {"grave": "bold red", "caution": "yellow", "note": ""}


@contextmanager
def progress_bars(language: str = "en") -> Iterator[Progress]:
    """Show each stage with its time left: as a bar, or in a log as a line now and then."""
    console, words = Console(stderr=True), Words(language)
    bars = rich.progress.Progress(
        *rich.progress.Progress.get_default_columns(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    )

    def begin(stage: str, total: int | None) -> Callable[[int], None]:
        stage = words.term("stage", stage)
        for earlier in bars.task_ids:
            bars.update(earlier, visible=False)
        number = bars.add_task(stage, total=total)
        task, logged_s = bars.tasks[-1], 0.0

        def advance(amount: int) -> None:
            nonlocal logged_s
            bars.advance(number, amount)
            if bars.disable and task.completed and (task.elapsed or 0) > logged_s + _LOG_EVERY_S:
                logged_s = task.elapsed or 0
                left_min = logged_s * (task.remaining or 0) / task.completed / 60
                left = words(
                    "terminal.left", percent=round(task.percentage), minutes=round(left_min, 1)
                )
                console.out(words("common.pair", name=stage, text=left))

        return advance

    bars.start()
    try:
        yield begin
    finally:
        bars.live.stop()


def say(*lines: str, style: str = "") -> None:
    """Print lines as they are: neither markup nor control codes in them take effect."""
    console = Console(soft_wrap=True)
    for line in lines:
        console.print(text(line, style))


def show_study(published: Published, written: list[Path]) -> None:
    """Print the main figures, what a reader should know about them, and where the rest is."""
    from commute.outputs.content.findings import findings, headlines
    from commute.outputs.content.story import Story

    story = Story(published)
    words, title = story.say, story.summary["title"] or story.say("terminal.untitled")
    if story.summary["simulated"]:
        title = words("common.aside", text=title, aside=words("terminal.simulated"))
    say(title, style="bold")
    console = Console()
    console.width = console.width if console.is_terminal else 200
    is_narrow = console.width < _NARROW
    tables = (_indicators(story, is_narrow), _districts(story, is_narrow))
    console.print(*(each for each in tables if each.row_count))
    say(*_notes(story), "", style="dim")
    say(*(words.joined([f.claim, f.support]) for f in headlines(findings(story))))
    show_caveats(story)
    show_written(words, written)


def show_caveats(story: Story) -> None:
    """Print each doubt with its effect and its remedy, the gravest first."""
    for doubt in story.caveats:
        said = story.say.joined([doubt.cause, doubt.effect, doubt.remedy])
        line = story.say("common.pair", name=doubt.label, text=said)
        say("", line, style=_DOUBT_STYLES[doubt.gravity])


def show_written(words: Words, paths: list[Path]) -> None:
    """List the files that a command wrote."""
    say("", words("terminal.wrote"), *(f"  {_plain_path(path)}" for path in paths))


def _plain_path(path: Path) -> Path:
    path, here = path.resolve(), Path.cwd().resolve()
    return path.relative_to(here) if path.is_relative_to(here) else path


def table(corner: str) -> Table:
    """Start a table, with the heading of its first column."""
    names = Column(corner, overflow="fold")
    return Table(names, box=rich.box.SIMPLE_HEAD, pad_edge=False, padding=(0, 0, 0, 1))


def _indicators(story: Story, is_narrow: bool) -> Table:
    from commute.outputs.content.tables import key_indicators

    listed = table(story.say("report.indicator"))
    for scope in story.scopes:
        listed.add_column(scope, justify="right")
        if scope == story.scopes[0] or not is_narrow:
            listed.add_column(story.say("terminal.interval"), style="dim")
    for figures in key_indicators(story):
        cells = [figures.heading]
        for row in range(len(story.scopes)):
            cells += [f"{figures.texts[row]} {figures.unit}".strip(), figures.interval(row)]
        listed.add_row(*map(text, cells[: len(listed.columns)]))
    return listed


def _districts(story: Story, is_narrow: bool) -> Table:
    zones, sheet = story.districts, story.districts.sheet
    rows = zones.busiest_first[:MOST_ROWS]
    rows = sorted(rows) if len(rows) == len(zones.names) else rows
    listed = table(story.say("column.district"))
    columns = [[text(zones.names[row]) for row in rows]]
    for name, flag in _COLUMNS.items():
        figures = sheet[name]
        has_no_room = is_narrow and name in _WIDE_COLUMNS
        if has_no_room or (name == "resident_mean_min" and not figures.known.any()):
            continue
        flags = sheet[flag].flags if flag else None
        heading = text(f"{figures.heading}\n{figures.unit}".strip())
        heading = text("\n").join(heading.wrap(Console(), _HEADING_WIDTH, overflow="fold"))
        listed.add_column(heading, justify="left" if figures.flags else "right", no_wrap=True)
        columns.append(
            [text(figures.texts[r], _COLOURS.get(flags[r], "") if flags else "") for r in rows]
        )
        if name == "ratio":
            listed.add_column(
                story.say("terminal.interval").replace(" ", "\n"), style="dim", no_wrap=True
            )
            columns.append([text(figures.interval(row)) for row in rows])
    for cells in zip(*columns, strict=True):
        listed.add_row(*cells)
    return listed


def _notes(story: Story) -> Iterator[str]:
    from commute.outputs.content.tables import zone_tables

    words = story.say
    if (more := len(story.districts.names) - MOST_ROWS) > 0:
        yield words("terminal.more", more=count(more))
    yield words.joined([story.basis(), *zone_tables(story, story.districts)[0].notes])
    yield story.privacy()
    if hidden := story.summary["privacy"]["hidden_share"]:
        lines = [words("ledger.hidden_share", share=share(hidden)), words("terminal.in_full")]
        yield words.joined(lines)


def text(line: str, style: str = "") -> Text:
    """Give a line in which neither markup nor control codes take effect."""
    return Text("".join(c if c.isprintable() or c == "\n" else " " for c in line), style)
