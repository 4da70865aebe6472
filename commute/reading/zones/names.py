"""Find the columns that name the districts, and make a key of each name."""

import re
import unicodedata
from collections.abc import Collection

import pandas as pd

from commute.people.table import OTHER, OUTSIDE
from commute.reading.files.headers import plain

# Headers as `plain` leaves them. The first kind is a name beyond doubt.
_NAME = re.compile(r"name|名称|名字|地名")
_NAME_LIKE = re.compile(
    r".*name\d?|name.{1,3}|district|zone|county|town(ship)?|ward|borough|\w+\d\dnm|.*mc"
    r"|.*名称?|区|县|区县|县级|区域|行政区划?|街道|乡镇|乡镇街道|街镇"
)
_CODE_LIKE = re.compile(r".*(code|代码|编码|区划码|dm)|pac|gb|geoid|\w+\d\dcd|taz(id)?|zoneid")


def guess_name_column(table: pd.DataFrame) -> str | None:
    """Give the column of district names where only one can be meant.

    Of columns such as a province's, a city's and a district's name, it is the one that tells
    the rows apart.
    """
    filled = [column for column in table if as_text(table[column]).ne("").any()]
    names = [column for column in filled if _NAME_LIKE.fullmatch(plain(column))]
    for candidates in (
        [column for column in filled if _NAME.fullmatch(plain(column))],
        names,
        [column for column in filled if pd.api.types.is_string_dtype(table[column].dropna())],
        code_columns(table[filled]),
        filled,
    ):
        varying = [column for column in candidates if table[column].astype("str").nunique() > 1]
        if candidates and (varying or len(table) == 1 or candidates is names):
            left = varying or candidates
            return str(left[0]) if len(left) == 1 else None
    return None


def code_columns(table: pd.DataFrame) -> list[str]:
    """List the columns whose headers say that they hold a zone's code."""
    return [column for column in table if _CODE_LIKE.fullmatch(plain(column))]


def as_text(values: pd.Series) -> pd.Series:
    """Give names or codes as tidy text, and empty text where there is none.

    >>> as_text(pd.Series([330102.0, None])).tolist(), as_text(pd.Series([" Old  Town"])).tolist()
    (['330102', ''], ['Old Town'])
    """

    def text(value: object) -> str:
        whole = int(value) if isinstance(value, float) and value.is_integer() else value
        return " ".join(unicodedata.normalize("NFC", str(whole)).split())

    known = values.astype(object).map(text).where(values.notna(), "")
    return known.astype("str")


def as_key(name: str) -> str:
    """Keep a district apart from the `outside` and `other` of the flow table.

    >>> as_key("other"), as_key("Otley")
    ('other (district)', 'Otley')
    """
    return f"{name} (district)" if name in (OUTSIDE, OTHER) else name


def some(names: Collection[str]) -> str:
    """List the first few names for a message."""
    return ", ".join(name[:40] for name in sorted(names)[:5]) + (", …" if len(names) > 5 else "")


def natural_order(key: str) -> tuple[str, str]:
    """Sort names with their numbers by value.

    >>> sorted(["zone 10", "zone 9"], key=natural_order)
    ['zone 9', 'zone 10']
    """
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), key), key
