"""Tell from a record's trigger what caused it: the network's clock, a move, or the person."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from commute.reading.records.rows import Kind
from commute.reading.values import distinct, to_text

_PASSIVE_WORDS = re.compile(
    r"(?<!non[-_ ])(?<!not[-_ ])(?<![a-z])(passive|periodic)|(?<!非)(被动|被動|周期|週期)"
)
_MOVING_WORDS = re.compile(
    r"hand.?o(ver|ff)|(area|location|lac|cell).?(update|change)|reselect|mobility|moving"
    r"|(?<![a-z])(ho|lu|[lrt]au)(?![a-z])|切换|切換|重选|重選|(位置|[区區])更新"
)
MOST_TRIGGERS = 100
_MOST_LISTED = 40
_COMMON_WORDS = 12


def _plain(value: object) -> str:
    text = unicodedata.normalize("NFKC", str(value)).casefold().strip(" \t\r\"'")
    return re.sub(r"^0+(?=\d+$)", "", text.removesuffix(".0"))


def keeps_all(passive: Sequence[str]) -> bool:
    """Tell whether the setting asks for every record."""
    return "all" in map(_plain, passive)


@lru_cache(maxsize=4096)
def _kind(trigger: str | None, passive: tuple[str, ...]) -> Kind:
    word = _plain(trigger or "")
    listed = passive and not keeps_all(passive)
    if word in map(_plain, passive) if listed else _PASSIVE_WORDS.search(word):
        return Kind.PASSIVE
    return Kind.MOVING if _MOVING_WORDS.search(word) else Kind.ACTIVE


def kinds_of(triggers: pl.Series, passive: tuple[str, ...] = ()) -> NDArray[np.uint8]:
    """Give each record's kind. It is passive if `passive` lists it or, without any, by its words.

    >>> [Kind(k).name for k in kinds_of(pl.Series(["Periodic TAU", "TAU", "X2_HO", "phone"]))]
    ['PASSIVE', 'MOVING', 'MOVING', 'ACTIVE']
    """
    kinds, unseen = np.zeros(len(triggers), np.uint8), np.ones(len(triggers), np.bool_)
    if triggers.dtype == pl.String:  # a few words fill most rows, and comparing them is quickest
        hashes = triggers.hash().to_numpy()
        words, firsts, counts = np.unique(hashes[:500], return_index=True, return_counts=True)
        for i in counts.argsort()[-_COMMON_WORDS:]:
            same = hashes == words[i]
            kinds += same * np.uint8(_kind(triggers[int(firsts[i])], passive))
            unseen ^= same
    if unseen.any():
        values, rows = distinct(triggers.filter(unseen))
        kinds[unseen] = np.array([_kind(value, passive) for value in to_text(values)])[rows]
    return kinds


def holds_passive(triggers: pl.Series, passive: tuple[str, ...] = ()) -> bool:
    """Tell whether any of the records is passive."""
    return bool((kinds_of(triggers, passive) == Kind.PASSIVE).any())


def list_triggers(triggers: pl.Series) -> str:
    """List the values with their shares, unless they may be ids or positions."""
    text = to_text(triggers).drop_nulls().rename("value")
    if text.is_empty():
        return "no values"
    kinds = text.value_counts(normalize=True).sort("proportion", "value", descending=[True, False])
    harmless = ~kinds["value"].str.contains(r"\d{5}|\d\.\d\d|[0-9a-fA-F]{12}|.{41}|\pC")
    if kinds.height > _MOST_LISTED or harmless.sum() <= kinds.height / 2:
        return "values that do not look like triggers"
    return ", ".join(f"{value} ({share:.0%})" for value, share in kinds.filter(harmless).rows())
