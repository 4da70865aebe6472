"""The report of a comparison: a study's page, with changes in its map and its tables."""

from functools import cached_property
from typing import Any

from commute.comparison.compare import Comparison
from commute.outputs.content import news
from commute.outputs.content.changes import ChangeStory, change_shading
from commute.outputs.html.markup import TEMPLATES
from commute.outputs.html.site import shared
from commute.outputs.html.views import Atlas, Choice, View, pack_level


def render_comparison(comparison: Comparison) -> str:
    """Give the HTML of the report."""
    story = ChangeStory(comparison)
    atlas, found = _ChangeAtlas(story), news.news(story)
    city = next(iter(story.of_scopes.values()))
    return TEMPLATES.get_template("comparison.html").render(
        shared(story, atlas, atlas.views()),
        paper_views=[],
        verdict=news.verdict(story),
        key_changes=[city[name] for name in city.key_indicators()],
        with_unit=news.with_unit,
        headlines=news.main_news(found),
        chapters=[c for c in news.change_chapters(story, found) if c.findings or c.tables],
        zone_tables=[news.change_tables(story, zoning) for zoning in story.zonings],
        scope_tables=news.scope_tables(story),
    )


class _ChangeAtlas(Atlas):
    def __init__(self, story: ChangeStory) -> None:
        super().__init__(story, None)
        self._changes, first = story.of_zonings, story.of_zonings[story.districts]
        self._opening = max(
            (name for own in first.subjects.values() for name in own),
            key=lambda name: len(first[name].clear_rows()),
            default="ratio",
        )

    def views(self) -> list[View]:
        """Give the one map, which opens on the indicator with most clear changes in districts."""
        options: dict[str, dict[str, str]] = {}
        for changes in self._changes.values():
            for subject, own in changes.subjects.items():
                listed = options.setdefault(self._say(f"subject.{subject}"), {})
                listed |= {name: changes[name].change.title for name in own} | listed
        opening = self._opening
        choices = [
            Choice("indicator", options, opening, True),
            self._level_choice([*self._changes]),
        ]
        data = {"kind": "zones", "tips": [opening]}
        extent = "whole" if self._extents.zones is self._extents.whole else "core"
        uses, box = ["levels", "figures"], self._extents.zones
        return [self._view("changes", data, choices, uses, box=box, extent=extent)]

    @cached_property
    def _figures(self) -> list[dict[str, Any]]:
        packed = []
        for zoning, changes in self._changes.items():
            mapped = [self._opening, *changes.judged]
            layers = {name: change_shading(changes[name], zoning.say) for name in mapped}
            tips = {n: [changes[n].before, changes[n].after, changes[n].said] for n in layers}
            columns = [c for name in layers for c in (layers[name].figures, *tips[name])]
            packed.append(level := pack_level(columns, layers))
            for name, own in tips.items():
                level["layers"][name]["tips"] = [each.column.name for each in own]
            for column in level["columns"].values():
                column.pop("flag", None)
        return packed
