import dataclasses
import re

import pytest

from commute.outputs.content.findings import findings, headlines
from commute.outputs.content.story import Story


def said(published, topic):
    own = [f for f in findings(Story(published)) if f.topic == topic]
    return " ".join(" ".join(f"{f.claim} {f.support}" for f in own).split())


def test_the_findings_name_the_right_districts_with_both_ratios(rivertown):
    balance = said(rivertown(), "balance")
    assert balance.startswith("Jobs gather in Harbour, and homes in Orchard.")
    assert "Harbour has a job-housing ratio of 1.60 (95% interval 1.50–1.70)" in balance
    assert (
        "640 people by day, and has 400 residents. Among commuters alone, its ratio is 1.80"
        in balance
    )
    assert "1 job-rich, 1 balanced, 1 housing-rich, 1 with too few" in balance
    assert "from Midtown to Harbour, with 180 commuters" in said(rivertown(), "flows")


def test_a_district_is_not_named_for_a_flag_that_may_be_luck(rivertown, with_columns):
    town = with_columns(rivertown(), ratio_low=[0.91, 1.1, 0.4, None])
    assert headlines(findings(Story(town)))[0].claim == "Homes gather in Orchard."
    assert "sure of the flag for everyone: Midtown and Harbour." in said(town, "balance")
    assert "flag for commuters alone" not in said(town, "balance")


def test_a_balanced_district_that_most_commuters_leave_is_pointed_out(rivertown, with_columns):
    care = said(with_columns(rivertown(), ratio_high=[1.7, 1.19, 0.5, None]), "balance")
    assert "not for commuters alone: Midtown." in care
    assert "work elsewhere: Midtown." in care


def test_with_no_commuters_no_distance_is_claimed(rivertown):
    published = rivertown()
    published.summary["city"] = {**dict.fromkeys(published.summary["city"]), "commuters": 0}
    assert "Nobody in the data has a regular workplace" in said(published, "flows")
    assert said(published, "distance") == ""


def test_among_many_zones_a_tiny_ones_wild_ratio_does_not_lead(rivertown):
    published = rivertown()
    keys = [f"Zone {number}" for number in range(50)]
    table = published.districts.iloc[[0] * 50].assign(district=keys).reset_index(drop=True)
    table.loc[3, ["home_users", "work_users", "ratio", "ratio_low"]] = [10, 90, 9.0, 5.0]
    table.loc[7, ["home_users", "work_users", "ratio"]] = [1000, 1500, 1.5]
    zones = published.zones.iloc[[0] * 50].assign(district=keys, label=keys).reset_index(drop=True)
    town = dataclasses.replace(published, districts=table, zones=zones)
    assert said(town, "balance").startswith("Jobs gather in Zone 7, ")


def test_weights_decide_which_districts_are_named(rivertown, with_columns):
    town = with_columns(
        rivertown(),
        expanded_home_users=40_000,
        expanded_ratio=[1.0, 1.45, 1.0, None],
        expanded_balance=["balanced", "job_rich", "balanced", "too_few"],
    )
    assert said(town, "balance").startswith(
        "Jobs gather in Midtown. Midtown has a job-housing ratio of 1.45"
    )


def test_the_headlines_of_a_whole_study_say_what_was_built_into_it(metropolis):
    balance, time, core, rail = headlines(findings(Story(metropolis())))
    assert balance.claim.startswith("Jobs gather in Harbour, and homes in ")
    # Half go 1.3 km. The rest go a mean of 15.4 km, at 10 minutes and 2 more for each km.
    assert float(re.findall(r"[\d.]+\d", time.claim)[0]) == pytest.approx(26.7, abs=0.7)
    assert re.search(r"longer for residents of Hills \(.*\) and Orchard", time.support)
    assert core.claim.startswith("Over 30% of the commuters from ")
    assert "Harbour" not in core.claim
    assert "With the planned stations" in rail.support
    assert "Among the areas, workers travel unusually far to Docks." in said(
        metropolis(), "centres"
    )
