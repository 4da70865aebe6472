"""Every page of a study, as text."""

from typing import Any

import folium

from commute.config.model import Tiles
from commute.outputs.content import accounts, charts, tables
from commute.outputs.content.chapters import chapters
from commute.outputs.content.findings import findings, headlines
from commute.outputs.content.story import FEW_ZONES, Story
from commute.outputs.html.folium_map import folium_map
from commute.outputs.html.markup import TEMPLATES
from commute.outputs.html.views import Atlas, View
from commute.outputs.names import MAPS, REPORT
from commute.privacy.published import Published

FIRST_ROWS = 25  # of a table of many zones, until the reader searches or asks for more


def render_pages(published: Published, tiles: Tiles | None = None) -> dict[str, str]:
    """Give the HTML of each page, by its path in the output folder."""
    story = Story(published)
    atlas = Atlas(story, tiles)
    views = atlas.views()
    maps = _folium_maps(story, atlas, views)
    return {
        REPORT: _report(story, atlas, views),
        **{f"maps/{name}.html": each.get_root().render() for name, each in maps.items()},
    }


def make_maps(published: Published, tiles: Tiles | None = None) -> dict[str, folium.Map]:
    """Give each map as a folium map, to show in a notebook, add to or save."""
    story = Story(published)
    atlas = Atlas(story, tiles)
    return _folium_maps(story, atlas, atlas.views())


def notebook_html(published: Published, tiles: Tiles | None = None) -> str:
    """Give the table and the maps of a study, for a notebook's output cell."""
    story = Story(published)
    atlas = Atlas(story, tiles)
    return TEMPLATES.get_template("notebook.html").render(
        shared(story, atlas, atlas.views()), table=tables.zone_tables(story, story.districts)[0]
    )


def _folium_maps(story: Story, atlas: Atlas, views: list[View]) -> dict[str, folium.Map]:
    named = {view.name: view for view in views}
    return {name: folium_map(story, atlas.base(named[name].uses), named[name]) for name in MAPS}


def shared(story: Story, atlas: Atlas, views: list[View]) -> dict[str, Any]:
    """Give what every template with maps and tables needs."""
    return {
        "story": story,
        "say": story.say,
        "base": atlas.base(use for view in views for use in view.uses),
        "views": [view for view in views if view.data["kind"] != "empty"],
        "empty_views": [view for view in views if view.data["kind"] == "empty"],
        "first_rows": lambda table: table.rows[
            : FIRST_ROWS if len(table.rows) > FEW_ZONES else None
        ],
        "closing_notes": tables.closing_notes(story),
    }


def _report(story: Story, atlas: Atlas, views: list[View]) -> str:
    found = findings(story)
    return TEMPLATES.get_template("report.html").render(
        shared(story, atlas, views),
        paper_views=atlas.for_paper(),
        key_indicators=tables.key_indicators(story),
        all_indicators=tables.all_indicators(story),
        headlines=headlines(found),
        chapters=chapters(story, found),
        zone_tables=[tables.zone_tables(story, zoning) for zoning in story.zonings],
        record_charts=charts.records(story),
        ledgers=accounts.ledgers(story),
        method=accounts.method(story),
        settings=accounts.settings(story),
    )
