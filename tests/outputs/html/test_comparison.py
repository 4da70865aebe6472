from dataclasses import replace
from pathlib import Path

import commute
from commute.outputs.content.changes import VERDICTS

HARBOUR, MIDTOWN = (120.06, 30.21), (120.16, 30.21)


def test_the_map_of_change_follows_the_choice_of_indicator_and_level(tab, metropolis):
    before = metropolis()
    longer = before.districts.filter(like="resident_mean_min").add([9, 0, 0, 0], axis=0)
    after = replace(before, districts=before.districts.assign(**longer))
    commute.compare(*(commute.Study(each, Path("none")) for each in (before, after))).write(
        tab.folder
    )
    page = tab.open("report.html", whole=True)
    assert "The mean commute time among residents rose in Harbour." in tab.text("#summary")
    assert tab.colour_at("changes", *HARBOUR) == VERDICTS["rose"][1]
    assert tab.colour_at("changes", *MIDTOWN) == VERDICTS["unsure"][1]
    tip, old = tab.hover("changes", *HARBOUR), before.districts["resident_mean_min"][0]
    assert "▲ +9.0 min" in tip
    assert f"Before {old:.1f} min After {old + 9:.1f} min Verdict Clearly rose" in tip

    page.select_option("select[data-choice=indicator]", "expanded_ratio")
    assert "Verdict No change shown" in tab.hover("changes", 120.061, 30.21)
    page.select_option("select[data-choice=level]", label="wards")
    assert tab.hover("changes", *HARBOUR).startswith("Zone 3 ")

    page.click("#tables [data-choice=subject] [value=time]")
    page.click("#table-0-time thead th:nth-child(2) button")
    assert tab.text("#table-0-time tbody tr:first-child").startswith("Harbour ▲ +9.0 +")
    assert tab.requests == []
