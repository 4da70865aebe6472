import numpy as np
import pandas as pd
import pytest
import shapely

from commute.geo.projection import Projection
from commute.privacy import grid as gridding
from commute.privacy.grid import make_grid
from commute.privacy.noise import Noise

PLANE = Projection("EPSG:32651")
CORNER = np.array([256_000.0, 3_328_000.0])  # of a cell of every size


class Threshold(Noise):
    """The threshold with no noise, so that squares can be worked out on paper."""

    def count(self, count, key):
        return count


def grid_of(xy, min_count=10, presence=None):
    x, y = (CORNER + np.reshape(xy, (-1, 2))).T
    people = pd.DataFrame({"home_x": x, "home_y": y, "work_x": np.nan, "work_y": np.nan})
    people = people.assign(count=1, weight=1, key=0, commutes=False)
    return make_grid(people, presence, PLANE, Threshold(min_count), weighted=False)


def test_a_cell_grows_until_it_holds_enough_and_leaves_out_those_inside_it():
    grid = grid_of([(100, 100)] * 12 + [(700, 100)] * 6 + [(1900, 1900)] * 4)
    assert grid[["layer", "size_m", "people"]].to_numpy().tolist() == [
        ["home", 2000, 10],
        ["home", 500, 12],
    ]
    assert grid["per_km2"].tolist() == [10 / 3.75, 48]
    bounds = grid.to_crs(PLANE.name).bounds.to_numpy() - np.tile(CORNER, 2)
    assert bounds == pytest.approx(np.array([(0, 0, 2000, 2000), (0, 0, 500, 500)]), abs=0.01)


def test_the_countryside_stays_on_the_map_and_every_count_is_true():
    rng = np.random.default_rng(0)
    xy = np.vstack([rng.normal(30_000, 1500, (3000, 2)), rng.uniform(0, 120_000, (400, 2))])
    grid = grid_of(xy).to_crs(PLANE.name)
    assert grid["people"].min() >= 10
    assert grid["people"].sum() > len(xy) - 10
    left = CORNER + xy
    for cell in grid[::-1].itertuples():
        inside = shapely.contains_xy(cell.geometry, *left.T)
        assert inside.sum() == cell.people
        left = left[~inside]


def test_a_stray_leaves_no_trace():
    town = [(100, 100)] * 12
    assert grid_of([*town, (900_000, 0), (4e7, 4e7), (np.nan, np.nan)]).equals(grid_of(town))


def test_hours_add_up_parts_of_people():
    lon, lat = PLANE.inverse(CORNER + np.array([(100, 100), (600, 100), (100, 100), (100, 100)]))
    presence = pd.DataFrame(
        {
            "frame": [8, 8, 24, 3],
            "lon": lon,
            "lat": lat,
            "key": 0,
            "people": [6.6, 3.39999, 14.2, 9.6],
        }
    )
    grid = grid_of([], presence=presence)
    assert grid[["layer", "size_m", "people"]].to_numpy().tolist() == [
        ["08", 1000, 10],
        ["peak", 500, 14],
    ]


def test_a_layer_with_too_many_cells_gets_larger_ones_and_loses_nobody(monkeypatch):
    monkeypatch.setattr(gridding, "MOST_CELLS", 50)
    grid = grid_of(np.random.default_rng(0).uniform(0, 30_000, (2000, 2)), min_count=1)
    assert 10 < len(grid) <= 50
    assert grid["people"].sum() == 2000
