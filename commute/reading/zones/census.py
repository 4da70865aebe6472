"""Read a census table: how many people live in each zone.

Bureaus put titles, units and headings of several rows above their tables, and totals and other
places among the rows. So the zones' names are found first, and the rest is read from there.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from commute.config.model import Census, nearest
from commute.errors import InputError
from commute.geo.zones import Zones
from commute.reading.amounts import EITHER, to_amounts
from commute.reading.files.headers import FIRST_ROWS, plain
from commute.reading.files.whole import label, read_grids
from commute.reading.zones import headings
from commute.reading.zones.headings import Column
from commute.reading.zones.layers import Layer, is_layer
from commute.reading.zones.matching import match, strictest, totals_in
from commute.reading.zones.names import some
from commute.support import limits
from commute.support.arrays import Floats

TOTAL_TOLERANCE = 0.001  # rounding between a total and its rounded parts
MOST_RESIDENTS = 200_000_000  # of one zone; more shows a unit that was applied wrongly
_NUMBERING = ("序号", "no", "index", "row", "fid", "objectid", "rank")
_YEAR = r"^(19|20)\d\d(\.0)?$"


@dataclass(frozen=True)
class _Sheet:
    """A table that names zones of one level in the column `key`."""

    level: str
    cells: pl.DataFrame
    columns: list[Column]
    key: int
    rows: pl.DataFrame  # `row`, `zone` and `slack`, where a row of the cells names a zone

    @property
    def n_zones(self) -> int:
        return self.rows["zone"].n_unique()


def read_census(census: Census, zones_by_level: Mapping[str, Zones]) -> tuple[str, Floats]:
    """Give the finest level whose zones all have a row, and their residents in the zones' order."""
    name = label(census.path)
    levels = {level: zones for level, zones in zones_by_level.items() if not zones.is_grid}
    if not levels:
        raise InputError(f"{name}: a census needs districts, not a grid. Set districts.path.")
    source = census.path
    if is_layer(source):
        source = Layer(source, "census", "Polygon", census.layer, census.encoding).rows()
        source = source.select_dtypes(exclude="geometry")
    grids = read_grids(source, limits.LOOKUP_ROWS)
    if census.layer in grids:
        grids = {census.layer: grids[census.layer]}
    sheets = [
        sheet
        for title, cells in grids.items()
        for level, zones in levels.items()
        for sheet in _sheets(title if len(grids) > 1 else "", cells, level, zones, census, name)
    ]

    def fit(sheet: _Sheet) -> tuple[float, int]:
        return sheet.n_zones / len(levels[sheet.level]), sheet.n_zones

    best = max(sheets, key=fit, default=None)
    if best is None or fit(best)[0] < 1:
        level = best.level if best else next(iter(levels))
        raise _incomplete(best, list(grids.values()), level, levels[level], name)
    rivals = [sheet for sheet in sheets if sheet.level == best.level and fit(sheet) == fit(best)]
    return best.level, _residents(*_residents_column(rivals, census.columns.residents, name), name)


def _sheets(
    title: str, cells: pl.DataFrame, level: str, zones: Zones, census: Census, name: str
) -> Iterator[_Sheet]:
    """Find the column, or in a table on its side the row, that names the most zones."""
    named = cells.with_row_index("row").unpivot(index="row", variable_name="at", value_name="text")
    named = named.join(match(named["text"], zones), on="text")
    words = named.filter(pl.col("text").str.contains(r"[^\d.]"))
    across, down = (
        max(frame.group_by(by).agg(pl.col("zone").n_unique())["zone"], default=0)
        for frame, by in ((words, "row"), (named, "at"))
    )
    if across > max(down, 2):
        cells = cells.transpose(column_names=map(str, range(cells.height)))
        named = named.with_columns(row=pl.col("at").cast(int), at=pl.col("row").cast(str))
    found = []
    for (at,), rows in named.sort("row").group_by("at"):
        rows = strictest(rows)
        columns = _columns(title, cells, rows["row"].to_list(), int(at))
        found.append(_Sheet(level, cells, columns, int(at), rows))
    found.sort(key=lambda sheet: (-sheet.n_zones, sheet.key))
    if found and (wanted := census.columns.district):
        keys = headings.named(found[0].columns, wanted, "census.columns.district", name)
        yield from [sheet for sheet in found if sheet.key == keys[0].position]
    else:
        yield from [sheet for sheet in found if not _numbers_rows(sheet.columns[sheet.key])][:1]


def _numbers_rows(column: Column) -> bool:
    return plain("".join(column.headings[-1:])) in _NUMBERING


def _columns(title: str, cells: pl.DataFrame, rows: list[int], key: int) -> list[Column]:
    """The headings end at the first row with a zone, or with a figure that is no year."""
    top = cells.head(min(rows[0], FIRST_ROWS))
    figures = [to_amounts(c).is_not_null() & ~c.str.contains(_YEAR) for c in top]
    has_figure = pl.DataFrame(figures).select(pl.any_horizontal(pl.all())).to_series()
    first = next(iter((has_figure & top[:, key].is_not_null()).arg_true()), top.height)
    return headings.describe(title, top.head(first), cells.slice(rows[-1] + 1).tail(FIRST_ROWS))


def _incomplete(
    sheet: _Sheet | None, grids: list[pl.DataFrame], level: str, zones: Zones, name: str
) -> InputError:
    missing = zones.table["label"].drop(sheet.rows["zone"].unique().to_list() if sheet else [])
    first = missing.iloc[0]
    texts = pl.concat([column for grid in grids for column in grid]).drop_nulls()
    if first in texts and (zones.table["label"] == first).sum() > 1:
        return InputError(
            f'{name}: several zones are called "{first}". Add a column of their codes, and name '
            "it in census.columns.district."
        )
    others = texts.filter(~texts.is_in(zones.table["label"].tolist())).head(5000).to_list()
    return InputError(
        f"{name}: has no row for {len(missing)} of the {level}: {some(missing)}. Add their "
        "residents, spell them as the file of polygons does, or check census.columns.district."
        + nearest(first, others).replace("Did you mean", f'Is "{first}" the same as')
    )


def _residents_column(sheets: list[_Sheet], wanted: str | None, name: str) -> tuple[_Sheet, Column]:
    sheet_of = {c: sheet for sheet in sheets for c in sheet.columns if c.position != sheet.key}

    def values(column: Column) -> pl.Series:
        return sheet_of[column].cells[:, column.position].gather(sheet_of[column].rows["row"])

    if wanted:
        found = headings.named(list(sheet_of), wanted, "census.columns.residents", name)
    else:
        filled = [column for column in sheet_of if values(column).count()]
        found = [column for column in filled if to_amounts(values(column)).count()] or filled
        found = [column for column in found if not (_numbers_rows(column) or column.is_no_count())]
    if len(found := headings.of_residents(found)) != 1:
        raise InputError(
            f"{name}: cannot tell which column holds all the residents, or of which year. Set "
            f"census.columns.residents. {headings.listing(found or sheets[0].columns)}"
        )
    return sheet_of[found[0]], found[0]


def _residents(sheet: _Sheet, column: Column, name: str) -> Floats:
    names, texts = sheet.cells[:, sheet.key], sheet.cells[:, column.position]
    of_zones = sheet.cells[sheet.rows["row"]]
    for other in sheet.columns:
        said = of_zones[:, other.position]
        if other.holds_units() and said.n_unique() == 1 and said[0]:
            column = replace(column, notes=(said[0], *column.notes))
        totals = sheet.rows.filter(totals_in(said))  # of a table with a row for each sex or age
        if other.position != sheet.key and totals["zone"].n_unique() == sheet.n_zones:
            sheet = replace(sheet, rows=totals)
            of_zones = sheet.cells[totals["row"]]
    units = np.where(texts.str.contains("万").fill_null(False), 1, column.unit())
    people = (to_amounts(texts).to_numpy() * units).round(6)
    if column.unit() == 1:  # people come whole, so 503.800 is no number of them
        unclear = texts.str.contains(EITHER).fill_null(False).to_numpy() & (people < 1000)
        people[unclear | (people != people.round())] = np.nan
    rows = sheet.rows.filter(pl.Series(~_are_totals(sheet, people)))
    _check_whole(names, rows["row"].to_list(), people, name)
    found: dict[int, float] = {}
    for row, zone in rows.select("row", "zone").iter_rows():
        if not 0 <= people[row] <= MOST_RESIDENTS:
            raise _bad_count(name, names[row], texts[row], column.unit())
        if found.setdefault(zone, people[row]) != people[row]:
            raise InputError(
                f'{name}: "{names[row]}" has two different populations. Keep one row for it, or '
                "name a column of codes in census.columns.district."
            )
    if lost := sheet.rows.filter(~pl.col("zone").is_in(list(found)))["text"].to_list():
        raise InputError(
            f'{name}: "{lost[0]}" is a total of other rows, and the zone of a like name has no row '
            "of its own. Add its residents."
        )
    return np.array([found[zone] for zone in sorted(found)]).round()


def _check_whole(names: pl.Series, rows: list[int], people: Floats, name: str) -> None:
    """A name that spans several rows stands in the first, which must then be the rows' total."""
    named = names.is_not_null().arg_true().to_numpy()
    for row in rows[:-1]:
        parts = people[row + 1 : named[np.searchsorted(named, row) + 1]]
        sums = np.cumsum(parts[parts > 0])
        if len(sums) and not np.isclose(sums, people[row], rtol=TOTAL_TOLERANCE).any():
            raise InputError(
                f'{name}: "{names[row]}" spans several rows, such as years or smaller zones, and '
                "the first is not their total. Keep one row for it, with all its residents."
            )


def _are_totals(sheet: _Sheet, people: Floats) -> np.typing.NDArray[np.bool_]:
    """Tell the rows that seem to name a zone, but are the sum of the other zones' rows.

    A city often shares its name with one of its counties.
    """
    rows = sheet.rows["row"].to_numpy()
    unsure = sheet.rows.select(pl.col("zone").is_duplicated() | (pl.col("slack") > 5)).to_series()
    names = sheet.cells[:, sheet.key]
    labelled = totals_in(names) | names.str.contains("市辖区").fill_null(False)
    parts = np.where(labelled, 0, np.nan_to_num(people))
    totals = np.zeros(len(rows), bool)
    for end, run in ((0, parts[rows[0] + 1 :]), (-1, parts[: rows[-1]][::-1])):
        if unsure[end] and len(others := people[np.delete(rows, end)]):
            sums = np.r_[np.cumsum(run)[rows[-1] - rows[0] - 1 :], others.sum()]
            fits = np.isclose(sums, people[rows[end]], rtol=TOTAL_TOLERANCE)
            totals[end] = (fits & (sums > others.max())).any()
    return totals


def _bad_count(name: str, zone: str, text: str | None, unit: float) -> InputError:
    found = f'"{text[:30]}"' if text else "empty"
    times = f", in units of {unit:,.0f} people" if unit > 1 else ""
    return InputError(
        f'{name}: the population of "{zone}" is {found}{times}. Give a whole number of people, '
        "such as 503859 or 0, or the unit in the heading, such as (万人) or (thousands)."
    )
