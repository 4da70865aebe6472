import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import commute
from commute.wording.words import Words


@pytest.fixture(scope="module")
def written(study_of, strips, tmp_path_factory):
    anchors = np.random.default_rng(0).uniform(0, (0.3, 0.01, 0.3, 0.01), (300, 4))
    people = pd.DataFrame(anchors, columns=["home_lon", "home_lat", "work_lon", "work_lat"])
    stations = pd.DataFrame(
        {"lon": [0.1, 0.2], "lat": 0, "line": ["1", "02"], "planned": [False, True]}
    )
    study = study_of(
        people.assign(minutes=100 * people["home_lon"] + 5, weight=10),
        districts=strips(**{"=1+1": (0, 0.1), "007": (0.1, 0.2), "NA": (0.2, 0.3)}),
        levels={"grid": {"grid_m": 5000}},
        areas=strips(Park=(0.05, 0.15)),
        core=["Park"],
        stations={"path": stations},
        privacy={"people": "ids"},
        simulated=True,
    )
    study.write(folder := tmp_path_factory.mktemp("study"))
    return study, folder


def test_a_study_reads_back_as_it_was_written(written):
    study, folder = written
    found = commute.read_study(folder)

    def tables(published):
        own = {name: t for name, t in vars(published).items() if isinstance(t, pd.DataFrame)}
        return [*own.values(), *published.levels["grid"], *published.areas]

    for pair in zip(tables(found.published), tables(study.published), strict=True):
        plain = (
            pd.DataFrame(t.drop(columns=["geometry", "status"], errors="ignore")) for t in pair
        )
        pd.testing.assert_frame_equal(*plain, check_dtype=False, atol=1e-6)
    assert found.zones.geom_equals(study.zones).all()
    assert found.summary == study.summary
    assert found.published.doubts == study.published.doubts != []


def test_a_study_that_was_read_does_not_replace_its_own_folder(written):
    with pytest.raises(commute.InputError, match="is an input"):
        commute.read_study(written[1]).write()


def test_a_folder_of_format_1_opens_whole(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format_1.zip"), tmp_path / "old")
    study = commute.read_study(tmp_path / "old")
    assert (
        study.districts["district"].tolist()
        == study.zones["district"].tolist()
        == ["=Park", "Mill"]
    )
    assert study.districts["expanded_home_users"].tolist() == [4000, 3000]
    assert len(study.people) == 90
    assert (
        [Words().doubt(doubt) for doubt in study.published.doubts] == study.summary["doubts"] != []
    )
    assert (commute.compare(study, tmp_path / "old").changes["change"].dropna() == 0).all()
    assert "=Park" in study.write(tmp_path / "new")[0].read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("summary.json", "not the output"),
        ("od.csv", "missing or was changed"),
        ("layers.gpkg", "missing"),
    ],
)
def test_a_broken_folder_is_explained(written, tmp_path, name, message):
    (shutil.copytree(written[1], tmp_path / "copy") / name).unlink()
    with pytest.raises(commute.InputError, match=message):
        commute.read_study(tmp_path / "copy")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda table: table.rename(columns={"ratio": "Ratio"}), 'column "Ratio"'),
        (lambda table: table[:2], "one row for each zone"),
        (lambda table: table.assign(ratio="high"), "was changed"),
    ],
)
def test_a_table_that_was_edited_is_refused(written, tmp_path, edit, message):
    path = shutil.copytree(written[1], tmp_path / "copy") / "district_ratios.csv"
    edit(pd.read_csv(path, dtype=str, keep_default_na=False)).to_csv(path, index=False)
    with pytest.raises(commute.InputError, match=message):
        commute.read_study(tmp_path / "copy")
