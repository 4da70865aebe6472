"""The end of the report: what was set aside and why, the method, and the settings."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from commute.outputs.content.story import Story
from commute.people.table import COUNTED
from commute.wording.words import count, share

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


def _records(story: Story) -> Ledger:
    say, records = story.say, story.summary["records"]

    def line(name: str, number: int, *, is_total: bool = False) -> Line:
        return Line(name, count(number), share(number / records["read"]), is_total)

    lines = [
        line(say("ledger.read"), records["read"], is_total=True),
        *(line(say.term("dropped", why), n) for why, n in records["dropped"].items() if n),
        line(say("ledger.used"), records["used"], is_total=True),
    ]
    windows = {name: count(number) for name, number in story.summary["windows"].items()}
    return Ledger(say("ledger.records"), lines, say("ledger.windows", **windows))


def _people(story: Story) -> Ledger:
    say, people = story.say, story.summary["people"]

    def headcount(number: int | None) -> str:
        is_small = number is None or 0 < number < story.min_count
        return f"<{count(story.min_count)}" if is_small else count(number)

    def line(name: str, number: int | None, *, is_total: bool = False) -> Line:
        is_shown = number and people["seen"] and number >= story.min_count
        return Line(
            name, headcount(number), share(number / people["seen"]) if is_shown else "", is_total
        )

    counted = {status: n for status, n in people["status"].items() if status in COUNTED}
    lines = [
        line(say("ledger.seen"), people["seen"], is_total=True),
        *(line(say.term("status", why), n) for why, n in people["excluded"].items() if n != 0),
        line(say("ledger.counted"), people["counted"], is_total=True),
        *(line(say.term("status", status), n) for status, n in counted.items() if n != 0),
    ]
    outside = {side: headcount(number) for side, number in people["outside"].items()}
    withheld = {key: story.summary["privacy"][key] for key in ("hidden_share", "pooled_share")}
    notes = [
        say("ledger.outside", **outside),
        *(say(f"ledger.{key}", share=share(part)) for key, part in withheld.items() if part),
    ]
    return Ledger(say("ledger.people"), lines, say.joined(notes))


def method(story: Story) -> list[tuple[str, str]]:
    """Give each step of the study as a heading and a paragraph."""
    summary = story.summary
    has_times = story.city["mean_commute_min"].known.any()
    weights = "census" if story.settings["census"] else "weights"
    steps = {
        "data": "records" if "records" in summary else "table",
        "anchors": "anchors" if "records" in summary else None,
        "join": summary["method"],
        "time": "time" if "records" in summary and has_times else None,
        "weights": weights if story.is_weighted else None,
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
