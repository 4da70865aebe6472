from commute.outputs.content import tables
from commute.outputs.content.story import Story


def columns_by_subject(story, zoning):
    found = tables.zone_tables(story, zoning)
    return {table.name: [each.column.name for each in table.columns] for table in found}


def test_the_direct_count_is_not_shown(rivertown):
    story = Story(rivertown())
    listed = columns_by_subject(story, story.districts)
    assert list(listed) == ["balance", "exchange", "distance"]
    assert not any("ratio_direct" in names for names in listed.values())


def test_with_weights_only_the_last_table_counts_people_in_the_data(metropolis):
    story = Story(metropolis())
    listed = columns_by_subject(story, story.districts)
    assert list(listed) == ["balance", "exchange", "time", "distance", "rail", "sample"]
    assert all(name.startswith("expanded_") for name in listed["balance"])
    assert {"home_users", "ratio"} <= set(listed["sample"])
    assert listed["exchange"][0] == "expanded_internal_commuters"


def test_a_further_level_names_each_zones_district(metropolis):
    story = Story(metropolis())
    table = tables.zone_tables(story, story.levels[1])[0]
    parents = dict(zip(table.names, table.columns[0].texts, strict=True))
    assert (parents["Zone 1"], parents["Zone 16"]) == ("Harbour", "Hills")


def test_the_key_indicators_are_those_of_the_yearly_report(metropolis):
    story = Story(metropolis())
    figures = {each.heading: each for each in tables.key_indicators(story)}
    assert story.scopes == ["Whole study", "Core"]
    assert {"Mean time", "Rail coverage", "Commuting radius"} < figures.keys()
    assert abs(figures["Commuters"].values[0] - 4000 * 500) <= 5 * 500
