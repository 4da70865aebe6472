"""Censuses and polygons as databases export them."""

import pytest

from commute.config.model import Census, Districts
from commute.errors import InputError
from commute.reading.zones.census import read_census
from commute.reading.zones.polygons import read_zones

SQUARE = "POLYGON (({0} 0, {1} 0, {1} 9000, {0} 9000, {0} 0))"


@pytest.fixture
def zones(tmp_path):
    rows = [
        f"{name}\tPOINT (0 0)\tSRID=3857;{SQUARE.format(x, x + 111_319.49)}\n"
        for name, x in (("Mill", 0), ("Park", 111_319.49))
    ]
    (path := tmp_path / "zones.txt").write_text("name\tmiddle\tborder\n" + "".join(rows))
    return read_zones(Districts(path=path))[0]


@pytest.fixture
def residents(tmp_path, zones):
    def residents(text):
        (path := tmp_path / "census.csv").write_text(text)
        return read_census(Census(path=path), {"districts": zones})[1].tolist()

    return residents


def test_polygons_of_postgis_keep_their_crs(zones):
    assert zones.table.bounds["maxx"].tolist() == pytest.approx([1, 2])


@pytest.mark.parametrize(
    "text",
    [
        "name,sex,value\nMill,M,900\nMill,Total,2000\nPark,M,1400\nPark,Total,3000\n",
        "name,unit,population\nMill,thousand,2\nPark,thousand,3\n",
        "name,pop2020,pct\nMill,2000,40\nPark,3000,60\n",
    ],
)
def test_long_tables(residents, text):
    assert residents(text) == [2000, 3000]


@pytest.mark.parametrize("heading", ["households", "population density"])
def test_other_figures_are_not_taken_for_residents(residents, heading):
    with pytest.raises(InputError, match="which column holds all the residents"):
        residents(f"name,{heading}\nMill,2000\nPark,3000\n")
