import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from shapely import box

from commute.config.model import Districts
from commute.people.observed import Observed
from commute.people.table import ANCHOR_COLUMNS, Status
from commute.reading.zones.polygons import read_zones
from commute.simulate import city
from commute.simulate.people import make_people


def _observe(status, anchors):
    people = pd.DataFrame(np.asarray(anchors, float), columns=list(ANCHOR_COLUMNS))
    people.insert(0, "status", pd.Categorical(status, [kind.value for kind in Status]))
    return Observed(people.set_axis(np.arange(len(people), dtype=np.uint64)), {})


@pytest.fixture(scope="session")
def observe():
    return _observe


@pytest.fixture(scope="session")
def row_of_zones():
    """A, B and C, a tenth of a degree each, eastward along the equator."""
    squares = [box(west, -0.05, west + 0.1, 0.05) for west in (0, 0.1, 0.2)]
    table = gpd.GeoDataFrame({"name": list("ABC")}, geometry=squares, crs=4326)
    return read_zones(Districts(path=table))[0]


@pytest.fixture(scope="session")
def hangzhou():
    return read_zones(Districts(path=city.districts(), datum="wgs84"))[0]


@pytest.fixture(scope="session")
def simulated_people():
    truth = make_people(200_000, seed=5)
    status = np.where(truth["work_lon"].isna(), "no_workplace", "commuter")
    return _observe(status, truth[list(ANCHOR_COLUMNS)]).people
