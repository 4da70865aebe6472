"""Each map as a page holds it: its title, its controls, and the data that its script draws."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from commute.config.model import Tiles
from commute.outputs.content import marks, scales, shading, tables
from commute.outputs.content.extent import Extents, box_of, middles
from commute.outputs.content.scales import Key, Legend
from commute.outputs.content.sheet import UNSURE, Figures, Sheet
from commute.outputs.content.story import Story, Zoning
from commute.outputs.html import shapes
from commute.outputs.html.packing import pack, pack_column
from commute.support.arrays import Floats

MAIN_FLOW = 0.1  # of the largest: among few zones, the flow map opens on flows of this size
COARSE_M = 8000  # smoothing cells so large would invent a peak in the middle of each
# The maps of zones, each with the indicator on which it opens.
_OPENINGS = {"ratio": "ratio", "time": "resident_mean_min", "core": "core_share"}
_ZONE_TIPS = ("ratio", "commuter_ratio", "home_users", "commuter_jobs")
_WORDS = (
    "cell", "cell_people", "outside", "heat_legend", "grid_legend", "no_flow", "unsure", "zoom_in",
    "zoom_out",
)  # fmt: skip


class Choice(NamedTuple):
    """A control. `options` gives labels by value, under headings if it is a list."""

    name: str
    options: dict[str, dict[str, str]]
    chosen: str
    is_list: bool = False


@dataclass(frozen=True)
class View:
    """One map. `data` goes to the function in `commute.kinds` that its `kind` names.

    `uses` names the parts of `Atlas.base` that it needs.
    """

    name: str
    title: str
    note: str
    data: dict[str, Any]
    choices: list[Choice]
    uses: Sequence[str]


def _legend(legend: Legend) -> dict[str, Any]:
    keys = [key._replace(size_px=round(float(key.size_px), 1))._asdict() for key in legend.keys]
    return legend._asdict() | {"keys": keys}


def _digits(classes: Iterable[int]) -> str:
    return "".join(map(str, classes))


def _columns(sheet: Sheet, *names: str, intervals: bool = True) -> list[dict[str, Any]]:
    return [pack_column(sheet[n], intervals=intervals) for n in names if sheet[n].known.any()]


def pack_level(columns: list[Figures], layers: dict[str, shading.Shading]) -> dict[str, Any]:
    """Pack a level's columns once, for both its tables and its maps."""
    return {
        "columns": {each.column.name: pack_column(each) for each in columns},
        "layers": {
            name: {
                "classes": _digits(layer.classes.tolist()),
                "legend": _legend(layer.legend),
                "shows_core": layer.shows_core,
            }
            for name, layer in layers.items()
        },
    }


class Atlas:
    """The maps of a study, and the data that they share."""

    def __init__(self, story: Story, tiles: Tiles | None) -> None:
        self._story, self._say, self._tiles = story, story.say, tiles
        self._datum = tiles.datum if tiles else "wgs84"
        self._extents = Extents(story)
        self._cells = shapes.Cells(story.published.grid, self._datum)

    def base(self, uses: Iterable[str]) -> dict[str, Any]:
        """Give what every map needs, with any of `levels`, `figures` and `cells`."""
        say, tiles, uses = self._say, self._tiles, set(uses)
        words = {key: say(f"map.{key}") for key in _WORDS}
        return {
            "words": words | {"mark": UNSURE, "m": say.unit("m"), "km": say.unit("km")},
            "whole": shapes.lat_lon(self._extents.whole, self._datum),
            "tiles": tiles and {"url": tiles.url, "credit": html.escape(tiles.attribution)},
            "levels": self._levels if "levels" in uses else self._levels[:1],
            **({"figures": self._figures, "core": self._core} if "figures" in uses else {}),
            **({"cells": self._cells.squares} if "cells" in uses else {}),
        }

    def views(self) -> list[View]:
        """Give every map for which the study has the input, in the order of the report."""
        story = self._story
        openings = [
            n for n, column in _OPENINGS.items() if story.districts.sheet[column].known.any()
        ]
        densities = [
            n for n in marks.DENSITIES if n != "rail" or story.published.stations is not None
        ]
        return [
            *(self._zones(name) for name in dict.fromkeys(["ratio", *openings])),
            *self._catchments(),
            self._flows(),
            self._centres(),
            *(self._density(name) for name in densities),
        ]

    def for_paper(self) -> list[View]:
        """Give the ratios of the whole study if their map opens on a part, as paper cannot zoom."""
        is_close_up = self._extents.zones is not self._extents.whole
        return [self._zones("ratio_whole")] if is_close_up else []

    @cached_property
    def _levels(self) -> list[dict[str, Any]]:
        return [
            {
                "names": zoning.names,
                "busiest": pack(zoning.busiest_first),
                "few": zoning.has_few,
                "grid": zoning.is_grid,
                "overlap": zoning.may_overlap,
                "middles": shapes.pack_points(middles(zoning.outlines), self._datum),
                "outlines": shapes.pack_outlines(zoning.outlines, self._datum),
            }
            for zoning in self._story.zonings
        ]

    @cached_property
    def _figures(self) -> list[dict[str, Any]]:
        packed = []
        for zoning in self._story.zonings:
            listed = [c for table in tables.zone_tables(self._story, zoning) for c in table.columns]
            mapped = [c.column.name for own in shading.mapped_columns(zoning).values() for c in own]
            layers = {name: shading.shading(self._story, zoning, name) for name in mapped}
            packed.append(pack_level(listed, layers))
        return packed

    @cached_property
    def _core(self) -> dict[str, str] | None:
        core = self._story.published.core
        return None if core is None else shapes.pack_outlines(core.dissolve().geometry, self._datum)

    def _view(
        self,
        name: str,
        data: dict[str, Any],
        choices: Sequence[Choice] = (),
        uses: Sequence[str] = (),
        *,
        note: str | None = None,
        box: Floats | None = None,
        extent: str = "core",
    ) -> View:
        box = self._extents.main if box is None else box
        return View(
            name,
            self._say(f"map_title.{name}"),
            self._say.term("map_note", name, "") if note is None else note,
            {"name": name, "core": shapes.lat_lon(box, self._datum), **data},
            [
                *(c for c in choices if sum(map(len, c.options.values())) > 1 or c.name == "area"),
                self._buttons("extent", ["core", "whole"], extent),
            ],
            uses,
        )

    def _buttons(self, name: str, values: Sequence[str], chosen: str = "") -> Choice:
        labels = {value: self._say(f"button.{value}") for value in values}
        return Choice(name, {"": labels}, chosen or values[0])

    def _level_choice(self, zonings: Sequence[Zoning]) -> Choice:
        return Choice("level", {"": {str(i): z.title for i, z in enumerate(zonings)}}, "0", True)

    def _empty(self, name: str, why: str) -> View:
        legend = Legend("", [Key(self._say("map.outline"), "#46505c", "line", 1)])
        return self._view(
            name, {"kind": "empty", "legend": _legend(legend)}, note=why, extent="whole"
        )

    def _zones(self, name: str) -> View:
        story, sheet = self._story, self._story.districts.sheet
        options: dict[str, dict[str, str]] = {}
        for zoning in story.zonings:
            for subject, columns in shading.mapped_columns(zoning).items():
                own = options.setdefault(self._say(f"subject.{subject}"), {})
                own |= {each.column.name: each.title for each in columns} | own
        opening = sheet.leading(_OPENINGS.get(name, "ratio"))
        choices = [Choice("indicator", options, opening, True), self._level_choice(story.zonings)]
        data: dict[str, Any] = {"kind": "zones", "tips": list(map(sheet.leading, _ZONE_TIPS))}
        data["is_fixed"] = name == "ratio_whole"  # wherever the reader has moved the others
        is_whole = data["is_fixed"] or self._extents.zones is self._extents.whole
        box = self._extents.main if is_whole else self._extents.zones
        extent = "whole" if is_whole else "core"
        return self._view(name, data, choices, ["levels", "figures"], box=box, extent=extent)

    def _catchments(self) -> list[View]:
        story, found = self._story, shading.Catchments(self._story)
        if not found.places or found.flows.table.empty:
            return []
        options: dict[str, dict[str, str]] = {}
        for number, place in enumerate(found.places):
            options.setdefault(place.group, {})[str(number)] = place.name
        sides = {str(i): self._say(f"button.{side}") for i, side in enumerate(shading.SIDES)}
        data = {
            "kind": "catchments",
            "colour": scales.WORK_COLOUR,
            "outlines": shapes.pack_outlines(found.outlines, self._datum),
            "middles": shapes.pack_points(middles(found.outlines), self._datum),
            "keys": [pack(found.flows.table[key]) for key in ("place", "side", "level", "zone")],
            "columns": _columns(found.flows, "share", "commuters", intervals=False),
            "classes": _digits(found.classes.tolist()),
            "reaches": [[r and r._asdict() for r in place.reaches] for place in found.places],
            "legends": [
                [_legend(found.legend(side, level)) for level in story.levels]
                for side in shading.SIDES
            ],
        }
        choices = [
            Choice("area", options, "0", True),
            Choice("side", {"": sides}, "0"),
            self._level_choice(story.levels),
        ]
        return [self._view("catchments", data, choices, ["levels"])]

    def _density(self, name: str) -> View:
        density, stations = marks.density(self._story, name), self._story.published.stations
        if not density.layers:
            return self._empty(name, density.note)
        layers, choices = density.layers, []
        if name == "day_heat":
            packed = {str(int(hour)): self._cells.pack(hour) for hour in marks.HOURS}
        elif len(layers) > 1:
            packed = {layer: self._cells.pack(layer) for layer in layers}
            choices.append(self._buttons("layer", layers))
        else:
            packed = {"0": self._cells.pack(layers[0])}
        is_coarse = self._cells.typical_size_m(layers[len(layers) // 2]) >= COARSE_M
        choices.append(self._buttons("mode", ["heat", "grid"], "grid" if is_coarse else "heat"))
        data = {
            "kind": "density",
            "layers": packed,
            "has_hours": name == "day_heat",
            "breaks": density.breaks,
            "colours": scales.DENSITY_COLOURS,
            "legend": _legend(density.legend),
            "stations": self._stations() if name == "rail" and stations is not None else None,
        }
        return self._view(name, data, choices, ["cells"], note=density.note)

    def _stations(self) -> dict[str, Any]:
        stations: Any = self._story.published.stations
        found = []
        for name, line, planned in stations[["name", "line", "planned"]].fillna("").to_numpy():
            key = marks.station_key(self._story, planned)
            rows = [[key.text, str(line)]]
            found.append(
                {"name": str(name), "rows": rows, "colour": key.colour, "planned": bool(planned)}
            )
        points = shapes.pack_points(stations.get_coordinates().to_numpy(), self._datum)
        return {"points": points, "marks": found}

    def _flows(self) -> View:
        story = self._story
        drawn = [marks.flows(story, level) for level in story.levels]
        if not any(len(each.sizes_px) for each in drawn):
            return self._empty("flows", drawn[0].legend.note)
        levels = [
            {
                "title": level.say("map_title.flows"),
                "homes": pack(sheet.table["home"]),
                "works": pack(sheet.table["work"]),
                "widths": sizes_px.round(1).tolist(),
                "opacities": (0.35 + 0.6 * np.sqrt(sizes_px / sizes_px.max(initial=1)))
                .round(2)
                .tolist(),
                "columns": _columns(sheet, "commuters", "mean_km", "mean_min"),
                "zone_columns": _columns(level.sheet, "internal_commuters", "outflow", "inflow"),
                "legend": _legend(legend),
            }
            for level, (sheet, sizes_px, legend) in zip(story.levels, drawn, strict=True)
        ]
        box, (sheet, sizes_px, _) = None, drawn[0]
        if story.districts.has_few and len(sizes_px):
            ends = sheet.table.loc[sizes_px >= MAIN_FLOW * sizes_px.max(), ["home", "work"]]
            box = box_of(middles(story.districts.outlines)[ends.to_numpy().ravel()])
        data = {"kind": "flows", "levels": levels, "colour": scales.FLOW_COLOUR}
        return self._view("flows", data, [self._level_choice(story.levels)], ["levels"], box=box)

    def _centres(self) -> View:
        sheet, radii_px, legend = marks.centres(self._story)
        if not len(radii_px):
            return self._empty("centres", self._say("map.too_few", **self._story.limits()))
        means = [f"{side}_mean_{unit}" for side in shading.SIDES for unit in ("km", "min")]
        rows = zip(
            sheet["name"].texts, sheet["kind"].texts, radii_px.round(1).tolist(), strict=True
        )
        data = {
            "kind": "centres",
            "points": shapes.pack_points(sheet.table[["lon", "lat"]].to_numpy(float), self._datum),
            "centres": [
                {"name": name, "kind": kind, "colour": marks.CENTRE_COLOURS[kind], "radius": radius}
                for name, kind, radius in rows
            ],
            "kinds": {kind: self._say(f"map.{kind}") for kind in marks.CENTRE_COLOURS},
            "columns": _columns(sheet, "people", "radius_m", *means),
            "legend": _legend(legend),
        }
        return self._view("centres", data, [self._buttons("kind", ["both", *marks.CENTRE_COLOURS])])
