"""Where things lie, and the part of a study on which a map opens. A box is two WGS-84 corners."""

import geopandas as gpd
import numpy as np
import shapely
from numpy.typing import NDArray
from pyproj import Geod

from commute.outputs.content.story import Story
from commute.support.arrays import Floats

MAIN_SHARE = 0.87  # of the people, whom the main area holds from west to east and south to north
ZONES_SHARE = 0.75  # likewise, of the people whose districts' middles a map of zones holds
CLOSE_UP_SCALE = 1.8  # the least enlargement for which a map of zones leaves any out
MARGIN = 0.12  # added on each side


def middles(shapes: gpd.GeoSeries) -> Floats:
    """Give a point inside each shape: its centroid, unless that falls outside."""
    polygons = shapes.to_numpy()
    points = shapely.centroid(polygons)
    outside = ~shapely.intersects(polygons, points)
    points[outside] = shapely.point_on_surface(polygons[outside])
    return np.asarray(shapely.get_coordinates(points))


def box_around(lon_lat: Floats, people: Floats, share: float) -> Floats:
    """Give the corners of a box whose sides are the shortest spans that hold a share of people."""
    before = np.linspace(0, 1 - share, 21)
    shares = [before, np.minimum(before + share, 1)]
    ends = np.quantile(lon_lat, shares, axis=0, weights=people, method="inverted_cdf")
    return np.asarray(ends[:, (ends[1] - ends[0]).argmin(axis=0), [0, 1]])


def box_of(lon_lat: Floats) -> Floats:
    """Give the box of some positions, with a margin."""
    box = np.array([lon_lat.min(axis=0), lon_lat.max(axis=0)])
    return np.asarray(box + (box - box[::-1]) * MARGIN)


def discs(lon_lat: Floats, radii_m: Floats) -> NDArray[np.object_]:
    """Give circles on the ground, as polygons."""
    angles = np.linspace(0, 360, 25)
    lon, lat, azimuths, reaches = np.broadcast_arrays(
        *lon_lat.T[..., None], angles, radii_m[:, None]
    )
    lon, lat, _ = Geod(ellps="WGS84").fwd(lon, lat, azimuths, reaches)
    return np.asarray(shapely.polygons(np.stack([lon, lat], axis=-1)))


class Extents:
    """The `whole` study, the `main` area of its people, and the view for a map of `zones`."""

    def __init__(self, story: Story) -> None:
        districts, grid = story.districts, story.published.grid
        self.whole: Floats = districts.outlines.total_bounds.reshape(2, 2)
        self.main = self.zones = self.whole
        cells = grid[grid["layer"].isin(["home", "work"])]
        if len(cells):
            corners = cells.geometry.bounds.to_numpy().reshape(-1, 2)
            people = cells["people"].to_numpy(float).repeat(2)
            self.main = box_of(box_around(corners, people, MAIN_SHARE).clip(*self.whole))
        if districts.people.any():
            held = box_of(box_around(middles(districts.outlines), districts.people, ZONES_SHARE))
            box = np.array([np.minimum(held[0], self.main[0]), np.maximum(held[1], self.main[1])])
            if (np.ptp(box, axis=0) * CLOSE_UP_SCALE < np.ptp(self.whole, axis=0)).any():
                self.zones = box
