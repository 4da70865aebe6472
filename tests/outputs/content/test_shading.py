import numpy as np
import pytest

from commute.outputs.content import shading
from commute.outputs.content.story import Story


def legend_texts(published, name):
    story = Story(published)
    shaded = shading.shading(story, story.districts, name)
    return [shaded.legend.keys[number].text for number in shaded.classes]


def test_ratio_classes_break_at_the_studys_own_limits(rivertown, with_columns):
    town = with_columns(
        rivertown(balance=[0.9, 1.1]),
        ratio=[0.6, 0.9, 1.2, 1.4],
        balance=["housing_rich", "balanced", "job_rich", "job_rich"],
    )
    starts = [text.split(":")[0] for text in legend_texts(town, "ratio")]
    assert starts == ["Under 0.675", "0.9–1.1", "1.1–1.375", "Over 1.375"]


def test_the_commuting_zone_has_the_planners_bands(rivertown, with_columns):
    town = with_columns(rivertown(), core_share=[0.2996, 0.1, 0.044, None])
    assert legend_texts(town, "core_share") == [
        "30% or more",
        "10%–30%",
        "Under 5%",
        "Too few people",
    ]


def test_figures_that_read_alike_have_one_colour_on_every_map(metropolis):
    story = Story(metropolis("zh"))
    wards = story.levels[1]
    names = [c.column.name for own in shading.mapped_columns(wards).values() for c in own]
    assert len(names) > 25
    for name in names:
        shaded = shading.shading(story, wards, name)
        known = shaded.figures.known
        pairs = set(zip(np.array(shaded.figures.texts)[known], shaded.classes[known], strict=True))
        assert len(pairs) == len(dict(pairs)), name


def test_a_catchment_holds_the_districts_where_its_workers_live(metropolis):
    found = shading.Catchments(Story(metropolis()))
    assert [place.name for place in found.places[:2]] == ["Docks", "Farms"]
    docks = found.flows.table.query("place == 0 and side == 0 and level == 0")
    # 500 from each district, and some 95 neighbours who work near home.
    assert docks["zone"].tolist() == [0, 1, 2, 3]
    assert docks["share"].tolist() == pytest.approx([0.28, 0.24, 0.24, 0.24], abs=0.03)
    assert len(found.outlines) == len(found.places) > 2
