"""What a comparison's report says. Only a change that is more than chance is told as news."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from commute.columns import EXPANDED
from commute.comparison.changes import CHANCE, UNSURE
from commute.outputs.content.changes import CLEAR, Change, Changes, ChangeStory, text_column
from commute.outputs.content.chapters import Chapter
from commute.outputs.content.findings import Finding, headlines
from commute.outputs.content.sheet import FLAGS, Figures, side_of
from commute.outputs.content.story import Zoning
from commute.outputs.content.tables import Table, make_table
from commute.wording.words import count

MOST_TOLD = 2  # indicators of one subject, at one level
MOST_LISTED = 20
# The indicators that are told first, and for the city even when they did not change.
_LEADING = (
    "mean_commute_min", "mean_commute_km", "rail_share", "commuters", "resident_self_containment",
    "ratio", "commuter_ratio", "resident_mean_min", "resident_mean_km", "resident_rail_share",
)  # fmt: skip
_OF_CITY = _LEADING[:5]
Row = tuple[str, Change, int]  # a name, and the row of a change that it names


def news(story: ChangeStory) -> list[Finding]:
    """Give every finding, the city's first. Between gravely unlike studies none is sure."""
    city, *core = story.of_scopes.values()
    found = [*_of_scope(city, is_city=True)]
    for zoning, changes in story.of_zonings.items():
        found += [*_of_zones(zoning, changes), *_flags(story, zoning, changes)]
    found += [finding for changes in core for finding in _of_scope(changes, is_city=False)]
    return [each._replace(is_sure=each.is_sure and _are_alike(story)) for each in found]


def main_news(found: list[Finding]) -> list[Finding]:
    """Choose the findings that head the report. Each subject has one before any has two."""
    sure = [finding for finding in found if finding.is_sure]
    turns = [sum(other.topic == each.topic for other in sure[:n]) for n, each in enumerate(sure)]
    return headlines([sure[n] for n in np.argsort(turns, kind="stable")])


def verdict(story: ChangeStory) -> Finding:
    """Say how much changed, beside how much chance alone would mark."""
    changes, say = story.comparison.changes, story.say
    judged = changes["verdict"].dropna()
    marked, clear = int((judged != UNSURE).sum()), int(changes["clear"].sum())
    numbers = {"all": len(judged), "marked": marked, "clear": clear, "chance": CHANCE * len(judged)}
    written = {name: count(number) for name, number in numbers.items()}
    key = "unlike" if not _are_alike(story) else "some" if clear else "none"
    if judged.empty:
        return Finding("", say("news.no_intervals"), "", is_sure=False)
    return Finding("", say(f"news.{key}", **written), say("news.tally", **written), is_sure=False)


def scope_tables(story: ChangeStory) -> list[Table]:
    """Give the key indicators of the city, and of the core."""
    return [
        _listing(story, f"scope-{number}", story.say("change.key", scope=scope), rows)
        for number, (scope, changes) in enumerate(story.of_scopes.items())
        if (rows := [("", changes[name], 0) for name in changes.key_indicators()])
    ]


def change_chapters(story: ChangeStory, found: list[Finding]) -> list[Chapter]:
    """Give each subject's findings, its figures for the city, and its clear changes in zones."""
    say, chapters = story.say, []
    levels = [*story.of_zonings.values(), *story.of_scopes.values()]
    for subject in dict.fromkeys(subject for each in levels for subject in each.subjects):
        title = say(f"subject.{subject}")
        of_city = [
            (scope * bool(number), changes[name], 0)
            for number, (scope, changes) in enumerate(story.of_scopes.items())
            for name in changes.subjects.get(subject, [])
            if not number or changes[name].clear_rows()
        ]
        clear = [
            (zoning.names[row], changes[name], row)
            for zoning, changes in story.of_zonings.items()
            for name in changes.subjects.get(subject, [])
            for row in changes[name].clear_rows()
        ]
        clear.sort(key=lambda row: -row[1].sureness[row[2]])
        more = say("change.surest", shown=MOST_LISTED, all=count(len(clear)))
        listings = [
            _listing(story, f"city-{subject}", say("change.of_city", subject=title), of_city),
            _listing(
                story, f"clear-{subject}", say("change.clear", subject=title), clear[:MOST_LISTED],
                more * (len(clear) > MOST_LISTED),
            ),
        ]  # fmt: skip
        own = [finding for finding in found if finding.topic == subject]
        chapters.append(Chapter(subject, title, own, [], [t for t in listings if t.rows]))
    return chapters


def change_tables(story: ChangeStory, zoning: Zoning) -> list[Table]:
    """Give a table of every zone's changes for each subject."""
    say, changes = zoning.say, story.of_zonings[zoning]
    return [
        make_table(
            story,
            subject,
            say(
                "common.aside",
                text=say("change.of", title=say(f"subject.{subject}")),
                aside=zoning.title,
            ),
            say("column.district"),
            zoning.names,
            [changes[name].marked for name in own],
            zoning.busiest_first,
            [say("change.marks")],
        )
        for subject, own in changes.subjects.items()
    ]


def with_unit(figures: Figures, row: int) -> str:
    """Write a figure with its unit."""
    return f"{figures.texts[row]}\u00a0{figures.unit * bool(figures.known[row])}".strip()


def _are_alike(story: ChangeStory) -> bool:
    return all(doubt.gravity != "grave" for doubt in story.unlike)


def _leading_first(changes: Changes) -> list[tuple[str, str]]:
    """List each subject with each of its indicators."""
    places = {changes.leading(name): place for place, name in enumerate(_LEADING)}
    pairs = [(subject, name) for subject, own in changes.subjects.items() for name in own]
    return sorted(pairs, key=lambda pair: places.get(pair[1], len(places)))


def _worth_telling(changes: Changes) -> dict[str, bool]:
    """Name the indicators to tell, and whether each may head the report.

    Those of one subject move together, so only the first few that changed are told.
    """
    told: dict[str, bool] = {}
    subjects: list[str] = []
    clear = set(changes.table["indicator"][changes.table["clear"].fillna(False).astype(bool)])
    for subject, name in _leading_first(changes):
        if name in clear and subjects.count(subject) < MOST_TOLD:
            told[name] = subject not in subjects
            subjects.append(subject)
    return told


def _spoken(changes: Changes, name: str) -> str:
    """Name an indicator as the subject of a sentence."""
    say, figures = changes.say, changes[name].change
    key = figures.column.indicator or name.removeprefix(EXPANDED)
    what, side = say.term("spoken", key, figures.heading), side_of(figures.column)
    return say(f"news.of_{side}", title=what) if side else what


def _amount(changes: Changes, change: Change, row: int) -> str:
    figure, interval = with_unit(change.change, row), change.change.interval(row)
    return changes.say("common.with_interval", figure=figure, interval=interval)


def _of_scope(changes: Changes, *, is_city: bool) -> Iterator[Finding]:
    say, told = changes.say, _worth_telling(changes)
    always = [changes.leading(name) for name in _OF_CITY if is_city]
    for subject, name in _leading_first(changes):
        if name in always or name in told:
            change, title = changes[name], _spoken(changes, name)
            ends = {"before": with_unit(change.before, 0), "after": with_unit(change.after, 0)}
            title = title if is_city else say("news.of_core", title=title)
            claim = say(f"news.{change.verdicts[0]}", title=title, **ends)
            support = say("news.amount", amount=_amount(changes, change, 0))
            yield Finding(subject, claim, support, told.get(name, False))


def _of_zones(zoning: Zoning, changes: Changes) -> Iterator[Finding]:
    say, told = zoning.say, _worth_telling(changes)
    for subject, name in (pair for pair in _leading_first(changes) if pair[1] in told):
        change = changes[name]
        rows = change.clear_rows()
        names = {
            key: say.listed(own, most=3)
            for key in CLEAR
            if (own := [zoning.names[row] for row in rows if change.verdicts[row] == key])
        }
        claim = say(f"news.{'_and_'.join(names)}_in", title=_spoken(changes, name), **names)
        support = say(
            "news.example",
            name=zoning.names[rows[0]],
            before=with_unit(change.before, rows[0]),
            after=with_unit(change.after, rows[0]),
            amount=_amount(changes, change, rows[0]),
        )
        yield Finding(subject, claim, support, told[name])


def _flags(story: ChangeStory, zoning: Zoning, changes: Changes) -> Iterator[Finding]:
    """A ratio near a limit crosses it by chance, so a new flag alone is no news."""
    ratio = changes.leading("ratio")
    if ratio not in changes.judged:
        return
    change = changes[ratio]
    before, after = (
        (side.values >= story.low).astype(int) + (side.values > story.high)
        for side in (change.before, change.after)
    )
    flipped = (before != after) & change.change.known
    if flipped.any():
        say = zoning.say
        real = [
            say(
                "news.flip",
                name=zoning.names[row],
                before=say(f"flag.{FLAGS[before[row]]}"),
                after=say(f"flag.{FLAGS[after[row]]}"),
            )
            for row in change.clear_rows()
            if flipped[row]
        ]
        numbers = {"n": count(flipped.sum()), "all": count(np.sum(change.change.known))}
        claim = say(f"news.{'real' if real else 'no'}_flips", names=say.listed(real, most=3))
        claim = say("common.pair", name=zoning.title, text=claim)
        yield Finding("balance", claim, say("news.flips", **numbers), is_sure=False)


def _listing(story: ChangeStory, name: str, title: str, rows: list[Row], note: str = "") -> Table:
    """List changes of any indicators. Each row has its own unit."""
    say = story.say

    def column(key: str, texts: list[str], like: str = "mean_km") -> Figures:
        return text_column(key, say(f"change.{key}"), texts, like)

    columns = [
        column("before", [with_unit(change.before, row) for _, change, row in rows]),
        column("after", [with_unit(change.after, row) for _, change, row in rows]),
        column("change", [with_unit(change.marked, row) for _, change, row in rows]),
        replace(
            column("change", [change.change.interval(row) for _, change, row in rows]),
            heading=say("terminal.interval"),
        ),
        column("verdict", [change.said.texts[row] for _, change, row in rows], "name"),
    ]
    names = [" · ".join(filter(None, (own, change.change.title))) for own, change, _ in rows]
    every = list(range(len(rows)))
    return make_table(story, name, title, say("report.indicator"), names, columns, every, [note])
