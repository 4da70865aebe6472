"""`commute init`, and the run that follows from its config."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from commute.cli.main import main
from commute.config.load import load_config

HOMES = {"Mill": 5, "Park": 5, "Quay": 2, "Dock": 0}


@pytest.fixture
def init(town, monkeypatch, capsys):
    """Run `init` in the town's folder, and give what it said."""
    monkeypatch.chdir(town.folder)

    def run(frame=None, records="records.csv", *options, status=0, **saving):
        frame = town.records if frame is None else frame
        frame.to_csv("records.csv", index=False, **saving)
        assert main(["init", records, "districts.geojson", *options]) == status
        return " ".join("".join(capsys.readouterr()).split())

    return run


def homes_after_filling_in(config="commute.yaml", **values):
    text = Path(config).read_text("utf-8")
    for key, value in {"datum": "wgs84", **values}.items():
        text, count = re.subn(f" {key}:  # FILL IN", f" {key}: {value} #", text)
        assert count
    assert ":  # FILL IN" not in text
    Path(config).write_text(text + "privacy: {min_count: 1}\n", "utf-8")
    assert main(["run", config]) == 0
    table = pd.read_csv(Path(config).parent / "output" / "district_ratios.csv")
    return dict(zip(table["district"], table["home_users"], strict=True))


def by_cell(town):
    cells = town.records[["lon", "lat"]].drop_duplicates(ignore_index=True)
    cells = cells.assign(lac=7, ci=cells.index + 100)
    return town.records.merge(cells).drop(columns=["lon", "lat"]), cells


def test_it_says_what_it_understood(init):
    said = init()
    for fact in (
        "Districts: 4",
        "user = user_id, time = timestamp, lon = lon, lat = lat",
        "Triggers: no such column",
        "Times: %Y-%m-%d %H:%M:%S, with no offset",
        "Period: 2018-03-05 to 2018-03-18",
        "longitude 120.0 to 120.4, latitude 30.2 to 30.3",
        "only you can know: records.datum, districts.datum.",
    ):
        assert fact in said
    assert not re.search(r"person-|\b(120|30)\.\d\d", said + Path("commute.yaml").read_text())


def test_the_config_runs_once_the_datum_is_given(init, capsys):
    init()
    assert main(["run", "commute.yaml"]) == 2
    assert "records.datum" in capsys.readouterr().err
    assert homes_after_filling_in() == HOMES


def test_every_commented_setting_is_valid(init, town):
    init(town.records.assign(trigger="passive"))
    path = Path("commute.yaml")
    path.write_text(re.sub(r"(?m)^( *)# (?=[a-z_]+: )", r"\1", path.read_text()))
    config = load_config(path)
    assert (config.records.passive, str(config.period.last)) == (("all",), "2018-03-18")


def test_paths_are_relative_to_the_config(init):
    init(None, "records.csv", "--output", "studies/march.yaml")
    assert '"../records.csv"' in Path("studies/march.yaml").read_text()
    assert homes_after_filling_in("studies/march.yaml") == HOMES


def test_the_folder_of_the_config_may_hold_the_records_on_a_second_run(init):
    init(None, ".")
    assert homes_after_filling_in() == HOMES
    assert main(["run", "commute.yaml"]) == 0


def test_trigger_codes_are_listed(init, town):
    said = init(pd.concat([town.records.assign(事件类型=code) for code in (13, 13, 13, 1)]))
    assert re.search(r"13 \(\d+%\), 1 \(\d+%\); none is known", said)
    assert homes_after_filling_in() == HOMES


def test_an_ambiguous_date_is_left_to_the_user(init, town):
    frame = town.records[town.records["timestamp"] < "2018-03-13"]
    assert "records.time_format" in init(frame, date_format="%d/%m/%Y %H:%M")
    assert homes_after_filling_in(time_format='"%d/%m/%Y %H:%M"') == HOMES


def test_columns_with_no_header_are_guessed(init, town):
    said = init(town.records.iloc[:, ::-1], header=False)
    assert "user = 4, time = 3, lon = 2, lat = 1 (no header: guessed)" in said
    assert homes_after_filling_in() == HOMES


@pytest.mark.parametrize("given", ["records.csv", "."])
def test_a_cell_table_beside_the_records_is_found(init, town, given):
    records, cells = by_cell(town)
    cells.to_csv("工参.csv", index=False)
    assert "which hold 100% of the rows" in init(records, given)
    assert 'cells: {path: "工参.csv"}' in Path("commute.yaml").read_text("utf-8")
    assert homes_after_filling_in() == HOMES


def test_a_missing_cell_table_is_asked_for(init, town):
    records, cells = by_cell(town)
    assert "records.cells" in init(records)
    cells.to_csv("later.csv", index=False)
    assert homes_after_filling_in(cells="later.csv") == HOMES


def test_unknown_headers_still_give_a_config(init, town):
    said = init(town.records.rename(columns={"user_id": "who: {{x}} #"}))
    assert "To settle" in said
    assert "records.columns.user" in Path("commute.yaml").read_text()
    assert load_config("commute.yaml").records.columns.user is None


def test_outside_china_the_time_zone_is_asked_for_and_the_datum_is_not(init, town):
    outlines = json.loads(Path("districts.geojson").read_text())
    for feature in outlines["features"]:
        for point in feature["geometry"]["coordinates"][0]:
            point[0] -= 89
    Path("districts.geojson").write_text(json.dumps(outlines))
    cairo = town.records.assign(lon=town.records["lon"] - 89)
    assert "only you can know: timezone." in init(cairo)
    said = init(cairo, "records.csv", "--timezone", "Africa/Cairo", "--output", "b.yaml")
    assert "Fill in" not in said
    assert main(["run", "b.yaml"]) == 0


def test_unreadable_districts_do_not_hide_what_the_records_hold(init):
    Path("districts.geojson").write_text("not outlines")
    said = init()
    assert "To settle: districts.geojson" in said
    assert "Period: 2018-03-05 to 2018-03-18" in said


def test_an_existing_config_is_kept(init):
    Path("commute.yaml").write_text("mine")
    assert "exists already" in init(status=2)
    assert Path("commute.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["gone.csv"], "gone.csv"), (["records.csv", "--timezone", "Asia/Shanghi"], "Asia/Shanghai")],
)
def test_a_mistake_in_the_arguments_writes_nothing(init, arguments, cause):
    assert cause in init(None, *arguments, status=2)
    assert not Path("commute.yaml").exists()


def test_stays_with_a_duration_and_a_column_that_is_not_used(init, town):
    frame = town.records.sort_values(["user_id", "timestamp"])
    places = frame[["user_id", "lon", "lat"]]
    moved = (places != places.shift()).any(axis=1)
    stays = frame[moved].assign(ptype="x")
    until = stays.groupby("user_id")["timestamp"].shift(-1).fillna(frame["timestamp"].max())
    said = init(stays.assign(dwell=(until - stays["timestamp"]).dt.total_seconds() // 60))
    assert "Not used: ptype Stays: each row is a stay, with a duration in minutes" in said
    assert homes_after_filling_in() == HOMES


def test_a_table_of_homes_and_workplaces(init, town):
    firsts = town.records.sort_values("timestamp").groupby("user_id")[["lon", "lat"]].first()
    counted = firsts.value_counts().reset_index().set_axis(["home_lon", "home_lat", "人数"], axis=1)
    said = init(counted.assign(work_lon=None, work_lat=None), "records.csv", "--timezone", "utc")
    assert "count = 人数" in said
    assert homes_after_filling_in() == HOMES
    assert load_config("commute.yaml").timezone == "UTC"


def test_a_partitioned_folder_is_described_whole(init, town):
    frame = town.records.assign(date=town.records["timestamp"].dt.strftime("%Y%m%d"))
    frame.to_parquet("dump", partition_cols=["date"])
    said, days = init(None, "dump"), town.records["timestamp"].dt.date
    assert f"{len(frame):,} in {days.nunique()} files" in said
    assert f"{days.min()} to {days.max()}" in said


def test_a_cell_table_in_parts_is_found(init, town):
    records, cells = by_cell(town)
    Path("cells").mkdir()
    cells[:2].to_parquet("cells/part-0.parquet")
    cells[2:].to_parquet("cells/part-1.parquet")
    assert "which hold 100%" in init(records)
    assert homes_after_filling_in() == HOMES


def test_it_asks_at_once_for_every_column_whose_header_it_does_not_know(init, town):
    headers = {"user": "abonent", "time": "czas", "lon": "dlugosc", "lat": "szerokosc"}
    said = init(town.records.set_axis(list(headers.values()), axis=1))
    assert ", ".join(f"records.columns.{role}" for role in headers) in said
    assert homes_after_filling_in(**headers) == HOMES


def test_spanish_coordinates_need_no_naming(init, town):
    said = init(town.records.rename(columns={"lon": "Longitud", "lat": "Latitud"}))
    assert "lon = Longitud, lat = Latitud" in said
