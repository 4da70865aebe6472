"""The end of the report: what was set aside and why, the method, and the settings."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from commute.pages.story import Story
from commute.pages.words import MISSING, count, share
from commute.people import COUNTED

MOST_VALUES = 12  # of a setting that is a list, such as a month of files


class Line(NamedTuple):
    """A line of a ledger. Those that are not totals add up to the total above them."""

    name: str
    number: str
    share: str
    is_total: bool = False


class Ledger(NamedTuple):
    """How the records, or the people, divide."""

    title: str
    lines: list[Line]
    note: str


def ledgers(story: Story) -> list[Ledger]:
    """Account for every record, where there are records, and for every person."""
    return [*([_records(story)] if "records" in story.summary else []), _people(story)]


def _part(number: int | None, whole: int | None) -> str:
    return share(number / whole) if number is not None and whole else ""


def _records(story: Story) -> Ledger:
    say, records = story.say, story.summary["records"]

    def line(name: str, number: int | None, *, is_total: bool = False) -> Line:
        return Line(name, count(number), _part(number, records["read"]), is_total)

    lines = [
        line(say("ledger.read"), records["read"], is_total=True),
        *(line(say.term("dropped", why), n) for why, n in records["dropped"].items() if n != 0),
        line(say("ledger.used"), records["used"], is_total=True),
    ]
    windows = {name: count(number) for name, number in story.summary["windows"].items()}
    return Ledger(say("ledger.records"), lines, say("ledger.windows", **windows))


def _people(story: Story) -> Ledger:
    say, people = story.say, story.summary["people"]

    def line(name: str, number: int | None, *, is_total: bool = False) -> Line:
        return Line(name, count(number), _part(number, people["seen"]), is_total)

    counted = {status: n for status, n in people["status"].items() if status in COUNTED}
    lines = [
        line(say("ledger.seen"), people["seen"], is_total=True),
        *(line(say.term("status", why), n) for why, n in people["excluded"].items() if n != 0),
        line(say("ledger.counted"), people["counted"], is_total=True),
        *(line(say.term("status", status), n) for status, n in counted.items() if n != 0),
    ]
    outside = {side: count(number) for side, number in people["outside"].items()}
    notes = [say("ledger.outside", **outside)]
    if MISSING in [*outside.values(), *(line.number for line in lines)]:
        notes.append(say("table_note.hidden", **story.limits()))
    return Ledger(say("ledger.people"), lines, say("common.space").join(notes))


def method(story: Story) -> list[tuple[str, str]]:
    """Give each step of the study as a heading and a paragraph."""
    summary = story.summary
    steps = {
        "data": "records" if "records" in summary else "table",
        "anchors": "anchors" if "records" in summary else None,
        "join": summary["method"],
        "ratios": "ratios",
        "privacy": "privacy" if story.min_count > 1 else "no_privacy",
    }
    windows = {
        name: story.settings["windows"][name].replace("-", "–") for name in ("work", "sleep")
    }
    return [
        (story.say(f"step.{step}"), story.say(f"method.{key}", **windows, **story.limits()))
        for step, key in steps.items()
        if key
    ]


def settings(story: Story) -> list[tuple[str, str]]:
    """Give the settings that have a value, under their keys in the config."""
    return list(_flattened({**story.settings, "crs": story.summary["crs"]}, ""))


def _flattened(section: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, list) and value:
            shown = ", ".join(map(str, value[:MOST_VALUES]))
            yield prefix + key, shown + (", …" if len(value) > MOST_VALUES else "")
        elif value not in (None, [], ""):
            yield prefix + key, str(value).lower() if isinstance(value, bool) else str(value)
