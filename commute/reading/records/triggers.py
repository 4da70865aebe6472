"""Tell passive records, which the network causes, from those that a person does."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from commute.reading.values import to_text

_PASSIVE_WORDS = re.compile(
    r"(?<!non[-_ ])(?<!not[-_ ])(?<![a-z])(passive|periodic)|(?<!非)(被动|被動|周期|週期)"
)
_MOST_KINDS = 40


def _plain(value: object) -> str:
    text = unicodedata.normalize("NFKC", str(value)).casefold().strip(' \t\r"')
    return re.sub(r"^0+(?=\d+$)", "", text.removesuffix(".0"))


def keeps_all(passive: Sequence[str]) -> bool:
    """Tell whether the setting turns the filter off."""
    return "all" in map(_plain, passive)


def passive_values(triggers: pl.Series, passive: Sequence[str]) -> pl.Series:
    """Give the distinct triggers that are among `passive` or, without any, hold a passive word."""
    kinds, wanted = triggers.unique().drop_nulls(), set(map(_plain, passive))
    keep = [
        _plain(kind) in wanted if wanted else bool(_PASSIVE_WORDS.search(_plain(kind)))
        for kind in kinds
    ]
    return kinds.filter(pl.Series(keep, dtype=pl.Boolean))


def is_passive(triggers: pl.Series, passive: Sequence[str]) -> NDArray[np.bool_]:
    """Tell which records to keep."""
    kinds = passive_values(triggers, passive)
    keep = triggers == kinds[0] if len(kinds) == 1 else triggers.is_in(kinds.implode())
    return keep.fill_null(False).to_numpy()


def list_triggers(triggers: pl.Series) -> str:
    """List the values with their shares, unless they may be ids or positions."""
    text = to_text(triggers).drop_nulls().rename("value")
    if text.is_empty():
        return "no values"
    kinds = text.value_counts(normalize=True).sort("proportion", "value", descending=[True, False])
    harmless = ~kinds["value"].str.contains(r"\d{5}|\d\.\d\d|[0-9a-fA-F]{12}|.{41}|\pC")
    if kinds.height > _MOST_KINDS or harmless.sum() <= kinds.height / 2:
        return "values that do not look like triggers"
    return ", ".join(f"{value} ({share:.0%})" for value, share in kinds.filter(harmless).rows())
