"""Real browsers to open the pages in. Every test that takes `tab` runs in both."""

import io
import os
import subprocess

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from commute.outputs.html.site import render_pages

WINDOW = {"width": 1000, "height": 700}


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def chromium(playwright, program):
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    browser = playwright.chromium.launch(
        executable_path=program("chromium"), args=flags, chromium_sandbox=not is_root
    )
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def firefox(playwright, program):
    browser = playwright.firefox.launch(
        channel="moz-firefox", executable_path=program("firefox-esr")
    )
    yield browser
    browser.close()


class Tab:
    """A browser tab that notes every error, and every request that is not for the page itself."""

    def __init__(self, page, folder):
        self.page, self.folder = page, folder
        self.errors, self.requests = [], []
        page.set_default_timeout(120_000)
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
                return [left + x, top + y].map(Math.round);
            }""",
            [name, lon, lat],
        )

    def hover(self, name, lon, lat):
        """Point at a position of a map, and read the tooltip."""
        self.page.mouse.move(*self.pixel(name, lon, lat), steps=2)
        return self.text(".map-tip:visible")

    def text(self, selector):
        return " ".join(self.page.locator(selector).inner_text().split())

    def show(self, name):
        """Choose one of the report's maps, and give its figure."""
        self.page.locator(f"[data-choice=view] [value={name}]").click()
        self.page.wait_for_function(f"commute.maps.{name}")
        self.settle()
        return self.page.locator(f"#{name}")

    def settle(self):
        self.page.evaluate(
            "new Promise((done) => requestAnimationFrame(() => setTimeout(done, 30)))"
        )

    def colour_at(self, name, lon, lat):
        x, y = self.pixel(name, lon, lat)
        self.settle()
        shot = Image.open(io.BytesIO(self.page.screenshot()))
        return "#{:02x}{:02x}{:02x}".format(*shot.getpixel((x, y)))

    def printed(self):
        """Print the page, and give the text of the PDF."""
        self.page.pdf(path=self.folder / "printed.pdf", prefer_css_page_size=True)
        command = ["pdftotext", "-layout", self.folder / "printed.pdf", "-"]
        return " ".join(subprocess.check_output(command, encoding="utf-8").split())


def _opened(browser, folder, **options):
    page = browser.new_page(viewport=WINDOW, **options)
    tab = Tab(page, folder)
    yield tab
    page.close()
    assert tab.errors == []


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def tab(browser, tmp_path):
    yield from _opened(browser, tmp_path)


@pytest.fixture
def chromium_tab(chromium, tmp_path):
    """For what does not depend on the browser, or what Playwright can do in Chromium alone."""
    yield from _opened(chromium, tmp_path)


@pytest.fixture
def unscripted_tab(chromium, tmp_path):
    yield from _opened(chromium, tmp_path, java_script_enabled=False)
