"""Undo what a pivot table adds to the rows: totals, and names that span several rows."""

import polars as pl

from commute.people.table import ANCHOR_COLUMNS
from commute.reading.anchors.layout import Layout
from commute.reading.zones.matching import totals_in


def each_flow_once(table: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """Give rows that each have their own ends, and that count nobody twice."""
    keys = {role: table.columns[i] for role, i in layout.columns.items()}
    zones = [key for role, key in keys.items() if role.endswith("_zone")]
    ends = zones or [keys[role] for role in ANCHOR_COLUMNS if role in keys]
    first = table[:, 0]  # a last row of totals leaves its ends empty, or adds them up
    if len(table) > 1 and totals_in(first.tail(1)).any() and (first == first[-1]).sum() == 1:
        table = table.head(-1)
    groups = "user" not in keys and bool(keys.keys() & {"count", "weight"})
    if groups and layout.form == "zones":
        table = _unmerged(table, zones)
    for key in zones:
        table = table.filter(~totals_in(table[key]))
    for key in (key for key in table.columns if groups and key not in keys.values()):
        if (totals := totals_in(table[key])).any():  # as over modes or sexes: parts may be missing
            flags = table.select(ends).with_columns(total=totals)
            table = table.filter(totals == flags.select(pl.col("total").any().over(ends))[:, 0])
    return table


def _unmerged(table: pl.DataFrame, zones: list[str]) -> pl.DataFrame:
    """Fill a column that names each zone once, above empty cells, if that parts equal rows."""
    for key in zones:
        once = table[key].has_nulls() and table[key].drop_nulls().is_unique().all()
        if once and table[key][0] is not None and table.n_unique(zones) < len(table):
            filled = table.with_columns(pl.col(key).forward_fill())
            table = filled if filled.n_unique(zones) == len(table) else table
    return table
