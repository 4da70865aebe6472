"""Make out what the columns of a statistical table hold, from the cells above and below them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from commute.config.model import nearest
from commute.errors import InputError
from commute.reading.files.headers import plain
from commute.reading.zones.matching import TOTAL

_RESIDENTS = re.compile(
    r"(census|usual|total|tot)?(residents?|resident(pop|population)|pop|population|people|persons)"
    r"|(年末)?(常住|总)?(总?人口(总?数量?)?|人数)万?人?"
)
_UNITS = {
    "百万|millions?": 1e6,
    "万|10[, ]?000s?|ten thousands?": 1e4,
    "千|thousands?|1[, ]?000s?|000s?": 1e3,
}
# A unit ends its phrase or counts people, so that 万州, 万元 and "Thousand Oaks" are none.
_UNIT = r"(?<![\d每.,a-z])(?<!\d )(?<!per )(?:{})\s*(?:人|person|people|inhabitant|$|[)\]、,;])"
_SINGLES = r"[(:]\s*(人|persons?|people)\s*(\)|$)|^(人|persons?)$"
_NOTE = re.compile(r"单位|\bunits?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    """A column of a sheet. `headings` run from the sheet's name down to the column's own."""

    position: int
    headings: tuple[str, ...]
    notes: tuple[str, ...]  # what is said of the whole table

    def __str__(self) -> str:
        return " ".join(heading for heading in self.headings if heading not in self.notes)

    def unit(self) -> float:
        """Give the people in one unit: as the column says, or else as the table does."""
        for text in (*reversed(self.headings), *self.notes):
            text = unicodedata.normalize("NFKC", text).lower()
            for words, unit in _UNITS.items():
                if re.search(_UNIT.format(words), text):
                    return unit
            if re.search(_SINGLES, text):
                break
        return 1

    def is_called(self, wanted: str) -> bool:
        """Tell whether each word of `wanted` is a heading, or a year or a unit within one."""
        words = {plain(heading) for heading in self.headings}
        words |= {word for heading in self.headings for word in re.findall(r"\d{4}", heading)}
        asked = {plain(word) for word in wanted.split()}
        return wanted in self.headings or plain(wanted) in words or asked <= words or (
            plain(wanted) == plain(str(self))
        )  # fmt: skip

    def qualifiers(self) -> set[str]:
        """Give the headings that narrow the column down from all residents, such as a sex."""
        return {word for word in map(plain, self.headings) if not _is_general(word)}


def _is_general(word: str) -> bool:
    return bool(_RESIDENTS.fullmatch(word) or re.fullmatch(rf"{TOTAL}|万?人", word))


def describe(sheet: str, above: pl.DataFrame, below: pl.DataFrame) -> list[Column]:
    """Give every column its headings. An empty cell above a heading continues the one to its left.

    >>> above = pl.DataFrame([["区", None], ["人口", "2010"], [None, "2020"]])
    >>> [str(column) for column in describe("", above, above.clear())]
    ['区', '人口 2010', '人口 2020']
    """
    rows = above.rows()
    notes = [cell for row in (*rows, *below.rows()) for cell in row if cell and _NOTE.search(cell)]
    notes = [note for note in notes if not any(note in row for row in rows[-1:] if all(row))]
    notes += [cell for row in rows[:-1] if len({*row} - {None}) == 1 and (cell := row[0])]
    columns, left = [], [None] * len(rows)
    for position, cells in enumerate(above):
        own = cells.to_list()
        left = [cell or (left[i] if any(own[i:]) else None) for i, cell in enumerate(own)]
        headings = tuple(dict.fromkeys(" ".join(cell.split()) for cell in (sheet, *left) if cell))
        columns.append(Column(position, headings, tuple(notes)))
    return columns


def named(columns: Sequence[Column], wanted: str, key: str, name: str) -> list[Column]:
    """Give the columns that the config names at `key`, by their headings or a position from 1."""
    found = [column for column in columns if wanted in (str(column), *column.headings[-1:])]
    found = found or [column for column in columns if column.is_called(wanted)]
    if found := found or [column for column in columns if str(column.position + 1) == wanted]:
        return found
    hint = nearest(wanted, [str(column) for column in columns])
    raise InputError(f'{name}: there is no column "{wanted}" ({key}). {listing(columns)}{hint}')


def of_residents(columns: Sequence[Column]) -> list[Column]:
    """Narrow columns down to those that could hold all the residents. One is left if it is clear.

    A total stands out from its parts. Of two years, neither does.
    """
    words = [[plain(heading) for heading in column.headings] for column in columns]
    for fits in (_RESIDENTS.fullmatch, _is_general):
        if found := [c for c, own in zip(columns, words, strict=True) if any(map(fits, own))]:
            return [c for c in found if not any(o.qualifiers() < c.qualifiers() for o in found)]
    return list(columns)


def listing(columns: Sequence[Column]) -> str:
    """Say what the columns are."""
    names = [f'"{str(column)[:60] or column.position + 1}"' for column in columns[:30]]
    return f"The columns are: {', '.join(names)}."
