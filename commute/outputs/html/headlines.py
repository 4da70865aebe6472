"""The findings in plain words. A sentence whose figures are hidden is left out."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from commute.outputs.html.story import RATIOS, Story
from commute.wording.words import MISSING, count, share

FLAGS = ("job_rich", "housing_rich", "balanced", "too_few")


def key_figures(story: Story) -> list[tuple[str, str]]:
    """Give the few figures that head the report, each with its name."""
    city = story.summary["city"]
    mean_km = city["mean_commute_km"]
    figures = {
        "counted": story.headcount(story.summary["people"]["counted"]),
        "commuters": story.headcount(city["commuters"]),
        "mean_km": MISSING if mean_km is None else story.say("figure.km", km=f"{mean_km:.1f}"),
        "within_5km": share(city["share_within_5km"]),
    }
    return [(text, story.say(f"figure.{key}")) for key, text in figures.items() if text != MISSING]


def findings(story: Story) -> list[tuple[str, str]]:
    """Give each finding as a heading and a paragraph."""
    topics = {
        "balance": _balance(story),
        "jobs": _extreme(story, "job_rich"),
        "homes": _extreme(story, "housing_rich"),
        "care": _second_looks(story),
        "distance": _distances(story),
        "flows": _flows(story),
    }
    breaks = {"balance": "\n", "care": "\n"}
    space = story.say("common.space")
    paragraphs = {topic: breaks.get(topic, space).join(said) for topic, said in topics.items()}
    return [(story.say(f"topic.{topic}"), text) for topic, text in paragraphs.items() if text]


def _known(*values: Any) -> bool:
    return not any(pd.isna(value) for value in values)


def _names(story: Story, chosen: Any) -> str:
    names = [story.names[zone] for zone in story.busiest_first if chosen[zone]]
    return story.say.listed(names, most=8 if story.has_few_zones else 3)


def _balance(story: Story) -> Iterator[str]:
    for prefix in RATIOS:
        numbers = {flag: int(story.flagged(f"{prefix}balance", flag).sum()) for flag in FLAGS}
        if numbers["too_few"] == len(story.names):
            yield story.say(f"finding.no_{prefix}ratio", **story.limits())
            return
        parts = [story.say(f"tally.{flag}", n=count(n)) for flag, n in numbers.items() if n]
        yield story.say(f"finding.{prefix}tally", parts=story.say.listed(parts))


def _extreme(story: Story, flag: str) -> Iterator[str]:
    """Name the zone that is furthest out of balance.

    Among many, the change in people decides, lest a tiny zone's wild ratio lead the report.
    """
    chosen = story.flagged("balance", flag)
    if not chosen.any():
        return
    gain = story.numbers("work_users") - story.numbers("home_users")
    lean, lead = (story.numbers("ratio"), "") if story.has_few_zones else (gain, "most_")
    strength = np.nan_to_num(lean if flag == "job_rich" else -lean, nan=-np.inf)
    zone = int(np.flatnonzero(chosen)[strength[chosen].argmax()])
    ratio, commuter_ratio = (story.written(f"{prefix}ratio")[zone] for prefix in RATIOS)
    yield story.say(f"finding.{lead}{flag}", name=story.names[zone], ratio=ratio)
    key = "commuter_ratio_hidden" if commuter_ratio == MISSING else "commuter_ratio"
    yield story.say(f"finding.{key}", ratio=commuter_ratio)
    chosen = chosen & (np.arange(len(chosen)) != zone)
    if chosen.any():
        yield story.say(f"finding.also_{flag}", names=_names(story, chosen))


def _second_looks(story: Story) -> Iterator[str]:
    balanced = story.flagged("balance", "balanced")
    tilted = story.districts["commuter_balance"].isin(["job_rich", "housing_rich"]).to_numpy()
    cases = {
        "disagree": balanced & tilted,
        "exchange": balanced & (story.numbers("resident_self_containment") < 0.5),
        "unsure": story.any_unsure(),
    }
    for key, chosen in cases.items():
        if chosen.any():
            yield story.say(f"finding.{key}", names=_names(story, chosen), **story.limits())


def _distances(story: Story) -> Iterator[str]:
    city = story.summary["city"]
    mean, median = city["mean_commute_km"], city["median_commute_km"]
    least, excess = city["min_commute_km"], city["excess_commuting"]
    if _known(mean, median):
        yield story.say("finding.distance", mean=f"{mean:.1f}", median=f"{median:.1f}")
    if _known(least, excess):
        yield story.say("finding.excess", least=f"{least:.1f}", excess=share(excess))
    means = story.numbers("resident_mean_km")
    if np.isfinite(means).sum() > 1 and story.has_few_zones:
        zone = int(np.nanargmax(means))
        yield story.say("finding.longest", name=story.names[zone], km=f"{means[zone]:.1f}")


def _flows(story: Story) -> Iterator[str]:
    if story.summary["city"]["commuters"] == 0:
        yield story.say("finding.no_commuters")
    staying = story.summary["city"]["resident_self_containment"]
    if _known(staying):
        yield story.say("finding.staying", share=share(staying))
    for flow in story.flows.head(1).itertuples():
        home, work = story.names[flow.home], story.names[flow.work]
        yield story.say("finding.largest_flow", home=home, work=work, n=count(flow.commuters))
    kinds = story.published.centres["kind"]
    homes, jobs = (int((kinds == kind).sum()) for kind in ("residential", "employment"))
    if min(homes, jobs) > 1:
        yield story.say("finding.centres", homes=homes, jobs=jobs)
