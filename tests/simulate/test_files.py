import datetime as dt
from pathlib import Path

import polars as pl
import pytest

import commute
from commute.cli.main import main
from commute.errors import InputError
from commute.simulate import city, layout, metro
from commute.simulate.files import simulate

SAMPLE = Path(__file__).parents[2] / "sample_data"
SMALL = {"people": 30, "days": 3, "seed": 4}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_both_forms_hold_the_same_records_and_say_that_they_are_simulated(tmp_path):
    configs = [simulate(tmp_path / form, form=form, **SMALL) for form in ("csv", "parquet")]
    assert all(commute.load_config(config).simulated for config in configs)
    parquet = tmp_path / "parquet" / "records.parquet"
    assert pl.read_parquet_metadata(parquet)["simulated"] == "true"
    csv = pl.read_csv(tmp_path / "csv" / "records.csv")
    assert csv.columns == ["user_id", "timestamp", "lon", "lat", "trigger"]
    assert csv["timestamp"].is_sorted()
    csv = csv.with_columns(pl.col("timestamp").str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="ms"))
    assert csv.sort("user_id", "timestamp").equals(pl.read_parquet(parquet))
    assert set(csv["user_id"]) == set(pl.read_csv(tmp_path / "csv" / "truth.csv")["user_id"])


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_stays_are_written_with_a_config_that_reads_them(tmp_path, form):
    config = simulate(tmp_path, people=200, days=7, seed=1, form=form, stays=True)
    truth, found = pl.read_csv(tmp_path / "truth.csv"), commute.locate_people(config)
    residents = truth.filter(pl.col("kind") != "visitor")
    assert found["home_lon"].notna().sum() == pytest.approx(len(residents), rel=0.1)


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_progress_reaches_its_total(tmp_path, form):
    totals, amounts = [], []

    def progress(_stage, total):
        totals.append(total)
        return amounts.append

    simulate(tmp_path, form=form, progress=progress, **SMALL)
    assert totals == [sum(amounts)]


def test_the_command_makes_another_year_of_the_same_city(tmp_path):
    simulate(tmp_path / "before", **SMALL)
    options = "--people 300 --days 3 --start 2025-03-17 --speed 1.4 --network calls --format csv"
    assert main(["simulate", str(tmp_path / "after"), *options.split()]) == 0
    records = pl.read_csv(tmp_path / "after" / "records.csv")
    assert records["timestamp"].str.head(10).unique().sort().to_list() == [
        "2025-03-17", "2025-03-18", "2025-03-19",
    ]  # fmt: skip
    assert set(records["trigger"]) == {"active"}
    assert 20 < pl.read_csv(tmp_path / "after" / "truth.csv")["commute_min"].mean() < 30
    for name in ("subdistricts.geojson", "areas.geojson", "stations.csv"):
        assert (tmp_path / "before" / name).read_bytes() == (tmp_path / "after" / name).read_bytes()


def test_a_rerun_replaces_its_own_files_and_no_others(tmp_path):
    (tmp_path / "records.parquet.bak").write_text("mine")
    simulate(tmp_path, form="csv", **SMALL)
    simulate(tmp_path, people=5, days=1, seed=1)
    assert len(pl.read_csv(tmp_path / "truth.csv")) == 5
    assert not (tmp_path / "records.csv").exists()
    assert (tmp_path / "records.parquet.bak").read_text() == "mine"


@pytest.mark.parametrize("name", ["records.parquet", "config.yaml"])
@pytest.mark.parametrize("simulated_before", [False, True])
def test_a_file_of_the_users_is_never_overwritten(tmp_path, name, simulated_before):
    if simulated_before:
        simulate(tmp_path, **SMALL)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="was not written by commute"):
        simulate(tmp_path, **SMALL)
    assert contents(tmp_path) == before


def test_an_interrupted_run_leaves_the_earlier_one_whole(tmp_path):
    def interrupt(_amount):
        raise KeyboardInterrupt

    simulate(tmp_path, **SMALL)
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        simulate(tmp_path, people=9, days=2, seed=9, progress=lambda *_: interrupt)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("people", 0),
        ("people", 10**9),
        ("days", 0),
        ("days", 9999),
        ("seed", -1),
        ("speed", 0),
        ("speed", float("nan")),
        ("network", "6g"),
        ("start", dt.date(9999, 12, 31)),
    ],
)
def test_an_impossible_size_is_refused(tmp_path, name, value):
    with pytest.raises(InputError, match=f"--{name}"):
        simulate(tmp_path / "new", **SMALL | {name: value})
    assert not (tmp_path / "new").exists()


def test_records_that_would_not_fit_on_the_disk_are_refused(tmp_path):
    with pytest.raises(InputError, match="GB is free"):
        simulate(tmp_path, people=20_000_000, days=3660, seed=1, form="csv")


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(InputError, match="choose another folder"):
        simulate(tmp_path / "taken", **SMALL)


def test_the_sample_is_as_its_readme_says():
    records = pl.read_parquet(SAMPLE / "records.parquet")
    truth = pl.read_csv(SAMPLE / "truth.csv")
    assert pl.read_parquet_metadata(SAMPLE / "records.parquet")["simulated"] == "true"
    assert records["user_id"].is_sorted()
    assert records["timestamp"].dt.date().n_unique() == 14
    assert len(truth) == 8000
    assert set(records["user_id"].unique()) <= set(truth["user_id"])
    assert (SAMPLE / "districts.geojson").read_bytes() == city.OUTLINES.read_bytes()
    assert pl.read_csv(SAMPLE / "stations.csv").equals(pl.from_pandas(metro.stations()))
    assert commute.load_config(SAMPLE.parent / "config" / "hangzhou.yaml").core == layout.CORE
