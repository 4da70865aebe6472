"""Find a table's header among its first rows, and a column by its name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

FIRST_ROWS = 60
NULLS = ("", "\\N", "NULL", "null", "Null", "None", "NaN", "nan", "NA", "N/A", "n/a", "#N/A")
GARBLED = "\ufffd|[\xa1-\xff]{4}"  # bytes that the encoding lacks, or Chinese read as Western text

_VALUE = re.compile(r"^[-+]?\d[\d\s.,:/+\-eE]*$|\d:\d\d")


@dataclass(frozen=True)
class Header:
    """The names of the columns. A table without any has them numbered from 1."""

    names: tuple[str, ...]
    named: bool = True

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
        return _named(rows[at]), full if sorted_in else at + 1
    if not values[full] or hits[full] > hits[-1]:
        return _named(rows[full]), full + 1
    # A header may leave a column unnamed, such as an index.
    before = full - 1
    if full and len(rows[before]) >= len(rows[full]) and filled[before] >= 2 and not values[before]:
        return _named(rows[before]), full
    return Header(tuple(str(i + 1) for i in range(len(rows[full]))), named=False), full


def _named(row: Sequence[str]) -> Header:
    return Header(tuple(" ".join(text.strip("\ufeff").split()) for text in row))
