from commute.outputs.content import accounts
from commute.outputs.content.story import Story


def test_records_are_accounted_for_by_reason(rivertown):
    records, _ = accounts.ledgers(Story(rivertown()))
    assert [line[:3] for line in records.lines] == [
        ("Read", "90,000", "100%"),
        ("Duplicate", "18,000", "20%"),
        ("Used", "72,000", "80%"),
    ]


def test_a_small_number_of_people_is_shown_only_as_under_the_limit(rivertown):
    def devices(min_count):
        _, people = accounts.ledgers(Story(rivertown(privacy={"min_count": min_count})))
        return next(line[1:3] for line in people.lines if "devices" in line.name)

    assert (devices(10), devices(7)) == (("<10", ""), ("7", "0.4%"))


def test_the_method_is_the_one_that_was_used(rivertown):
    method = dict(accounts.method(Story(rivertown(method="paper", privacy={"min_count": 1}))))
    assert "for reproduction" in method["Clusters and districts"]
    assert "may describe a single person" in method["Privacy"]


def test_settings_stand_under_their_config_keys(rivertown):
    settings = dict(accounts.settings(Story(rivertown(windows={"work": "10:00-18:00"}))))
    assert (settings["windows.work"], settings["balance"]) == ("10:00-18:00", "0.8, 1.2")
    assert "census" not in settings
