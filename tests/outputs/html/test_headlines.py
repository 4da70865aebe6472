import dataclasses

from commute.outputs.html.headlines import findings
from commute.outputs.html.story import Story


def test_the_findings_name_the_right_districts_with_both_ratios(rivertown):
    said = dict(findings(Story(rivertown())))
    assert "1 job-rich, 1 housing-rich, 1 balanced, 1 with too few" in said["Balance"]
    assert "commuters alone: 2 job-rich, 1 housing-rich" in said["Balance"]
    jobs, homes = said["Where jobs gather"], said["Where homes gather"]
    assert all(part in jobs for part in ("Harbour", "1.60 people", "1.80 jobs"))
    assert all(part in homes for part in ("Orchard", "0.45 people", "0.27 jobs"))
    assert all(part in said["How far people go"] for part in ("8.0 km", "25%", "of Orchard"))
    assert "from Midtown to Harbour" in said["Flows and centres"]


def test_a_balanced_district_that_most_commuters_leave_is_pointed_out(rivertown):
    care = dict(findings(Story(rivertown())))["Read with care"]
    assert "not for commuters alone: Midtown." in care
    assert "work elsewhere: Midtown." in care
    assert "could change a flag: Midtown." in care


def test_with_no_commuters_no_distance_is_claimed(rivertown):
    published = rivertown()
    published.summary["city"] = {**dict.fromkeys(published.summary["city"]), "commuters": 0}
    said = " ".join(text for _, text in findings(Story(published)))
    assert "Nobody in the data has a regular workplace" in said
    assert "mean commute" not in said


def test_among_many_zones_a_tiny_ones_wild_ratio_does_not_lead(rivertown):
    published = rivertown()
    keys = [f"Zone {number}" for number in range(50)]
    table = published.districts.iloc[[0] * 50].assign(district=keys).reset_index(drop=True)
    table.loc[3, ["home_users", "work_users", "ratio", "ratio_low"]] = [10, 90, 9.0, 5.0]
    table.loc[7, ["home_users", "work_users", "ratio"]] = [1000, 1500, 1.5]
    zones = published.zones.iloc[[0] * 50].assign(district=keys, label=keys).reset_index(drop=True)
    said = dict(findings(Story(dataclasses.replace(published, districts=table, zones=zones))))
    assert "Zone 7 gains most people by day: 1.50" in said["Where jobs gather"]
