"""Maps that shade zones: by any indicator, or by their share of a catchment."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.columns import Kind
from commute.outputs.content import scales, tables
from commute.outputs.content.extent import discs
from commute.outputs.content.scales import Key, Legend
from commute.outputs.content.sheet import FLAGS, Figures, Sheet, related
from commute.outputs.content.story import Story, Zoning
from commute.wording.words import Words, plain

SIDES = ("job", "resident")
LEAST_RADIUS_M = 250  # of the circle that stands for a centre
# The shares of a catchment at which the shade changes, among few zones and among many.
FEW_SHARES, MANY_SHARES = (0.02, 0.05, 0.1, 0.2), (0.01, 0.02, 0.05, 0.1)


class Shading(NamedTuple):
    """An indicator on a map. Each zone's class is the place of its key in the legend."""

    figures: Figures
    classes: NDArray[np.intp]
    legend: Legend
    shows_core: bool = False


def mapped_columns(zoning: Zoning) -> dict[str, list[Figures]]:
    """List by subject the indicators that can shade a map."""
    sheet = zoning.sheet
    return {
        subject: [
            sheet[c.name] for c in columns if c.kind != Kind.FLAG and sheet[c.name].column == c
        ]
        for subject, columns in tables.subjects(sheet).items()
    }


def shading(story: Story, zoning: Zoning, name: str) -> Shading:
    """Class the zones by an indicator, as it is written, so that figure and colour agree."""
    say, figures = zoning.say, zoning.sheet[name]
    shows_core = name == "core_share" and story.published.core is not None
    if flag := related(figures.column, Kind.FLAG):
        classes, keys = _ratio_classes(story, figures, zoning.sheet.exactly(flag.name))
    else:
        breaks = scales.CORE_BREAKS if name == "core_share" else _breaks(figures)
        keys = _keys(say, breaks, _writer(say, figures))
        classes = np.where(figures.known, np.digitize(figures.rounded, breaks), len(keys))
    if (classes == len(keys)).any():
        keys.append(Key(say("map.hidden"), scales.HIDDEN_COLOUR))
    if shows_core:
        keys.append(Key(say("scope.core"), scales.OUTLINE_COLOUR, "line", 3))
    unit = say.unit(figures.column.unit) if figures.column.unit != "people" else ""
    title = say("common.unit", text=figures.title, unit=unit) if unit else figures.title
    return Shading(figures, classes, Legend(title, keys, figures.definition), shows_core)


def _ratio_classes(
    story: Story, ratios: Figures, flags: Figures
) -> tuple[NDArray[np.intp], list[Key]]:
    """The flag decides the side. A zone with jobs and no residents is job-rich."""
    breaks = scales.ratio_breaks(story.low, story.high)
    homes, level, jobs = (np.array(flags.flags) == flag for flag in FLAGS)
    value = ratios.rounded
    tests = [homes & (value < breaks[0]), homes, level, jobs & (value <= breaks[-1]), jobs]
    limits = dict(zip("abcd", map(plain, breaks), strict=True))
    keys = [
        Key(story.say(f"ratio_class.{number}", **limits), colour)
        for number, colour in enumerate(scales.RATIO_COLOURS)
    ]
    return np.select(tests, range(len(keys)), len(keys)), keys


def _breaks(figures: Figures) -> Sequence[float]:
    column, values = figures.column, figures.rounded[figures.known]
    if column.unit == "people":  # zones differ in size many times over
        top = max(float(np.quantile(values, 0.95)) if len(values) else 0, 10)
        return scales.round_numbers(top)[1 - len(scales.SHADES) :]
    finest = 10.0 ** -(column.decimals + 2 * (column.unit == "share"))
    return scales.even_breaks(values if len(values) else np.zeros(1), finest)


def _writer(say: Words, figures: Figures) -> Callable[[float], str]:
    forms: dict[str, Callable[[float], str]] = {
        "share": lambda value: f"{plain(100 * value)}%",
        "people": say.short,
    }
    return forms.get(figures.column.unit, plain)


def _keys(say: Words, breaks: Sequence[float], write: Callable[[float], str]) -> list[Key]:
    limits = [write(limit) for limit in breaks]
    texts = [
        say("map.under", limit=limits[0]),
        *(f"{start}–{end}" for start, end in pairwise(limits)),
        say("map.or_more", limit=limits[-1]),
    ]
    return [Key(*pair) for pair in zip(texts, scales.shades(len(texts)), strict=True)]


class Reach(NamedTuple):
    """How far the workers or the residents of a place commute, and a sentence that says so."""

    reach_km: float | None
    note: str


class Place(NamedTuple):
    """An area or a job centre. `reaches` follow `SIDES`; a centre has no residents."""

    name: str
    group: str
    reaches: list[Reach | None]


class Catchments:
    """Where the workers of each area and job centre live, and where an area's residents work.

    In `flows`, the columns `place`, `side`, `level` and `zone` are places in `places`, `SIDES`,
    `story.levels` and that level's zones.
    """

    def __init__(self, story: Story) -> None:
        self._story = story
        self.places: list[Place] = []
        self._outlines: list[NDArray[np.object_]] = []
        self._flows: list[pd.DataFrame] = []
        if areas := story.areas:
            self._add("areas", areas.sheet, areas.names, areas.keys, areas.od, SIDES)
            self._outlines.append(areas.outlines.to_numpy())
        centres, flows = story.job_centres, story.published.centre_flows
        if flows is not None and len(centres.table):
            names = centres["name"].texts
            self._add("centres", centres, names, pd.Index(names), flows, SIDES[:1])
            lon_lat = centres.table[["lon", "lat"]].to_numpy(float)
            self._outlines.append(
                discs(lon_lat, np.fmax(centres["radius_m"].values, LEAST_RADIUS_M))
            )

    @cached_property
    def outlines(self) -> gpd.GeoSeries:
        """The outline of each place. A centre's is a circle of its radius."""
        return gpd.GeoSeries(np.concatenate(self._outlines), crs=self._story.districts.outlines.crs)

    @cached_property
    def flows(self) -> Sheet:
        """The published flows between a place and a zone."""
        table = pd.concat(self._flows, ignore_index=True)
        level, zone = np.full((2, len(table)), -1)
        for number, zoning in enumerate(self._story.levels):
            own = (table["level"] == zoning.key).to_numpy()
            level[own], zone[own] = number, zoning.keys.get_indexer(table["zone"][own])
        table = table.assign(level=level, zone=zone)[(zone >= 0) & (table["commuters"] > 0)]
        return self._story.sheet(table.sort_values(["place", "side", "level", "zone"]))

    @cached_property
    def classes(self) -> NDArray[np.intp]:
        """The place of each flow's key in its legend."""
        has_few = np.array([level.has_few for level in self._story.levels])
        few, many = (np.digitize(self.flows["share"].rounded, b) for b in (FEW_SHARES, MANY_SHARES))
        return np.where(has_few[self.flows.table["level"].to_numpy(int)], few, many)

    def legend(self, side: str, level: Zoning) -> Legend:
        """Give the legend of one side at one level."""
        say = level.say
        breaks = FEW_SHARES if level.has_few else MANY_SHARES
        keys = _keys(say, breaks, _writer(say, self.flows["share"]))
        keys += [
            Key(say("map.no_flow"), "#ffffff"),
            Key(say("map.reach"), scales.OUTLINE_COLOUR, "dashes", 2),
        ]
        return Legend(say(f"map.{side}_share"), keys)

    def _add(
        self,
        group: str,
        sheet: Sheet,
        names: list[str],
        keys: pd.Index,
        flows: pd.DataFrame,
        sides: Sequence[str],
    ) -> None:
        flows = flows[flows["area"].isin(keys) & flows["side"].isin(sides)]
        place = len(self.places) + keys.get_indexer(flows["area"])
        self._flows.append(
            flows.assign(place=place, side=pd.Index(SIDES).get_indexer(flows["side"]))
        )
        title = self._story.say(f"map.{group}")
        for row, name in enumerate(names):
            reaches = [self._reach(sheet, row, name, s) if s in sides else None for s in SIDES]
            self.places.append(Place(name, title, reaches))

    def _reach(self, sheet: Sheet, row: int, name: str, side: str) -> Reach:
        say, reach = self._story.say, sheet[f"{side}_catchment_km"]
        if not reach.known[row]:
            return Reach(None, say("map.too_few", **self._story.limits()))
        figures = {key: sheet.phrase(f"{side}_{key}", row) for key in ("mean_km", "catchment_km")}
        notes = [say(f"map.{side}_reach", name=name, **figures)]
        if sheet[f"{side}_mean_min"].known[row]:
            notes.append(say("finding.reach_time", a=sheet.phrase(f"{side}_mean_min", row)))
        return Reach(float(reach.values[row]), say.joined(notes))
