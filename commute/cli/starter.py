"""Look at the first rows of a delivery, say what they hold, and write a config for them."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path

import jinja2
import numpy as np
from pydantic import TypeAdapter, ValidationError

from commute.config.model import Cells, Columns, Districts, Records, TimeZone
from commute.errors import InputError
from commute.reading.anchors.describe import describe_anchors
from commute.reading.durations import UNITS
from commute.reading.positions import Degrees, needs_datum
from commute.reading.records import guesses
from commute.reading.records.cells import read_cells
from commute.reading.records.checks import Input
from commute.reading.records.layout import finder_of, take
from commute.reading.records.preview import Preview
from commute.reading.records.source import (
    open_records,
    preview_records,
    settle_inputs,
    unused_columns,
)
from commute.reading.records.time_checks import describe_times
from commute.reading.records.times import NO_TIME
from commute.reading.records.triggers import holds_passive, list_triggers
from commute.reading.zones.polygons import read_zones


@dataclass
class _Findings:
    """What `init` has learnt: lines for the terminal, problems, and the template's values."""

    said: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    values: dict[str, object] = field(default_factory=dict)
    in_china: bool = False

    @contextmanager
    def noting_problems(self) -> Iterator[None]:
        """Go on after a problem: the config is the place to mend it."""
        try:
            yield
        except InputError as error:
            if (problem := " ".join(str(error).split())) not in self.problems:
                self.problems.append(problem)


def write_config(
    records: list[Path], districts: Path, target: Path, timezone: str | None
) -> list[str]:
    """Write a commented config, never over an existing file, and give lines for the terminal."""
    if target.exists():
        raise InputError(f"{target} exists already. Move it, or choose another name with --output.")
    if not districts.exists():
        raise InputError(f"{districts}: no such file. Give the districts' outlines.")
    timezone = timezone and _zone_named(timezone)
    found = _Findings()
    with found.noting_problems():
        _describe_districts(found, districts)
    zone = timezone or ("Asia/Shanghai" if found.in_china else None)
    found.values["paths"] = [_relative(path, target.parent) for path in records]
    tables = preview_records(Records(path=records))
    first = max(tables, key=lambda table: table.rows)
    sample = first.sample.select(map(str, range(len(first.header.names))))
    if anchors := describe_anchors(first.header, sample, first.name, districts):
        found.said += anchors.said
        found.problems += anchors.problems
        found.values["anchors"] = anchors
    else:
        _describe_records(found, records, tables, zone or "UTC", target.parent)
    text = _render(
        **found.values, problems=found.problems, in_china=found.in_china,
        districts=_relative(districts, target.parent), timezone=zone, guessed_zone=not timezone,
        asks=lambda key: any(key in problem for problem in found.problems),
    )  # fmt: skip
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"{target}: cannot write the config ({error.strerror}).") from None
    blanks = ", ".join(_blank_keys(text))
    return [
        *found.said,
        *(f"To settle: {problem}" for problem in found.problems),
        f"Wrote {target}." + (f" Fill in what only you can know: {blanks}." if blanks else ""),
        f"Then run: commute run {target}",
    ]


def _zone_named(timezone: str) -> str:
    try:
        return str(TypeAdapter(TimeZone).validate_python(timezone))
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InputError(f"--timezone: {cause}") from None


def _render(**values: object) -> str:
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    environment.filters["quote"] = _quote
    template = resources.files(__package__).joinpath("starter.yaml.jinja").read_text("utf-8")
    return environment.from_string(template).render(values)


def _blank_keys(config: str) -> Iterator[str]:
    keys: list[str] = []
    for indent, key, rest in re.findall(r"^( *)(\w+):(.*)", config, re.MULTILINE):
        keys[len(indent) // 2 :] = [key]
        if rest.startswith("  # FILL IN"):
            yield ".".join(keys)


def _quote(value: str | Sequence[str]) -> str:
    """Write a user's text as YAML that stays text."""
    one = value[0] if not isinstance(value, str) and len(value) == 1 else value
    return json.dumps(one, ensure_ascii=False)


def _relative(path: Path, folder: Path) -> str:
    if path.is_absolute() or path.resolve().anchor != folder.resolve().anchor:
        return path.absolute().as_posix()
    return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()


def _describe_districts(found: _Findings, path: Path) -> None:
    zones, _ = read_zones(Districts(path=path, datum="wgs84"), None)
    labels = zones.table["label"].tolist()
    found.said.append(f"Districts: {len(labels):,}, such as {', '.join(labels[:3])}")
    points = zones.table.representative_point()
    found.in_china = needs_datum(points.x.to_numpy(), points.y.to_numpy())


def _describe_records(
    found: _Findings, paths: list[Path], tables: list[Preview], timezone: str, folder: Path
) -> None:
    cells, among_records = guesses.find_cell_table(paths)
    if cells and not paths[0].is_absolute():  # so that the config can move with its files
        cells = Path(os.path.relpath(cells))
    cell_table = Cells(path=cells) if cells else None
    if among_records:
        tables = preview_records(Records(path=paths, cells=cell_table))
    table = max(tables, key=lambda table: table.rows)
    by_cell = among_records or guesses.needs_cells(table)
    columns = Columns() if table.header.named else guesses.by_content(table)
    records = Records(path=paths, columns=columns, cells=cell_table if by_cell else None)
    files = len({file for table in tables for file in table.files})
    where = table.name if files == 1 else f"{files:,} files"
    found.said.append(f"Records: about {sum(table.rows for table in tables):,} in {where}")
    found.values |= {
        "named": table.header.named,
        "cells": cells and _relative(cells, folder), "uses_cells": by_cell, "naive": True,
    }  # fmt: skip
    with found.noting_problems():
        if by_cell and not cells:
            raise InputError("The records hold cells, and no cell table was found beside them.")
        known = read_cells(records.cells, "wgs84")[0] if records.cells else None
        inputs = settle_inputs(tables, records, timezone, known)
        inputs.sort(key=lambda each: -each.table.rows)
        _describe_columns(found, inputs, records)
        _describe_triggers(found, inputs[0])
        _describe_times(found, inputs, timezone)
        _describe_extent(found, inputs[0])
        open_records(records, timezone, keep_ids=False, datum_required=False)
    if table.header.named and any("records.columns." in problem for problem in found.problems):
        found.values["unknown_roles"] = _unknown_roles(table, records)


def _unknown_roles(table: Preview, records: Records) -> list[str]:
    """List every needed role that no one header fits. A run would stop at them one at a time."""
    fitting = finder_of(table, records).candidates
    place = ["cell"] if records.cells else [] if fitting("position") else ["lon", "lat"]
    return [role for role in ("user", "time", *place) if len(fitting(role)) != 1]


def _describe_columns(found: _Findings, inputs: list[Input], records: Records) -> None:
    header, layout = inputs[0].table.header, inputs[0].converter.layout
    columns = {
        role: [header.names[int(key)] or str(int(key) + 1) for key in keys]
        for role, keys in layout.roles().items()
    }
    listing = ", ".join(f"{role} = {' + '.join(names)}" for role, names in columns.items())
    found.said.append(f"Columns: {listing}" + ("" if header.named else " (no header: guessed)"))
    if unused := unused_columns(inputs, records):
        found.said.append(f"Not used: {unused}")
    if layout.of_stays:
        length = "an end" if layout.end else f"a duration in {UNITS[layout.unit_s][0]}"
        length += ", which ends at the row's time" * layout.backwards
        found.said.append(f"Stays: each row is a stay, with {length}")
    alike = all(each.table.header == header for each in inputs)
    found.values |= {"columns": columns if alike else None, "unused": unused}


def _describe_triggers(found: _Findings, first: Input) -> None:
    layout = first.converter.layout
    if not layout.trigger:
        if not layout.of_stays:
            found.said.append("Triggers: no such column, so every record will be used")
        return
    triggers = first.table.sample[layout.trigger[0]]
    verdict = "none is known to be passive, so every record will be used"
    if knows_passive := holds_passive(triggers):
        verdict = "homes and workplaces will rest on the passive ones, if those cover the day"
    found.said.append(f"Triggers: {list_triggers(triggers)}; {verdict}")
    found.values |= {"triggers": list_triggers(triggers), "knows_passive": knows_passive}


def _describe_times(found: _Findings, inputs: list[Input], timezone: str) -> None:
    seconds = np.concatenate([converter.times(table.sample)[0] for table, converter in inputs])
    days = seconds[seconds != NO_TIME].astype("M8[s]").astype("M8[D]")
    if not len(days):
        return
    table, converter = inputs[0]
    clock, times = converter.clock, take(table.sample, converter.layout.time)
    naive = clock.written_in == timezone and clock.is_naive(times)
    zone = "with no offset, so taken as the city's clock" if naive else f"converted to {timezone}"
    found.said.append(f"Times: {describe_times(clock, times)}, {zone}")
    found.said.append(f"Period: {days.min()} to {days.max()} in the rows sampled")
    found.values |= {"naive": naive, "first_day": days.min(), "last_day": days.max()}


def _describe_extent(found: _Findings, first: Input) -> None:
    table, converter = first
    lon, lat = converter.positions(table.sample)
    if cells := converter.cells:
        known = f"{np.isfinite(lon).mean():.0%} of the rows sampled"
        found.said.append(f"Cells: {cells.count:,} in {cells.name}, which hold {known}")
    lon, lat = lon[np.isfinite(lon)], lat[np.isfinite(lon)]
    if len(lon):
        found.in_china |= needs_datum(lon, lat)
        found.said.append(f"Extent: longitude {_span(lon)}, latitude {_span(lat)}")


def _span(degrees: Degrees) -> str:
    """Round outwards to a tenth of a degree, about 10 km, which gives away nobody's position."""
    low, high = np.floor(np.quantile(degrees, [0.01, 0.99]) * 10) / 10
    return f"{low:.1f} to {high + 0.1:.1f}"
