"""Every page, opened from a file in a real browser."""

import dataclasses
import html
import http.server
import io
import math
import re
import threading

import folium
import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from PIL import Image

import commute
from commute.config.model import Tiles
from commute.geo.datum import from_wgs84
from commute.outputs.html import scales
from commute.outputs.html.site import make_maps, notebook_html, render_pages
from commute.outputs.names import MAPS, PAGES
from commute.privacy.grid import LAYERS, MOST_CELLS, MOST_HOURLY_CELLS

AWKWARD = (
    "<script>alert(1)</script>",
    "{{x}} {% if {#",
    "`${alert(2)}` \\ '\"",
    "<!--<img src=x onerror=alert(3)>",
)


def colour_at(tab, name, lon, lat):
    x, y = tab.pixel(name, lon, lat)
    tab.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    shot = tab.page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})
    return "#{:02x}{:02x}{:02x}".format(*Image.open(io.BytesIO(shot)).getpixel((0, 0)))


def hidden_town(published):
    """Hide all that the privacy step can hide."""
    table = published.districts.copy()
    for column in table.columns[1:]:
        table[column] = "too_few" if column.endswith("balance") else pd.NA
    summary = published.summary
    people = {**summary["people"], "seen": 7, "counted": 7, "excluded": {}, "status": {}}
    city = {**dict.fromkeys(summary["city"]), "commuters": 7}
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
        maps = len(MAPS) + 1 if path == "report.html" else 1  # with the ratios of the whole area
        assert "Rivertown" in page.title()
        assert page.locator("h1").is_visible()
        assert page.get_by_text(simulated).first.is_visible()
        assert page.get_by_text(doubt).bounding_box()["y"] < 400
        assert page.locator("footer.legend:visible").count() == maps
        assert page.locator("path.zone").count() == 4 * maps
        assert page.locator(".zone-name").count() >= maps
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
    assert tip.startswith(f"{row['district']} Job-housing ratio, everyone ")
    assert float(tip.split()[4]) == pytest.approx(row["ratio"], abs=0.0051)
    assert tab.requests == []


def test_real_data_is_not_called_simulated(rivertown):
    assert not any("Simulated data" in page for page in render_pages(rivertown()).values())


@pytest.mark.parametrize("path", ["maps/ratio.html", "report.html"])
def test_hovering_reads_both_ratios(tab, rivertown, path):
    tab.write(rivertown()).open(path, whole=True)
    tip = tab.hover("ratio", 120.15, 30.27)
    assert tip.startswith("Midtown Job-housing ratio, everyone 1.18 · Balanced †")
    assert "commuters alone 1.30 · Job-rich Residents 500" in tip
    assert tip.endswith("† Another sample could change this flag.")
    assert "†" not in tab.hover("ratio", 120.05, 30.27)
    assert "Hills Job-housing ratio, everyone Too few" in tab.hover("ratio", 120.35, 30.27)


def test_the_ratio_map_colours_either_ratio(tab, rivertown):
    page = tab.write(rivertown()).open("maps/ratio.html", whole=True)
    colours = [colour_at(tab, "ratio", lon, 30.28) for lon in (120.05, 120.15, 120.25, 120.35)]
    assert colours == [scales.RATIO_COLOURS[i] for i in (4, 2, 0, scales.NO_RATIO)]
    page.get_by_role("button", name="Commuters alone").click()
    assert colour_at(tab, "ratio", 120.15, 30.28) == scales.RATIO_COLOURS[3]


def test_the_slider_moves_through_the_hours_on_one_scale(tab, rivertown):
    page = tab.write(rivertown()).open("maps/day_heat.html", whole=True)
    page.get_by_role("button", name="Grid").click()
    legend = page.locator(".ramp").inner_text().split()
    assert legend == ["0.5", "1", "2", "5", "10", "20", "50", "100"]
    for hour, density, colour in [(0, 10, 5), (3, 40, 6), (23, 240, 8)]:
        page.locator("input[type=range]").fill(str(hour))
        assert page.locator("output").inner_text() == f"{hour:02}:00–{hour + 1:02}:00"
        assert colour_at(tab, "day_heat", 120.045, 30.255) == scales.DENSITY_COLOURS[colour]
        assert f"People per km² {density} Cell size 2 km" in tab.hover("day_heat", 120.045, 30.245)
    assert "People per km² 0.5 Cell size 8 km" in tab.hover("day_heat", 120.07, 30.27)
    page.locator(".play").click()
    page.wait_for_function("document.querySelector('input[type=range]').value !== '23'")


def with_cells(published, cells):
    """Give every layer the same cells: (side in km, people per km², west, south)."""
    rows = [
        (layer, density * km**2, 1000 * km, density, shapely.box(x, y, x + km / 100, y + km / 100))
        for layer in published.grid["layer"].unique()
        for km, density, x, y in cells
    ]
    grid = gpd.GeoDataFrame(pd.DataFrame(rows, columns=published.grid.columns), crs=4326)
    return dataclasses.replace(published, grid=grid)


def block(km, density, west, number):
    steps = np.arange(number) * km / 100
    return [(km, density, west + x, 30.22 + y) for x in steps for y in steps]


def rgb(colour):
    return list(bytes.fromhex(colour[1:]))


def test_heat_has_the_legends_colours_at_any_zoom(tab, rivertown):
    # Plains at the middles of the classes 5-10 and 50-100. The breaks run from 0.5 to 100.
    cells = [*block(1, 50**0.5, 120.02, 7), *block(1, 5000**0.5, 120.12, 7), (2, 150, 120.3, 30.22)]
    page = tab.write(with_cells(rivertown(), cells)).open("maps/home_heat.html", whole=True)
    for zoom in (10.5, 12):
        page.evaluate(
            f"void commute.maps.home_heat.map.setView([30.25, 120.1], {zoom}, {{animate: false}})"
        )
        for lon, number in ((120.065, 4), (120.145, 7)):
            seen = rgb(colour_at(tab, "home_heat", lon, 30.268))
            assert seen == pytest.approx(rgb(scales.DENSITY_COLOURS[number]), abs=4)


def test_heat_does_not_add_a_large_cell_to_the_small_ones_on_it(tab, rivertown):
    def heat(cells):
        town = with_cells(rivertown(), [*cells, (2, 150, 120.3, 30.22)])
        tab.write(town).open("maps/home_heat.html", whole=True)
        return rgb(colour_at(tab, "home_heat", 120.07, 30.27))

    plain = block(2, 30, 120.02, 5)
    assert heat([*plain, *block(1, 30, 120.02, 9)]) == pytest.approx(heat(plain), abs=5)


def test_coarse_cells_open_as_a_grid_and_not_as_a_false_peak(tab, rivertown):
    page = tab.write(with_cells(rivertown(), [(8, 0.5, 120.02, 30.21)])).open("maps/home_heat.html")
    assert page.get_by_role("button", name="Grid").get_attribute("aria-pressed") == "true"
    middle, corner = ((120.06, 30.26), (120.025, 30.215))
    assert colour_at(tab, "home_heat", *middle) == colour_at(tab, "home_heat", *corner)


def test_names_do_not_collide_and_a_district_half_in_view_has_one(tab, rivertown):
    names = [f"{name} and the villages around it, north" for name in "ABCD"]
    page = tab.write(rivertown(names=names)).open("maps/ratio.html", whole=True)
    boxes = [name.bounding_box() for name in page.locator(".zone-name > div").all()]
    shapes = [shapely.box(b["x"], b["y"], b["x"] + b["width"], b["y"] + b["height"]) for b in boxes]
    assert len(shapes) >= 2
    assert shapely.union_all(shapes).area == pytest.approx(shapely.area(shapes).sum())
    page.evaluate("void commute.maps.ratio.map.setView([30.25, 120.1], 15, { animate: false })")
    assert sorted(text[0] for text in page.locator(".zone-name").all_text_contents()) == ["A", "B"]


def test_a_grid_square_named_in_the_findings_can_be_found_on_the_map(tab, rivertown):
    page = tab.write(rivertown(districts={"grid_m": 10_000})).open("report.html")
    assert "Harbour" in page.locator("#findings").inner_text()
    assert page.locator("#ratio .zone-name", has_text="Harbour").count() == 1
    assert "south-western corner" in page.locator("#tables").inner_text()


def test_maps_open_on_the_people_and_can_show_the_whole_area(tab, rivertown):
    page = tab.write(rivertown()).open("maps/home_heat.html")
    hills_in_view = "commute.maps.home_heat.map.getBounds().contains([30.25, 120.39])"
    assert not page.evaluate(hills_in_view)
    page.get_by_role("button", name="Whole area").click()
    assert page.evaluate(hills_in_view)


def test_flows_and_centres_have_tooltips(tab, rivertown):
    page = tab.write(rivertown()).open("maps/flows.html")
    assert page.locator(".flow").count() == 4
    page.locator(".flow").last.dispatch_event("mouseover")
    assert tab.hover("flows", 120.1, 30.25).startswith("Midtown → Harbour Commuters 180")
    page = tab.open("maps/centres.html")
    assert "Employment centre District Harbour People 400" in tab.hover("centres", 120.05, 30.25)
    page.get_by_role("button", name="Residential").click()
    assert page.locator(".centre").count() == 1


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


def test_the_report_leads_with_doubts_and_fits_a_phone(tab, rivertown):
    tab.page.set_viewport_size({"width": 360, "height": 700})
    page = tab.write(rivertown()).open("report.html")
    assert "These days have no records" in page.locator("main > *").first.inner_text()
    order = page.locator("section").evaluate_all("(all) => all.map((section) => section.id)")
    assert order == ["findings", "tables", "maps", "charts", "set_aside", "method"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_printing_fits_each_map_to_the_paper_and_back(tab, rivertown):
    page = tab.write(rivertown()).open("report.html")
    width = "commute.maps.ratio.map.getSize().x"
    page.evaluate(f"addEventListener('beforeprint', () => {{ window.printed = {width}; }})")
    on_screen = page.evaluate(width)
    page.pdf()
    assert (page.evaluate("window.printed"), page.evaluate(width)) == (680, on_screen)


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
    text = tab.open("report.html").locator("body").inner_text()
    assert "read from a table" in text
    assert "Records by day" not in text


def test_three_thousand_zones_can_be_hovered_searched_and_sorted(tab, rivertown):
    published, number = rivertown(), np.arange(3000)
    keys = [f"Zone {n}" for n in number]
    west, south = 120 + number % 60 / 100, 30 + number // 60 / 100
    squares = shapely.box(west, south, west + 0.01, south + 0.01)
    table = published.districts.iloc[number % 3].assign(district=keys, home_users=number + 1000)
    zones = gpd.GeoDataFrame({"district": keys, "label": keys}, geometry=squares, crs=4326)
    tab.write(dataclasses.replace(published, districts=table, zones=zones))
    page = tab.open("report.html", whole=True)
    assert tab.hover("ratio", 120.305, 30.255).startswith("Zone 1530 Job-housing ratio")
    box = page.locator(".zone-table").first
    shown = box.locator("tbody tr:not([hidden]) th")
    assert shown.count() == 25
    box.locator("th", has_text="Residents").first.click()
    assert shown.first.inner_text() == "Zone 2999"
    box.locator("input").fill("zone 1234")
    assert shown.all_inner_texts() == ["Zone 1234"]


@pytest.fixture
def tile_server():
    picture = io.BytesIO()
    Image.new("RGB", (256, 256), "white").save(picture, "png")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(picture.getvalue())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("datum", ["wgs84", "gcj02"])
def test_marks_line_up_with_tiles(tab, rivertown, tile_server, datum):
    tiles = Tiles(url=tile_server + "/{z}/{x}/{y}.png", attribution=AWKWARD[3], datum=datum)
    page = tab.write(rivertown(), tiles).open("maps/centres.html")
    [lon], [lat] = from_wgs84(np.array([120.05]), np.array([30.25]), datum)
    page.evaluate("void commute.maps.centres.map.setView([30.25, 120.05], 14, { animate: false })")
    x = (lon + 180) / 360 * 2**14
    y = (1 - math.asinh(math.tan(math.radians(lat))) / math.pi) / 2 * 2**14
    tile = page.locator(f"img.leaflet-tile-loaded[src$='/14/{int(x)}/{int(y)}.png']").bounding_box()
    mark = page.locator(".centre").first.bounding_box()
    assert mark["x"] + mark["width"] / 2 == pytest.approx(tile["x"] + 256 * (x % 1), abs=2)
    assert mark["y"] + mark["height"] / 2 == pytest.approx(tile["y"] + 256 * (y % 1), abs=2)
    assert AWKWARD[3] in page.locator(".leaflet-control-attribution").inner_text()
    assert all(url.startswith(tile_server) for url in tab.requests)


def test_a_notebook_shows_the_table_and_the_maps(tab, rivertown):
    cell = notebook_html(rivertown(names=AWKWARD, simulated=True))
    (tab.folder / "cell.html").write_text('<meta charset="utf-8">' + cell, encoding="utf-8")
    page = tab.open("cell.html")
    assert page.locator("tbody th").all_inner_texts() == list(AWKWARD)
    assert "simulated" in page.locator(".doubts").inner_text()
    assert page.frame_locator("iframe").locator("path.zone").count() == 4 * len(MAPS)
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
    assert len(pages.pop("report.html").encode()) < 10e6
    assert max(len(page.encode()) for page in pages.values()) < 3e6
