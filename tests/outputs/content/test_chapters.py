import dataclasses

import pandas as pd
import pytest

from commute.outputs.content import charts
from commute.outputs.content.chapters import chapters
from commute.outputs.content.story import Story


def by_name(published):
    parts = [part for c in chapters(Story(published), []) for part in (*c.charts, *c.tables)]
    return {part.name: part for part in parts}


def test_long_commutes_gather_furthest_from_the_jobs(metropolis):
    table = by_name(metropolis())["long_commutes"]
    assert len(table.rows) == 10
    assert {table.columns[0].texts[row] for row in table.rows} == {"Hills"}


def test_rankings_name_the_areas_centres_and_planned_lines(metropolis):
    parts = by_name(metropolis())
    firsts = {
        name: parts[name].names[parts[name].rows[0]] for name in ("areas", "centres", "lines")
    }
    assert (firsts["areas"], firsts["lines"]) == ("Docks", "Blue")
    assert firsts["centres"].startswith("Harbour")
    assert sum(bar.value for bar in parts["times"].bars) == pytest.approx(100, abs=2)


def test_departures_run_from_the_first_quarter_hour_shown_to_the_last(rivertown):
    table = pd.DataFrame({"from_min": range(0, 1440, 15), "commuters": 0.0})
    table.loc[28:31, "commuters"] = [100, float("nan"), 300, 100]
    table = table.assign(to_min=table["from_min"] + 15, share=table["commuters"] / 500)
    [chart] = charts.departures(Story(dataclasses.replace(rivertown(), departures=table)))
    assert [(bar.tick, bar.value) for bar in chart.bars] == [
        ("07:00", 20),
        ("", 0),
        ("", 60),
        ("", 20),
    ]
    assert chart.bars[2].tip == "07:30–07:45 · 60% · 300"
    assert "too few people has no bar" in chart.note
