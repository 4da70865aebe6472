"""A comparison with its wording: each change written out, its verdict, and its colour on a map."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.columns import COLUMNS, EXPANDED
from commute.comparison.changes import FELL, ROSE, SCOPES, UNSURE, has_same_core, sureness
from commute.comparison.compare import Comparison
from commute.outputs.content import scales, tables
from commute.outputs.content.scales import Key, Legend
from commute.outputs.content.shading import Shading
from commute.outputs.content.sheet import Figures, Sheet
from commute.outputs.content.story import Caveat, Story, caveats
from commute.support.arrays import Floats
from commute.wording.words import MISSING, Words

# Each verdict with its mark in a table and its colour on a map. What may be chance is pale.
VERDICTS = {
    "rose": ("▲", "#e07b54"),
    "may_rise": ("△", "#fbe6da"),
    "unsure": ("", "#fdfcf7"),
    "may_fall": ("▽", "#dcecf2"),
    "fell": ("▼", "#4f9fc0"),
    "none": ("", scales.HIDDEN_COLOUR),
}
CLEAR = ("rose", "fell")


class Change(NamedTuple):
    """One indicator in both studies, row for row. `marked` is `change` with its verdicts' marks."""

    before: Figures
    after: Figures
    change: Figures
    marked: Figures
    verdicts: NDArray[np.str_]  # keys of `VERDICTS`
    said: Figures  # the verdicts in words
    sureness: Floats

    def clear_rows(self) -> list[int]:
        """List the rows whose change is more than chance, the surest first."""
        rows = np.flatnonzero(np.isin(self.verdicts, CLEAR))
        return rows[np.argsort(-self.sureness[rows], kind="stable")].tolist()  # type: ignore[no-any-return]


def verdicts_of(rows: pd.DataFrame) -> pd.Series:
    """Give a key of `VERDICTS` for each of some rows of `changes.csv`."""
    marked = rows["verdict"].map({ROSE: "may_rise", FELL: "may_fall", UNSURE: "unsure"})
    return marked.mask(rows["clear"].fillna(False).astype(bool), rows["verdict"]).fillna("none")


def verdict_texts(rows: pd.DataFrame, say: Words) -> pd.Series:
    """Say the verdict on each of some rows of `changes.csv`."""
    return verdicts_of(rows).map({key: say(f"verdict.{key}") for key in VERDICTS})


def text_column(name: str, heading: str, texts: list[str], like: str = "name") -> Figures:
    """Make a column of texts, which is laid out like a declared one."""
    order = np.zeros(len(texts))
    return Figures(replace(COLUMNS[like], name=name), heading, heading, "", "", order, order, texts)


class Changes:
    """The changes of one level. `both` has its zones' rows before, and then again after."""

    def __init__(self, table: pd.DataFrame, keys: pd.Index, like: Sheet) -> None:
        self.table, self.say, self._keys = table, like.say, keys
        wide = [
            table.pivot(index="zone", columns="indicator", values=side).reindex(keys)
            for side in ("before", "after")
        ]
        self.both = Sheet(pd.concat(wide)[table["indicator"].unique()], like.say, like.limits)
        self.judged: list[str] = table["indicator"][table["verdict"].notna()].unique().tolist()
        # Where only the raw figure can be judged, as against a study of 0.1.0, that one leads.
        behind = {EXPANDED + name for name in self.judged} - set(self.judged)
        self._led = Sheet(
            self.both.table.drop(columns=[*behind], errors="ignore"), like.say, like.limits
        )
        self._made: dict[str, Change] = {}

    def __getitem__(self, name: str) -> Change:
        if name not in self._made:
            self._made[name] = self._change(name)
        return self._made[name]

    def leading(self, name: str) -> str:
        """Name the column that a reader is shown first: with weights in both, the expanded one."""
        return self._led.leading(name)

    def key_indicators(self) -> list[str]:
        """Name those of the indicators that head a report which either study has."""
        return [
            name for name in map(self.leading, tables.KEY_INDICATORS) if name in self.both.table
        ]

    @cached_property
    def subjects(self) -> dict[str, list[str]]:
        """Sort by subject the indicators that have a verdict."""
        every = tables.subjects(self._led).items()
        found = {key: [c.name for c in own if c.name in self.judged] for key, own in every}
        return {subject: own for subject, own in found.items() if own}

    def _change(self, name: str) -> Change:
        rows = self.table[self.table["indicator"] == name].set_index("zone").reindex(self._keys)
        both, say, verdicts = self.both.exactly(name), self.say, verdicts_of(rows).to_numpy(str)
        column, zones = both.column, len(self._keys)
        unit, scale, decimals = both.unit, 1.0, max(column.decimals, 0)
        if column.unit == "share":
            unit, scale, decimals = say("change.points"), 100, max(decimals, 1)
        elif column.unit == "clock":
            unit = say.unit("min")

        def side(key: str, own: slice) -> Figures:
            return replace(
                both, column=replace(column, name=f"{name}:{key}", indicator=None),
                heading=say(f"change.{key}"), title=say(f"change.{key}"),
                values=both.values[own], rounded=both.rounded[own], texts=both.texts[own],
            )  # fmt: skip

        def signed(key: str) -> Figures:
            values = rows[key].to_numpy(float)
            shown = (scale * values).tolist()
            if key == "change":
                shown = [round(value, decimals) for value in shown]
            elif column.unit == "people":  # the ends of an estimate get three digits
                shown = [float(f"{value:.3g}") for value in shown]
            texts = [_signed(value, decimals) for value in shown]
            own = say.unit("people") if column.unit == "people" else unit
            return replace(both, unit=own, values=values, rounded=values, texts=texts)

        ends = (signed("change_low"), signed("change_high"))
        change = replace(signed("change"), ends=ends, dash=say("change.to"))
        pairs = zip(verdicts, change.texts, strict=True)
        marked = [f"{VERDICTS[verdict][0]}\u00a0{text}".strip() for verdict, text in pairs]
        said = verdict_texts(rows, say).tolist()
        return Change(
            side("before", slice(zones)),
            side("after", slice(zones, None)),
            change,
            replace(change, texts=marked),
            verdicts,
            text_column(f"{name}:verdict", say("change.verdict"), said),
            sureness(rows).to_numpy(float),
        )


def _signed(value: float, decimals: int) -> str:
    """Write a change with its sign. It keeps the sign of an end that rounds to zero.

    >>> _signed(-1234.56, 1), _signed(0.04, 1), _signed(0, 1)
    ('−1,234.6', '+0.0', '0.0')
    """
    if not np.isfinite(value):
        return MISSING
    return f"{value:{'+' if value else 'z'},.{decimals}f}".replace("-", "−")


def change_shading(change: Change, say: Words) -> Shading:
    """Colour the zones by their verdicts, and not by the size of changes that may be chance."""
    keys = [Key(say(f"verdict.{key}"), colour) for key, (_, colour) in VERDICTS.items()]
    figures = change.marked
    title = say("change.of", title=figures.title)
    legend = say("common.unit", text=title, unit=figures.unit) if figures.unit else title
    classes = pd.Index(VERDICTS).get_indexer(change.verdicts)
    return Shading(replace(figures, title=title), classes, Legend(legend, keys, say("change.pale")))


class ChangeStory(Story):
    """Two studies, told in the language and on the zones of the later one."""

    def __init__(self, comparison: Comparison) -> None:
        self.studies = old, new = Story(comparison.before), Story(comparison.after)
        least_private = min(self.studies, key=lambda study: study.min_count)
        shared = {
            "simulated": old.summary["simulated"] or new.summary["simulated"],
            "privacy": least_private.summary["privacy"],
        }
        super().__init__(replace(comparison.after, summary=new.summary | shared))
        self.comparison, say = comparison, self.say
        self.kind = say("change.kind")
        self.is_weighted = all(EXPANDED + "commuters" in s.summary["city"] for s in (old, new))
        if old.title != new.title:
            self.title = f"{old.title} → {new.title}"

        def changes(level: str, keys: pd.Index, like: Sheet) -> Changes:
            return Changes(comparison.changes[comparison.changes["level"] == level], keys, like)

        scopes = SCOPES[: 1 + has_same_core(comparison.before, comparison.after)]
        self.of_scopes = {say(f"scope.{s}"): changes(s, pd.Index([""]), self.city) for s in scopes}
        self.zonings = [zoning for zoning in self.zonings if zoning.key in comparison.zones]
        self.of_zonings = {z: changes(z.key, z.keys, z.sheet) for z in self.zonings}
        self.unlike = caveats(comparison.doubts, say)
        gravest_first = ["grave", "caution", "note"].index
        self.caveats = sorted(
            [*self.unlike, *self._own_caveats()], key=lambda doubt: gravest_first(doubt.gravity)
        )

    def period(self) -> str:
        """Say which days the two studies cover, if both had records."""
        before, after = (study.summary.get("period") for study in self.studies)
        if not (before and after):
            return ""
        spans = (self.say("change.span", **period) for period in (before, after))
        return self.say("change.periods", before=next(spans), after=next(spans))

    def method(self) -> list[tuple[str, str]]:
        """Give each step of a comparison as a heading and a paragraph."""
        steps = ("interval", "chance", "counts", "limits")
        found = [(self.say(f"change_step.{s}"), self.say(f"change_method.{s}")) for s in steps]
        return [*self._core(), *found, (self.say("step.privacy"), self.privacy())]

    def definitions(self) -> dict[str, str]:
        """Define the key indicators and all that have a verdict, by their headings."""
        city = next(iter(self.of_scopes.values()))
        figures = [city.both.exactly(name) for name in city.key_indicators()]
        for changes in (*self.of_zonings.values(), city):
            figures += [changes.both.exactly(n) for own in changes.subjects.values() for n in own]
        defined: dict[str, str] = {}
        for each in figures:
            if each.definition:
                defined.setdefault(each.heading, each.definition)
        return defined

    def _core(self) -> list[tuple[str, str]]:
        core, say = self.published.core, self.districts.say
        if core is None or len(self.of_scopes) == 1:
            return []
        made_of = say("change.core", names=say.listed(core["label"].tolist(), most=30))
        return [(say("scope.core"), say.joined([made_of, say("note.core")]))]

    def _own_caveats(self) -> list[Caveat]:
        """Give each study's own doubts. What both have in common is said once."""
        old, new = (
            caveats(each.doubts, self.districts.say)
            for each in (self.comparison.before, self.comparison.after)
        )
        whose = {(True, True): "both", (True, False): "earlier", (False, True): "later"}
        causes: dict[Caveat, list[str]] = {}
        for doubt in dict.fromkeys([*old, *new]):
            cause = self.say(f"change.{whose[doubt in old, doubt in new]}", cause=doubt.cause)
            advice = doubt._replace(cause="") if doubt.remedy else doubt
            causes.setdefault(advice, []).append(cause)
        return [advice._replace(cause=self.say.joined(own)) for advice, own in causes.items()]
