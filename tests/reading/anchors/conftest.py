import geopandas as gpd
import pytest
from shapely import Polygon, box

from commute.config.model import Anchors, Districts
from commute.reading.anchors.table import read_anchors
from commute.reading.zones.polygons import read_zones

HOOK = Polygon([(4, 0), (7, 0), (7, 3), (6.9, 3), (6.9, 0.1), (4, 0.1)])  # misses its own centroid


def zones_of(polygons, **columns):
    table = gpd.GeoDataFrame(columns, geometry=polygons, crs=4326)
    return read_zones(Districts(path=table, code="code"))[0]


@pytest.fixture(scope="session")
def levels():
    districts = [box(0, 0, 2, 2), box(2, 0, 4, 2), HOOK]
    wards = [box(x, 0, x + 1, 2) for x in range(4)]
    return {
        "districts": zones_of(districts, code=["01", "02", "03"], name=["Mill", "Park", "Hook"]),
        "wards": zones_of(wards, code=["W1", "W2", "W3", "W4"]),
    }


@pytest.fixture
def read(tmp_path, levels):
    def read(text, **settings):
        (path := tmp_path / "people.csv").write_text(text, "utf-8-sig")
        return read_anchors(Anchors(path=path, **settings), levels, keep_ids=True)

    return read


@pytest.fixture
def rows(read):
    """Read a table, and give its people in the order of their ids or rows."""

    def rows(text, **settings):
        observed = read(text, **settings)
        return observed.people.set_axis(observed.ids.tolist()).sort_index()

    return rows
