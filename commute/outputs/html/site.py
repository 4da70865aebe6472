"""Every page of a study, as text."""

from typing import Any

import folium

from commute.config.model import Tiles
from commute.outputs.html import accounts, charts, headlines, tables
from commute.outputs.html.folium_map import folium_map
from commute.outputs.html.markup import TEMPLATES
from commute.outputs.html.story import Story
from commute.outputs.html.views import Atlas, View
from commute.outputs.names import REPORT
from commute.privacy.published import Published


def render_pages(published: Published, tiles: Tiles | None = None) -> dict[str, str]:
    """Give the HTML of each page, by its path in the output folder."""
    story = Story(published)
    atlas = Atlas(story, tiles)
    views = atlas.views()
    pages = {REPORT: _report(story, atlas.base, atlas.with_whole_area(views))}
    for view in views:
        pages[f"maps/{view.name}.html"] = folium_map(story, atlas.base, view).get_root().render()
    return pages


def make_maps(published: Published, tiles: Tiles | None = None) -> dict[str, folium.Map]:
    """Give each map as a folium map, to show in a notebook, add to or save."""
    story = Story(published)
    atlas = Atlas(story, tiles)
    return {view.name: folium_map(story, atlas.base, view) for view in atlas.views()}


def notebook_html(published: Published, tiles: Tiles | None = None) -> str:
    """Give the table and the maps of a study, for a notebook's output cell."""
    story = Story(published)
    atlas = Atlas(story, tiles)
    return TEMPLATES.get_template("notebook.html").render(
        story=story, say=story.say, table=tables.ratios(story), base=atlas.base, views=atlas.views()
    )


def _report(story: Story, base: dict[str, Any], views: list[View]) -> str:
    return TEMPLATES.get_template("report.html").render(
        story=story,
        say=story.say,
        tiles=headlines.key_figures(story),
        findings=headlines.findings(story),
        tables=tables.all_tables(story),
        base=base,
        views=views,
        charts=charts.all_charts(story),
        ledgers=accounts.ledgers(story),
        method=accounts.method(story),
        settings=accounts.settings(story),
    )
