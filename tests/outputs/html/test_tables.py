import dataclasses

from commute.outputs.html.story import Story
from commute.outputs.html.tables import all_tables

EXPANDED = {
    "census_residents": 40_000,
    "sampling_rate": 0.01,
    "expanded_home_users": 40_000,
    "expanded_work_users": 44_000,
    "expanded_ratio": 1.1,
    "expanded_balance": "balanced",
    "expanded_resident_commuters": 30_000,
    "expanded_commuter_jobs": 34_000,
    "expanded_commuter_ratio": 34 / 30,
    "expanded_commuter_balance": "balanced",
}


def test_a_ratio_has_its_interval_and_an_unsure_flag_its_mark(rivertown):
    ratios, _ = all_tables(Story(rivertown()))
    assert ratios.rows[1].striptags().startswith("Midtown1.18 1.10–1.26Balanced †1.30 1.21–1.39Job")
    assert any("covers sampling alone" in note for note in ratios.notes)


def test_a_census_adds_expanded_ratios_beside_the_raw_ones(rivertown):
    published = rivertown()
    table = published.districts.assign(**EXPANDED)
    *_, expanded = all_tables(Story(dataclasses.replace(published, districts=table)))
    harbour = expanded.rows[0].striptags()
    assert harbour.startswith("Harbour1.10 1.60Balanced1.13 1.80Balanced40,00044,000")
    assert harbour.endswith("1.00%")
