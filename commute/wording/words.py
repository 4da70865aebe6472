"""The wording of a study, from the files in `wording/<language>/`, and how figures are written."""

import tomllib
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
    """The sentences of one language, by dotted key. They call a zone a district, or a square."""

    def __init__(self, language: str = "en", *, is_grid: bool = False) -> None:
        self.language = language
        self._sections = sections_of(language)
        self._nouns = self._sections["grid_nouns" if is_grid else "district_nouns"]

    def __call__(self, key: str, **values: object) -> str:
        """Fill in a sentence. The result is plain text, and values are never read as markup."""
        section, name = key.split(".")
        return str(self._sections[section][name]).format(**self._nouns, **values)

    def term(self, section: str, name: str) -> str:
        """Name something that the data brings, such as a reason, or else keep its own name."""
        return str(self._sections[section].get(name, name))

    def doubt(self, doubt: Doubt) -> str:
        """Say a doubt: its `cause`, its `effect` on the figures, and its `remedy`."""
        return self("common.space").join(self.doubt_parts(doubt).values())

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

    def listed(self, names: list[str], most: int = 6) -> str:
        """List names, cutting a long list short."""
        text = self("common.comma").join(names[:most])
        more = len(names) - most
        return self("common.and_more", names=text, more=count(more)) if more > 0 else text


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
