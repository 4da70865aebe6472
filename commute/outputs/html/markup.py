"""The templates, scripts and styles that go into pages, and how data joins them safely."""

import json
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from commute.outputs.html.packing import pack

_LEAFLET = ("js_lib_leaflet", "static/js_lib_leaflet/")
_STYLES = ((_LEAFLET[0], _LEAFLET[1] + "leaflet.css"), (__package__, "assets/map.css"))
_SCRIPTS = (
    (_LEAFLET[0], _LEAFLET[1] + "leaflet.js"),
    *(
        (__package__, f"assets/{name}.js")
        for name in ("page", "map", "zones", "shades", "density", "marks")
    ),
)


def _read(package: str, path: str) -> str:
    return files(package).joinpath(path).read_text(encoding="utf-8")


def asset(name: str) -> Markup:
    """Give one of our own scripts or style sheets."""
    return Markup(_read(__package__, f"assets/{name}"))


@cache
def map_libraries() -> Markup:
    """Give all that a page needs to draw maps with no network."""
    styles = "".join(f"<style>{_read(*source)}</style>\n" for source in _STYLES)
    scripts = "".join(f"<script>{_read(*source)}</script>\n" for source in _SCRIPTS)
    return Markup(styles + scripts.replace("//# sourceMappingURL=leaflet.js.map", ""))


def as_script(data: object) -> Markup:
    """Write data as JavaScript that no text inside it can end or escape."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return Markup(text.replace("<", "\\u003c"))


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals.update(asset=asset, map_libraries=map_libraries, as_script=as_script, pack=pack)
