"""A published study with its wording: what every part of a page starts from."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.privacy.published import Published
from commute.wording.words import MISSING, Words, count, figure, plain, share

FEW_ZONES = 40  # up to here, a table, chart or map can show every zone at once
UNSURE = "†"
# The prefix of each ratio's columns: everyone's, then the commuters'.
RATIOS = ("", "commuter_")


class Story:
    """The published figures of a study, and how they are written in its language."""

    def __init__(self, published: Published) -> None:
        self.published = published
        self.summary = published.summary
        self.settings: dict[str, Any] = self.summary["settings"]
        self.districts = published.districts.reset_index(drop=True)
        self.is_grid = not (self.settings["districts"] or {}).get("path")
        self.say = Words(self.summary["language"], is_grid=self.is_grid)
        self.title: str = self.summary["title"] or self.say("common.untitled")
        self.low, self.high = self.settings["balance"]
        self.min_count: int = self.summary["privacy"]["min_count"]
        labels, keys = published.zones["label"], published.zones["district"]
        coded = labels.mask(labels.duplicated(keep=False), labels + " (" + keys + ")")
        self.names: list[str] = coded.tolist()
        self.has_few_zones = len(keys) <= FEW_ZONES
        self._zone_of = {key: zone for zone, key in enumerate(keys)}
        self.people = np.nan_to_num(self.numbers("home_users")) + np.nan_to_num(
            self.numbers("work_users")
        )
        self.busiest_first: list[int] = np.argsort(-self.people, kind="stable").tolist()
        self._written: dict[str, list[str]] = {}

    @cached_property
    def flows(self) -> pd.DataFrame:
        """The flows from one zone to another, largest first. `home` and `work` are zones' rows."""
        od = self.published.od
        home, work = (od[f"{end}_district"].map(self._zone_of.get) for end in ("home", "work"))
        flows = od.assign(home=home, work=work).dropna(subset=["home", "work", "commuters"])
        flows = flows.astype({"home": int, "work": int, "commuters": int})
        flows = flows[(flows["home"] != flows["work"]) & (flows["commuters"] > 0)]
        return flows.sort_values("commuters", ascending=False, kind="stable")

    def name_of(self, district: object) -> str:
        """Give the name to show for a zone's key, which may be that of no zone."""
        zone = self._zone_of.get(district)
        return self.say("map.outside") if zone is None else self.names[zone]

    def numbers(self, column: str) -> NDArray[np.float64]:
        """Give a column of the district table, with NaN for what is hidden."""
        return np.asarray(self.districts[column].to_numpy(float, na_value=np.nan))

    def flagged(self, column: str, flag: str) -> NDArray[np.bool_]:
        """Tell which zones have a flag."""
        return np.asarray(self.districts[column].isin([flag]))

    def unsure(self, prefix: str) -> NDArray[np.bool_]:
        """Tell where a ratio's interval reaches into another class: its flag may be luck."""
        if prefix not in RATIOS:  # an expanded ratio has no interval
            return np.zeros(len(self.districts), bool)
        low, high = self.numbers(f"{prefix}ratio_low"), self.numbers(f"{prefix}ratio_high")
        crosses = ((low < self.low) & (high >= self.low)) | (
            (low <= self.high) & (high > self.high)
        )
        return np.asarray(crosses & ~self.flagged(f"{prefix}balance", "too_few"))

    def any_unsure(self) -> NDArray[np.bool_]:
        """Tell where either flag may be luck."""
        return np.asarray(np.any([self.unsure(prefix) for prefix in RATIOS], axis=0))

    def written(self, column: str) -> list[str]:
        """Give a column of the district table as text. Its name tells its unit."""
        if column not in self._written:
            self._written[column] = self._write(column)
        return self._written[column]

    def intervals(self, prefix: str) -> list[str]:
        """Give the 95% interval of a ratio as text, empty where there is none."""
        ends = zip(*(self.written(f"{prefix}ratio_{end}") for end in ("low", "high")), strict=True)
        return ["" if MISSING in pair else "–".join(pair) for pair in ends]

    def is_small(self, people: int) -> bool:
        """Tell a number of people that no page shows. The summary's own tallies are exact."""
        return 0 < people < self.min_count

    def headcount(self, people: int | None) -> str:
        """Write one of the summary's numbers of people. None is one that was too small."""
        if people is None or self.is_small(people):
            return f"<{count(self.min_count)}"
        return count(people)

    def limits(self) -> dict[str, str]:
        """Give the limits that many sentences quote."""
        return {"low": plain(self.low), "high": plain(self.high), "least": count(self.min_count)}

    def _write(self, column: str) -> list[str]:
        if column.endswith("balance"):
            flags = self.districts[column].astype(object).fillna("too_few")
            names = {flag: self.say(f"flag.{flag}") for flag in set(flags)}
            marks = np.where(self.unsure(column.removesuffix("balance")), f" {UNSURE}", "")
            return [names[flag] + mark for flag, mark in zip(flags, marks.tolist(), strict=True)]
        values = self.numbers(column).tolist()
        if "ratio" in column:
            return [self._ratio(value) for value in values]
        if column == "sampling_rate":
            return [
                MISSING if pd.isna(rate) else f"{100 * rate:#.3g}".rstrip(".") + "%"
                for rate in values
            ]
        if "share" in column or "containment" in column:
            return [share(value) for value in values]
        return [figure(value, ".1f" if column.endswith("_km") else ",.0f") for value in values]

    def _ratio(self, value: float) -> str:
        """Two decimals, or more where two would put a ratio on a limit that it is beyond."""
        if pd.isna(value):
            return MISSING
        digits = 2
        while digits < 6 and not self.low <= value <= self.high:
            if not self.low <= round(value, digits) <= self.high:
                break
            digits += 1
        return f"{value:,.{digits}f}"
