"""The findings in plain words. A sentence whose figures are hidden is left out.

A zone is named for something only when its whole interval says so.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from commute.outputs.content.extent import middles
from commute.outputs.content.scales import CORE_BREAKS
from commute.outputs.content.sheet import FLAGS, Figures, Sheet
from commute.outputs.content.story import CITY, CORE, Story
from commute.wording.words import count, share

MOST_HEADLINES = 4
# A figure of the city is sure when its interval reaches no further than this to either side.
SURE_SHARE, SURE_PART_OF_MEAN = 0.05, 0.1
_RATIOS = ("", "commuter_")  # the prefix of each ratio's columns: everyone's, then the commuters'


class Finding(NamedTuple):
    """A claim, and the sentences that support it. Only a sure one may head a report."""

    topic: str
    claim: str
    support: str
    is_sure: bool


def findings(story: Story) -> list[Finding]:
    """Give every finding, those that matter most to a director first."""
    makers = (
        _imbalance, _time, _core, _rail, _reach, _distance, _flows, _separation, _tally, _care,
    )  # fmt: skip
    return [finding for make in makers for finding in make(story)]


def headlines(found: list[Finding]) -> list[Finding]:
    """Choose the few sure findings that head a report."""
    return [finding for finding in found if finding.is_sure][:MOST_HEADLINES]


def surely_above(figures: Figures, limit: float, widening: float = 1.5) -> list[int]:
    """List the rows that lie above a limit, the surest first.

    Among many rows a few would pass by luck, so for a claim in words the interval is widened.
    """
    low = figures.values - widening * (figures.values - figures.bounds[0])
    return [row for row in np.argsort(-low, kind="stable").tolist() if low[row] > limit]


def _finding(story: Story, topic: str, said: list[str], *, is_sure: bool = False) -> Finding:
    claim, *support = filter(None, said)
    return Finding(topic, claim, story.say.joined(support), is_sure)


def _is_sure(figures: Figures, row: int = CITY) -> bool:
    low, high = (end[row] for end in figures.bounds)
    is_share = figures.column.unit == "share"
    return bool((high - low) / 2 <= (SURE_SHARE if is_share else SURE_PART_OF_MEAN * high))


def _sentence(sheet: Sheet, key: str, row: int, *columns: str, **values: object) -> str:
    """Say figures `a` and `b`, or nothing if one is hidden. One that is unsure has its interval.

    `full` is the first figure with its interval in any case.
    """
    if not all(sheet[column].known[row] for column in columns):
        return ""
    phrases = {
        name: (sheet.phrase if _is_sure(sheet[column], row) else sheet.with_interval)(column, row)
        for name, column in zip("ab", columns, strict=False)
    }
    full = sheet.with_interval(columns[0], row)
    return sheet.say(f"finding.{key}", full=full, **phrases, **values)


def _names(story: Story, rows: list[int]) -> str:
    zones = story.districts
    return story.say.listed([zones.names[row] for row in rows], most=6 if zones.has_few else 3)


def _with_figures(sheet: Sheet, names: list[str], column: str, rows: list[int]) -> str:
    rows = sorted(rows[:3], key=lambda row: -sheet[column].values[row])
    return sheet.say.listed(
        [
            sheet.say("common.aside", text=names[row], aside=sheet.phrase(column, row))
            for row in rows
        ]
    )


def _flagged(story: Story, flag: str, prefix: str = "") -> NDArray[np.bool_]:
    return np.asarray(np.array(story.districts.sheet[f"{prefix}balance"].flags) == flag)


def _unsure(story: Story, prefix: str = "") -> NDArray[np.bool_]:
    sheet = story.districts.sheet
    return sheet.unsure(sheet.leading(f"{prefix}balance")) & ~_flagged(story, "too_few", prefix)


def _imbalance(story: Story) -> Iterator[Finding]:
    """Among many zones the change in people decides, lest a tiny one's wild ratio lead."""
    zones, sheet = story.districts, story.districts.sheet
    gain = sheet["work_users"].values - sheet["home_users"].values
    lean = sheet["ratio"].values if zones.has_few else gain
    rows = {}
    for flag, sign in (("job_rich", -1), ("housing_rich", 1)):
        sure = _flagged(story, flag) & ~_unsure(story)
        if sure.any():
            rows[flag] = [row for row in np.argsort(sign * lean, kind="stable") if sure[row]]
    if rows:
        names = {flag: _names(story, own) for flag, own in rows.items()}
        said = [story.say(f"finding.{'_and_'.join(rows)}", **names)]
        said += [
            _sentence(sheet, "ratio", own[0], "ratio", name=zones.names[own[0]])
            for own in rows.values()
        ]
        yield _finding(story, "balance", said, is_sure=True)
        for row, *_ in rows.values():
            name = zones.names[row]
            if claim := _sentence(sheet, "by_day", row, "work_users", "home_users", name=name):
                support = _sentence(sheet, "commuter_ratio", row, "commuter_ratio")
                yield _finding(story, "balance", [claim, support])
    elif (_flagged(story, "balanced") & ~_unsure(story)).all():
        said = [story.say("finding.all_balanced"), story.say("note.limits", **story.limits())]
        yield _finding(story, "balance", said, is_sure=True)


def _tally(story: Story) -> Iterator[Finding]:
    said = []
    for prefix in _RATIOS:
        numbers = {flag: _flagged(story, flag, prefix).sum() for flag in (*FLAGS[::-1], "too_few")}
        if numbers["too_few"] == len(story.districts.names):
            said.append(story.say(f"finding.no_{prefix}ratio", **story.limits()))
            break
        parts = [story.say(f"tally.{flag}", n=count(n)) for flag, n in numbers.items() if n]
        said.append(
            story.say(f"finding.{prefix}tally", parts=story.say("common.comma").join(parts))
        )
    yield _finding(story, "balance", said)


def _care(story: Story) -> Iterator[Finding]:
    balanced = _flagged(story, "balanced") & ~_unsure(story)
    tilted = _flagged(story, "job_rich", "commuter_") | _flagged(story, "housing_rich", "commuter_")
    cases = {
        "disagree": balanced & tilted & ~_unsure(story, "commuter_"),
        "exchange": balanced & (story.districts.sheet["resident_self_containment"].bounds[1] < 0.5),
        **{f"{prefix}unsure": _unsure(story, prefix) for prefix in _RATIOS},
    }
    said = [
        story.say(f"finding.{key}", names=_names(story, rows))
        for key, chosen in cases.items()
        if (rows := [row for row in story.districts.busiest_first if chosen[row]])
    ]
    if said:
        yield _finding(story, "balance", [story.say("finding.care"), *said])


def _longer(story: Story, column: str, of_city: str) -> str:
    zones = story.districts
    rows = surely_above(zones.sheet[column], story.city[of_city].values[CITY])
    names = _with_figures(zones.sheet, zones.names, column, rows)
    return story.say("finding.longer", names=names) if rows else ""


def _time(story: Story) -> Iterator[Finding]:
    city = story.city
    if claim := _sentence(city, "time", CITY, "mean_commute_min"):
        over = _sentence(city, "over_an_hour", CITY, "share_over_60min")
        said = [claim, _longer(story, "resident_mean_min", "mean_commute_min"), over]
        yield _finding(story, "time", said, is_sure=_is_sure(city["mean_commute_min"]))
    for key, column in (("leaves", "median_leaves_min"), ("cost", "mean_commute_cost")):
        if claim := _sentence(city, key, CITY, column):
            yield _finding(story, "time", [claim])


def _distance(story: Story) -> Iterator[Finding]:
    city = story.city
    if claim := _sentence(city, "distance", CITY, "mean_commute_km"):
        said = [
            claim,
            _longer(story, "resident_mean_km", "mean_commute_km"),
            _sentence(city, "median", CITY, "median_commute_km"),
            _sentence(city, "road", CITY, "mean_road_km"),
        ]
        yield _finding(story, "distance", said, is_sure=_is_sure(city["mean_commute_km"]))


def _separation(story: Story) -> Iterator[Finding]:
    if claim := _sentence(story.city, "excess", CITY, "excess_commuting"):
        support = _sentence(story.city, "minimum", CITY, "min_commute_km")
        yield _finding(story, "distance", [claim, support])


def _flows(story: Story) -> Iterator[Finding]:
    city, zones = story.city, story.districts
    if city["commuters"].values[CITY] == 0:
        yield _finding(story, "flows", [story.say("finding.no_commuters")])
    said = [_sentence(city, "staying", CITY, "resident_self_containment")]
    for flow in zones.flows.table.head(1).itertuples():
        ends = {"home": zones.names[flow.home], "work": zones.names[flow.work]}
        said.append(_sentence(zones.flows.of_rows(np.arange(1)), "flow", 0, "commuters", **ends))
    if any(said):
        yield _finding(story, "flows", said, is_sure=_is_sure(city["resident_self_containment"]))


def _core(story: Story) -> Iterator[Finding]:
    """Name the zones beyond the core that surely lie in the innermost band that has any."""
    core, zones = story.published.core, story.districts
    if core is None or len(story.scopes) <= CORE:
        return
    is_inside = shapely.intersects_xy(core.union_all(), *middles(zones.outlines).T)
    said = [
        _sentence(story.city, "core_commuters", CORE, "commuters"),
        _sentence(story.city, "core_radius", CORE, "radius_km"),
    ]
    for limit in CORE_BREAKS[::-1]:
        if rows := [r for r in surely_above(zones.sheet["core_share"], limit) if not is_inside[r]]:
            claim = story.say("finding.core", names=_names(story, rows), share=share(limit))
            yield _finding(story, "flows", [claim, *said], is_sure=True)
            return
    if any(said):
        yield _finding(story, "flows", said)


def _rail(story: Story) -> Iterator[Finding]:
    city, lines = story.city, story.published.lines
    if not (claim := _sentence(city, "rail", CITY, "rail_share")):
        return
    said = [claim, _sentence(city, "rail_ends", CITY, "rail_home_share", "rail_work_share")]
    if lines is not None and len(lines):
        said.append(_sentence(city, "rail_planned", CITY, "rail_share_planned"))
    yield _finding(story, "rail", said, is_sure=_is_sure(city["rail_share"]))


def _reach(story: Story) -> Iterator[Finding]:
    """Name the job centres, and the areas, whose workers surely come from further than most."""
    sets = {"centres": (story.job_centres, story.job_centres["name"].texts)}
    if story.areas:
        sets["areas"] = (story.areas.sheet, story.areas.names)
    for key, (sheet, names) in sets.items():
        limit = story.city["mean_commute_km"].values[CITY]
        if rows := surely_above(sheet["job_mean_km"], limit)[:3]:
            claim = "centre" if (key, len(rows)) == ("centres", 1) else key
            said = [
                story.say(f"finding.{claim}", names=story.say.listed([names[r] for r in rows])),
                _sentence(sheet, f"{key}_reach", rows[0], "job_mean_km", name=names[rows[0]]),
                _sentence(sheet, "reach_time", rows[0], "job_mean_min"),
                _sentence(sheet, "reach_most", rows[0], "job_catchment_km"),
            ]
            yield _finding(story, "centres", said, is_sure=_is_sure(story.city["mean_commute_km"]))
