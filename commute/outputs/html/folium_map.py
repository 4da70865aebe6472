"""Put a view on a folium map that needs no network."""

from typing import Any

import folium

from commute.outputs.content.story import Story
from commute.outputs.html.markup import TEMPLATES, as_script
from commute.outputs.html.views import View


class _Verbatim(folium.Element):
    """Finished markup. folium would read it as a template: slow, and unsafe for users' text."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self._markup = markup

    def render(self, **_: Any) -> str:
        return self._markup


class _Drawing(folium.Element):
    """The legend below a map, and the call that draws on it."""

    def __init__(self, legend: str, script: str) -> None:
        super().__init__()
        self._legend, self._script = legend, script

    def render(self, **_: Any) -> str:
        page: Any = self.get_root()
        page.html.add_child(_Verbatim(self._legend), name="legend")
        page.script.add_child(_Verbatim(self._script), name="drawing")
        return ""


def folium_map(story: Story, base: dict[str, Any], view: View) -> folium.Map:
    """Make the page of one map: its title, the map and its legend."""
    parts: Any = TEMPLATES.get_template("map_parts.html").module
    leaflet = folium.Map(tiles=None, font_size="13px", zoom_control=False, track_resize=False)
    # A fixed name makes the same study give the same bytes.
    leaflet._id = view.name
    leaflet.default_js, leaflet.default_css, leaflet.glyphicons_css = [], [], ""
    script = f"commute.draw({leaflet.get_name()}, {as_script(base)}, {as_script(view.data)});"
    leaflet.add_child(_Drawing(parts.footing(story, view), script))
    page: Any = leaflet.get_root()
    page.header.add_child(_Verbatim(parts.page_head(story, view)), name="libraries")
    page.html.add_child(_Verbatim(parts.heading(story, view, "h1")), name="heading")
    return leaflet
