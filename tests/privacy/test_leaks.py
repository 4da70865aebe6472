"""Run the command on simulated records, and search all that it writes and prints.

Each search also runs on a study with the privacy step turned off, where it must succeed.
"""

import contextlib
import io
import json
import re
from dataclasses import dataclass
from pathlib import Path

import geopandas as gpd
import pandas as pd
import pytest
import yaml

import commute
from commute.cli.main import main

COUNTS = r"^(?!expanded)(.*_users|.*commuters|commuter_jobs|.*flow|people)$"


@dataclass
class Run:
    config: Path
    folder: Path
    printed: str

    def texts(self):
        paths = [path for path in self.folder.rglob("*") if path.is_file()]
        files = {path.name: path.read_bytes().decode(errors="replace") for path in paths}
        return files | {"terminal": self.printed}

    def tables(self):
        layers = self.folder / "layers.gpkg"
        return {path.name: pd.read_csv(path) for path in self.folder.glob("*.csv")} | {
            name: gpd.read_file(layers, layer=name) for name in gpd.list_layers(layers)["name"]
        }

    def summary(self):
        return json.loads((self.folder / "summary.json").read_bytes())


def run(city, folder, **settings):
    config = yaml.safe_load(city.read_text(encoding="utf-8")) | settings
    for section in (*config.values(), *config["levels"].values()):
        if isinstance(section, dict) and "path" in section:
            section["path"] = str(city.parent / section["path"])
    config["census"] = str(city.parent / config["census"])
    (path := folder / "config.yaml").write_text(yaml.safe_dump(config))
    with contextlib.redirect_stdout(printed := io.StringIO()), contextlib.redirect_stderr(printed):
        assert main(["run", str(path)]) == 0
    return Run(path, folder / "output", printed.getvalue())


@pytest.fixture(scope="module")
def protected(small_city, tmp_path_factory):
    return run(small_city, tmp_path_factory.mktemp("protected"))


@pytest.fixture(scope="module")
def exposed(small_city, tmp_path_factory):
    privacy = {"min_count": 1, "people": "ids"}
    return run(small_city, tmp_path_factory.mktemp("exposed"), privacy=privacy)


def with_small_counts(tables):
    counts = {name: table.filter(regex=COUNTS) for name, table in tables.items()}
    return {name for name, n in counts.items() if ((n > 0) & (n < 10)).any(axis=None)}


def test_no_id_is_written_or_printed(small_city, protected, exposed):
    ids = set(pd.read_csv(small_city.parent / "truth.csv")["user_id"])

    def with_ids(run):
        texts = run.texts().items()
        return {name for name, text in texts if ids & set(re.findall(r"[0-9a-f]{32}", text))}

    assert {"report.html", "day_heat.html", "layers.gpkg"} < set(protected.texts())
    assert not with_ids(protected)
    assert with_ids(exposed) == {"people.csv"}


def test_no_home_or_workplace_is_written_or_printed(protected, exposed):
    anchors = exposed.tables()["people.csv"].filter(like="_").drop(columns="user_id")
    positions = {(lon, lat) for lon, lat in anchors.to_numpy().reshape(-1, 2).round(6)}

    def with_positions(run):
        pairs = r"(?=\b(\d+\.\d+)\W{1,3}(\d+\.\d+))"
        found = set()
        for name, text in run.texts().items():
            numbers = {(round(float(a), 6), round(float(b), 6)) for a, b in re.findall(pairs, text)}
            if positions & (numbers | {pair[::-1] for pair in numbers}):
                found.add(name)
        return found

    assert not with_positions(protected)
    assert "people.csv" in with_positions(exposed)


def test_no_table_or_layer_holds_a_small_count(protected, exposed):
    assert not with_small_counts(protected.tables())
    expected = {"district_ratios.csv", "od.csv", "zones", "flows", "grid"}
    assert with_small_counts(exposed.tables()) >= expected


def test_the_api_gives_what_the_files_hold_and_no_more(protected, exposed):
    def frames(study):
        return {n: f for n, f in vars(study.published).items() if isinstance(f, pd.DataFrame)}

    study, files = commute.analyse(protected.config), protected.tables()
    for name, frame in (("district_ratios.csv", study.districts), ("od.csv", study.od)):
        assert frame.isna().equals(files[name][frame.columns].isna())
    assert study.people is None
    assert study.published.grid["layer"].nunique() >= 28  # home, work, jobs, peak and each hour
    assert not with_small_counts(frames(study))
    assert with_small_counts(frames(commute.analyse(exposed.config))) >= {"districts", "od", "grid"}
