"""The report's text, tables and charts, in real browsers and on paper."""

import re

import pytest

from commute import columns
from commute.wording.words import sections_of


@pytest.fixture(scope="module")
def wards(studied):
    """110 zones, in many of which the counts are hidden."""
    return studied(1100, 22, 5)


def names_in(table):
    return table.locator("tbody th").all_inner_texts()


def test_the_first_screen_has_the_indicators_and_four_findings(tab, metropolis):
    tab.page.set_viewport_size({"width": 1366, "height": 768})
    page = tab.write(metropolis()).open("report.html")
    city, core = (metropolis().summary[scope]["mean_commute_min"] for scope in ("city", "core"))
    assert re.search(rf"Mean time {city:.1f} min \S+–\S+ Core {core:.1f} min", tab.text(".tiles"))
    claims = [claim.bounding_box() for claim in page.locator(".headlines h3").all()]
    assert len(claims) == 4
    assert max(box["y"] + box["height"] for box in claims) < 768
    assert page.locator(".map:visible").count() == 1
    assert not page.locator(".settings").is_visible()
    assert "each count carries a little noise" in tab.text("#tables")


@pytest.mark.parametrize("size", [(40, 4, 1), (300, 4, 3), (1300, 40, 10)], ids=str)
def test_a_small_study_opens_with_a_grave_doubt(chromium_tab, studied, size):
    page = chromium_tab.write(studied(*size)).open("report.html")
    doubt = page.locator("main > .doubts:first-child details", has_text="withheld")
    assert re.match(r"Serious .*withheld.*Effect .*What to do ", doubt.inner_text(), re.S)
    if size[0] == 40:
        assert "No finding is sure" in chromium_tab.text(".headlines")


def test_a_doubt_gives_its_cause_its_effect_and_its_remedy(tab, rivertown):
    tab.write(rivertown()).open("report.html")
    assert re.search(
        "Caution These days have no records.* Effect .*can be used.* What to do If these days",
        tab.text(".doubts"),
    )


def test_a_search_finds_a_zone_whose_counts_are_hidden(tab, wards):
    table = tab.write(wards).open("report.html").locator("#table-0-balance")
    hidden = wards.districts.dropna(subset="district").query(
        "home_users.isna() & work_users.isna()"
    )
    name = hidden["district"].iloc[-1]
    assert len(names_in(table)) == 25
    table.get_by_role("searchbox").fill(name.lower())
    assert names_in(table)[0] == name
    assert table.locator("tbody tr").first.inner_text().split()[2:5] == ["–", "Too", "few"]
    table.get_by_role("searchbox").fill("")
    table.get_by_role("button", name="Show all").click()
    assert len(names_in(table)) == 110


def test_a_printed_table_says_how_many_rows_it_shows(chromium_tab, wards):
    page = chromium_tab.write(wards).open("report.html")
    assert "25 of 110 rows are shown" in chromium_tab.printed()
    page.get_by_role("button", name="Show all").first.click()
    text = chromium_tab.printed()
    assert "110 of 110 rows are shown" in text
    assert set(re.findall(r"Zone \d+", text)) == set(wards.districts["district"])


def test_paper_has_every_map_and_all_that_is_folded(chromium_tab, metropolis):
    page = chromium_tab.write(metropolis()).open("report.html")
    width = "commute.maps.ratio.map.getSize().x"
    page.evaluate(f"addEventListener('beforeprint', () => {{ window.printed = {width}; }})")
    on_screen, text = page.evaluate(width), chromium_tab.printed()
    for part in (
        "Mean time (by home), min Under",
        "30% or more",
        "Planned station",
        "Time (wards)",
        "privacy.min_count",
    ):
        assert part in text
    assert (page.evaluate("window.printed"), page.evaluate(width)) == (680, on_screen)
    assert not page.locator(".settings").is_visible()


def test_names_sort_from_a_with_2_before_10_by_keyboard(tab, wards):
    page = tab.write(wards).open("report.html")
    table = page.locator("#table-0-balance")
    table.locator(".scroll").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert names_in(table)[:11] == [f"Zone {n}" for n in range(1, 12)]
    table.get_by_role("button", name="Here by day").click()
    assert names_in(table)[0] == wards.districts.set_index("district")["work_users"].idxmax()


def test_headings_stay_in_view_while_a_long_table_scrolls(tab, wards):
    table = tab.write(wards).open("report.html").locator("#table-0-balance")
    table.get_by_role("button", name="Show all").click()
    table.locator("tbody tr").last.scroll_into_view_if_needed()
    assert 0 <= table.locator("thead").bounding_box()["y"] < 700


def test_sorting_leaves_each_row_as_it_was_written(tab, metropolis):
    table = tab.write(metropolis("zh")).open("report.html").locator("#table-0-balance")
    before = table.locator("tbody tr").all_inner_texts()
    table.locator("thead button").first.click()
    after = table.locator("tbody tr").all_inner_texts()
    assert after != before
    assert sorted(after) == sorted(before)


def test_an_unsure_flag_keeps_its_mark_when_expanded(tab, rivertown, with_columns):
    town = rivertown()
    table = town.districts.assign(
        ratio_low=[0.5, 1.1, 0.4, None], ratio_high=[5.1, 1.19, 0.5, None]
    )
    expanded = {
        f"expanded_{name}": table[name] for name in table if f"expanded_{name}" in columns.COLUMNS
    }
    tab.write(with_columns(town, **expanded)).open("report.html")
    assert "Harbour 1.60 0.50–5.10 Job-rich † 1.80 1.65–1.95 Job-rich 400" in tab.text(
        "#table-0-balance"
    )
    assert "Too few people to be sure of the flag for everyone: Harbour." in tab.text("#on-balance")


def test_the_ratio_chart_keeps_whole_names_and_marks_a_cut_interval(tab, rivertown, with_columns):
    names = [
        "Chapel Allerton North and Moortown",
        "Chapel Allerton South",
        "Ñuñoa Peñalolén",
        "Hills",
    ]
    town = with_columns(rivertown(names=names), ratio_high=[9, 1.26, 0.5, None])
    chart = tab.write(town).open("report.html").locator("#chart-ratios")
    labels = chart.locator(".dots > span")
    assert labels.all_inner_texts()[:3] == names[:3]
    assert labels.evaluate_all("(all) => all.every((s) => s.scrollWidth <= s.clientWidth + 1)")
    assert chart.locator(".cut").count() == 1
    assert "beyond the axis" in chart.inner_text()


def test_a_newly_declared_column_needs_only_its_wording(tab, rivertown, with_columns, monkeypatch):
    column = columns.Column(
        "resident_mean_climb",
        columns.Kind.MEAN,
        "m",
        0,
        columns.RESIDENTS,
        "climb",
        indicator="mean_climb",
    )
    monkeypatch.setitem(columns.COLUMNS, column.name, column)
    monkeypatch.setitem(sections_of("en")["column"], "mean_climb", "Mean climb")
    town = with_columns(rivertown(), resident_mean_climb=[12.4, 48, 130, None])
    page = tab.write(town).open("report.html", whole=True)
    page.get_by_role("button", name="Other indicators").click()
    assert "Mean climb m Harbour 12 Midtown 48 Orchard 130 Hills –" in tab.text("#table-0-more")
    page.get_by_label("Indicator").first.select_option(label="Mean climb (by home)")
    assert tab.hover("ratio", 120.25, 30.27).startswith("Orchard Mean climb (by home) 130 m")


def test_chinese_is_chinese_throughout(tab, metropolis):
    published = metropolis("zh")
    page = tab.write(published).open("report.html")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")  # which draws and unfolds everything
    page.locator(".settings").evaluate("(settings) => settings.remove()")
    text = page.evaluate(
        """[document.body.innerText, ...[...document.querySelectorAll("body *")].flatMap(
            (e) => ["title", "aria-label", "placeholder", "label"].map((a) => e.getAttribute(a)))
        ].join(" ")"""
    )
    own = {
        "Metropolis",
        "Harbour",
        "Midtown",
        "Orchard",
        "Hills",
        "Docks",
        "Farms",
        "Zone",
        "Blue",
        "wards",
    }
    assert set(re.findall(r"[A-Za-z_]{2,}", text)) <= own | {"commute", "CSV", "means"}
    assert "万人" in tab.text(".tiles")
    assert page.locator(".leaflet-control-scale-line").first.inner_text().endswith("公里")


def test_the_report_fits_a_phone(tab, metropolis):
    tab.page.set_viewport_size({"width": 360, "height": 700})
    page = tab.write(metropolis()).open("report.html")
    tab.show("catchments")
    page.locator("details").evaluate_all("(all) => all.forEach((fold) => (fold.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_with_scripts_off_a_line_stands_for_the_maps_and_every_table_shows(
    unscripted_tab, rivertown
):
    unscripted_tab.write(rivertown())
    for path in ("maps/flows.html", "report.html"):
        page = unscripted_tab.open(path)
        assert page.get_by_text("The map needs JavaScript").is_visible()
        assert page.locator(".map:visible, .folium-map:visible").count() == 0
    assert page.locator(".zone-table:visible").count() == 3
    assert page.locator("#chart-ratios circle").first.is_visible()
