"""The wording of the pages, from `wording/<language>.toml`, and how figures are written."""

import tomllib
from importlib.resources import files
from typing import Any

import pandas as pd

from commute.errors import Doubt

MISSING = "–"


class Words:
    """The sentences of one language, by dotted key. They call a zone a district, or a square."""

    def __init__(self, language: str, *, is_grid: bool) -> None:
        self.language = language
        text = (files(__package__) / "wording" / f"{language}.toml").read_text(encoding="utf-8")
        self._sections: dict[str, Any] = tomllib.loads(text)
        self._nouns = self._sections["grid_nouns" if is_grid else "district_nouns"]

    def __call__(self, key: str, **values: object) -> str:
        """Fill in a sentence. The result is plain text, and values are never read as markup."""
        section, name = key.split(".")
        return str(self._sections[section][name]).format(**self._nouns, **values)

    def term(self, section: str, name: str) -> str:
        """Name something that the data brings, such as a reason, or else keep its own name."""
        return str(self._sections[section].get(name, name))

    def doubt(self, doubt: Doubt) -> str:
        """Say a doubt in this language."""
        return doubt.zh if self.language == "zh" else doubt.en

    def listed(self, names: list[str], most: int = 6) -> str:
        """List names, cutting a long list short."""
        text = self("common.comma").join(names[:most])
        more = len(names) - most
        return self("common.and_more", names=text, more=count(more)) if more > 0 else text


def figure(value: Any, form: str) -> str:
    """Write a figure, or a dash when it is hidden or undefined."""
    return MISSING if pd.isna(value) else format(value, form)


def count(value: Any) -> str:
    """Write a number of people or records."""
    return figure(value, ",.0f")


def share(value: Any) -> str:
    """Write a share, with a decimal where rounding would make it look like none or all.

    >>> share(0.256), share(0.004), share(0.998), share(0.00001), share(1), share(None)
    ('26%', '0.4%', '99.8%', '<0.1%', '100%', '–')
    """
    if pd.isna(value) or value in (0, 1) or 0.01 <= value <= 0.99:
        return figure(value, ".0%")
    return "<0.1%" if value < 0.001 else ">99.9%" if 0.999 < value < 1 else f"{value:.1%}"


def plain(value: float) -> str:
    """Write a limit or a break with no needless digits.

    >>> plain(0.8), plain(20000.0), plain(0.005)
    ('0.8', '20,000', '0.005')
    """
    return f"{value:,.8f}".rstrip("0").rstrip(".")
