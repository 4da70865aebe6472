import json

import openpyxl
import pandas as pd
import pytest

from commute.outputs.content.story import Story
from commute.outputs.office import sheets

WORDED = ["balance", "commuter_balance", "expanded_balance", "expanded_commuter_balance"]


def rows_of(sheet):
    return list(sheet.iter_rows(values_only=True))


def listed(book):
    """Give the name and the CSV file of each sheet that the contents list."""
    return {r[0]: r[2] for r in rows_of(book["Notes and contents"]) if ".csv" in str(r[2])}


@pytest.fixture(scope="module")
def book(exported):
    return openpyxl.load_workbook(exported / "study.xlsx")


def test_it_opens_on_the_indicators_of_the_summary(exported, book):
    summary = json.loads((exported / "summary.json").read_bytes())
    rows = [row for row in rows_of(book.active) if row[-1] in summary["city"]]
    assert len(rows) > 20
    for heading, unit, *figures, definition, name in rows:
        assert all((heading, unit, definition))
        keys = (name, f"{name}_low", f"{name}_high")
        expected = [summary[scope].get(key) for scope in ("city", "core") for key in keys]
        assert figures == pytest.approx(expected)


def test_every_cell_of_every_table_equals_the_csv_and_what_is_hidden_is_empty(
    exported, book, csv_of
):
    defined = rows_of(book["Column definitions"])
    tables = {name: file for name, file in listed(book).items() if "Matrix" not in name}
    files = {path.relative_to(exported).as_posix() for path in exported.rglob("*.csv")}
    assert set(tables.values()) == files - {"people.csv"}
    for name, file in tables.items():
        headings, *rows = rows_of(book[name])
        found, expected = pd.DataFrame(rows, columns=headings), csv_of(exported / file)
        assert set(found.pop("Source")) <= {"Simulated data"}
        names = {heading: own for heading, own, _ in defined if own in expected}
        ends = {"Low end (95%)": "_low", "High end (95%)": "_high"}
        titles = {heading.rsplit(", ", 1)[0]: own for heading, own in names.items()} | names
        found.columns = [
            names.get(heading) or titles[heading.rsplit(": ")[0]] + ends[heading.rsplit(": ")[1]]
            for heading in found
        ]
        assert sorted(found) == sorted(expected)
        for column in expected.columns.difference([*WORDED, "kind", "side"]):
            assert found[column].isna().tolist() == expected[column].isna().tolist()
            assert found[column].dropna().tolist() == pytest.approx(
                expected[column].dropna().tolist()
            )
        assert book[name].freeze_panes in ("B2", "C2")
    assert rows_of(book["Districts"])[-1][:3] == ("Hamlet", None, "Too few")


def test_the_matrix_is_square_with_homes_down_the_side(exported, book, csv_of):
    (_, *keys), *rows = rows_of(book["Matrix, Districts"])
    assert (
        keys
        == [row[0] for row in rows]
        == csv_of(exported / "district_ratios.csv")["district"].tolist()
    )
    found = {
        (home, work): size
        for home, *sizes in rows
        for work, size in zip(keys, sizes, strict=True)
        if size is not None
    }
    od = csv_of(exported / "od.csv").query("home_district in @keys and work_district in @keys")
    assert found == od.set_index(["home_district", "work_district"])["expanded_commuters"].to_dict()
    assert len(found) == 12


def test_text_stays_text(book):
    kinds = {cell.data_type for sheet in book for row in sheet.iter_rows() for cell in row}
    assert kinds == {"s", "n"}
    assert book.active["A1"].value == "=Town  & $5"
    assert max(map(len, book.sheetnames)) == 31


def test_the_changes_equal_the_csv(compared, csv_of):
    book = openpyxl.load_workbook(compared / "study.xlsx")
    changes = csv_of(compared / "changes.csv").fillna({"zone": ""})
    scopes = {"Whole study": "city", "Core": "core"}
    found = {(scopes[r[2]], "", r[-1]): r[3:9] for r in rows_of(book.active) if r[2] in scopes}
    for level, name in zip(changes["level"].unique()[2:], listed(book), strict=True):
        found |= {(level, *row[8:10]): row[2:8] for row in rows_of(book[name])[1:]}
    assert len(found) == len(changes)
    for row in changes.astype(object).where(changes.notna(), None).itertuples(index=False):
        *figures, verdict = found[row[:3]]
        assert figures == pytest.approx(list(row[3:8]))
        assert verdict.startswith("Clearly") == bool(row.clear)
        assert (verdict == "No verdict") == (row.verdict is None)


def test_a_table_past_the_limit_is_left_out_whole_and_its_file_is_named(
    rivertown, monkeypatch, tmp_path
):
    monkeypatch.setattr(sheets, "MOST_CELLS", 50)
    monkeypatch.setattr(sheets, "MOST_MATRIX_ZONES", 3)
    (tmp_path / "a.xlsx").write_bytes(sheets.study_workbook(Story(rivertown())))
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert {"Districts", "Matrix, Districts"}.isdisjoint(book.sheetnames)
    assert "Flows, Districts" in book.sheetnames
    notes = str(rows_of(book["Notes and contents"]))
    assert "Use district_ratios.csv." in notes
    assert "Use od.csv." in notes
