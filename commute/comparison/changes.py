"""The change in every figure of two studies, and whether it is more than chance."""

from collections.abc import Iterator

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from scipy.special import ndtr, ndtri

from commute.columns import COLUMNS, EXPANDED, Kind
from commute.errors import InputError
from commute.geo.geography import DISTRICTS
from commute.outputs.formats import DECIMALS
from commute.privacy.published import Published
from commute.quality.dates import join_some

ROSE, FELL, UNSURE = "rose", "fell", "unsure"
AREAS = "areas"
SCOPES = ("city", "core")
CHANCE = 0.05  # the share of unchanged figures whose interval excludes zero
REDRAWN_SHARE = 0.05  # of a zone's area; two surveys of one border differ by less
_NOT_FIGURES = (Kind.LABEL, Kind.FLAG, Kind.LOW, Kind.HIGH)
_NOT_INDICATORS = ("ratio_direct", "min_commute_grid_m")


def shared_zones(before: Published, after: Published) -> dict[str, gpd.GeoDataFrame]:
    """Give the zones of each level that both studies have, and refuse zones that differ.

    A grid has only its occupied squares, and areas may come and go, so there the rest is left out.
    """
    earlier, shared = _levels(before), {}
    for level, (_, new) in _levels(after).items():
        if level not in earlier:
            continue
        old = earlier[level][1].set_index("district")
        both = new[new["district"].isin(old.index)].reset_index(drop=True)
        if both.empty and level == AREAS:
            continue
        alone = sorted(set(old.index) ^ set(new["district"]))
        if both.empty or (alone and level != AREAS and not _is_grid(after, level)):
            raise _different(level, f"only one study has {join_some(alone)}")
        pair = both.geometry.to_numpy(), old.geometry[both["district"]].to_numpy()
        moved = shapely.area(shapely.symmetric_difference(*pair)) > REDRAWN_SHARE * shapely.area(
            pair[0]
        )
        if moved.any():
            raise _different(
                level, f"the borders differ in {join_some(both['label'][moved].tolist())}"
            )
        shared[level] = both
    return shared


def find_changes(
    before: Published, after: Published, zones: dict[str, gpd.GeoDataFrame]
) -> pd.DataFrame:
    """Give the table of `changes.csv`."""
    tables = {}
    for section in ("city", *["core"] * has_same_core(before, after)):
        tables[section] = [
            pd.DataFrame([each.summary[section]], index=[""]) for each in (before, after)
        ]
    for level, shared in zones.items():
        tables[level] = [
            _levels(each)[level][0].set_index("district").loc[shared["district"]]
            for each in (before, after)
        ]
    parts = [part.assign(level=level) for level, pair in tables.items() for part in _changes(*pair)]
    changes = pd.concat(parts, ignore_index=True).dropna(subset=["before", "after"], how="all")
    changes.insert(0, "level", changes.pop("level"))
    return changes.assign(clear=_stand_out(changes)).reset_index(drop=True)


def sureness(changes: pd.DataFrame) -> pd.Series:
    """Give how many standard errors each change lies from zero."""
    nearer = changes["change_low"].where(changes["change"] > 0, changes["change_high"])
    return (ndtri(1 - CHANCE / 2) * changes["change"] / (changes["change"] - nearer)).abs()


def _stand_out(changes: pd.DataFrame) -> pd.Series:
    """Among hundreds of figures chance marks many, so find those that it cannot explain.

    This is Benjamini and Hochberg's test within each level. The levels share the risk equally, so
    that thousands of small zones do not drown the few figures of the city.
    """
    judged = changes[changes["verdict"].notna()]
    chance = 2 * ndtr(-sureness(judged).fillna(0))
    family = judged["level"].mask(judged["level"].isin(SCOPES), SCOPES[0])
    place = chance.groupby(family).rank(method="max", pct=True)
    passes = chance <= place * CHANCE / max(family.nunique(), 1)
    is_clear = chance <= chance.where(passes).groupby(family).transform("max")
    return (is_clear & (judged["verdict"] != UNSURE)).astype("boolean").reindex(changes.index)


def has_same_core(before: Published, after: Published) -> bool:
    """Tell whether both studies have a core, and one of the same zones."""
    if before.core is None or after.core is None:
        return False
    return set(before.core["district"]) == set(after.core["district"])


def _changes(before: pd.DataFrame, after: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The interval of a change comes from the two figures' own, which hold noise and rounding.

    A raw ratio follows the operator's share of each zone, so an expanded one takes its verdict.
    """
    for name in after.columns.intersection(before.columns, sort=False):
        if name not in COLUMNS or COLUMNS[name].kind in _NOT_FIGURES or name in _NOT_INDICATORS:
            continue
        (old, old_low, old_high), (new, new_low, new_high) = (
            table.reindex(columns=[name, f"{name}_low", f"{name}_high"])
            .astype(float)
            .round(DECIMALS)
            .to_numpy()
            .T
            for table in (before, after)
        )
        change = new - old
        is_raw = f"{EXPANDED}{name}_low" in before and f"{EXPANDED}{name}_low" in after
        judged = np.where(is_raw, np.nan, change)
        low = (judged - np.hypot(new - new_low, old_high - old)).round(DECIMALS)
        high = (judged + np.hypot(new_high - new, old - old_low)).round(DECIMALS)
        verdict = np.select([low > 0, high < 0], [ROSE, FELL], UNSURE)
        yield pd.DataFrame(
            {
                "zone": after.index,
                "indicator": name,
                "before": old,
                "after": new,
                "change": change.round(DECIMALS),
                "change_low": low,
                "change_high": high,
                "verdict": pd.Series(verdict, dtype="str").mask(np.isnan(low + high)),
            }
        )


def _levels(study: Published) -> dict[str, tuple[pd.DataFrame, gpd.GeoDataFrame]]:
    further = {**study.levels, **({AREAS: study.areas} if study.areas else {})}
    return {
        DISTRICTS: (study.districts, study.zones),
        **{n: each[:2] for n, each in further.items()},
    }


def _is_grid(study: Published, level: str) -> bool:
    settings = study.summary["settings"]
    return not (
        (settings[DISTRICTS] if level == DISTRICTS else settings["levels"][level]) or {}
    ).get("path")


def _different(level: str, how: str) -> InputError:
    return InputError(
        f"The two studies have different zones in {level}: {how}. Run both with the same zones. "
        "With `keep` in its config, the earlier study need not read its records again."
    )
