"""From the people in the data to all people: weight each by the census of their home zone."""

import numpy as np
import pandas as pd
import shapely

from commute.errors import Doubt, Gravity, InputError
from commute.indicators.figures import Members
from commute.indicators.placing import Placed
from commute.indicators.ratio import ratio
from commute.privacy.noise import MOST_NOISE, Noise
from commute.quality.dates import join_some
from commute.support.arrays import Bools, Floats

FEWEST_RESIDENTS = 10  # in the data; fewer cannot stand for a zone
MOST_WEIGHT = 10  # times the usual: an operator's share does not differ so much between zones
MOST_SEEN = 1.5  # times the whole census: second phones and another year do not explain more
EDGE_SHARE = 0.02  # of the commuters are seen at one end alone: the data has an edge
CUT_SHARE = 0.1  # of a zone's area lies beyond that edge: the zone is only partly covered


def expand(
    people: pd.DataFrame, placed: Placed, residents: Floats, noise: Noise
) -> tuple[Floats, list[Doubt]]:
    """Give each row's weight, such that a zone's published residents add up to its census.

    People from outside take the usual weight. So do those of a zone that the data hardly holds, or
    holds in part: its other residents are then counted only where they commute in. So do
    those of a zone where the census has nobody, since they are real people with real jobs.
    """
    row = np.flatnonzero(placed.home >= 0)
    members = Members(people, len(residents), row, placed.home[row])
    seen = noise.count(members.count.value, members.count.key)
    stand_for = np.nan_to_num(ratio(members.expanded.value * seen, members.count.value))
    names = placed.zones.table["label"]
    enough = seen >= max(FEWEST_RESIDENTS, noise.min_count)
    over = enough & (seen - noise.is_on * MOST_NOISE > residents)
    if seen[over].sum() > MOST_SEEN * residents.sum():
        raise InputError(
            f"census: it gives fewer residents than the data holds in "
            f"{join_some(names[over].tolist())}. "
            "Check that it counts single people, not thousands or 万, and has the same borders."
        )
    own = ratio(residents, stand_for)
    sound = (enough if enough.any() else noise.is_enough(seen)) & (residents > 0)
    if not sound.any():
        raise InputError(
            "census: no zone has enough residents in the data to be expanded. Give a census of "
            "larger zones, or leave it out."
        )
    typical = np.quantile(own[sound], 0.5, weights=stand_for[sound], method="inverted_cdf")
    sound &= own <= MOST_WEIGHT * typical
    cut = sound & _partly_covered(people, placed)
    whole = sound & ~cut if (sound & ~cut).any() else sound
    usual = residents[whole].sum() / stand_for[whole].sum()
    cut &= own > usual
    factor = np.r_[np.where(sound & ~cut, own, usual), usual]
    doubts = [
        Doubt(key, gravity, {"names": join_some(names[zones].tolist())})
        for key, gravity, zones in (
            ("not_expanded", Gravity.CAUTION, ~sound & (residents > 0)),
            ("over_census", Gravity.CAUTION, over),
            ("partly_covered", Gravity.CAUTION, cut),
        )
        if zones.any()
    ]
    if people["commutes"].all():
        doubts.append(Doubt("commuters_alone"))
    return people["weight"].to_numpy() * factor[placed.home], doubts


def _partly_covered(people: pd.DataFrame, placed: Placed) -> Bools:
    """Flag the zones that reach well beyond the outline of all anchors, if the data has an edge."""
    commuters = people[people["commutes"]]
    one_ended = commuters[["home_lon", "work_lon"]].isna().any(axis=1)
    if commuters.empty or np.average(one_ended, weights=commuters["count"]) < EDGE_SHARE:
        return np.zeros(len(placed.zones), bool)
    anchors = np.vstack([people[[f"{s}_lon", f"{s}_lat"]].dropna() for s in ("home", "work")])
    covered = shapely.convex_hull(shapely.linestrings(np.r_[anchors, anchors[:1]]))
    zones = placed.zones.table.geometry.to_numpy()
    return np.asarray(
        shapely.area(shapely.difference(zones, covered)) > CUT_SHARE * shapely.area(zones)
    )
