"""What the command shows: progress, then the district table and the paths written."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import rich.box
import rich.progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from commute.wording.words import Words

if TYPE_CHECKING:
    from commute.privacy.published import Published
    from commute.support.progress import Progress

MOST_ROWS = 30
_LOG_EVERY_S = 30
_COLUMNS = {
    "home_users": ("homes", "{:,.0f}"),
    "work_users": ("by day", "{:,.0f}"),
    "ratio": ("ratio", "{:.2f}"),
    "balance": ("balance", "{}"),
    "commuter_ratio": ("commuter\nratio", "{:.2f}"),
    "commuter_balance": ("commuter\nbalance", "{}"),
}
_COLOURS = {"job_rich": "dark_orange", "housing_rich": "dodger_blue1"}
_LEGEND = (
    "ratio: people there by day, over people who live there. Those with no workplace count at home "
    "in both.\ncommuter ratio: commuters who work there, over commuters who live there."
)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Show each stage with its time left: as a bar, or in a log as a line now and then."""
    console = Console(stderr=True)
    bars = rich.progress.Progress(
        *rich.progress.Progress.get_default_columns(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    )

    def begin(stage: str, total: int | None) -> Callable[[int], None]:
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
                console.out(f"{stage}: {task.percentage:.0f}%, about {left_min:.1f} min left")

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
        console.print(_text(line, style))


def show_study(published: Published, written: list[Path]) -> None:
    """Print the district table, what a reader should know about it, and where the rest is."""
    summary = published.summary
    simulated = " (simulated data)" if summary["simulated"] else ""
    say((summary["title"] or "Job-housing balance") + simulated, style="bold")
    console = Console()
    console.width = console.width if console.is_terminal else 200
    console.print(_table(published))
    say(_LEGEND, style="dim")
    if (more := len(published.districts) - MOST_ROWS) > 0:
        say(f"These are the largest. district_ratios.csv has {more:,} more.", style="dim")
    say("", *_privacy_lines(summary["privacy"]))
    say(*(f"Caution: {Words().doubt(doubt)}" for doubt in published.doubts), style="yellow")
    say("", "Wrote", *(f"  {_plain_path(path)}" for path in written))


def _plain_path(path: Path) -> Path:
    path, here = path.resolve(), Path.cwd().resolve()
    return path.relative_to(here) if path.is_relative_to(here) else path


def _table(published: Published) -> Table:
    import pandas as pd

    rows = published.districts.assign(label=published.zones["label"].to_numpy())
    if len(rows) > MOST_ROWS:
        rows = rows.sort_values("home_users", ascending=False, kind="stable").head(MOST_ROWS)
    table = Table("district", box=rich.box.SIMPLE_HEAD, pad_edge=False)
    for heading, form in _COLUMNS.values():
        table.add_column(heading, justify="left" if form == "{}" else "right")
    for row in rows.to_dict("records"):
        cells = ["-" if pd.isna(row[key]) else c[1].format(row[key]) for key, c in _COLUMNS.items()]
        table.add_row(_text(row["label"]), *(_text(cell, _COLOURS.get(cell, "")) for cell in cells))
    return table


def _privacy_lines(privacy: dict[str, float]) -> list[str]:
    if privacy["min_count"] == 1:
        return ["privacy.min_count is 1, so nothing is hidden. Keep these outputs private."]
    return [
        f"Counts under {privacy['min_count']} are hidden, which leaves "
        f"{privacy['hidden_share']:.1%} of people out of this table. "
        "To see a small private file in full, set privacy: {min_count: 1}."
    ]


def _text(line: str, style: str = "") -> Text:
    return Text("".join(c if c.isprintable() or c == "\n" else " " for c in line), style)
