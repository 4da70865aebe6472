"""A small published town, made by hand, and a real browser to open its pages in."""

import os
import shutil

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from playwright.sync_api import sync_playwright

from commute.config.model import Config
from commute.errors import Doubt
from commute.outputs.html.site import render_pages
from commute.privacy.published import Published

NAN = np.nan
# Four squares of 0.1 degrees in a row, from 120.0 E and 30.2 N. The last one is hidden.
DISTRICTS = {
    "home_users": [400, 500, 600, NAN],
    "work_users": [640, 590, 270, NAN],
    "ratio": [1.6, 1.18, 0.45, NAN],
    "balance": ["job_rich", "balanced", "housing_rich", "too_few"],
    "ratio_direct": [1.6, 1.18, 0.45, NAN],
    "resident_commuters": [300, 300, 450, NAN],
    "commuter_jobs": [540, 390, 120, NAN],
    "commuter_ratio": [1.8, 1.3, 120 / 450, NAN],
    "commuter_balance": ["job_rich", "job_rich", "housing_rich", "too_few"],
    "ratio_low": [1.5, 1.1, 0.4, NAN],
    "ratio_high": [1.7, 1.26, 0.5, NAN],
    "commuter_ratio_low": [1.65, 1.21, 0.2, NAN],
    "commuter_ratio_high": [1.95, 1.39, 0.33, NAN],
    "internal_commuters": [200, 120, 120, NAN],
    "inflow": [340, 270, 0, NAN],
    "outflow": [100, 180, 330, NAN],
    "resident_self_containment": [200 / 300, 120 / 300, 120 / 450, NAN],
    "job_self_containment": [200 / 540, 120 / 390, 1, NAN],
    **{
        f"{side}_{measure}": values
        for side in ("resident", "job")
        for measure, values in {
            "mean_km": [4.2, 6.1, 11.3, NAN],
            "median_km": [3.1, 5.0, 9.9, NAN],
            "share_within_5km": [0.7, 0.5, 0.25, NAN],
        }.items()
    },
}
RECORDS = {
    "records": {"read": 90_000, "used": 72_000, "dropped": {"duplicate": 18_000, "bad_time": 0}},
    "windows": {"work": 24_000, "sleep": 21_000},
    "period": {"from": "2018-03-02", "to": "2018-03-03", "days": 2, "working_days": 1},
    "quality": {
        "days": [
            {"date": "2018-03-02", "working": True, "records": 48_000, "people": 1500},
            {"date": "2018-03-03", "working": False, "records": 24_000, "people": 1400},
        ],
        "records_by_hour": [3000] * 24,
        "median_gap_min": 55.0,
    },
}


def _grid(layers):
    """A cell of 8 km with 0.5 people per km², under one of 2 km that fills up hour by hour."""
    rows = []
    for layer in layers:
        people = 40 * (int(layer) + 1) if layer.isdigit() else 480
        rows.append((layer, people, 2000, people / 4, shapely.box(120.04, 30.24, 120.06, 30.26)))
        rows.append((layer, 32, 8000, 0.5, shapely.box(120.02, 30.22, 120.10, 30.30)))
    columns = ["layer", "people", "size_m", "per_km2", "geometry"]
    return gpd.GeoDataFrame(pd.DataFrame(rows, columns=columns), crs=4326)


def _summary(with_records, settings):
    source = {"records" if with_records else "anchors": "input.csv"}
    defaults = {"title": "Rivertown", "timezone": "Asia/Shanghai", "districts": "zones.geojson"}
    config = Config.model_validate(defaults | source | settings)
    return {
        **{key: getattr(config, key) for key in ("title", "simulated", "language", "method")},
        "version": "1.0",
        "crs": "EPSG:32651",
        "settings": config.model_dump(mode="json", by_alias=True),
        **(RECORDS if with_records else {}),
        "people": {
            "seen": 2000,
            "counted": 1500,
            "excluded": {"visitor": 493, "stationary_device": 7, "too_little_data": 0},
            "outside": {"home": 0, "work": 0},
            "status": {"commuter": 1050, "no_workplace": 450, "visitor": 493},
        },
        "city": {
            "commuters": 1050,
            "mean_commute_km": 8.0,
            "median_commute_km": 6.5,
            "share_within_5km": 0.4,
            "min_commute_km": 6.0,
            "excess_commuting": 0.25,
            "resident_self_containment": 440 / 1050,
        },
        "clustering": {},
        "privacy": {
            "min_count": config.privacy.min_count,
            "hidden_share": 0.01,
            "pooled_share": 0.23,
        },
    }


def _rivertown(names=("Harbour", "Midtown", "Orchard", "Hills"), with_records=True, **settings):
    keys = ["a", "b", "c", "d"]
    squares = [shapely.box(120 + i / 10, 30.2, 120.1 + i / 10, 30.3) for i in range(4)]
    hours = ["peak", *(f"{hour:02}" for hour in range(24))] if with_records else []
    flows = [("a", "a", 200), ("b", "a", 180), ("c", "b", 170), ("c", "a", 160), ("a", "b", 100)]
    od = pd.DataFrame([*flows, ("other", "other", 240), ("d", "a", NAN)])
    centres = {"kind": ["residential", "employment"], "people": [100, 400], "district": ["c", "a"]}
    return Published(
        districts=pd.DataFrame({"district": keys, **DISTRICTS}).convert_dtypes(),
        zones=gpd.GeoDataFrame({"district": keys, "label": names}, geometry=squares, crs=4326),
        od=od.set_axis(["home_district", "work_district", "commuters"], axis=1).assign(mean_km=9.6),
        centres=gpd.GeoDataFrame(
            {**centres, "radius_m": 1500.0},
            geometry=shapely.points([120.25, 120.05], [30.25, 30.25]),
            crs=4326,
        ),
        distance_bands=pd.DataFrame(
            {"from_km": [0, 5, 10], "to_km": [5, 10, NAN], "commuters": [420, 525, 105]}
        ),
        grid=_grid(["home", "work", *hours]),
        summary=_summary(with_records, settings),
        doubts=[Doubt("missing_days", values={"names": "2024-03-05"})],
    )


@pytest.fixture(scope="session")
def rivertown():
    """Make the published town. Keyword arguments are config keys."""
    return _rivertown


@pytest.fixture(scope="session")
def browser():
    executable = shutil.which("chromium")
    assert executable, "the page tests need chromium on PATH"
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=executable, args=flags, chromium_sandbox=not is_root
        )
        yield chromium
        chromium.close()


class Tab:
    """A browser tab that notes every error, and every request that is not for the page itself."""

    def __init__(self, page, folder):
        self.page, self.folder = page, folder
        self.errors, self.requests = [], []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda note: note.type == "error" and self.errors.append(note.text))
        page.on("dialog", lambda dialog: (self.errors.append("a dialog opened"), dialog.dismiss()))
        page.on("request", lambda r: r.is_navigation_request() or self.requests.append(r.url))

    def write(self, published, tiles=None):
        (self.folder / "maps").mkdir(exist_ok=True)
        for path, html in render_pages(published, tiles).items():
            (self.folder / path).write_text(html, encoding="utf-8")
        return self

    def open(self, path, whole=False):
        """Open a page, and with `whole` show the whole area on its first map."""
        self.page.goto((self.folder / path).as_uri())
        if whole:
            self.page.locator("button[value=whole]").first.click()
        return self.page

    def pixel(self, name, lon, lat):
        """Give where a position of a map lies in the window."""
        return self.page.evaluate(
            """([name, lon, lat]) => {
                const { map } = commute.maps[name];
                map.getContainer().scrollIntoView({ block: "nearest" });
                const { left, top } = map.getContainer().getBoundingClientRect();
                const { x, y } = map.latLngToContainerPoint([lat, lon]);
                if (!map.getBounds().contains([lat, lon])) throw Error("out of view");
                return [left + x, top + y];
            }""",
            [name, lon, lat],
        )

    def hover(self, name, lon, lat):
        """Point at a position of a map, and read the tooltip."""
        self.page.mouse.move(*self.pixel(name, lon, lat), steps=2)
        return " ".join(self.page.locator(".map-tip:visible").inner_text().split())


@pytest.fixture
def tab(browser, tmp_path):
    page = browser.new_page(viewport={"width": 1000, "height": 700})
    page.set_default_timeout(120_000)
    opened = Tab(page, tmp_path)
    yield opened
    page.close()
    assert opened.errors == []
