"""The centres that k-means finds, each treated as an area whose people are its members."""

import numpy as np
import pandas as pd

from commute.clustering.join import Joined
from commute.columns import CENTRE, COLUMNS
from commute.geo.geography import DISTRICTS
from commute.geo.zones import Zones
from commute.indicators.figures import Table, figures_of
from commute.indicators.placing import Located
from commute.indicators.sets import Sets
from commute.people.table import OUTSIDE
from commute.privacy.noise import Noise
from commute.privacy.protect import protect
from commute.support.arrays import Floats


def centre_table(
    people: pd.DataFrame, joined: Joined, located: Located, noise: Noise, *, weighted: bool
) -> tuple[Table, Sets]:
    """Measure the centres that hold enough people: residential ones first, and the largest first.

    A centre's order, district and name follow from its figures as they will be published.
    """
    home, work = joined.home, joined.work
    row, number = np.r_[home.row, work.row], np.r_[home.centre, work.centre + len(home.centres)]
    is_job = np.arange(len(home.centres) + len(work.centres)) >= len(home.centres)
    sides = {"lives": ~is_job[number], "works": is_job[number]}
    sets = Sets.of(len(is_job), row, number, commutes=people["commutes"].to_numpy()[row], **sides)
    figures = figures_of(people, sets, CENTRE, weighted=weighted)
    lon, lat = located.districts.zones.projection.inverse(np.r_[home.centres, work.centres])
    people_column = "expanded_people" if weighted else "people"
    members = figures[people_column]
    for name, value in (
        ("lon", lon),
        ("lat", lat),
        ("radius_m", np.r_[home.radii_m, work.radii_m]),
    ):
        figures[name] = members.with_value(value)

    lon, lat, size = (
        protect(COLUMNS[name], figures[name], noise).value for name in ("lon", "lat", people_column)
    )
    order = np.lexsort((lat, lon, -size, is_job))
    order = order[~np.isnan(lon[order])]
    kind = np.where(is_job[order], "employment", "residential")
    labels = {
        "kind": kind,
        "district": _zone_at(located.districts.zones, lon[order], lat[order], "district")
        .fillna(OUTSIDE)
        .to_numpy(),
        "name": _names(located, kind, lon[order], lat[order]),
    }
    return Table(CENTRE, labels, {name: each[order] for name, each in figures.items()}), sets[order]


def _names(
    located: Located, kind: np.typing.NDArray[np.str_], lon: Floats, lat: Floats
) -> list[str]:
    """Name each centre after its district, and number those of one kind that share it."""
    names = _zone_at(located.levels[DISTRICTS].zones, lon, lat, "label").fillna(OUTSIDE)
    alike = names.groupby([kind, names])
    numbered = names + " " + (alike.cumcount() + 1).astype("str")
    return list(names.where(alike.transform("size") == 1, numbered))


def _zone_at(zones: Zones, lon: Floats, lat: Floats, column: str) -> pd.Series:
    rows = zones.locate_degrees(lon, lat, zones.projection.forward(lon, lat))
    return (
        pd.Series(zones.table[column].to_numpy(), dtype="str").reindex(rows).reset_index(drop=True)
    )
