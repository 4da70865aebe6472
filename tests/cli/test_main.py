import subprocess
import sys

import pytest

from commute.cli.main import main


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_prints_the_table_and_the_paths(town, capsys, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    assert main(["run", str(town.config(title="[bold]Town\x1b[2J")), "--open"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == ["[bold]Town", "[2J"]
    assert any(line[:4] == ["Mill", "5", "4", "0.80"] and "Housing-rich" in line for line in lines)
    report = town.folder / "output" / "report.html"
    assert [str(report)] in lines
    assert opened == [report.as_uri()]


def test_the_terminal_says_what_is_hidden(town, capsys):
    assert main(["run", str(town.config(privacy={"min_count": 6}))]) == 0
    printed = capsys.readouterr().out
    assert "count is withheld for up to" in printed
    assert "min_count: 1" in printed


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda town: town.config(records={"path": "absent.csv"}), "absent.csv"),
        (lambda town: town.config(town.records.drop(columns="lat")), "records.columns"),
        (lambda town: town.config(metod="paper"), 'Did you mean "method"'),
        (lambda town: town.config(records={"datum": None}), "records.datum"),
        (lambda town: town.config(districts={"path": "absent.shp"}), "absent.shp"),
        (lambda town: town.folder / "records.csv", "--timezone"),
    ],
)
def test_bad_input_gives_status_2_and_leaves_earlier_output(town, capsys, change, message):
    assert main(["run", str(town.config())]) == 0
    earlier = contents(town.folder / "output")
    capsys.readouterr()
    assert main(["run", str(change(town))]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert contents(town.folder / "output") == earlier


def test_a_first_look_needs_no_config(small_city, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    records = small_city.parent / "records.csv"
    assert main(["run", str(records), "--timezone", "Asia/Shanghai"]) == 0
    assert (tmp_path / "output" / "maps" / "ratio.html").exists()
    assert "datum" in capsys.readouterr().out


def test_a_folder_that_falls_into_use_does_not_lose_the_run(town, capsys, monkeypatch):
    own = town.folder / "output" / "od.csv"

    def appear(*arguments, **options):
        own.parent.mkdir()
        own.write_text("mine")

    monkeypatch.setattr("commute.outputs.folder.check_folder", appear)
    assert main(["run", str(town.config())]) == 0
    assert own.read_text() == "mine"
    assert (town.folder / "output-2" / "district_ratios.csv").exists()
    assert "output-2" in capsys.readouterr().out


def test_simulate_then_run(tmp_path, capsys):
    assert main(["simulate", str(tmp_path), "--people", "200", "--days", "4"]) == 0
    assert main(["run", capsys.readouterr().out.split()[-1]]) == 0
    assert "(simulated data)" in capsys.readouterr().out


@pytest.mark.parametrize("share", ["1", "0%", "150%", "some", "nan%"])
def test_an_unclear_sample_is_refused(share, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["run", "study.yaml", "--sample", share])
    assert "such as 1%" in capsys.readouterr().err


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "commute", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "commute.cli.main" in imported
    assert not imported & {"numpy", "pandas", "polars", "pydantic", "rich"}
