"""The wording of a study, from the files in `wording/<language>/`, and how figures are written."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from commute.errors import Doubt

MISSING = "–"


@cache
def sections_of(language: str) -> dict[str, dict[str, Any]]:
    """Join the sections of a language's files. Each file holds the words of one topic."""
    sections: dict[str, dict[str, Any]] = {}
    for file in (files(__package__) / language).iterdir():
        for name, lines in tomllib.loads(file.read_text(encoding="utf-8")).items():
            sections.setdefault(name, {}).update(lines)
    return sections


class Words:
    """The sentences of one language, by dotted key.

    `noun` is what they call a zone: district, grid, zone or area. `currency` is the unit of costs.
    """

    def __init__(self, language: str = "en", *, noun: str = "district", currency: str = "") -> None:
        self.language = language
        self._sections = sections_of(language)
        self._nouns = self._sections[f"{noun}_nouns"]
        self._currency = currency

    def __call__(self, key: str, /, **values: object) -> str:
        """Fill in a sentence. The result is plain text, and values are never read as markup."""
        section, name = key.split(".")
        return str(self._sections[section][name]).format(**self._nouns, **values)

    def term(self, section: str, name: str, default: str | None = None, /, **values: object) -> str:
        """Name something that the data brings, such as a reason, or else keep its own name."""
        if name in self._sections[section]:
            return str(self._sections[section][name]).format(**self._nouns, **values)
        return name if default is None else default

    def doubt(self, doubt: Doubt) -> str:
        """Say a doubt: its `cause`, its `effect` on the figures, and its `remedy`."""
        return self.joined(self.doubt_parts(doubt).values())

    def doubt_parts(self, doubt: Doubt) -> dict[str, str]:
        """Give a doubt's sentences. A value that is a dict lists figures by their words' keys."""
        values = {
            name: self("common.and").join(f"{part} {self(key)}" for key, part in value.items())
            if isinstance(value, dict)
            else value
            for name, value in doubt.values.items()
        }
        lines = self._sections["doubt"][doubt.key]
        return {part: line.format(**self._nouns, **values) for part, line in lines.items()}

    def joined(self, sentences: Iterable[str]) -> str:
        """Join sentences into a paragraph, leaving out any that are empty."""
        return self("common.space").join(filter(None, sentences))

    def listed(self, names: list[str], most: int = 6) -> str:
        """List names, cutting a long list short. One name is no longer than "1 more", so it stays.

        >>> Words().listed(["a", "b", "c"]), Words().listed(list("abcde"), most=2)
        ('a, b and c', 'a, b and 3 more')
        >>> Words().listed(["a", "b", "c"], most=2)
        'a, b and c'
        """
        comma = self("common.comma")
        if len(names) > most + 1:
            more = count(len(names) - most)
            return self("common.and_more", names=comma.join(names[:most]), more=more)
        *first, last = names or [""]
        return self("common.last", names=comma.join(first), last=last) if first else last

    def unit(self, unit: str) -> str:
        """Name a column's unit. Ratios and shares have none."""
        return self._currency if unit == "cost" else self.term("unit", unit, "")

    def large_unit(self, people: float) -> tuple[str, int] | None:
        """Give the unit in which the language counts so many people, and its power of ten."""
        unit = self("unit.ten_thousand_people")
        return (unit, 4) if unit and people >= 10_000 else None

    def people(self, number: float, *, is_estimate: bool = False) -> str:
        """Write a number of people for a sentence. An estimate in full has three digits.

        >>> Words().people(123_456), Words("zh").people(123_456), Words("zh").people(850)
        ('123,456', '12.3\\xa0万人', '850\\xa0人')
        >>> Words().people(266_352, is_estimate=True)
        '266,000'
        """
        if large := self.large_unit(number):
            return f"{number / 10 ** large[1]:,.1f}\u00a0{large[0]}"
        number = float(f"{number:.3g}") if is_estimate else number
        return f"{count(number)}\u00a0{self('unit.people')}".strip()

    def short(self, value: float) -> str:
        """Write a round number for an axis or a legend.

        >>> Words().short(20_000), Words("zh").short(20_000), Words().short(0.5)
        ('20k', '2万', '0.5')
        """
        units = {1e8: "亿", 1e4: "万"} if self.language == "zh" else {1e9: "bn", 1e6: "M", 1e3: "k"}
        size = next((size for size in units if value >= size), None)
        return plain(value / size) + units[size] if size else plain(value)


def _is_missing(value: Any) -> bool:
    return str(value) in ("None", "nan", "<NA>")


def figure(value: Any, form: str) -> str:
    """Write a figure, or a dash when it is hidden or undefined."""
    return MISSING if _is_missing(value) else format(value, form)


def count(value: Any) -> str:
    """Write a number of people or records."""
    return figure(value, ",.0f")


def share(value: Any) -> str:
    """Write a share, with a decimal where rounding would make it look like none or all.

    >>> share(0.256), share(0.004), share(0.998), share(0.00001), share(1), share(None)
    ('26%', '0.4%', '99.8%', '<0.1%', '100%', '–')
    """
    if _is_missing(value) or value in (0, 1) or 0.01 <= value <= 0.99:
        return figure(value, ".0%")
    return "<0.1%" if value < 0.001 else ">99.9%" if 0.999 < value < 1 else f"{value:.1%}"


def plain(value: float) -> str:
    """Write a limit or a break with no needless digits.

    >>> plain(0.8), plain(20000.0), plain(0.005)
    ('0.8', '20,000', '0.005')
    """
    return f"{value:,.8f}".rstrip("0").rstrip(".")


def clock(minutes: float) -> str:
    """Write minutes after midnight as a time of day.

    >>> clock(465), clock(1440)
    ('07:45', '24:00')
    """
    return "{:02}:{:02}".format(*divmod(round(minutes), 60))
