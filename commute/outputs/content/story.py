"""A published study with its wording: what everything that is shown starts from."""

from functools import cached_property
from typing import Any, NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd

from commute.columns import EXPANDED
from commute.errors import Doubt
from commute.outputs.content.sheet import Sheet
from commute.privacy.published import Published
from commute.wording.words import Words, count, plain

FEW_ZONES = 40  # up to here, a table, chart or map can show every zone at once
CITY, CORE = 0, 1  # the rows of `Story.city`


class Caveat(NamedTuple):
    """A doubt in words. `gravity` is grave, caution or note, and `label` says so."""

    gravity: str
    label: str
    cause: str
    effect: str = ""
    remedy: str = ""


def caveats(doubts: list[Doubt], say: Words) -> list[Caveat]:
    """Word some doubts, the gravest first."""
    return [
        Caveat(name := doubt.gravity.name.lower(), say(f"gravity.{name}"), **say.doubt_parts(doubt))
        for doubt in sorted(doubts, key=lambda doubt: -doubt.gravity)
    ]


class Zoning:
    """One set of zones with its figures: the districts, a further level, or the areas.

    `key` is `districts`, `areas` or the level's name. `noun` is what its sentences call a zone.
    """

    def __init__(
        self, key: str, noun: str, zones: gpd.GeoDataFrame, sheet: Sheet, od: pd.DataFrame
    ) -> None:
        self.key, self.sheet, self.say, self.od = key, sheet, sheet.say, od
        self.is_grid, self.may_overlap = noun == "grid", noun == "area"
        self.title = self.say("common.zones") if key in ("districts", "areas") else key
        self.outlines: gpd.GeoSeries = zones.geometry.reset_index(drop=True)
        labels, keys = zones["label"], zones["district"]
        coded = labels.mask(labels.duplicated(keep=False), labels + " (" + keys + ")")
        self.names: list[str] = coded.tolist()
        self.keys = pd.Index(keys)
        self.has_few = len(keys) <= FEW_ZONES
        self.people = np.nansum([sheet[n].values for n in ("home_users", "work_users")], axis=0)
        self.busiest_first: list[int] = np.argsort(-self.people, kind="stable").tolist()

    @cached_property
    def flows(self) -> Sheet:
        """The flows from one zone to another, largest first. `home` and `work` are zones' rows."""
        home, work = (self.keys.get_indexer(self.od[f"{end}_district"]) for end in ("home", "work"))
        every = Sheet(self.od.assign(home=home, work=work), self.say, self.sheet.limits)
        size = every.table[every.leading("commuters")].to_numpy(float, na_value=0)
        rows = np.flatnonzero((home >= 0) & (work >= 0) & (home != work) & (size > 0))
        return every.of_rows(rows[np.argsort(-size[rows], kind="stable")])


class Story:
    """The published figures of a study, and how they are written in its language."""

    def __init__(self, published: Published) -> None:
        self.published = published
        self.summary = published.summary
        self.settings: dict[str, Any] = self.summary["settings"]
        self.low, self.high = self.settings["balance"]
        self.min_count: int = self.summary["privacy"]["min_count"]
        self.is_weighted = EXPANDED + "home_users" in published.districts

        noun = "district" if (self.settings["districts"] or {}).get("path") else "grid"
        self.districts = self._zoning(
            "districts", noun, published.districts, published.zones, published.od
        )
        self.levels = [self.districts]
        for name, level in published.levels.items():
            noun = "zone" if self.settings["levels"][name].get("path") else "grid"
            self.levels.append(self._zoning(name, noun, level.table, level.zones, level.od))
        self.areas = (areas := published.areas) and self._zoning(
            "areas", "area", areas.table, areas.zones, areas.od
        )
        self.zonings = [*self.levels, *([self.areas] if self.areas else [])]

        self.say = self.districts.say
        self.kind = self.say("report.kind")
        self.title: str = self.summary["title"] or self.say("common.untitled")
        self.caveats = caveats(published.doubts, self.say)
        # One row for the city and, if there is a core, one for that.
        scopes = [scope for scope in ("city", "core") if self.summary.get(scope)]
        self.scopes = [self.say(f"scope.{scope}") for scope in scopes]
        self.city = self.sheet(pd.DataFrame([self.summary[scope] for scope in scopes]))

    def sheet(self, table: pd.DataFrame) -> Sheet:
        """Name and write the columns of any published table."""
        return Sheet(table, self.say, (self.low, self.high))

    @cached_property
    def job_centres(self) -> Sheet:
        """The employment centres, largest first."""
        return self.centres.of_rows(np.flatnonzero(self.centres.table["kind"] == "employment"))

    @cached_property
    def centres(self) -> Sheet:
        """The centres of both kinds, largest first."""
        every = self.sheet(self.published.centres)
        people = every["people"]
        return every.of_rows(np.argsort(-people.values, kind="stable")[: people.known.sum()])

    def period(self) -> str:
        """Say which days were studied, if the study had records."""
        period = self.summary.get("period")
        return self.say("report.period", **period) if period else ""

    def basis(self) -> str:
        """Say whom the counts stand for."""
        return self.say("report.weighted" if self.is_weighted else "report.unweighted")

    def privacy(self) -> str:
        """Say in one line what was done to the figures for privacy."""
        return self.say("note.noise" if self.min_count > 1 else "note.exact", **self.limits())

    def limits(self) -> dict[str, str]:
        """Give the limits that many sentences quote."""
        return {"low": plain(self.low), "high": plain(self.high), "least": count(self.min_count)}

    def _zoning(
        self, key: str, noun: str, table: pd.DataFrame, zones: gpd.GeoDataFrame, od: pd.DataFrame
    ) -> Zoning:
        currency = (self.settings.get("cost") or {}).get("currency") or ""
        say = Words(self.summary["language"], noun=noun, currency=currency)
        if "parent" in table:
            names = dict(zip(self.districts.keys, self.districts.names, strict=True))
            table = table.assign(parent=table["parent"].map(names))
        return Zoning(key, noun, zones, Sheet(table, say, (self.low, self.high)), od)
