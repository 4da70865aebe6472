"""What holds for every page, and for the notebook."""

import dataclasses
import html
import re

import folium
import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import commute
from commute.outputs.html.site import make_maps, notebook_html, render_pages
from commute.outputs.names import MAPS, PAGES
from commute.privacy.grid import LAYERS, MOST_CELLS, MOST_HOURLY_CELLS

AWKWARD = (
    "<script>alert(1)</script>",
    "{{x}} {% if {#",
    "`${alert(2)}` \\ '\"",
    "<!--<img src=x onerror=alert(3)>",
)


def hidden_town(published):
    """Hide all that the privacy step can hide."""
    table = published.districts.copy()
    for column in table.columns[1:]:
        table[column] = "too_few" if column.endswith("balance") else pd.NA
    summary = published.summary
    people = {**summary["people"], "seen": 7, "counted": 7, "excluded": {}, "status": {}}
    city = dict.fromkeys(summary["city"])
    return dataclasses.replace(
        published,
        districts=table,
        summary={**summary, "people": people, "city": city},
        **{
            name: getattr(published, name)[:0]
            for name in ("od", "centres", "grid", "distance_bands")
        },
    )


@pytest.mark.parametrize(
    ("language", "simulated", "doubt"),
    [
        ("en", "Simulated data", "These days have no records"),
        ("zh", "模拟数据", "以下日期没有或几乎没有记录"),
    ],
)
def test_every_page_draws_with_no_network(tab, rivertown, language, simulated, doubt):
    tab.write(rivertown(language=language, simulated=True))
    for path in PAGES:
        page = tab.open(path)
        assert "Rivertown" in page.title()
        assert page.locator("h1").is_visible()
        assert page.get_by_text(simulated).first.is_visible()
        assert page.get_by_text(doubt).bounding_box()["y"] < 400
        assert page.locator("footer.legend .key:visible, footer.legend .ramp:visible").count() >= 1
        assert page.locator("path.zone").count() == 4
        assert page.locator(".zone-name").count() >= 1
        assert page.evaluate("""Object.values(commute.maps).every(
            ({ map }) => map.getSize().y === map.getContainer().clientHeight)""")
    assert tab.requests == []


def test_the_written_pages_of_a_whole_study_agree_with_its_table(tab, small_city):
    study = commute.analyse(small_city)
    study.write(tab.folder / "output")
    for path in PAGES:
        page = tab.open(f"output/{path}")
        assert page.locator("path.zone").count() >= 13
        assert not re.search(r"\b(nan|None|NA|undefined)\b", page.locator("body").inner_text())
    busiest = study.districts["home_users"].idxmax()
    row, inside = study.districts.loc[busiest], study.zones.representative_point()[busiest]
    tab.open("output/maps/ratio.html", whole=True)
    tip = tab.hover("ratio", inside.x, inside.y)
    assert tip.startswith(f"{row['district']} Ratio, everyone ")
    assert float(tip.split()[3]) == pytest.approx(row["expanded_ratio"], abs=0.0051)
    assert tab.requests == []


def test_real_data_is_not_called_simulated(rivertown):
    assert not any("Simulated data" in page for page in render_pages(rivertown()).values())


def test_a_grid_square_named_in_the_findings_can_be_found_on_the_map(tab, rivertown):
    page = tab.write(rivertown(districts={"grid_m": 10_000})).open("report.html")
    assert "Harbour" in page.locator("#summary").inner_text()
    assert page.locator("#ratio .zone-name", has_text="Harbour").count() == 1
    assert "south-western corner" in page.locator("#tables").inner_text()


def test_users_text_stays_text(tab, rivertown):
    title = "".join(AWKWARD)
    tab.write(rivertown(names=AWKWARD, title=title))
    for path in PAGES:
        page = tab.open(path)
        assert title in page.title()
        assert title in page.locator("header").first.inner_text()
    for path in ("maps/ratio.html", "report.html"):
        page = tab.open(path, whole=True)
        for number, name in enumerate(AWKWARD):
            assert tab.hover("ratio", 120.05 + number / 10, 30.27).startswith(name)
    assert page.locator(".zone-table").first.locator("tbody th").all_inner_texts() == list(AWKWARD)
    assert tab.requests == []


def test_a_study_with_everything_hidden_says_so(tab, rivertown):
    tab.write(hidden_town(rivertown()))
    for path in ("maps/home_heat.html", "maps/centres.html", "maps/flows.html", "report.html"):
        text = tab.open(path).locator("body").inner_text()
        assert "A count must reach 10 to be published" in text
        assert not re.search(r"\b(nan|None|NA|7)\b", text)
        assert tab.page.locator("path.zone").count() == 4


def test_a_table_of_anchors_has_no_hours_to_show(tab, rivertown):
    page = tab.write(rivertown(with_records=False)).open("maps/day_heat.html")
    assert "needs records" in page.locator("header").inner_text()
    text = tab.open("report.html").locator("main").text_content()
    assert "read from a table" in text
    assert "Records by day" not in text


def test_a_notebook_shows_the_table_and_the_maps(tab, rivertown):
    cell = notebook_html(rivertown(names=AWKWARD, simulated=True))
    (tab.folder / "cell.html").write_text('<meta charset="utf-8">' + cell, encoding="utf-8")
    page = tab.open("cell.html")
    assert page.locator("tbody th").all_inner_texts() == list(AWKWARD)
    assert "Simulated data" in page.locator("body").inner_text()
    assert page.frame_locator("iframe").locator("path.zone").count() == 4
    assert tab.requests == []


def test_the_maps_are_folium_maps_that_take_more_layers(tab, rivertown):
    maps = make_maps(rivertown())
    assert tuple(maps) == MAPS
    folium.PolyLine([(30.22, 120.02), (30.28, 120.38)], color="teal").add_to(maps["ratio"])
    maps["ratio"].save(tab.folder / "mine.html")
    tab.open("mine.html").locator("path[stroke=teal]").wait_for()
    assert html.escape("commute.draw(") in maps["flows"]._repr_html_()


def test_the_same_study_gives_the_same_bytes(rivertown):
    assert render_pages(rivertown()) == render_pages(rivertown())


def test_pages_stay_small_with_as_many_cells_as_can_be_published(rivertown):
    random = np.random.default_rng(1)
    sizes = [MOST_HOURLY_CELLS if layer.isdigit() else MOST_CELLS for layer in LAYERS]
    cell = np.concatenate([random.choice(300**2, size, replace=False) for size in sizes])
    west, south = 120 + cell % 300 / 200, 30 + cell // 300 / 200
    people = random.integers(10, 5000, len(cell))
    grid = gpd.GeoDataFrame(
        {"layer": np.repeat(LAYERS, sizes), "people": people, "size_m": 500, "per_km2": 4 * people},
        geometry=shapely.box(west, south, west + 0.005, south + 0.005),
    )
    pages = render_pages(dataclasses.replace(rivertown(), grid=grid))
    assert len(pages.pop("report.html").encode()) < 5e6
    assert max(len(page.encode()) for page in pages.values()) < 3e6
