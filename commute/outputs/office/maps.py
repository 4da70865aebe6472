"""Draw maps for paper, each with its legend, scale bar and north arrow."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pyproj
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.patches import Polygon, Rectangle, Wedge
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike, NDArray

from commute.outputs.content import scales
from commute.outputs.content.extent import Extents, middles
from commute.outputs.content.scales import Legend
from commute.outputs.content.story import Story, Zoning
from commute.outputs.office.canvas import LINE, PX, WIDTH, Canvas, length_of
from commute.outputs.office.look import INK, SOFT
from commute.support.arrays import Floats
from commute.wording.words import plain

FRAME = np.array([334.0, 272.0])  # points. The legend stands to its right
HEIGHT = FRAME[1] + 4
LEAST_SPAN_M = 2000
_CORNER = np.array([2.0, 2.0])
_BEYOND, _BORDER = "#edf0f3", "#46505c"
_HALO = [withStroke(linewidth=1.8, foreground="white")]
_NUDGES = np.array([[0, 0], [0, 7], [0, -7], [-10, 0], [10, 0], [10, -9], [-10, 9]])


class Ground:
    """A study's places in metres, on a plane whose north is up. All of its maps share it."""

    def __init__(self, story: Story) -> None:
        self.story, self.extents = story, Extents(story)
        lon, lat = self.extents.main.mean(axis=0)
        plane = f"+proj=tmerc +lon_0={lon} +lat_0={lat} +ellps=WGS84"
        self._project = pyproj.Transformer.from_crs(4326, plane, always_xy=True).transform
        self.outlines, self.middles = cache(self._outlines), cache(self._middles)

    def metres(self, lon_lat: ArrayLike) -> Floats:
        """Project WGS-84 positions."""
        return np.column_stack(self._project(*np.asarray(lon_lat, float).T))

    def shapes(self, polygons: ArrayLike) -> NDArray[Any]:
        """Project WGS-84 polygons."""
        return np.asarray(shapely.transform(np.asarray(polygons), self.metres))

    def _outlines(self, zoning: Zoning) -> tuple[NDArray[Any], list[Path]]:
        shapes = self.shapes(zoning.outlines)
        return shapes, paths_of(shapes)

    def _middles(self, zoning: Zoning) -> Floats:
        return self.metres(middles(zoning.outlines))


def paths_of(shapes: NDArray[Any]) -> list[Path]:
    """Give a path for each polygon or multipolygon, with its holes."""
    parts, shape_of = shapely.get_parts(shapely.orient_polygons(shapes), return_index=True)
    rings, part_of = shapely.get_rings(parts, return_index=True)
    points, ring_of = shapely.get_coordinates(rings, return_index=True)
    codes = np.where(np.diff(ring_of, prepend=-1) > 0, Path.MOVETO, Path.LINETO)
    starts = np.searchsorted(shape_of[part_of][ring_of], np.arange(1, len(shapes)))
    return list(map(Path, np.split(points, starts), np.split(codes, starts)))


class Map:
    """A map of a box, which is two corners in metres. Draw on it, and then call `finish`."""

    def __init__(self, canvas: Canvas, ground: Ground, box: Floats) -> None:
        self._canvas, self._ground, self._districts = canvas, ground, ground.story.districts
        self._axes = canvas.axes(*_CORNER, *FRAME)
        self._view = _fit(self._axes, box, FRAME)
        self._m_per_point = float(np.ptp(self._view[:, 0]) / FRAME[0])
        self._axes.set_facecolor(_BEYOND)
        self._axes.spines[:].set(color=SOFT, linewidth=0.5)
        self._shades: list[tuple[list[Path], Sequence[str]]] = []
        self.shade(self._districts, ["white"])
        # The scale bar and the north arrow.
        self._taken = [shapely.box(0, 0, 115, 26), shapely.box(*FRAME - (24, 40), *FRAME)]

    def shade(self, zoning: Zoning, colours: Sequence[str]) -> None:
        """Fill the zones of a level."""
        paths = self._ground.outlines(zoning)[1]
        self._shades.append((paths, colours))
        width = 0.2 if len(paths) < 1000 else 0.05
        self._add(PathCollection(paths, facecolors=colours, edgecolors="#8a94a0", linewidths=width))

    def outline(self, shapes: NDArray[Any], width_px: float, dashes: str = "-") -> None:
        """Draw the edges of some shapes, which are in metres."""
        style: dict[str, Any] = {
            "edgecolors": scales.OUTLINE_COLOUR,
            "linewidths": width_px * PX,
            "zorder": 3,
        }
        self._add(PathCollection(paths_of(shapes), facecolors="none", linestyles=dashes, **style))

    def squares(self, polygons: ArrayLike, colours: Sequence[str]) -> None:
        """Fill grid squares, each over those before it."""
        corners = self._ground.metres(shapely.get_coordinates(polygons)).reshape(-1, 5, 2)
        self._add(PolyCollection(list(corners), facecolors=colours, edgecolors="face", lw=0.1))

    def stations(self, lon_lat: ArrayLike, planned: ArrayLike) -> None:
        """Draw a disc for each station, or a ring if it is planned."""
        inside = np.where(planned, "white", scales.RAIL_COLOUR).tolist()
        x, y = self._ground.metres(lon_lat).T
        self._axes.scatter(x, y, 4, inside, edgecolors=scales.RAIL_COLOUR, lw=0.4, zorder=3)

    def arrows(self, starts: Floats, ends: Floats, widths_px: Floats) -> None:
        """Draw arrows that bend to their right, so that the two ways of a pair lie apart."""
        steps, arrows = np.linspace(0.04, 0.94, 14)[:, None], []
        for start, end, width in zip(starts, ends, widths_px * PX * self._m_per_point, strict=True):
            way = end - start
            length = float(np.hypot(*way)) or 1
            right = np.array([way[1], -way[0]]) / length
            tip = max(2.2 * width, 3.5 * self._m_per_point)
            along = 0.04 + (steps - 0.04) * max(1 - tip / length, 0.5)
            line, point = (
                start + t * way + 0.55 * t * (1 - t) * length * right for t in (along, 0.94)
            )
            side, barb = right * width / 2, right * (width / 2 + 0.3 * tip)
            head = [line[-1] + barb, point, line[-1] - barb]
            arrows.append(np.vstack([line + side, head, (line - side)[::-1]]))
        strength = 0.3 + 0.6 * np.sqrt(widths_px / widths_px.max())
        style: dict[str, Any] = {
            "facecolors": scales.FLOW_COLOUR,
            "edgecolors": "white",
            "lw": 0.15,
            "zorder": 3,
        }
        self._add(PolyCollection(arrows[::-1], alpha=strength[::-1], **style))

    def half_disc(self, middle: Floats, radius_px: float, colour: str, is_left: bool) -> None:
        """Draw a centre."""
        radius, start = radius_px * PX * self._m_per_point, 90 if is_left else -90
        style: dict[str, Any] = {"fc": colour, "ec": "white", "lw": 0.4, "alpha": 0.85, "zorder": 3}
        self._axes.add_patch(Wedge((middle[0], middle[1]), radius, start, start + 180, **style))

    def name(self, zoning: Zoning, captions: Sequence[str] = ()) -> None:
        """Name the zones in view that have room, most people first, each over any caption."""
        if zoning.is_grid:
            return
        shapes, view = self._ground.outlines(zoning)[0], shapely.box(*self._view.ravel())
        for zone in zoning.busiest_first[:300]:
            name, seen = zoning.names[zone], shapely.clip_by_rect(shapes[zone], *view.bounds)
            room = np.sqrt(seen.area) / self._m_per_point
            if room < (9 if zoning.has_few else 1.2 * length_of(name, 6.5)):
                continue
            middle = seen.centroid if seen.contains(seen.centroid) else seen.point_on_surface()
            lines = [name, *filter(None, captions[zone : zone + 1])]
            if self._canvas.fonts.can_draw(name):
                spot = (np.array([middle.x, middle.y]) - self._view[0]) / self._m_per_point
                _ = self._label(spot, lines) or self._label(spot, lines[:1])

    def finish(self, legend: Legend) -> None:
        """Draw the districts' borders, the legend, the scale bar, the north arrow and any inset."""
        canvas, story = self._canvas, self._ground.story
        paths = self._ground.outlines(self._districts)[1]
        if not self._districts.is_grid:
            width = 0.45 if self._districts.has_few else min(0.15, 100 / len(paths))
            self._add(PathCollection(paths, facecolors="none", edgecolors=_BORDER, lw=width))
        left = FRAME[0] + 11
        room = canvas.legend(legend, left, HEIGHT - 1) - 8 - LINE
        self._scale_bar()
        x, y = FRAME - (10, 14)
        arrow = [(x, y), (x + 4.5, y - 16), (x, y - 12), (x - 4.5, y - 16)]
        canvas.sheet.add_patch(Polygon(arrow, fc=INK, ec="white", lw=0.4))
        canvas.write(x, y + 6, story.say("figure.north"), ha="center", path_effects=_HALO)
        if story.summary["simulated"]:
            mark = story.say("common.simulated")
            canvas.write(FRAME[0] - 2, 10, mark, ha="right", color="#a33a00", path_effects=_HALO)
        whole = self._ground.metres(self._ground.extents.whole)
        if room > 50 and (np.ptp(whole, axis=0) > 1.15 * np.ptp(self._view, axis=0)).any():
            self._inset(whole, left, np.array([WIDTH - left - 2, min(room, 90)]))

    def _add(self, collection: PathCollection | PolyCollection) -> None:
        self._axes.add_collection(collection, autolim=False)

    def _label(self, spot: Floats, lines: list[str]) -> bool:
        half = np.array([max(length_of(line, 6.5) for line in lines) / 2 + 1, 4.2 * len(lines)])
        for middle in spot + _NUDGES:
            box = shapely.box(*middle - half, *middle + half)
            is_inside = (middle > half).all() and (middle + half < FRAME).all()
            if is_inside and not shapely.intersects(box, self._taken).any():
                self._taken.append(box)
                x, top = _CORNER + middle + (0, half[1] - 4.2)
                for number, line in enumerate(lines):
                    style = {"size": 6.5, "ha": "center", "path_effects": _HALO}
                    self._canvas.write(x, top - 8 * number, line, **style)
                return True
        return False

    def _scale_bar(self) -> None:
        canvas, say = self._canvas, self._ground.story.say
        metres = scales.round_numbers(80 * self._m_per_point)[-1]
        half, unit = metres / self._m_per_point / 2, "km" if metres >= 1000 else "m"
        for number, colour in enumerate((INK, "white")):
            bar = Rectangle((12 + number * half, 9), half, 3, fc=colour, ec=INK, lw=0.5)
            canvas.sheet.add_patch(bar)
        text = f"{plain(metres / 1000 if unit == 'km' else metres)} {say.unit(unit)}"
        for x, mark in ((12, "0"), (12 + 2 * half, text)):
            canvas.write(x, 18, mark, size=6.5, ha="center", path_effects=_HALO)

    def _inset(self, whole: Floats, left: float, size: Floats) -> None:
        """Paper cannot zoom, so the whole study stands beside a close-up."""
        axes = self._canvas.axes(left, 2, *size)
        _fit(axes, np.vstack([whole, self._view]), size)
        axes.set_axis_off()
        for paths, colours in self._shades:
            width = 0.15 * (len(paths) < 300)
            axes.add_collection(
                PathCollection(paths, facecolors=colours, edgecolors=_BORDER, lw=width), False
            )
        (west, south), spans = self._view[0], np.ptp(self._view, axis=0)
        axes.add_patch(Rectangle((west, south), *spans, fill=False, ec=INK, lw=0.6))
        title = self._ground.story.say("button.whole")
        self._canvas.write(left, size[1] + 8, title, size=7, color=SOFT)


def _fit(axes: Axes, points: Floats, size: Floats) -> Floats:
    """Show some points on axes of a size, at one scale both ways, and give the corners in view."""
    spans = np.maximum(1.06 * np.ptp(points, axis=0), LEAST_SPAN_M)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    view = middle + np.outer([-0.5, 0.5], size * (spans / size).max())
    axes.set(xlim=view[:, 0], ylim=view[:, 1], xticks=[], yticks=[])
    return np.asarray(view)
