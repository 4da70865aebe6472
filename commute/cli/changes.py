"""What `commute compare` shows."""

from pathlib import Path

from rich.console import Console

from commute.cli import terminal
from commute.comparison.compare import Comparison
from commute.outputs.content import news
from commute.outputs.content.changes import ChangeStory


def show_comparison(comparison: Comparison, written: list[Path]) -> None:
    """Print the doubts first, then the city's key indicators and what clearly changed."""
    story, console = ChangeStory(comparison), Console()
    console.width = console.width if console.is_terminal else 200
    say = story.say
    simulated = say("common.aside", text=story.title, aside=say("terminal.simulated"))
    terminal.say(simulated if story.summary["simulated"] else story.title, style="bold")
    terminal.say(*filter(None, [story.period()]))
    terminal.show_caveats(story)
    for table in news.scope_tables(story)[:1]:
        listed = terminal.table(table.corner)
        for each in table.columns:
            listed.add_column(
                each.heading, justify="left" if each.column.unit == "text" else "right"
            )
        for row in table.rows:
            texts = (table.names[row], *(each.texts[row] for each in table.columns))
            listed.add_row(*map(terminal.text, texts))
        console.print(listed)
    for finding in (news.verdict(story), *news.main_news(news.news(story))):
        terminal.say(say.joined([finding.claim, finding.support]))
    terminal.show_written(say, written)
