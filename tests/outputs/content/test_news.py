import re
from dataclasses import replace

import numpy as np
import pytest

from commute.comparison.changes import find_changes, shared_zones
from commute.comparison.compare import Comparison
from commute.errors import Doubt, Gravity
from commute.outputs.content import news
from commute.outputs.content.changes import ChangeStory


@pytest.fixture
def story_of(rivertown, with_columns):
    """Compare Rivertown with a year in which Midtown's ratio, 1.18 ± 0.08, is another."""

    def story(ratio, unlike=(), doubts=()):
        before = rivertown()
        columns = {
            f"ratio{end}": before.districts[f"ratio{end}"].mask(np.arange(4) == 1, ratio + step)
            for end, step in (("", 0), ("_low", -0.08), ("_high", 0.08))
        }
        after = replace(with_columns(before, **columns), doubts=[*before.doubts, *doubts])
        zones = shared_zones(before, after)
        changes = find_changes(before, after, zones)
        return ChangeStory(Comparison(changes, zones, list(unlike), before, after))

    return story


@pytest.mark.parametrize(("ratio", "marked"), [(1.22, 0), (1.31, 1)])
def test_a_new_flag_or_a_mark_that_may_be_chance_is_no_news(story_of, ratio, marked):
    story = story_of(ratio)
    found = news.news(story)
    assert news.main_news(found) == []
    assert [each.claim for each in found] == [
        "Districts: none has clearly moved between housing-rich, balanced and job-rich."
    ]
    assert "differs in 1 of 3" in found[0].support
    assert news.verdict(story).claim == "No change stands out from chance."
    assert f"excludes zero for {marked} of the 6 figures" in news.verdict(story).support


def test_a_clear_change_is_told_with_its_interval(story_of):
    told, flag = news.news(story_of(1.68))
    assert told == (
        "balance",
        "The job-housing ratio rose in Midtown.",
        "In Midtown it went from 1.18 to 1.68, a change of +0.50 (95% interval +0.39 to +0.61).",
        True,
    )
    assert "Midtown (Balanced → Job-rich)" in flag.claim


def test_unlike_studies_have_no_headline_and_every_doubt_says_whose_it_is(story_of):
    own = Doubt("as_written", Gravity.NOTE, {"text": "Odd."})
    story = story_of(1.68, [Doubt("unlike_sources", Gravity.GRAVE)], [own])
    assert news.main_news(news.news(story)) == []
    assert "too unlike" in news.verdict(story).claim
    assert [doubt.cause.split(":")[0] for doubt in story.caveats] == [
        "The two studies come from different kinds of input.",
        "Both studies",
        "The study after",
    ]


def test_a_doubt_that_differs_only_in_its_figures_gives_its_advice_once(rivertown):
    old, new = (
        replace(rivertown(), doubts=[Doubt("not_in_both", values={"names": name})]) for name in "AB"
    )
    zones = shared_zones(old, new)
    [doubt] = ChangeStory(Comparison(find_changes(old, new, zones), zones, [], old, new)).caveats
    assert re.fullmatch(r"The study before: .* A\. The study after: .* B\.", doubt.cause)
    assert doubt.effect == "The other figures can be used."
