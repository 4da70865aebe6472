import json
import os
import re
import subprocess
import sys
from pathlib import Path

import geopandas as gpd
import pandas as pd
import pytest
import shapely

from commute import analyse

IDS = ["=cmd|'/c calc'!A1", "+a", "-5", "0047", "@a"]


@pytest.fixture
def config():
    """Thirty commute from the first district to the second, and twelve stay in the second."""
    people = pd.DataFrame(
        {
            "user_id": [*IDS, *(f"p{n}" for n in range(37))],
            "home_lon": [-1.59] * 30 + [-1.41] * 12,
            "home_lat": 53.8,
            "work_lon": [-1.41] * 30 + [None] * 12,
            "work_lat": [53.81] * 30 + [None] * 12,
        }
    )
    outlines = shapely.box([-1.6, -1.5], 53.75, [-1.5, -1.4], 53.85)
    districts = gpd.GeoDataFrame({"name": ["=1+1", "西湖区"]}, geometry=outlines, crs=4326)
    return {
        "timezone": "Europe/London",
        "anchors": {"path": people},
        "districts": {"path": districts, "name": "name"},
        "privacy": {"people": "ids"},
    }


def layers(folder):
    path = folder / "layers.gpkg"
    return {name: gpd.read_file(path, layer=name) for name in gpd.list_layers(path)["name"]}


def test_every_file_holds_the_study(config, tmp_path):
    paths = analyse(config | {"privacy": {"min_count": 1}}).write(tmp_path)
    assert set(paths) == {p for p in tmp_path.rglob("*.*") if ".commute" not in p.parts}
    lines = (tmp_path / "district_ratios.csv").read_text("utf-8").splitlines()
    assert lines[0].startswith("\ufeffdistrict,home_users,work_users,ratio,balance,ratio_direct,")
    assert lines[1].startswith("'=1+1,30,0,0,housing_rich,")
    assert lines[2].startswith("西湖区,12,42,3.5,job_rich,")
    assert pd.read_csv(tmp_path / "od.csv").iloc[0].tolist()[:3] == ["'=1+1", "西湖区", 30]
    assert json.loads((tmp_path / "summary.json").read_bytes())["people"]["counted"] == 42
    found = layers(tmp_path)
    assert list(found) == ["zones", "centres", "grid", "flows"]
    assert all(layer.crs == 4326 and "source" not in layer for layer in found.values())
    assert found["zones"]["district"].tolist() == ["=1+1", "西湖区"]
    assert found["grid"].groupby("layer")["people"].sum().to_dict() == {
        "home": 42,
        "work": 42,
        "jobs": 30,
    }
    assert found["flows"].get_coordinates()["x"].tolist() == pytest.approx([-1.55, -1.45])


def test_every_output_of_simulated_data_says_so(config, tmp_path):
    paths = analyse(config | {"simulated": True}).write(tmp_path)
    assert all(b"simulated" in path.read_bytes().lower() for path in paths)
    for table in (*map(pd.read_csv, tmp_path.glob("*.csv")), *layers(tmp_path).values()):
        assert set(table["source"]) == {"simulated"}


def test_a_study_with_everything_hidden_is_still_written(config, tmp_path):
    analyse(config | {"privacy": {"min_count": 100}}).write(tmp_path)
    sizes = {name: len(layer) for name, layer in layers(tmp_path).items()}
    assert sizes == {"zones": 2, "centres": 0, "grid": 0, "flows": 0}
    assert layers(tmp_path)["zones"]["home_users"].isna().all()


def test_people_csv_is_read_back_unchanged_and_kept_while_it_is_the_input(config, tmp_path):
    first = analyse(config)
    first.write(tmp_path)
    again = config | {"anchors": {"path": tmp_path / "people.csv"}}
    pd.testing.assert_frame_equal(analyse(again).people, first.people)
    assert set(IDS) < set(first.people["user_id"])
    analyse(again | {"privacy": {}}).write(tmp_path)
    assert (tmp_path / "people.csv").exists()
    analyse(config | {"privacy": {}}).write(tmp_path)
    assert not (tmp_path / "people.csv").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_disk_that_fills_never_gives_a_cut_off_geopackage():
    script = """if True:
        import io, resource, geopandas, shapely
        from commute.outputs.formats import InputError, geopackage_bytes
        layer = geopandas.GeoDataFrame(geometry=shapely.points(range(2000), 0), crs=4326)
        layers = dict.fromkeys("ab", (layer, "Point"))
        size = len(geopackage_bytes(layers))
        for limit in range(size - 4096, 0, -size // 16):
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
            try:
                geopackage_bytes(layers)
            except InputError:
                continue
            raise SystemExit(f"no error at {limit} of {size} bytes")
    """
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")


def test_the_manual_defines_every_column_and_key(small_city, tmp_path):
    study = analyse(small_city)
    study.write(tmp_path)
    manual = (Path(__file__).parents[2] / "docs" / "outputs.md").read_text(encoding="utf-8")
    defined = set(re.findall(r"\w+", " ".join(re.findall(r"`(.+?)`", manual))))
    sections = [part for key, part in study.summary.items() if key != "settings"]
    names = {
        *study.summary,
        *(key for section in sections if isinstance(section, dict) for key in section),
        *(name for path in tmp_path.glob("*.csv") for name in pd.read_csv(path)),
        *gpd.read_file(tmp_path / "layers.gpkg", layer="grid").drop(columns="geometry"),
    }
    figures = {re.sub("_(low|high)$", "", name) for name in names}
    stems = {re.sub("^(expanded|resident|job)_", "", name) for name in figures - defined}
    assert stems - defined == set()
