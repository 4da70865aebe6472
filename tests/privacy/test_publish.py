"""Search the files of a whole study for what they must not hold."""

import re

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

from commute import analyse
from commute.privacy.individuals import KEY_VARIABLE
from commute.privacy.noise import Noise
from commute.privacy.summary import records_sections

# So high a threshold lets the small counts be numbers that occur nowhere by chance.
MIN_COUNT = 800
COUNTS = r"_users|commuter(s|_jobs)$|flow$|^people$"
KEY = "a key that no file may hold"


def write(config, folder, **privacy):
    analyse(config | {"privacy": privacy}).write(folder)
    return folder


@pytest.fixture(scope="module")
def config(town_config):
    flows = {h + w: 1500 + 7 * i + j for i, h in enumerate("ABD") for j, w in enumerate("ABD")}
    config = town_config(6, flows | {"ED": 737}, {"A": 900, "B": 950, "C": 743, "D": 990})
    people = config["anchors"]["path"]
    people.loc[len(people)] = ["460009999999999", "no_workplace", 120.333331, 30.044442, None, None]
    return config


@pytest.fixture(scope="module")
def protected(config, tmp_path_factory):
    return write(config, tmp_path_factory.mktemp("protected"), min_count=MIN_COUNT)


@pytest.fixture(scope="module")
def exposed(config, tmp_path_factory):
    return write(config, tmp_path_factory.mktemp("exposed"), min_count=1, people="ids")


def files_with(folder, pattern):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.name for path in paths if re.search(pattern, path.read_bytes())}


def tables(folder):
    layers = folder / "layers.gpkg"
    return {path.name: pd.read_csv(path) for path in folder.glob("*.csv")} | {
        name: gpd.read_file(layers, layer=name) for name in gpd.list_layers(layers)["name"]
    }


def tables_with_small_counts(folder):
    counts = {name: table.filter(regex=COUNTS) for name, table in tables(folder).items()}
    return {name for name, n in counts.items() if ((n > 0) & (n < MIN_COUNT)).any(axis=None)}


def test_no_file_holds_an_id_or_a_persons_position(protected, exposed):
    for pattern in (rb"46000\d{10}", rb"120\.33333"):
        assert not files_with(protected, pattern)
        assert "people.csv" in files_with(exposed, pattern)


def test_no_cell_or_centre_lies_on_a_lone_person(protected, exposed):
    def nearest_m(folder):
        person = gpd.points_from_xy([120.333331], [30.044442], crs=4326).to_crs(32651)[0]
        shapes = pd.concat([tables(folder)[name].geometry for name in ("grid", "centres")])
        return shapes.to_crs(32651).centroid.distance(person).min()

    assert nearest_m(exposed) < 400
    assert nearest_m(protected) > 2000


def test_no_table_or_layer_holds_a_small_count(protected, exposed):
    assert not tables_with_small_counts(protected)
    expected = {"district_ratios.csv", "od.csv", "zones", "flows", "grid"}
    assert tables_with_small_counts(exposed) >= expected


def test_no_page_holds_a_small_count(protected, exposed):
    number = rb"(?<![\w.-])(737|743)(?![\w.])"
    assert not files_with(protected, number) - {"layers.gpkg"}
    assert files_with(exposed, number) >= {"report.html", "ratio.html", "od.csv"}


def test_the_key_is_in_no_file(town_config, tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    write(town_config(2, {"AB": 12}, {"A": 11}), tmp_path, people="pseudonyms")
    assert len(pd.read_csv(tmp_path / "people.csv")) == 23
    assert not files_with(tmp_path, KEY.encode() + rb"|46000\d{10}")


def test_a_day_with_few_people_does_not_say_how_few():
    days = [
        {"date": "", "working": True, "records": 50, "people": n, "key": 9} for n in (0, 1, 6, 50)
    ]
    shown = records_sections({"quality": {"days": days}}, Noise(10))["quality"]["days"]
    assert [day["people"] for day in shown] == [0, None, None, Noise(10).count(50, 9)]
    assert "key" not in shown[0]


@pytest.mark.parametrize(("min_count", "least", "most"), [(1, 1, 1), (10, 0, 0.55)])
def test_a_suppliers_weight_does_not_give_the_residents_back(
    study_of, strips, min_count, least, most
):
    """The supplier has expanded each zone to its census, which the reader knows."""
    rng = np.random.default_rng(0)
    true, census = rng.integers(20, 200, 100), rng.integers(5000, 9000, 100)
    people = pd.DataFrame(
        {"home_lon": np.arange(100) / 100 + 0.005, "count": true, "weight": census}
    )
    people = people.assign(home_lat=0.01, work_lon=0.005, work_lat=0.02)
    zones = strips(**{f"Z{i:02}": (i / 100, (i + 1) / 100) for i in range(100)})
    table = study_of(people, min_count, districts=zones).districts
    guess = (census * table["home_users"] / table["expanded_home_users"]).round()
    assert least <= (guess == true).mean() <= most


@pytest.mark.parametrize(("min_count", "different"), [(1, 3), (10, 1)])
def test_a_doubts_share_does_not_count_a_few_people(study_of, min_count, different):
    def share(inbound):
        flows = pd.DataFrame(
            {"home_zone": ["A", "B", "X"], "work_zone": list("BAA"), "count": [15, 15, inbound]}
        )
        doubts = study_of(flows, min_count).published.doubts
        return next(doubt.values["share"] for doubt in doubts if doubt.key == "codes_outside")

    assert len({share(inbound) for inbound in (2, 3, 4)}) == different
