import string

import pandas as pd

from commute.people.table import Status
from commute.wording.words import Words, sections_of

NOUNS = {"zone", "zones", "Zone"}


def placeholders(language):
    lines = pd.json_normalize(sections_of(language)).iloc[0]
    return {
        key: {part[1] for part in string.Formatter().parse(line) if part[1]} - NOUNS
        for key, line in lines.items()
    }


def test_both_languages_say_the_same_things_with_the_same_figures():
    assert placeholders("zh") == placeholders("en")


def test_every_status_has_a_name():
    assert {f"status.{status}" for status in Status} <= placeholders("en").keys()


def test_a_grid_has_squares_and_not_districts():
    assert Words("en", is_grid=True)("map_title.flows") == "Commuting between grid squares"


def test_a_long_list_is_cut_short():
    assert Words("en", is_grid=False).listed(list("abcde"), most=2) == "a, b and 3 more"
