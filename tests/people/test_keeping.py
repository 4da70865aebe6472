import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import yaml

import commute
from commute.cli.main import main
from commute.errors import InputError
from commute.people import store
from commute.reading.values import hash_text


class Keeping:
    """Runs studies of the town's one file of records, and notes what each run did and said."""

    def __init__(self, town):
        self.town, self.folder = town, town.folder / "private" / "2018"
        self.settings = yaml.safe_load(town.config(keep="private/2018").read_text())

    def config(self, **changes):
        path = self.town.folder / "kept.yaml"
        path.write_text(yaml.safe_dump(self.settings | changes))
        return path

    def run(self, sample=1, **changes):
        said, stages = [], []
        study = commute.analyse(
            self.config(**changes),
            sample=sample,
            say=said.append,
            progress=lambda stage, _: stages.append(stage) or (lambda amount: None),
        )
        self.said, self.read = " ".join(said), "Reading records" in stages
        return study

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.glob("[!.]*")}


@pytest.fixture
def keeping(town):
    return Keeping(town)


def outputs(study, folder):
    """Write a study, and give its tables and its summary."""
    paths = study.write(folder)
    return {p.relative_to(folder): p.read_bytes() for p in paths if p.suffix in (".csv", ".json")}


@pytest.mark.parametrize("method", ["improved", "paper"])
def test_a_kept_study_with_other_zones_and_language_equals_a_fresh_one(
    small_city, tmp_path, method
):
    first = commute.load_config(small_city).model_dump(by_alias=True, exclude_unset=True)
    first |= {"method": method, "privacy": {"people": "ids"}, "windows": {"work": "09:30-17:00"}}
    keep, say = {"keep": tmp_path / "kept"}, []
    commute.analyse(first | keep)
    later = first | {"districts": {"grid_m": 9000}, "census": None, "core": None, "language": "zh"}
    fresh = commute.analyse(later)
    expected = outputs(fresh, tmp_path / "fresh")
    for number, config in enumerate([later, later | {"records": None, "windows": None}]):
        study = commute.analyse(config | keep, say=say.append)
        assert "不再读取记录" in say.pop()
        assert outputs(study, tmp_path / str(number)) == expected
        assert study.published.doubts == fresh.published.doubts
        pd.testing.assert_frame_equal(study.published.grid, fresh.published.grid)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"windows": {"sleep": "22:00-06:00"}}, "windows.sleep has changed"),
        ({"period": {"to": "2018-03-16"}}, "period.to has changed"),
        ({"calendar": {"rest_days": "2018-03-08"}}, "calendar.rest_days has changed"),
        ({"timezone": "Asia/Singapore"}, "timezone has changed"),
        ({"records": {"path": "records.csv", "datum": "gcj02"}}, "records.datum has changed"),
        ({"method": "paper"}, "kept without method: paper"),
        ({"privacy": {"people": "ids"}}, "kept without privacy.people: ids"),
    ],
)
def test_a_setting_that_shapes_the_people_reads_again_and_says_why(keeping, change, reason):
    keeping.run()
    if "records" not in change:
        with pytest.raises(InputError, match=f"{reason}.*add records"):
            keeping.run(records=None, **change)
    keeping.run(**change)
    assert keeping.read
    assert reason in keeping.said
    keeping.run(**change)
    assert not keeping.read


def test_changed_records_are_read_again_even_with_the_same_size_and_time(keeping, town):
    assert keeping.run().summary["people"]["seen"] == 12
    path = town.folder / "records.csv"
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"person-11", b"person-10"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert keeping.run().summary["people"]["seen"] == 11
    assert "The records have changed" in keeping.said


def test_a_further_file_is_noticed_and_a_moved_folder_is_not(keeping, town):
    (town.folder / "a").mkdir()
    (town.folder / "records.csv").rename(town.folder / "a" / "1.csv")
    keeping.run(records={"path": "a", "datum": "wgs84"})
    (town.folder / "a").rename(town.folder / "b")
    keeping.run(records={"path": "b", "datum": "wgs84"})
    assert not keeping.read
    shutil.copy(town.folder / "b" / "1.csv", town.folder / "b" / "2.csv")
    keeping.run(records={"path": "b", "datum": "wgs84"})
    assert keeping.read


@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame])
def test_a_frame_of_records_is_known_by_its_content(town, form):
    said = []
    for table in (
        town.records,
        town.records.copy(),
        town.records.assign(lon=town.records.lon + 0.01),
    ):
        records = {"path": form(table), "datum": "wgs84"}
        config = {"timezone": "Asia/Shanghai", "records": records, "keep": town.folder / "kept"}
        commute.analyse(config | {"privacy": {"min_count": 1}}, say=said.append)
    assert [line.split()[0] for line in said] == ["The", "Using", "Reading", "The"]


def test_another_version_reads_again_but_opens_what_is_kept(keeping, monkeypatch):
    keeping.run()
    monkeypatch.setattr(commute, "__version__", "99")
    keeping.run(records=None)
    keeping.run()
    assert "version of commute has changed" in keeping.said


def test_districts_need_the_datum_that_a_first_look_did_not(keeping):
    keeping.run(records={"path": "records.csv"}, districts=None)
    with pytest.raises(InputError, match=r"records\.datum"):
        keeping.run(records={"path": "records.csv"})


def test_records_that_are_gone_point_to_the_kept_people(keeping, town):
    expected = keeping.run().districts
    (town.folder / "records.csv").unlink()
    with pytest.raises(InputError, match="remove records from the config"):
        keeping.run()
    pd.testing.assert_frame_equal(keeping.run(records=None).districts, expected)


def test_with_nothing_kept_and_no_records_the_run_stops(keeping):
    with pytest.raises(InputError, match="no people are kept here"):
        keeping.run(records=None)


def test_a_trial_neither_passes_for_a_study_nor_replaces_one(keeping):
    keeping.run(sample=0.7)
    assert not keeping.folder.exists()
    keeping.run()
    full = keeping.files()
    assert keeping.run(sample=0.7).summary["people"]["seen"] < 12
    assert keeping.files() == full
    with pytest.raises(InputError, match="--sample"):
        keeping.run(sample=0.7, records=None)


def test_anchors_can_be_kept_but_never_replace_a_pass(keeping, town):
    keeping.run(privacy={"people": "ids", "min_count": 1}).write(town.folder / "first")
    anchors = {"records": None, "anchors": {"path": "first/people.csv", "datum": "wgs84"}}
    with pytest.raises(InputError, match="would replace them"):
        keeping.run(**anchors)
    expected = keeping.run(keep="other", **anchors).districts
    pd.testing.assert_frame_equal(keeping.run(keep="other", records=None).districts, expected)


@pytest.mark.parametrize("form", ["none", "pseudonyms", "ids"])
def test_neither_ids_nor_their_hashes_nor_their_order_are_kept_unless_asked(keeping, town, form):
    keeping.run(method="paper", privacy={"people": form, "min_count": 1})
    ids = sorted(set(town.records["user_id"]))
    hashes = hash_text(pl.Series(ids))
    tables = {path.stem: pd.read_parquet(path) for path in keeping.folder.glob("*.parquet")}
    text = "".join(table.to_csv() for table in tables.values()) + str(keeping.files()["kept.json"])
    assert ("person-" in text) == (form == "ids")
    assert not [each for each in np.asarray(hashes).tolist() if str(each) in text]
    assert tables["people"]["key"].is_monotonic_increasing


def test_kept_pseudonyms_are_those_of_a_fresh_run(keeping, monkeypatch):
    privacy = {"people": "pseudonyms", "min_count": 1}
    monkeypatch.setenv("COMMUTE_PSEUDONYM_KEY", "a long secret")
    expected = keeping.run(keep=None, privacy=privacy).people
    for _ in range(2):
        pd.testing.assert_frame_equal(keeping.run(privacy=privacy).people, expected)
    assert not keeping.read
    assert keeping.run().people is None
    monkeypatch.setenv("COMMUTE_PSEUDONYM_KEY", "another secret")
    assert not set(keeping.run(privacy=privacy).people["user_id"]) & set(expected["user_id"])


def test_the_kept_files_are_their_owners_alone(keeping, is_private):
    keeping.folder.mkdir(parents=True)
    assert not is_private(keeping.folder)
    keeping.run()
    assert all(map(is_private, [keeping.folder, *keeping.folder.glob("[!.]*")]))


def test_people_are_never_kept_inside_an_output_folder(keeping, town, capsys):
    for keep in ("output", "output/kept", "private/../output/a/b"):
        with pytest.raises(InputError, match="inside the output folder"):
            keeping.run(keep=keep)
    assert main(["run", str(keeping.config()), "--output", str(town.folder / "private")]) == 2
    assert "inside the output folder" in capsys.readouterr().err
    assert not keeping.folder.exists()
    study = keeping.run()
    with pytest.raises(InputError, match="inside the output folder"):
        study.write(town.folder)
    study.write(town.folder / "earlier")
    with pytest.raises(InputError, match="inside the output folder"):
        keeping.run(keep="earlier/kept")


def test_a_folder_of_the_users_is_refused_before_the_pass(keeping, town):
    (town.folder / "mine").mkdir()
    (town.folder / "mine" / "notes.txt").touch()
    with pytest.raises(InputError, match="a folder of its own"):
        keeping.run(keep="mine")


def test_a_failed_write_leaves_the_earlier_people_whole(keeping, monkeypatch):
    keeping.run()
    before, write = keeping.files(), store.write_file

    def full(path, content, private):
        if path.name == "kept.json":
            raise OSError(28, "No space left on device")
        write(path, content, private=private)

    monkeypatch.setattr(store, "write_file", full)
    with pytest.raises(InputError, match="No space left"):
        keeping.run(method="paper")
    assert keeping.files() == before
    assert len(list(keeping.folder.rglob("people.parquet"))) == 1


@pytest.mark.parametrize("name", ["kept.json", "people.parquet", "presence.parquet"])
@pytest.mark.parametrize("harm", [Path.unlink, lambda path: os.truncate(path, 100)])
def test_a_damaged_folder_is_never_used(keeping, name, harm):
    keeping.run()
    harm(keeping.folder / name)
    with pytest.raises(InputError, match=r"has been changed|no people are kept"):
        keeping.run(records=None)


def test_a_later_format_is_neither_read_nor_replaced(keeping):
    keeping.run()
    index = keeping.folder / "kept.json"
    index.write_text(json.dumps(json.loads(index.read_bytes()) | {"format": 99}))
    with pytest.raises(InputError, match="later version"):
        keeping.run()
