"""The maps, in real browsers."""

import dataclasses
import http.server
import io
import math
import threading

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from PIL import Image

from commute.config.load import load_config
from commute.config.model import Tiles
from commute.errors import InputError
from commute.geo.datum import from_wgs84
from commute.outputs.content import scales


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


def with_squares(published, across, down):
    """Repeat the first three districts over a field of squares, each 0.01 degrees wide."""
    number = np.arange(across * down)
    keys = [f"Zone {n}" for n in number]
    west, south = 120 + number % across / 100, 30 + number // across / 100
    squares = shapely.box(west, south, west + 0.01, south + 0.01)
    table = published.districts.iloc[number % 3].assign(district=keys)
    zones = gpd.GeoDataFrame({"district": keys, "label": keys}, geometry=squares, crs=4326)
    return dataclasses.replace(published, districts=table, zones=zones)


def place_of(page, name):
    own = f"commute.maps.{name}.map"
    return page.evaluate(f"[{own}.getCenter().lng, {own}.getCenter().lat, {own}.getZoom()]")


@pytest.mark.parametrize("path", ["maps/ratio.html", "report.html"])
def test_pointing_reads_both_ratios_and_says_which_flag_is_unsure(tab, rivertown, path):
    tab.write(rivertown()).open(path, whole=True)
    assert tab.hover("ratio", 120.15, 30.27) == (
        "Midtown Ratio, everyone 1.18 1.10–1.26 Balanced † Too few people to be sure "
        "Ratio, commuters 1.30 1.21–1.39 Job-rich Residents 500 Jobs 390"
    )
    assert "†" not in tab.hover("ratio", 120.05, 30.27)
    assert "Hills Ratio, everyone – Too few" in tab.hover("ratio", 120.35, 30.27)


def test_the_map_of_zones_takes_any_indicator(tab, rivertown):
    page = tab.write(rivertown()).open("maps/ratio.html", whole=True)
    colours = [tab.colour_at("ratio", lon, 30.28) for lon in (120.05, 120.15, 120.25, 120.35)]
    assert colours == [*(scales.RATIO_COLOURS[i] for i in (4, 2, 0)), scales.HIDDEN_COLOUR]
    page.get_by_label("Indicator").select_option("commuter_ratio")
    assert tab.colour_at("ratio", 120.15, 30.28) == scales.RATIO_COLOURS[3]
    page.get_by_label("Indicator").select_option("resident_mean_km")
    assert tab.text("h1") == "Mean distance (by home)"
    assert tab.text("footer.legend").startswith(
        "Mean distance (by home), km Under 6 6–8 8–10 10 or more"
    )
    assert tab.colour_at("ratio", 120.25, 30.28) == scales.SHADES[-1]


def test_figure_and_colour_agree_and_jobs_with_no_residents_are_job_rich(
    tab, rivertown, with_columns
):
    town = with_columns(rivertown(), ratio=[1.503, 1.498, 1.506, None], balance="job_rich")
    page = tab.write(town).open("maps/ratio.html", whole=True)
    colours = [tab.colour_at("ratio", lon, 30.28) for lon in (120.05, 120.15, 120.25, 120.35)]
    assert sorted(page.locator(".zone-name small").all_inner_texts()) == ["1.50", "1.50", "1.51"]
    assert colours == [scales.RATIO_COLOURS[i] for i in (3, 3, 4, 4)]


def test_the_reader_chooses_a_level_and_sees_the_commuting_zone(tab, metropolis):
    tab.write(metropolis()).open("report.html")
    figure = tab.show("core")
    assert "Under 5% 5%–10% 10%–30% 30% or more Core" in tab.text("#core footer")
    assert figure.locator("path.core").bounding_box()["width"] > 100
    figure.get_by_label("Level").select_option(label="wards")
    assert tab.hover("core", 120.01, 30.21).startswith("Zone 1 Work in the core 100%")
    figure = tab.show("time")
    hills = metropolis().districts.set_index("district")["resident_mean_min"]["Hills"]
    assert f"Hills Mean time (by home) {hills:.1f} min" in tab.hover("time", 120.35, 30.27)


def test_the_reader_picks_an_area_and_sees_its_catchment(tab, metropolis):
    tab.write(metropolis()).open("report.html")
    figure = tab.show("catchments")
    flows = metropolis().areas.od.query("area == 'Docks' and side == 'job' and zone == 'Orchard'")
    [[share, people]] = flows[["share", "expanded_commuters"]].to_numpy()
    assert (
        tab.hover("catchments", 120.22, 30.29)
        == f"Orchard Share {share:.0%} Commuters {people:,.0f}"
    )
    assert "Those who work in Docks travel" in tab.text("#catchments footer")
    tab.page.mouse.click(*tab.pixel("catchments", 120.25, 30.25))
    assert "Those who work in Farms travel" in tab.text("#catchments footer")
    figure.get_by_role("button", name="Its residents").click()
    assert "Commuters who live in Farms" in tab.text("#catchments footer")
    figure.get_by_label("Place").select_option(index=2)  # a job centre, which has no residents
    assert "Those who work in" in tab.text("#catchments footer")


def test_the_work_map_shows_jobs_alone_and_the_rail_map_its_stations(tab, metropolis):
    published = metropolis()
    grid = published.grid.astype({"expanded_people": float, "per_km2": float})
    grid.loc[grid["layer"] == "jobs", ["expanded_people", "per_km2"]] /= 2
    tab.write(dataclasses.replace(published, grid=grid)).open("report.html")

    def density():
        return float(tab.hover("work_heat", 120.051, 30.251).split()[4].replace(",", ""))

    figure = tab.show("work_heat")
    by_day = density()
    figure.get_by_role("button", name="Jobs alone").click()
    assert density() == pytest.approx(by_day / 2, rel=0.02)
    assert tab.show("rail").locator(".station").count() == 16
    assert tab.hover("rail", 120.2, 30.25) == "Stop 15 Planned station Blue"


def test_the_slider_moves_through_the_hours_on_one_scale(tab, rivertown):
    page = tab.write(rivertown()).open("maps/day_heat.html", whole=True)
    page.get_by_role("button", name="Grid").click()
    legend = page.locator(".ramp").inner_text().split()
    assert legend == ["0.5", "1", "2", "5", "10", "20", "50", "100"]
    for hour, density, colour in [(0, 10, 5), (3, 40, 6), (23, 240, 8)]:
        page.locator("input[type=range]").fill(str(hour))
        assert page.locator("output").inner_text() == f"{hour:02}:00–{hour + 1:02}:00"
        assert tab.colour_at("day_heat", 120.045, 30.255) == scales.DENSITY_COLOURS[colour]
        assert f"km² {density} People in this cell {4 * density} Cell size 2 km" in tab.hover(
            "day_heat", 120.045, 30.245
        )
    assert "People per km² 0.5 People in this cell 32 Cell size 8 km" in tab.hover(
        "day_heat", 120.07, 30.27
    )
    page.locator(".play").click()
    page.wait_for_function("document.querySelector('input[type=range]').value !== '23'")


def test_a_cell_gives_its_exact_density_and_its_people(tab, rivertown):
    tab.write(with_cells(rivertown(), [(0.5, 13_784, 120.05, 30.25)])).open("maps/home_heat.html")
    assert tab.hover("home_heat", 120.052, 30.252).endswith(
        "People per km² 13,784 People in this cell 3,446 Cell size 500 m"
    )


def test_a_resting_pointer_follows_the_day_as_it_plays(tab, rivertown):
    page = tab.write(rivertown()).open("maps/day_heat.html", whole=True)
    page.locator(".play").click()
    tab.hover("day_heat", 120.045, 30.245)
    start = page.locator("output").inner_text()
    page.wait_for_function("(start) => document.querySelector('output').value !== start", arg=start)
    hours, tip = page.evaluate(
        "['output', '.map-tip'].map((s) => document.querySelector(s).textContent)"
    )
    assert f"People in this cell {40 * (int(hours[:2]) + 1)} " in " ".join(tip.split())


def test_going_back_leaves_the_slider_and_the_map_at_one_hour(tab, rivertown):
    page = tab.write(rivertown()).open("maps/day_heat.html")
    page.locator("input[type=range]").fill("3")
    page.evaluate("addEventListener('unload', () => {})")  # so that Back must load the page again
    tab.open("maps/flows.html").go_back(timeout=30_000)
    page.wait_for_function("document.querySelector('output')?.value")
    tab.settle()
    hour = int(page.locator("input[type=range]").input_value())
    assert page.locator("output").inner_text().startswith(f"{hour:02}:00")
    assert f"People per km² {10 * (hour + 1)} " in tab.hover("day_heat", 120.045, 30.245)


def test_the_view_stays_through_a_resize_a_button_and_a_change_of_map(tab, rivertown):
    page = tab.write(rivertown()).open("report.html")
    figure = tab.show("home_heat")
    page.evaluate(
        "void commute.maps.home_heat.map.setView([30.27, 120.31], 13, { animate: false })"
    )
    figure.get_by_role("button", name="Grid").click()
    page.set_viewport_size({"width": 760, "height": 600})
    page.wait_for_function("commute.maps.home_heat.map.getSize().x < 760")
    assert place_of(page, "home_heat") == pytest.approx([120.31, 30.27, 13], abs=0.001)
    tab.show("ratio")
    assert place_of(page, "ratio") == pytest.approx([120.31, 30.27, 13], abs=0.001)


def test_heat_has_the_legends_colours_at_any_zoom(tab, rivertown):
    # Plains at the middles of the classes 5-10 and 50-100. The breaks run from 0.5 to 100.
    cells = [*block(1, 50**0.5, 120.02, 7), *block(1, 5000**0.5, 120.12, 7), (2, 150, 120.3, 30.22)]
    page = tab.write(with_cells(rivertown(), cells)).open("maps/home_heat.html", whole=True)
    for zoom in (10.5, 12):
        page.evaluate(
            f"void commute.maps.home_heat.map.setView([30.25, 120.1], {zoom}, {{animate: false}})"
        )
        for lon, number in ((120.065, 4), (120.145, 7)):
            seen = rgb(tab.colour_at("home_heat", lon, 30.268))
            assert seen == pytest.approx(rgb(scales.DENSITY_COLOURS[number]), abs=4)


def test_heat_does_not_add_a_large_cell_to_the_small_ones_on_it(tab, rivertown):
    def heat(cells):
        town = with_cells(rivertown(), [*cells, (2, 150, 120.3, 30.22)])
        tab.write(town).open("maps/home_heat.html", whole=True)
        return rgb(tab.colour_at("home_heat", 120.07, 30.27))

    plain = block(2, 30, 120.02, 5)
    assert heat([*plain, *block(1, 30, 120.02, 9)]) == pytest.approx(heat(plain), abs=5)


def test_coarse_cells_open_as_a_grid_and_not_as_a_false_peak(tab, rivertown):
    page = tab.write(with_cells(rivertown(), [(8, 0.5, 120.02, 30.21)])).open("maps/home_heat.html")
    assert page.get_by_role("button", name="Grid").get_attribute("aria-pressed") == "true"
    middle, corner = ((120.06, 30.26), (120.025, 30.215))
    assert tab.colour_at("home_heat", *middle) == tab.colour_at("home_heat", *corner)


def test_names_do_not_collide_and_a_district_half_in_view_has_one(tab, rivertown):
    names = [f"{name} and the villages around it, north" for name in "ABCD"]
    page = tab.write(rivertown(names=names)).open("maps/ratio.html", whole=True)
    boxes = [name.bounding_box() for name in page.locator(".zone-name > div").all()]
    shapes = [shapely.box(b["x"], b["y"], b["x"] + b["width"], b["y"] + b["height"]) for b in boxes]
    assert len(shapes) >= 2
    assert shapely.union_all(shapes).area == pytest.approx(shapely.area(shapes).sum())
    page.evaluate("void commute.maps.ratio.map.setView([30.25, 120.1], 15, { animate: false })")
    assert sorted(text[0] for text in page.locator(".zone-name").all_text_contents()) == ["A", "B"]


def test_maps_open_on_the_people_and_can_show_the_whole_area(tab, rivertown):
    page = tab.write(rivertown()).open("maps/home_heat.html")
    hills_in_view = "commute.maps.home_heat.map.getBounds().contains([30.25, 120.39])"
    assert not page.evaluate(hills_in_view)
    page.get_by_role("button", name="Whole study").click()
    assert page.evaluate(hills_in_view)


def test_an_arrow_gives_its_flow(tab, rivertown):
    page = tab.write(rivertown()).open("maps/flows.html")
    assert page.locator(".flow").count() == 4
    page.locator(".flow").last.dispatch_event("mouseover")
    assert tab.hover("flows", 120.1, 30.25).startswith("Midtown → Harbour Commuters 180")


@pytest.mark.parametrize("larger", [7, 0])
def test_equal_flows_are_drawn_all_or_none(tab, rivertown, larger):
    town = with_squares(rivertown(), 10, 5)
    od = pd.MultiIndex.from_product([town.zones["district"]] * 2).to_frame(
        False, ["home_district", "work_district"]
    )
    od = od.assign(commuters=10)
    od.loc[1:larger, "commuters"] = 30
    page = tab.write(dataclasses.replace(town, od=od)).open("maps/flows.html")
    assert page.locator(".flow").count() == larger
    assert ("The 7 largest are drawn" if larger else "are all equal") in tab.text("body")


def test_centres_at_one_place_are_named_and_told_apart(tab, rivertown):
    page = tab.write(rivertown()).open("maps/centres.html", whole=True)
    assert tab.hover("centres", 120.055, 30.25).startswith("Harbour Employment centre People 400")
    assert tab.hover("centres", 120.045, 30.25).startswith("Harbour Residential centre People 300")
    assert sorted(page.locator(".zone-name").all_text_contents()) == [
        "Harbour",
        "Harbour",
        "Orchard",
    ]
    page.get_by_role("button", name="Employment").click()
    assert page.locator(".centre").count() == 1


def test_three_thousand_zones_can_be_pointed_at(tab, rivertown):
    tab.write(with_squares(rivertown(), 60, 50)).open("report.html", whole=True)
    assert tab.hover("ratio", 120.305, 30.255).startswith("Zone 1530 Ratio, everyone 1.60")


@pytest.fixture
def tile_server():
    picture = io.BytesIO()
    Image.new("RGB", (256, 256), "#f2efe9").save(picture, "png")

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
    credit = "<!--<img src=x onerror=alert(3)>"
    tiles = Tiles(url=tile_server + "/{z}/{x}/{y}.png", attribution=credit, datum=datum)
    page = tab.write(rivertown(), tiles).open("maps/centres.html")
    [lon], [lat] = from_wgs84(np.array([120.05]), np.array([30.25]), datum)
    page.evaluate("void commute.maps.centres.map.setView([30.25, 120.05], 14, { animate: false })")
    x = (lon + 180) / 360 * 2**14
    y = (1 - math.asinh(math.tan(math.radians(lat))) / math.pi) / 2 * 2**14
    tile = page.locator(f"img.leaflet-tile-loaded[src$='/14/{int(x)}/{int(y)}.png']").bounding_box()
    mark = page.locator(".centre").first.bounding_box()  # the right half of a disc
    assert mark["x"] == pytest.approx(tile["x"] + 256 * (x % 1), abs=3)
    assert mark["y"] + mark["height"] / 2 == pytest.approx(tile["y"] + 256 * (y % 1), abs=2)
    assert credit in page.locator(".leaflet-control-attribution").inner_text()
    assert all(url.startswith(tile_server) for url in tab.requests)


def test_over_tiles_the_colours_are_the_legends(tab, rivertown, tile_server):
    tab.write(rivertown(), Tiles(url=tile_server + "/{z}/{x}/{y}.png"))
    for name, lon, colour in (
        ("ratio", 120.05, scales.RATIO_COLOURS[4]),
        ("home_heat", 120.045, scales.DENSITY_COLOURS[8]),
    ):
        page = tab.open(f"maps/{name}.html", whole=True)
        if name == "home_heat":
            page.get_by_role("button", name="Grid").click()
        page.wait_for_function(
            """document.querySelector(".leaflet-tile") &&
            [...document.querySelectorAll(".leaflet-tile")].every((t) => t.style.opacity === "1")"""
        )
        assert rgb(tab.colour_at(name, lon, 30.242)) == pytest.approx(rgb(colour), abs=3)


@pytest.mark.parametrize("path", ["{z}/{x}/{y}.png?tk={key}", "{Z}/{X}/{Y}.png", "{z}/{x}.png"])
def test_an_address_that_would_blank_the_maps_is_refused(path):
    config = {
        "timezone": "UTC",
        "anchors": "a.csv",
        "tiles": {"url": f"https://example.org/{path}"},
    }
    with pytest.raises(InputError, match=r"tiles\.url.*in small letters") as refusal:
        load_config(config)
    assert "example.org" not in str(refusal.value)
