"""Read a table of homes and workplaces: an earlier `people.csv`, or one that a vendor made."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import polars as pl

from commute.config.model import Anchors
from commute.errors import Doubt, Gravity, InputError
from commute.geo.zones import Zones
from commute.people.observed import Observed
from commute.people.table import ANCHOR_COLUMNS, COMMUTING, KEYS, TIME_COLUMNS, keys_of
from commute.reading.anchors import ends as end_readers
from commute.reading.anchors.ends import NO_PART, Ends
from commute.reading.anchors.identity import hash_rows
from commute.reading.anchors.layout import (
    STATUSES,
    USUAL,
    Layout,
    coordinates,
    find_layout,
    finder_of,
)
from commute.reading.anchors.measures import read_sizes, read_times
from commute.reading.anchors.totals import each_flow_once
from commute.reading.files.headers import Header
from commute.reading.files.whole import label, read_table
from commute.reading.finder import known_headers
from commute.reading.rows import refuse
from commute.reading.strings import Hashes
from commute.reading.values import hash_text, to_ids, to_numbers
from commute.reading.zones.matching import match
from commute.support.arrays import Floats, Ints


def read_anchors(
    anchors: Anchors, zones_by_level: Mapping[str, Zones] | None = None, *, keep_ids: bool = False
) -> Observed:
    """Read a person, or a group of like people, from each row.

    Statuses are kept, or else follow from the anchors. Flows from zone to zone need the zones.
    """
    name = label(anchors.path)
    levels = {level: zones for level, zones in (zones_by_level or {}).items() if not zones.is_grid}
    header, table, layout = _open(anchors, levels)
    columns = {role: table[:, i] for role, i in layout.columns.items()}
    headers = {role: header.names[i] for role, i in layout.columns.items()}
    ids = _ids(columns["user"], name) if "user" in columns else None
    sizes, times = (
        read_sizes(columns, headers, header.titles, name),
        read_times(columns, headers, name),
    )
    values = sizes | times
    if "key" in columns and (keys := _keys(columns["key"], layout.ours, name)) is not None:
        values["key"] = keys

    if layout.form == "places" and ids is not None:
        ends, rows = end_readers.of_places(columns, ids, anchors, headers["kind"], name)
        ids = ids.gather(rows[0])
        for role, (at_home, at_work) in {role: v[rows] for role, v in values.items()}.items():
            values[role] = np.where(np.isnan(at_home), at_work, at_home)
    elif layout.form == "zones":
        counts = sizes.get("count", np.ones(len(table)))
        ends = end_readers.of_zones(columns, counts, levels, name)
    else:
        datum = anchors.datum or ("wgs84" if layout.ours else None)
        ends = end_readers.of_pairs(columns, times.get("commute_min", 0) > 0, datum, name)
    source = columns.get("source", pl.Series([], dtype=pl.String)).cast(pl.String)
    del table, columns

    hashes = _hash_rows(ends, values) if ids is None else hash_text(ids)
    people = _people(ends, values, hashes)
    rows = _each_once(people, name)
    has_people = (values.get("count", 1) > 0) & (values.get("weight", 1) > 0)
    if not len(rows := rows[(has_people & (ends.status != NO_PART))[rows]]):
        raise InputError(f"{name}: no row holds people who live or work in the zones. Check it.")
    people = people.take(rows)
    if keep_ids and ids is None:
        ids = pl.int_range(1, len(hashes) + 1, eager=True).cast(pl.String)
    unused = {"columns": ", ".join(layout.unused), "section": "anchors.columns"}
    return Observed(
        people=people,
        summary={},
        ids=ids[rows].to_pandas().set_axis(people.index) if keep_ids and ids is not None else None,
        simulated=bool((source == "simulated").any()),
        doubts=ends.doubts + [Doubt("unused_columns", Gravity.NOTE, unused)] * bool(layout.unused),
    )


def _open(anchors: Anchors, levels: Mapping[str, Zones]) -> tuple[Header, pl.DataFrame, Layout]:
    """Read the table, and find its form and its columns."""
    name, given = label(anchors.path), anchors.columns.model_dump()
    header, table = read_table(
        anchors.path,
        known_headers(USUAL, given),
        numbers=lambda header: coordinates(finder_of(header, given, name)),
    )

    def zones_in(column: pl.Series) -> list[int]:
        codes = column.unique().cast(pl.String)
        return [match(codes, zones)["zone"].n_unique() for zones in levels.values()]

    layout = find_layout(finder_of(header, given, name), table, given, zones_in)
    return header, each_flow_once(table, layout), layout


def _hash_rows(ends: Ends, values: dict[str, Floats]) -> Hashes:
    """Weights and times only rank equal rows, so that a study with them has the same keys."""
    counts = [np.rint(values["count"] * 1e6).astype(np.int64)] if "count" in values else []
    ties = [values[role] for role in ("weight", "commute_min") if role in values]
    return hash_rows([*ends.marks, *counts], [ends.status.astype(float), *ties])


def _ids(column: pl.Series, name: str) -> pl.Series:
    ids = to_ids(column, name)
    refuse(ids.is_null(), name, "has no id. Fill it in, or remove the row.")
    # `people.csv` puts an apostrophe before an id that a spreadsheet would take for a formula.
    return ids.str.replace(r"^'('*\s*[=+\-@])", "$1")


def _keys(column: pl.Series, ours: bool, name: str) -> Floats | None:
    """Give the privacy keys. Another table may mean something else by `key`."""
    keys = to_numbers(column).to_numpy()
    wrong = ~((keys >= 0) & (keys < KEYS) & (keys == np.floor(keys)))
    refuse(wrong & ours, name, f"needs a whole key below {KEYS}. Use people.csv as it was written.")
    return None if wrong.any() else keys


def _people(ends: Ends, values: dict[str, Floats], hashes: Hashes) -> pd.DataFrame:
    columns = {
        "status": pd.Categorical.from_codes(ends.status, STATUSES),
        **dict(zip(ANCHOR_COLUMNS, [*ends.home.T, *ends.work.T], strict=True)),
        **values,
        "key": values["key"].astype(np.uint16) if "key" in values else keys_of(hashes),
    }
    travels = columns["status"].isin(COMMUTING)
    columns |= {
        role: np.where(travels, values[role], np.nan) for role in TIME_COLUMNS if role in values
    }
    within_zone = (ends.home[:, 0] == ends.work[:, 0]) & (ends.home[:, 1] == ends.work[:, 1])
    if within_zone.any():
        columns["has_distance"] = ~within_zone
    return pd.DataFrame(columns, pd.Index(hashes, name="user"), copy=False)


def _each_once(people: pd.DataFrame, name: str) -> Ints:
    """Give one row for each id, in order of their hashes. A repeat must be an exact one."""
    order = np.argsort(hashes := people.index.to_numpy())
    repeats = np.r_[False, np.diff(hashes[order]) == 0]
    if repeats.any():
        refuse(
            people.index.duplicated() & ~people.reset_index().duplicated().to_numpy(),
            name,
            "repeats an earlier id with other values. Keep one row for each person, or set "
            "anchors.columns.user to the column that tells them apart, or to none.",
        )
    return np.asarray(order[~repeats])
