import string

import pandas as pd

from commute.columns import CITY, EXPANDED, LINE, ZONE, Kind
from commute.people.table import Status
from commute.wording.words import Words, sections_of

NOUNS = {"zone", "zones", "Zone", "Zones"}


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
    assert Words("en", noun="grid")("map_title.flows") == "Commuting between grid squares"


def test_every_figure_that_pages_show_has_a_heading_and_a_definition():
    ends = (Kind.LOW, Kind.HIGH)
    shown = [c for c in (*ZONE, *CITY, *LINE) if c.unit != "text" and c.kind not in ends]
    keys = {column.indicator or column.name.removeprefix(EXPANDED) for column in shown}
    assert keys <= sections_of("en")["column"].keys() & sections_of("en")["definition"].keys()
