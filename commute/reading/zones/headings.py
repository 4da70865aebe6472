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

_GENERAL = re.compile(
    r"(census|usual|total|tot)?(residents?|resident(pop|population)|pop|population|people|persons)"
    rf"|(年末)?(常住|总)?(总?人口(总?数量?)?|人数)万?人?|{TOTAL}"
)
_OF_PEOPLE = re.compile(r"人口|pop|resident")
_NO_COUNT = re.compile(
    r".*(density|percent|pct|share|密度|比重|占比|面积|户数)|(total|numberof)?(households|dwellings)"
    r"|(land)?area(sq)?(km2?|ha)?"
)
_UNITS = {
    "百万|millions?": 1e6,
    "万|10[, ]?000s?|ten thousands?": 1e4,
    "千|thousands?|ths|1[, ]?000s?|000s?": 1e3,
}
# A unit ends its phrase or counts people, so that 万州, 万元 and "Thousand Oaks" are none.
_UNIT = r"(?<![\d每.,a-z])(?<!\d )(?<!per )(?:{})\s*(?:人|person|people|inhabitant|$|[)\]、,;])"
_ONLY_UNIT = re.compile(rf"(in )?'?({'|'.join(_UNITS)})? ?(人|persons?)?")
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

    def is_no_count(self) -> bool:
        """Tell a column whose own heading says that it does not count people."""
        return bool(_NO_COUNT.fullmatch(plain("".join(self.headings[-1:]))))

    def holds_units(self) -> bool:
        """Tell a column that gives the unit of each row."""
        return bool(_NOTE.search("".join(self.headings[-1:])))

    def is_called(self, wanted: str) -> bool:
        """Tell whether each word of `wanted` is a heading, or a year or a unit within one."""
        words = {plain(heading) for heading in self.headings}
        words |= {word for heading in self.headings for word in re.findall(r"\d{4}", heading)}
        asked = {plain(word) for word in wanted.split()}
        return wanted in self.headings or plain(wanted) in words or asked <= words or (
            plain(wanted) == plain(str(self))
        )  # fmt: skip

    def words(self) -> set[str]:
        """Give the column's own headings, and what stands in their brackets, without units."""
        own = [heading for heading in self.headings if heading not in self.notes]
        pieces = re.split(r"[()\[\]]", unicodedata.normalize("NFKC", "(".join(own)).lower())
        return {plain(piece) for piece in pieces if not _ONLY_UNIT.fullmatch(piece)} - {""}

    def qualifiers(self) -> set[str]:
        """Give the words that narrow the column down from all residents, such as a sex."""
        return {word for word in self.words() if not _GENERAL.fullmatch(word)}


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
    general = [column for column in columns if column.words() != column.qualifiers()]
    rivals = [c for c in columns if c in general or any(map(_OF_PEOPLE.search, c.words()))]
    widest = [c for c in rivals if not any(other.qualifiers() < c.qualifiers() for other in rivals)]
    return widest if set(widest) & set(general) else list(columns)


def listing(columns: Sequence[Column]) -> str:
    """Say what the columns are."""
    names = [f'"{str(column)[:60] or column.position + 1}"' for column in columns[:30]]
    return f"The columns are: {', '.join(names)}."
