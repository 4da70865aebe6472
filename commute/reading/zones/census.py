"""Read a census table: how many people live in each district."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable

import numpy as np
import polars as pl

from commute.config.model import Census, nearest
from commute.errors import InputError
from commute.geo.zones import Zones
from commute.reading.files.headers import Header, plain
from commute.reading.files.whole import label, read_table
from commute.reading.zones.names import as_key
from commute.support import limits
from commute.support.arrays import Floats

DISTRICT_HEADERS = ("district", "name", "zone", "code", "地区", "区县", "区域", "名称", "街道")
RESIDENT_HEADERS = (
    "residents", "censusresidents", "population", "totalpopulation", "pop", "people", "persons",
    "常住人口", "常住人口数", "人口", "人口数", "总人口", "人数",
)  # fmt: skip
# What a header may say of its unit, as statistical yearbooks do.
UNITS = {r"百万|million": 1e6, r"万|10[, ]?000|ten thousand": 1e4, r"千人|thousand|000s?\b": 1e3}
TOTAL_TOLERANCE = 0.001  # rounding between a total and its rounded parts
_TOTAL = re.compile(r"(grand)?total|sum|合计|总计|全市|全区|全县|全省")


def read_census(census: Census, zones: Zones) -> Floats:
    """Give the residents of each zone, row for row. Every zone must have exactly one row."""
    name = label(census.path)
    if zones.is_grid:
        raise InputError(f"{name}: a census needs districts, not a grid. Set districts.path.")
    named = [column for column in (census.columns.district, census.columns.residents) if column]
    known = [*DISTRICT_HEADERS, *RESIDENT_HEADERS, *named]
    header, table = read_table(census.path, known, limits.LOOKUP_ROWS)
    find_zone = _zone_finder(zones)
    keys = _district_column(header, table, census.columns.district, find_zone, name)
    counts = _residents_column(header, table, census.columns.residents, keys, name)
    unit, figures = _unit(header.names[counts]), table[:, counts]
    if figures.str.contains(r"^\d{1,3}(\.\d{3}){2}").any():  # then 503.859 is no fraction either
        figures = figures.str.replace_all(r"\.(\d{3})", "$1")

    found: dict[int, float] = {}
    strangers: dict[str, float] = {}
    for key, text in zip(table[:, keys].fill_null(""), figures, strict=True):
        zone, people = find_zone(key), _people(text, unit)
        if zone is None:
            if people >= 0:  # a line with no figure is a note, a heading or a row of units
                strangers[key] = people
        elif not people > 0:
            raise _bad_count(name, key, text)
        elif found.setdefault(zone, people) != people:
            raise InputError(f'{name}: "{key}" has two different populations. Keep one row.')
    _check_complete(found, strangers, zones, name)
    return np.array([found[zone] for zone in range(len(zones))])


def _zone_finder(zones: Zones) -> Callable[[str], int | None]:
    """Match a key, or else a name, exactly or else loosely. What fits two zones fits none."""
    spellings: list[Callable[[str], str]] = [as_key, _loose, _bare]
    lookups = []
    for spell in spellings:
        for column in ("district", "label"):
            rows = defaultdict(list)
            for row, text in enumerate(zones.table[column]):
                rows[spell(text)].append(row)
            lookups.append((spell, dict(rows)))

    def find_zone(text: str) -> int | None:
        rows = next((found[spell(text)] for spell, found in lookups if spell(text) in found), [])
        return rows[0] if len(rows) == 1 else None

    return find_zone


def _loose(name: str) -> str:
    """Ignore case, width and spaces, and what a spreadsheet does to a code."""
    name = "".join(unicodedata.normalize("NFKC", name).casefold().split())
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", name)


def _bare(name: str) -> str:
    return re.sub(r"(?<=..)(区|县|市|街道|镇|乡|district)$", "", _loose(name))


def _district_column(
    header: Header,
    table: pl.DataFrame,
    wanted: str | None,
    find_zone: Callable[[str], int | None],
    name: str,
) -> int:
    """Take the column that matches most zones."""
    if wanted:
        return header.find(wanted, "census.columns.district", name)
    matches = [len(set(map(find_zone, column.drop_nulls().unique())) - {None}) for column in table]
    headed = [plain(column) in DISTRICT_HEADERS for column in header.names]
    return max(range(table.width), key=lambda i: (matches[i], headed[i]))


def _residents_column(
    header: Header, table: pl.DataFrame, wanted: str | None, keys: int, name: str
) -> int:
    if wanted:
        return header.find(wanted, "census.columns.residents", name)
    others = [i for i in range(table.width) if i != keys and table[:, i].is_not_null().any()]
    headed = [i for i in others if plain(header.names[i]) in RESIDENT_HEADERS]
    if len(found := headed or others) != 1:
        raise InputError(
            f"{name}: cannot tell which column holds the residents. "
            f"Set census.columns.residents. {header.listing()}"
        )
    return found[0]


def _unit(header: str) -> float:
    return next((unit for words, unit in UNITS.items() if re.search(words, header.lower())), 1)


def _people(text: str | None, unit: float) -> float:
    """Read a count of people, or give NaN. People come whole, so 1.234 of them is unreadable.

    >>> [_people(text, 1) for text in ("1,323,467", "1 323 467", "503,859", "1200.0", "1.234")]
    [1323467.0, 1323467.0, 503859.0, 1200.0, nan]
    >>> _people("132.35", unit=10_000)
    1323500.0
    """
    digits = re.sub(r"[\s'’]|人$", "", unicodedata.normalize("NFKC", text or ""))
    if digits.endswith("万"):
        digits, unit = digits[:-1], 1e4
    if re.fullmatch(r"\d{1,3}(,\d\d)*(,\d{3})+(\.\d+)?", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(r"\d{1,3}((\.\d{3}){2,}(,\d+)?|\.\d{3},\d+)", digits):
        digits = digits.replace(".", "")
    if not re.fullmatch(r"\d{1,12}([.,]\d+)?([eE]\+?\d\d?)?", digits):
        return np.nan
    if unit == 1 and re.fullmatch(r"\d{1,3}\.\d{3}", digits):
        return np.nan
    people = round(float(digits.replace(",", ".")) * unit, 6)
    return people if people.is_integer() else np.nan


def _bad_count(name: str, key: str, text: str | None) -> InputError:
    found = f'"{text[:30]}"' if text else "empty"
    return InputError(
        f'{name}: the population of "{key}" is {found}. Give a whole number of people above zero, '
        "such as 503859. A district with no residents can be merged into a neighbour."
    )


def _check_complete(
    found: dict[int, float], strangers: dict[str, float], zones: Zones, name: str
) -> None:
    """Refuse rows that match no zone, save a total, and zones that have no row."""
    total = sum(found.values())
    missing = [key for row, key in enumerate(zones.table["district"]) if row not in found]
    for key, people in strangers.items():
        adds_up = len(found) > 1 and abs(people - total) <= TOTAL_TOLERANCE * total
        if (adds_up and not missing) or _TOTAL.fullmatch(_loose(key)):
            continue
        if not key:
            raise InputError(
                f"{name}: the row with {people:,.0f} people names no district. Fill the name in, "
                "remove the row, or set census.columns.district."
            )
        if (zones.table["label"] == key).sum() > 1:
            raise InputError(
                f'{name}: several districts are called "{key}". Add a column of their codes, and '
                "name it in census.columns.district."
            )
        raise InputError(
            f'{name}: "{key[:60]}" matches no district with a polygon. Spell it as the districts '
            f"file does, remove its row, or set census.columns.district.{nearest(key, missing)}"
        )
    if missing:
        raise InputError(
            f"{name}: has no row for {len(missing)} of the districts: {', '.join(missing[:5])}. "
            "Add the residents of every district."
        )
