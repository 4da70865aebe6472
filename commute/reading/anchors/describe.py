"""Recognise a table of homes and workplaces from its first rows, for `commute init`."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from commute.config.model import AnchorColumns
from commute.errors import InputError
from commute.reading.anchors.ends import sides_of
from commute.reading.anchors.layout import (
    FORMS,
    Layout,
    check_no_matrix,
    find_layout,
    finder_of,
    form_of,
)
from commute.reading.files.headers import Header
from commute.reading.files.whole import tidy
from commute.reading.zones.layers import Layer
from commute.reading.zones.names import as_text

_TIME = r"\d:\d\d|^(1\d{9}(\d{3})?|20\d{12})$"


@dataclass
class Description:
    """Lines for the terminal, what the user must settle, and the values for the config."""

    said: list[str]
    problems: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # `anchors.columns`
    has_datum: bool = True  # whether `anchors.datum` applies
    code: str | None = None  # `districts.code`


def describe_anchors(
    header: Header, sample: pl.DataFrame, name: str, districts: Path
) -> Description | None:
    """Describe a table, or give None if it holds something else, such as records."""
    sample = tidy(sample[:, : len(header.names)])
    finder = finder_of(header, {}, name)
    check_no_matrix(finder, sample)
    form, ids = form_of(finder), finder.candidates("user")
    others = [column for i, column in enumerate(sample) if i not in ids]
    if not form or (form != "pairs" and any(c.str.contains(_TIME).mean() == 1 for c in others)):
        return None
    found = Description([])
    try:
        layout = find_layout(finder, sample, {}, lambda _: [])
        form = layout.form
        _describe_columns(found, layout, header)
        if form == "places":
            kind = layout.columns["kind"]
            sides_of(sample[:, kind], header.names[kind], None, name)
        elif form == "zones":
            found.code = _code_column(sample[:, layout.columns["home_zone"]], districts)
    except InputError as error:
        found.problems.append(str(error))
    found.said.insert(0, f"Homes and workplaces: {FORMS[form]}, in {name}")
    found.has_datum &= form != "zones"
    return found


def _describe_columns(found: Description, layout: Layout, header: Header) -> None:
    names = {role: header.names[i] for role, i in layout.columns.items()}
    found.said.append(f"Columns: {', '.join(f'{role} = {name}' for role, name in names.items())}")
    if layout.unused:
        found.said.append(f"Not used: {', '.join(layout.unused)}")
    if layout.ours:
        found.has_datum = False
    else:
        found.columns = {role: names[role] for role in AnchorColumns.model_fields if role in names}


def _code_column(codes: pl.Series, districts: Path) -> str | None:
    """Give the polygons' column that holds the most of the table's codes."""
    with suppress(InputError):  # a fault of that file is reported with the districts
        table = Layer(districts, "districts").read()
        wanted = set(codes.drop_nulls())
        columns = table.drop(columns=table.geometry.name)
        hits = {str(column): len(wanted & set(as_text(columns[column]))) for column in columns}
        if any(hits.values()):
            return max(hits, key=hits.__getitem__)
    return None
