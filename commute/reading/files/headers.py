"""Find a table's header among its first rows, and a column by its name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest

FIRST_ROWS = 60
NULLS = ("", "\\N", "NULL", "null", "Null", "None", "NaN", "nan", "NA", "N/A", "n/a", "#N/A")
GARBLED = "\ufffd|[\xa1-\xff]{4}"  # bytes that the encoding lacks, or Chinese read as Western text

_VALUE = re.compile(r"^[-+]?\d[\d\s.,:/+\-eE]*$|\d:\d\d")
_WORD = re.compile(r"[(\[]?(?:[^\W\d]|[°%])\D*[23]?")


@dataclass(frozen=True)
class Header:
    """The names of the columns. A table without any has them numbered from 1."""

    names: tuple[str, ...]
    named: bool = True
    titles: tuple[str, ...] = field(default=(), compare=False)  # what stands above the names

    def is_quotable(self) -> bool:
        """Tell whether a message may quote the names. It never quotes what may be a record."""
        return self.named and not any(
            re.search(rf"\d{{3}}|\d\.\d|{GARBLED}", name) or name in NULLS[1:]
            for name in self.names
        )

    def listing(self) -> str:
        """Say what the columns are."""
        if self.is_quotable():
            return f"The columns are: {', '.join(name[:30] for name in self.names[:40] if name)}."
        if not self.named:
            return f"There is no header, so give positions from 1 to {len(self.names)}."
        if any(re.search(GARBLED, name) for name in self.names):
            return "The header is in another encoding: see records.encoding."
        return f"There are {len(self.names)} columns, which may be given by position from 1."


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Reduce a column's name to what identifies it.

    >>> plain(" Longitude (deg)"), plain("User ID"), plain("dump.imsi")
    ('longitude', 'userid', 'imsi')
    """
    name = unicodedata.normalize("NFKC", name).casefold()
    name = re.sub(r"^\w+\.(?=[a-z])|(?<=.)[(\[].*[)\]]", "", name.strip())
    return re.sub(r"[\W_]", "", name)


def find_header(rows: Sequence[Sequence[str]], known: Collection[str]) -> tuple[Header, int]:
    """Give the header, and the number of rows above the data, titles included.

    The header is the row with most `known` names. Failing that, it is the first full row, unless
    that holds numbers or times.
    """
    rows = [[text.strip() for text in row] for row in rows]
    hits = [sum(plain(text) in known for text in row if not text[:1].isdigit()) for row in rows]
    filled = [sum(map(bool, row)) for row in rows]
    values = [sum(bool(_VALUE.search(text)) for text in row) for row in rows]
    usual = Counter(count for count in reversed(filled) if count).most_common(1)[0][0]
    full = next(i for i, count in enumerate(filled) if count >= usual)
    at = hits.index(max(hits))
    if hits[at] >= 2:
        # Sorting a file moves its header down among the records.
        sorted_in = full < at and values[full] >= 2 and usual > 2
        return (_named(rows[at]), full) if sorted_in else _headed(rows, at, known)
    if not values[full] or hits[full] > hits[-1]:
        return _headed(rows, full, known)
    # A header may leave a column unnamed, such as an index.
    before = full - 1
    if full and len(rows[before]) >= len(rows[full]) and filled[before] >= 2 and not values[before]:
        return _named(rows[before]), full
    return Header(tuple(str(i + 1) for i in range(len(rows[full]))), named=False), full


def _headed(rows: Sequence[Sequence[str]], at: int, known: Collection[str]) -> tuple[Header, int]:
    """Put a second row, of units or of names in another language, in brackets after the names.

    It has words above numbers, and above text only nothing or a known name.
    """
    titles = [text for row in rows[:at] for text in row if text]
    columns = list(zip_longest(*rows[at : at + 7], fillvalue=""))[: len(rows[at])]
    words = [
        (column[1], any(map(_VALUE.search, column[2:])))
        for column in columns
        if column[2:] and column[1] not in NULLS
    ]
    if any(numeric for _, numeric in words) and all(
        _WORD.fullmatch(word) if numeric else plain(word) in known for word, numeric in words
    ):
        return _named([f"{a} ({b})" if a and b else a or b for a, b, *_ in columns], titles), at + 2
    return _named(rows[at], titles), at + 1


def _named(row: Sequence[str], titles: Sequence[str] = ()) -> Header:
    names = tuple(" ".join(text.strip("\ufeff").split()) for text in row)
    return Header(names, titles=tuple(titles))
