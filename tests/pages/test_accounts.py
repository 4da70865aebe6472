from commute.pages import accounts
from commute.pages.story import Story


def test_records_are_accounted_for_by_reason(town):
    records, _ = accounts.ledgers(Story(town()))
    assert [line[:3] for line in records.lines] == [
        ("Read", "90,000", "100%"),
        ("Duplicate", "18,000", "20%"),
        ("Used", "72,000", "80%"),
    ]


def test_a_small_number_of_people_is_shown_only_as_under_the_limit(town):
    def devices(min_count):
        _, people = accounts.ledgers(Story(town(privacy={"min_count": min_count})))
        return next(line[1:3] for line in people.lines if "devices" in line.name)

    assert (devices(10), devices(7)) == (("<10", ""), ("7", "0.4%"))


def test_the_method_is_the_one_that_was_used(town):
    method = dict(accounts.method(Story(town(method="paper", privacy={"min_count": 1}))))
    assert "for reproduction" in method["Clusters and districts"]
    assert "may describe a single person" in method["Privacy"]


def test_settings_stand_under_their_config_keys(town):
    settings = dict(accounts.settings(Story(town(windows={"work": "10:00-18:00"}))))
    assert (settings["windows.work"], settings["balance"]) == ("10:00-18:00", "0.8, 1.2")
    assert "census" not in settings
