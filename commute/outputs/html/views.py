"""What each map shows: its title, legend and buttons, and the data that its script draws."""

import html
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from commute.config.model import Tiles
from commute.outputs.html import scales, shapes
from commute.outputs.html.story import RATIOS, UNSURE, Story
from commute.support.arrays import Floats
from commute.wording.words import MISSING, count, figure, plain, share

HOURS = tuple(f"{hour:02}" for hour in range(24))
# The most flows to draw and the width of the largest in pixels, among few zones and among many.
BOLD_FLOWS, FINE_FLOWS = (60, 15), (1500, 8)
LARGEST_CENTRE_PX = 30
CORE_SHARE = 0.87  # of the people, which the main area holds from west to east and south to north
RATIO_SHARE = 0.75  # likewise, of the people whose zones' middles the ratio map holds
MAIN_FLOW = 0.1  # of the largest: among few zones, the flow map opens on flows of this size
CLOSE_UP_SCALE = 1.8  # the least enlargement that earns the main area a ratio map of its own
COARSE_M = 8000  # smoothing cells so large would invent a peak in the middle of each
MARGIN = 0.12  # added on each side of the opening view


class Key(NamedTuple):
    """An entry of a legend. `shape` is swatch, line, disc or ring."""

    text: str
    colour: str
    shape: str = "swatch"
    size_px: float = 14


@dataclass(frozen=True)
class View:
    """One map. `data` goes to the function in `commute.kinds` that its `kind` names."""

    name: str
    title: str
    note: str
    data: dict[str, Any]
    legend: str = ""
    keys: list[Key] = field(default_factory=list)
    ramp: list[Key] = field(default_factory=list)  # each with the break at which it starts
    modes: list[str] = field(default_factory=list)
    has_slider: bool = False


def _box(lon_lat: Floats) -> Floats:
    return np.array([lon_lat.min(axis=0), lon_lat.max(axis=0)])


def _with_margin(box: Floats) -> Floats:
    return box + (box - box[::-1]) * MARGIN


class Atlas:
    """The maps of a study. `base` is the data that they share."""

    def __init__(self, story: Story, tiles: Tiles | None) -> None:
        self._story, self._say = story, story.say
        self._datum = tiles.datum if tiles else "wgs84"
        outlines = story.published.zones.geometry
        self._middles = shapes.middles(outlines)
        self._cells = shapes.Cells(story.published.grid, self._datum)
        rows = self._cells.rows(["home", "work"])
        self._breaks = scales.density_breaks(self._cells.per_km2[rows], self._cells.people[rows])
        self._whole: Floats = outlines.total_bounds.reshape(2, 2)
        self.base = {
            "names": story.names,
            "busiest": story.busiest_first,
            "few": story.has_few_zones,
            "grid": story.is_grid,
            "middles": shapes.lat_lon(self._middles, self._datum),
            "outlines": shapes.pack_outlines(outlines, self._datum),
            "whole": shapes.lat_lon(self._whole, self._datum),
            "tiles": tiles and {"url": tiles.url, "credit": html.escape(tiles.attribution)},
        }
        core = self._cells.core(["home", "work"], CORE_SHARE)
        self._core = self._whole if core is None else _with_margin(core)

    def views(self) -> list[View]:
        """Give every map, in the order of the report."""
        return [
            self._ratio(),
            self._density("home_heat", ["home"]),
            self._density("work_heat", ["work"]),
            self._centres(),
            self._flows(),
            self._density("peak_heat", ["peak"]),
            self._density("day_heat", list(HOURS)),
        ]

    def with_whole_area(self, views: list[View]) -> list[View]:
        """Follow a ratio map of the main area with one of the whole, since paper cannot zoom."""
        ratio, *rest = views
        if not self._is_close_up(self._ratio_core()):
            return views
        data = {**ratio.data, "name": "ratio_whole", "extent": "whole"}
        title, note = self._say("map_title.ratio_whole"), self._say("map_note.ratio_whole")
        return [ratio, replace(ratio, name="ratio_whole", title=title, note=note, data=data), *rest]

    def _is_close_up(self, box: Floats) -> bool:
        return bool((np.ptp(box, axis=0) * CLOSE_UP_SCALE < np.ptp(self._whole, axis=0)).any())

    def _ratio_core(self) -> Floats:
        """Widen the main area to the middles of the zones that hold most people."""
        if not self._story.people.any():
            return self._whole
        middles = shapes.box_around(self._middles, self._story.people, RATIO_SHARE)
        return _box(np.vstack([self._core, _with_margin(middles)]))

    def _view(self, name: str, note: str, data: dict[str, Any], **parts: Any) -> View:
        mode = parts.get("modes", [None])[0]
        data = {"name": name, "core": self._core, "extent": "core", "mode": mode, **data}
        data["core"] = shapes.lat_lon(data["core"], self._datum)
        return View(name, self._say(f"map_title.{name}"), note, data, **parts)

    def _empty(self, name: str, why: str) -> View:
        keys = [Key(self._say("map.outline"), "#46505c", "line", 1)]
        note = self._say(f"map.{why}", **self._story.limits())
        return self._view(name, note, {"kind": "empty", "extent": "whole"}, keys=keys)

    def _density(self, name: str, layers: list[str]) -> View:
        story, say = self._story, self._say
        if not len(self._cells.rows(layers)):
            timeless = name in ("peak_heat", "day_heat") and "records" not in story.summary
            return self._empty(name, "needs_records" if timeless else "too_few")
        windows = story.settings["windows"]
        day = windows["peak_date"] or say("map.mean_day")
        note = say(f"map_note.{name}", peak=windows["peak"].replace("-", "–"), day=day)
        is_coarse = self._cells.typical_size_m(layers) >= COARSE_M
        data = {
            "kind": "density",
            "mode": "grid" if is_coarse else "heat",
            "cells": self._cells.pack(layers),
            "breaks": self._breaks,
            "colours": scales.DENSITY_COLOURS,
            "words": {key: say(f"map.{key}") for key in ("density", "cell", "outside")},
        }
        starts = ["", *map(plain, self._breaks)]
        ramp = [Key(*pair) for pair in zip(starts, scales.DENSITY_COLOURS, strict=True)]
        return self._view(
            name, note, data, legend=say("map.density"), ramp=ramp, modes=["heat", "grid"],
            has_slider=len(layers) > 1,
        )  # fmt: skip

    def _ratio(self) -> View:
        story, say = self._story, self._say
        modes = ["everyone", "commuters"]
        table = story.districts
        pairs = zip(*(story.written(f"{prefix}ratio") for prefix in RATIOS), strict=True)
        core, unsure = self._ratio_core(), story.any_unsure()
        data = {
            "kind": "ratio",
            "core": core,
            "extent": "core" if self._is_close_up(core) else "whole",
            "colours": scales.RATIO_COLOURS,
            "classes": {
                mode: scales.ratio_classes(
                    table[f"{prefix}ratio"], table[f"{prefix}balance"], story.low, story.high
                )
                for mode, prefix in zip(modes, RATIOS, strict=True)
            },
            "captions": ["" if set(pair) == {MISSING} else " | ".join(pair) for pair in pairs],
            "tips": [
                *([say(f"column.{p}ratio_long"), self._ratio_tips(p)] for p in RATIOS),
                *self._tips("home_users", "work_users", "resident_commuters", "commuter_jobs"),
                [say("map.unsure", mark=UNSURE), ["" if is_so else None for is_so in unsure]],
            ],
        }
        a, b, c, d = map(plain, scales.ratio_breaks(story.low, story.high))
        keys = [
            Key(say(f"ratio_class.{number}", a=a, b=b, c=c, d=d), colour)
            for number, colour in enumerate(scales.RATIO_COLOURS)
        ]
        note = say("map_note.ratio")
        if not story.has_few_zones:
            note += say("common.space") + say("map.zoom_in")
        return self._view("ratio", note, data, legend=say("map.ratio"), keys=keys, modes=modes)

    def _ratio_tips(self, prefix: str) -> list[str]:
        ratios, flags = (self._story.written(prefix + name) for name in ("ratio", "balance"))
        return [
            flag if ratio == MISSING else f"{ratio} · {flag}"
            for ratio, flag in zip(ratios, flags, strict=True)
        ]

    def _tips(self, *columns: str) -> list[list[Any]]:
        return [[self._say(f"column.{name}"), self._story.written(name)] for name in columns]

    def _flows(self) -> View:
        story, say = self._story, self._say
        every = story.flows
        if every.empty:
            return self._empty("flows", "no_flows")
        most, widest_px = BOLD_FLOWS if story.has_few_zones else FINE_FLOWS
        drawn = every.head(most)
        largest = float(drawn["commuters"].max())
        flows = [
            {
                "ends": [flow.home, flow.work],
                "strength": round(flow.commuters / largest, 3),
                "width": round(max(1, widest_px * flow.commuters / largest), 1),
                "heading": f"{story.names[flow.home]} → {story.names[flow.work]}",
                "rows": [
                    [say("map.commuters"), count(flow.commuters)],
                    [say("map.mean_km"), figure(flow.mean_km, ".1f")],
                ],
            }
            for flow in drawn[::-1].itertuples()
        ]
        data: dict[str, Any] = {
            "kind": "flows",
            "flows": flows,
            "colour": scales.FLOW_COLOUR,
            "tips": self._tips("internal_commuters", "outflow", "inflow"),
        }
        if story.has_few_zones:
            main = drawn.loc[drawn["commuters"] >= MAIN_FLOW * largest, ["home", "work"]]
            data["core"] = _with_margin(_box(self._middles[main.to_numpy().ravel()]))
        keys = [
            Key(count(size), scales.FLOW_COLOUR, "line", max(1, widest_px * size / largest))
            for size in scales.round_sizes(largest, story.min_count)
        ]
        notes = [say("map_note.flows")]
        if pooled := story.summary["privacy"]["pooled_share"]:
            notes.append(say("ledger.pooled_share", share=share(pooled)))
        if len(drawn) < len(every):
            part = share(drawn["commuters"].sum() / every["commuters"].sum())
            notes.append(say("map.largest_flows", n=count(most), share=part))
        note = say("common.space").join(notes)
        return self._view("flows", note, data, legend=say("map.commuters"), keys=keys)

    def _centres(self) -> View:
        story, say = self._story, self._say
        table = story.published.centres.dropna(subset="people")
        if table.empty:
            return self._empty("centres", "too_few")
        table = table.sort_values("people", ascending=False, kind="stable")
        largest = float(table["people"].max())
        colours = {"residential": scales.HOME_COLOUR, "employment": scales.WORK_COLOUR}

        def radius_px(people: float) -> float:
            return round(max(2.5, LARGEST_CENTRE_PX * float(np.sqrt(people / largest))), 1)

        positions = shapes.lat_lon(table.get_coordinates().to_numpy(), self._datum)
        centres = [
            {
                "at": position,
                "kind": centre.kind,
                "colour": colours[centre.kind],
                "radius": radius_px(centre.people),
                "heading": say(f"map.{centre.kind}"),
                "rows": [
                    [say("column.district"), story.name_of(centre.district)],
                    [say("map.people"), count(centre.people)],
                    [say("map.radius_km"), figure(centre.radius_m / 1000, ".1f")],
                ],
            }
            for position, centre in zip(positions, table.itertuples(), strict=True)
        ]
        keys = [
            Key(say("map.residential"), scales.HOME_COLOUR, "disc"),
            Key(say("map.employment"), scales.WORK_COLOUR, "ring"),
        ] + [
            Key(say("map.n_people", n=count(size)), "#7c8591", "disc", 2 * radius_px(size))
            for size in scales.round_sizes(largest, story.min_count)
        ]
        data = {"kind": "centres", "centres": centres}
        modes = ["both", *colours]
        return self._view("centres", say("map_note.centres"), data, keys=keys, modes=modes)
