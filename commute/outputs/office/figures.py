"""Which maps and charts are drawn, by the name of each file."""

from collections.abc import Iterator

import matplotlib.style
import numpy as np
import shapely

from commute.outputs.content import charts, marks, scales, shading
from commute.outputs.content.changes import ChangeStory, change_shading
from commute.outputs.content.chapters import chapters
from commute.outputs.content.extent import middles
from commute.outputs.content.shading import Shading
from commute.outputs.content.story import Story, Zoning
from commute.outputs.office import maps
from commute.outputs.office.canvas import STYLE, Canvas, Picture
from commute.outputs.office.charts import draw_chart, height_of
from commute.outputs.office.fonts import Fonts
from commute.support.arrays import Floats
from commute.support.stopping import stop_if_asked

# The indicators that get a map at every level, by subject.
MAPPED = {
    "balance": ("ratio", "commuter_ratio"),
    "exchange": ("resident_self_containment", "core_share"),
    "time": ("resident_mean_min", "resident_share_over_60min"),
    "distance": ("resident_mean_km",),
    "rail": ("resident_rail_share",),
}
MOST_CATCHMENTS = {"areas": 60, "centres": 5}
Named = Iterator[tuple[str, Picture]]


def draw_figures(story: Story, fonts: Fonts) -> dict[str, Picture]:
    """Draw every map and chart of a study or a comparison that has a figure to show."""
    with matplotlib.style.context(STYLE):
        easel = _Easel(story, fonts)
        if isinstance(story, ChangeStory):
            return dict(easel.changes(story))
        parts = (easel.charts, easel.zones, easel.densities, easel.marks, easel.catchments)
        return dict(each for part in parts for each in part())


def _mapped() -> list[str]:
    return [name for own in MAPPED.values() for name in own]


class _Easel:
    def __init__(self, story: Story, fonts: Fonts) -> None:
        self._story, self._say, self._fonts = story, story.say, fonts
        self._ground = maps.Ground(story)
        self._main = self._ground.metres(self._ground.extents.main)
        credit = [
            story.title,
            story.period(),
            story.say("common.simulated") * story.summary["simulated"],
        ]
        self._credit = " · ".join(text for text in credit if text and fonts.can_draw(text))

    def charts(self) -> Named:
        own = [chart for chapter in chapters(self._story, []) for chart in chapter.charts]
        for chart in (*own, *charts.records(self._story)):
            canvas = self._canvas(chart.title, chart.note, height_of(chart))
            draw_chart(canvas, chart)
            yield f"chart_{chart.name}", canvas.finish()

    def zones(self) -> Named:
        story, extents = self._story, self._ground.extents
        for level in story.levels:
            for name in _mapped():
                if level.sheet[name].known.any():
                    shaded, title = shading.shading(story, level, name), self._say(f"mapped.{name}")
                    yield f"{level.key}_{name}", self._shaded(level, shaded, title, extents.zones)
        if extents.zones is not extents.whole:
            shaded = shading.shading(story, story.districts, "ratio")
            title = self._say("map_title.ratio_whole")
            yield (
                "districts_ratio_whole",
                self._shaded(story.districts, shaded, title, extents.whole),
            )

    def changes(self, story: ChangeStory) -> Named:
        """A close-up is widened to hold every clear change."""
        extents = self._ground.extents
        for level, changes in story.of_zonings.items():
            for name in _mapped():
                if not level.may_overlap and changes.leading(name) in changes.judged:
                    change = changes[changes.leading(name)]
                    title = self._say("change.of", title=self._say(f"mapped.{name}"))
                    changed = middles(level.outlines)[change.clear_rows()]
                    box = np.vstack([extents.zones, changed])
                    shaded = change_shading(change, level.say)
                    yield f"{level.key}_{name}", self._shaded(level, shaded, title, box)

    def densities(self) -> Named:
        story, grid, stations = (
            self._story,
            self._story.published.grid,
            self._story.published.stations,
        )
        for name in marks.DENSITIES:
            density = marks.density(story, name)
            if not density.layers or name == "day_heat":  # a folder holds no hours
                continue
            title = self._say(f"map_title.{name}")
            note = density.note.replace(self._say("map_note.work_heat"), self._say("figure.by_day"))
            canvas, drawn = self._map(title, self._say.joined([note, self._say("figure.cells")]))
            cells = grid[grid["layer"] == density.layers[0]].sort_values("size_m", ascending=False)
            classes = np.digitize(cells["per_km2"], density.breaks)
            drawn.squares(cells.geometry.to_numpy(), [scales.DENSITY_COLOURS[c] for c in classes])
            if name == "rail" and stations is not None:
                drawn.stations(stations.get_coordinates(), stations["planned"])
            drawn.name(story.districts)
            drawn.finish(density.legend)
            yield name, canvas.finish()

    def marks(self) -> Named:
        story, say = self._story, self._say
        for level in story.levels:
            sheet, widths_px, legend = marks.flows(story, level)
            if len(widths_px):
                title = say("figure.by_level", title=say("mapped.flows"), level=level.title)
                canvas, drawn = self._map(title, say.joined([say("map_note.flows"), legend.note]))
                ends = (self._ground.middles(level)[sheet.table[end]] for end in ("home", "work"))
                drawn.arrows(next(ends), next(ends), widths_px)
                drawn.name(story.districts)
                drawn.finish(legend)
                yield f"{level.key}_flows", canvas.finish()
        sheet, radii_px, legend = marks.centres(story)
        if len(radii_px):
            canvas, drawn = self._map(say("map_title.centres"), say("map_note.centres"))
            places = self._ground.metres(sheet.table[["lon", "lat"]])
            for place, radius, kind in zip(places, radii_px, sheet.table["kind"], strict=True):
                drawn.half_disc(place, radius, marks.CENTRE_COLOURS[kind], kind == "residential")
            drawn.name(story.districts)
            drawn.finish(legend)
            yield "centres", canvas.finish()

    def catchments(self) -> Named:
        """Each is drawn on the finest level that shows half of its workers, or else the first."""
        story, found = self._story, shading.Catchments(self._story)
        if not found.places:
            return
        table = found.flows.table.assign(key=found.classes, text=found.flows["share"].texts)
        for group, most in MOST_CATCHMENTS.items():
            own = [n for n, p in enumerate(found.places) if p.group == self._say(f"map.{group}")]
            for count, number in enumerate(own[:most], 1):
                place, flows = found.places[number], table.query("side == 0 and place == @number")
                if flows.empty or not (reach := place.reaches[0]) or not reach.reach_km:
                    continue
                shown = flows.groupby("level")["share"].sum()
                finest = max(
                    shown.index, key=lambda n: (shown[n] > 0.5) * len(story.levels[n].names) - n
                )
                level, flows = story.levels[finest], flows[flows["level"] == finest]
                outline = self._ground.shapes(found.outlines[number : number + 1])
                circle = shapely.buffer(
                    shapely.centroid(outline), 1000 * reach.reach_km, quad_segs=32
                )
                box = shapely.total_bounds([*outline, circle[0].buffer(150 * reach.reach_km)])
                title = self._say(
                    "common.pair", name=self._say("map_title.catchments"), text=place.name
                )
                canvas, drawn = self._map(title, reach.note, box.reshape(2, 2))
                legend, rows = found.legend("job", level), flows.set_index("zone")
                rows = rows.reindex(range(len(level.names)))
                drawn.shade(
                    level,
                    ["white" if np.isnan(k) else legend.keys[int(k)].colour for k in rows["key"]],
                )
                drawn.outline(outline, 3)
                drawn.outline(circle, 1.6, "--")
                self._name(drawn, level, rows["text"].fillna("").tolist())
                drawn.finish(legend)
                yield f"catchment_{group}_{count}", canvas.finish()

    def _shaded(self, level: Zoning, shaded: Shading, title: str, box: Floats) -> Picture:
        figures, legend, core = shaded.figures, shaded.legend, self._story.published.core
        title = self._say("figure.by_level", title=title, level=level.title)
        canvas, drawn = self._map(title, legend.note, self._ground.metres(box))
        drawn.shade(level, [legend.keys[key].colour for key in shaded.classes])
        if shaded.shows_core and core is not None:
            drawn.outline(self._ground.shapes([core.union_all()]), 2.6)
        self._name(drawn, level, np.where(figures.known, figures.texts, "").tolist())
        drawn.finish(legend)
        return canvas.finish()

    def _name(self, drawn: maps.Map, level: Zoning, captions: list[str]) -> None:
        """Among small zones, the districts' names tell the reader where they are."""
        if level.has_few or level is self._story.districts:
            drawn.name(level, captions)
        else:
            drawn.name(self._story.districts)

    def _canvas(self, title: str, note: str, height: float) -> Canvas:
        stop_if_asked()
        return Canvas(self._fonts, title, note, self._credit, height)

    def _map(self, title: str, note: str, box: Floats | None = None) -> tuple[Canvas, maps.Map]:
        canvas = self._canvas(title, note, maps.HEIGHT)
        return canvas, maps.Map(canvas, self._ground, self._main if box is None else box)
