import dataclasses

from commute.errors import Doubt, Gravity
from commute.outputs.content.story import Story


def test_flows_leave_out_internal_pooled_and_hidden_ones(rivertown):
    flows = Story(rivertown()).districts.flows.table[["home", "work", "commuters"]]
    assert flows.to_numpy().tolist() == [[1, 0, 180], [2, 1, 170], [2, 0, 160], [0, 1, 100]]


def test_the_gravest_doubt_comes_first(rivertown):
    doubts = [Doubt("beyond_districts", Gravity.NOTE), Doubt("flags_differ", Gravity.GRAVE)]
    first, second = Story(dataclasses.replace(rivertown(), doubts=doubts)).caveats
    assert (first.gravity, second.gravity) == ("grave", "note")
    assert "method: improved" in first.remedy


def test_zones_that_share_a_name_are_told_apart(rivertown):
    names = Story(rivertown(names=["East", "East", "West", "Hills"])).districts.names
    assert names == ["East (a)", "East (b)", "West", "Hills"]
