import io
import json
import re
from itertools import pairwise

import docx
import pandas as pd
import pytest

from commute.outputs.content.story import Story
from commute.outputs.office.document import Cell, Document
from commute.outputs.office.reports import study_report
from commute.wording.words import Words

LEVEL = "wards_with_a_very_long_name_indeed"
# Each heading's column, less any `expanded_`, `resident_` or `job_` before it.
COLUMNS = {
    "Ratio, everyone": "ratio", "Ratio, commuters": "commuter_ratio", "Residents": "home_users",
    "Here by day": "work_users", "Commuting residents": "resident_commuters",
    "Jobs": "commuter_jobs", "Commute within": "internal_commuters", "Commute out": "outflow",
    "Commute in": "inflow", "Work in own district": "resident_self_containment",
    "Jobs held by residents": "job_self_containment", "Work in the core": "core_share",
    "Mean time": "mean_min", "Within 45 min": "share_within_45min",
    "Over 60 min": "share_over_60min", "Mean distance": "mean_km", "Median distance": "median_km",
    "Within 5 km": "share_within_5km", "Distance that holds 80%": "catchment_km",
    "Rail coverage": "rail_share", "Station near home": "rail_home_share",
    "Station near work": "rail_work_share", "Coverage as planned": "rail_share_planned",
    "Commuters": "commuters", "People": "people", "Stations": "stations", "Share": "share",
    "Job-housing separation": "min_commute_km", "Commuting radius": "radius_km",
    "Excess commuting": "excess_commuting", "Cell size of the separation": "min_commute_grid_m",
}  # fmt: skip


def tables_of(file):
    """Give each table with its caption, as rows of texts."""
    parts = list(docx.Document(file).iter_inner_content())
    return [
        (caption.text, [[c.text.replace("\xa0", " ") for c in row.cells] for row in table.rows])
        for caption, table in pairwise(parts)
        if hasattr(table, "rows")
    ]


def column_of(heading, columns, side=""):
    name = COLUMNS[re.sub(r"(\n.*|, (km|m|min))$", "", heading)]
    forms = (f"expanded_{name}", side + name, name, name.replace("_", "_commute_"))
    return next(form for form in forms if form in columns)


def assert_written(text, values, scale=None, digits=None):
    """Check that a text holds these numbers, each to its last digit, or a dash for a hidden one."""
    numbers = re.findall(r"([−<>]?)([\d,]*\d\.?(\d*))(%?)", text)
    values = [value for value in values if not pd.isna(value)]
    assert len(numbers) == len(values), text
    assert values or text in ("–", "")
    for (sign, number, decimals, per_cent), value in zip(numbers, values, strict=True):
        written = float(number.replace(",", "")) * (-1 if sign == "−" else 1)
        exact = value * (scale or (100 if per_cent else 1))
        last_digit = 10.0 ** -len(decimals) * (1 if sign in ("<", ">") else 0.5001)
        assert written == pytest.approx(exact, abs=last_digit, rel=digits), text


def assert_figure(text, row, name):
    figure, _, interval = text.partition("\n")
    assert_written(figure, [row[name]])
    ends = [row.get(f"{name}_{end}") for end in ("low", "high")]
    if not interval and None not in ends and ends[1] - ends[0] < 0.01:  # they would read alike
        return
    assert_written(interval, ends, digits=0.005 if "commuters" in name else None)


def test_every_figure_of_a_studys_tables_equals_its_files(exported, csv_of):
    summary = json.loads((exported / "summary.json").read_bytes())
    od = csv_of(exported / "od.csv")
    sources = {
        "District": csv_of(exported / "district_ratios.csv").set_index("district"),
        "Zone": csv_of(exported / f"levels/{LEVEL}/district_ratios.csv").set_index("district"),
        "Area": csv_of(exported / "areas.csv").set_index("district"),
        "Centre": csv_of(exported / "centres.csv").query("kind == 'employment'").set_index("name"),
        "Line": csv_of(exported / "planned_lines.csv").set_index("line"),
        "Home → work": od.set_index(od["home_district"] + " → " + od["work_district"]),
    }
    cells = []
    for caption, ((corner, *headings), *rows) in tables_of(exported / "report.docx"):
        side = "job_" if re.search("who work here|furthest", caption) else "resident_"
        for name, *texts in rows:
            if corner == "Indicator":
                column = column_of(name, summary["city"])
                pairs = zip(texts, ("city", "core"), strict=False)
                cells += [(text, summary[scope], column) for text, scope in pairs]
            elif corner:
                row = sources[corner].loc[name]
                cells += [
                    (text, row, column_of(heading, row, side))
                    for heading, text in zip(headings, texts, strict=True)
                    if heading not in ("Flag", "District")
                ]
    for cell in cells:
        assert_figure(*cell)
    assert len(cells) > 300
    assert sum(text == "–" for text, _, _ in cells) > 20


def test_every_figure_of_a_comparisons_tables_equals_the_csv(compared, csv_of):
    changes = csv_of(compared / "changes.csv").fillna({"zone": ""}).replace({LEVEL: "districts"})
    changes = changes.set_index(["level", "zone", "indicator"]).sort_index()
    checked = 0
    for caption, ((corner, *headings), *rows) in tables_of(compared / "report.docx"):
        for name, *texts in rows:
            if corner == "District":
                own, side = (
                    changes.loc["districts", name],
                    "job_" if "work here" in caption else "resident_",
                )
                for heading, text in zip(headings, texts, strict=True):
                    row = own.reindex([column_of(heading, changes.index.levels[2], side)]).iloc[0]
                    ends = row[["change", "change_low", "change_high"]]
                    assert_written(text, ends, 100 if "points" in heading else 1)
                    assert (text[0] in "▲▼") == (row["clear"] is True)
                    checked += 1
                continue
            zone, _, title = name.rpartition(" · ")
            level = "core" if "Core" in caption + zone else "districts" if zone else "city"
            own = changes.loc["areas" if zone == "Park" else level, zone * (level != "core")]
            side = "job_" if "workplace" in title else "resident_"
            row = own.loc[column_of(title.split(" (by")[0], own.index, side)]
            assert_written(" ".join(texts[:2]), row[["before", "after"]])
            ends, scale = (
                row[["change", "change_low", "change_high"]],
                100 if "points" in texts[2] else 1,
            )
            assert_written(
                " ".join(texts[2:4]), ends, scale, 0.005 if title == "Commuters" else None
            )
            checked += 1
    assert checked > 150


def test_every_paragraph_has_a_style_and_no_font_of_its_own(exported):
    document = docx.Document(exported / "report.docx")
    styles = {paragraph.style.name for paragraph in document.paragraphs}
    assert {"Title", "Heading 1", "Heading 2", "Caption", "Body Text"} <= styles
    assert "Normal" not in styles
    assert {table.style.name for table in document.tables} == {"Report Table"}
    assert not document.element.xpath("//w:r/w:rPr/*[not(self::w:rStyle)]")
    assert len(document.inline_shapes) > 10
    assert "Simulated data" in document.sections[0].header.paragraphs[0].text


@pytest.mark.parametrize(("across", "longest"), [(20, 200), (30, 10)])
def test_many_zones_are_listed_whole_only_while_they_fit_a_few_pages(studied, across, longest):
    found = tables_of(io.BytesIO(study_report(Story(studied(6000, across, 10)), {})))
    assert max(len(rows) - 1 for _, rows in found if rows[0][0] == "District") == longest


def test_a_table_too_wide_for_the_page_is_cut_and_loses_nothing():
    rows = [["Name", *"abcdefghijkl"], ["A", *(f"{n},000,000" for n in range(10, 22))]]
    document = Document(Words(), "", "", "")
    document.contents()
    document.chapter("")
    document.table("Wide", [list(map(Cell, row)) for row in rows], [True] + [False] * 12)
    (_, left), (_, right) = tables_of(io.BytesIO(document.finish()))
    assert [a + b[1:] for a, b in zip(left, right, strict=True)] == rows
    assert right[1][0] == "A"


def test_a_comparison_names_its_core_and_defines_its_indicators(compared):
    text = "\n".join(each.text for each in docx.Document(compared / "report.docx").paragraphs)
    assert "The core is made up of Park." in text
    assert text.count("Rail coverage. The share of commuters with a station within 800 m") == 1
    for heading in ("Job-housing separation", "Commuting radius", "Ratio, everyone"):
        assert f"\n{heading}. " in text
