"""Read a study back from its output folder, which any released version may have written."""

import json
from pathlib import Path
from typing import Any

import geopandas as gpd
import pandas as pd
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from commute.columns import COLUMNS
from commute.errors import Doubt, Gravity, InputError
from commute.outputs import names
from commute.outputs.formats import read_csv
from commute.privacy.published import Level, Published

_LEVEL = "zones_"


def read_published(folder: Path, *, people: bool = False) -> Published:
    """Read the tables, the layers and the summary. The hourly maps live in the pages alone."""
    if not (folder / names.SUMMARY).is_file():
        raise InputError(
            f"{folder}: this is not the output of a finished study, since it has no "
            f"{names.SUMMARY}. Give the folder that `commute run` wrote."
        )
    try:
        return _read(folder, people)
    except (OSError, ValueError, KeyError, TypeError, DataSourceError, DataLayerError) as error:
        raise InputError(
            f"{folder}: one of its files is missing or was changed ({error}). Restore it, or run "
            "again the command that wrote it."
        ) from None


def read_doubts(summary: dict[str, Any]) -> list[Doubt]:
    """Give a summary's doubts. Format 1 holds only their sentences."""
    if "doubt_details" not in summary:
        return [Doubt("as_written", values={"text": text}) for text in summary["doubts"]]
    return [Doubt(d["key"], Gravity(d["gravity"]), d["values"]) for d in summary["doubt_details"]]


def _read(folder: Path, people: bool) -> Published:
    summary = json.loads((folder / names.SUMMARY).read_bytes())
    layers = pyogrio.list_layers(folder / names.LAYERS)[:, 0].tolist()

    def layer(name: str, columns: list[str] | None = None) -> gpd.GeoDataFrame:
        found = pyogrio.read_dataframe(folder / names.LAYERS, layer=name, columns=columns)
        return _typed(found)

    def table(name: str) -> pd.DataFrame:
        text = [column.name for column in COLUMNS.values() if column.unit in ("text", "flag")]
        found = _typed(read_csv(folder / name, [*text, "user_id", "status"]))
        if name != names.PEOPLE and (unknown := [c for c in found if c not in COLUMNS]):
            raise ValueError(
                f'{name} has a column "{unknown[0]}", which this version does not know'
            )
        return found

    def level(outlines: str, figures: str, flows: str) -> Level:
        zones, rows = layer(outlines, ["district", "name"]), table(figures)
        zones = zones.assign(label=zones.get("name", zones["district"])).set_index("district")
        if sorted(rows["district"].astype(str).fillna("")) != sorted(zones.index):
            raise ValueError(f"{figures} does not have one row for each zone of {names.LAYERS}")
        zones = zones.loc[rows["district"]].reset_index()
        return Level(rows, zones[["district", "label", "geometry"]], table(flows))

    further = [name.removeprefix(_LEVEL) for name in layers if name.startswith(_LEVEL)]
    centres = table(names.CENTRES)
    return Published(
        *level("zones", names.DISTRICTS, names.FLOWS),
        centres=gpd.GeoDataFrame(
            centres, geometry=gpd.points_from_xy(centres["lon"], centres["lat"], crs=4326)
        ),
        grid=layer("grid"),
        summary=summary,
        doubts=read_doubts(summary),
        levels={name: level(_LEVEL + name, *names.of_level(name)) for name in further},
        areas=level("areas", names.AREAS, names.AREA_FLOWS) if "areas" in layers else None,
        core=layer("core").rename(columns={"name": "label"}) if "core" in layers else None,
        stations=layer("stations") if "stations" in layers else None,
        people=table(names.PEOPLE) if people and summary["privacy"]["people"] != "none" else None,
        **{field: table(name) for field, name in names.TABLES.items() if (folder / name).exists()},
    )


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    """Give whole people as integers, as a study does. A figure that is no number is an error."""
    units = {name: COLUMNS[name].unit for name in table if name in COLUMNS}
    figures = table[[name for name in units if units[name] not in ("text", "flag")]].astype(float)
    whole = [n for n in figures if units[n] == "people" and not (figures[n] % 1 > 0).any()]
    return table.drop(columns="source", errors="ignore").astype(dict.fromkeys(whole, "Int64"))
