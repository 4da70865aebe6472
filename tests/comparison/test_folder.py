import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import commute
from commute.cli.main import main
from commute.comparison.folder import read_comparison


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def studies(study_of, strips, tmp_path_factory):
    """Two years, in which the commutes from the district 007 grow by a half."""
    home = tmp_path_factory.mktemp("years")
    for seed, name in enumerate(("before", "after")):
        random = np.random.default_rng(seed)
        anchors = random.uniform(0, (0.2, 0.01, 0.2, 0.01), (1000, 4))
        people = pd.DataFrame(anchors, columns=["home_lon", "home_lat", "work_lon", "work_lat"])
        minutes = random.uniform(20, 40, 1000) * (1 + seed * (people["home_lon"] < 0.1) / 2)
        districts = strips(**{"007": (0, 0.1), "NA": (0.1, 0.2)})
        study_of(people.assign(minutes=minutes), 10, districts=districts).write(home / name)
    return home


def test_the_command_writes_a_folder_that_stands_alone(studies, tmp_path, capsys, monkeypatch):
    home = shutil.copytree(studies, tmp_path / "years")
    monkeypatch.chdir(tmp_path)
    untouched = contents(home)
    for _ in range(2):
        assert main(["compare", "years/before", "years/after"]) == 0
    assert "The mean commute time rose from 3" in capsys.readouterr().out
    assert contents(home) == untouched
    expected = commute.compare(home / "before", home / "after").changes
    shutil.rmtree(home)
    pd.testing.assert_frame_equal(
        read_comparison(tmp_path / "comparison").changes, expected, atol=1e-6
    )
    header = (tmp_path / "comparison/changes.csv").read_text("utf-8-sig").splitlines()[0]
    assert header == "level,zone,indicator,before,after,change,change_low,change_high,verdict,clear"


@pytest.mark.parametrize("output", ["before", "after", "after/new", "before/../after", "."])
def test_it_never_writes_into_a_study(studies, output):
    untouched = contents(studies)
    with pytest.raises(commute.InputError, match="would write into the study"):
        commute.compare(studies / "before", studies / "after").write(studies / output)
    assert contents(studies) == untouched


def test_studies_with_every_figure_hidden_are_compared_and_exported(study_of, tmp_path):
    people = pd.DataFrame(
        [(0.05, 0.01, 0.15, 0.01)], columns=["home_lon", "home_lat", "work_lon", "work_lat"]
    )
    study = study_of(people, 10)
    report = commute.compare(study, study).write(tmp_path)[0]
    assert "no change can be judged" in report.read_text("utf-8")
    assert [path.name for path in commute.export(tmp_path)] == ["study.xlsx", "report.docx"]


def test_folders_of_format_1_are_judged_by_their_raw_ratios(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "outputs/format_1.zip", tmp_path / "old")
    report = commute.compare(tmp_path / "old", tmp_path / "old").write(tmp_path / "both")[0]
    assert "not of the whole population" in report.read_text("utf-8")
    assert "districts_ratio.png" in [path.name for path in commute.export(tmp_path / "both")]
