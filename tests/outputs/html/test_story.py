import dataclasses

import pytest

from commute.outputs.html.story import Story


def story_with(rivertown, **columns):
    published = rivertown()
    return Story(dataclasses.replace(published, districts=published.districts.assign(**columns)))


@pytest.mark.parametrize(
    ("ratio", "text"),
    [(1.2, "1.20"), (1.204, "1.204"), (0.79996, "0.79996"), (0.803, "0.80"), (1.206, "1.21")],
)
def test_rounding_never_contradicts_the_flag(rivertown, ratio, text):
    assert story_with(rivertown, ratio=ratio).written("ratio")[0] == text


@pytest.mark.parametrize(
    ("low", "high", "unsure"),
    [(0.8, 1.2, False), (0.79, 0.9, True), (1.1, 1.21, True), (1.21, 2, False), (0.5, 0.79, False)],
)
def test_a_flag_is_unsure_when_its_interval_crosses_a_limit(rivertown, low, high, unsure):
    story = story_with(rivertown, ratio_low=low, ratio_high=high)
    assert story.unsure("").tolist() == [unsure, unsure, unsure, False]


def test_flows_leave_out_internal_pooled_and_hidden_ones(rivertown):
    flows = Story(rivertown()).flows[["home", "work", "commuters"]].to_numpy().tolist()
    assert flows == [[1, 0, 180], [2, 1, 170], [2, 0, 160], [0, 1, 100]]
