"""Sites to places: pool the sites that one person's phone bounces between."""

import numpy as np
from numpy.typing import NDArray

from commute.people.anchors.rules import Rules
from commute.people.anchors.samples import Samples
from commute.people.anchors.sites import Sites
from commute.people.anchors.timetable import Part
from commute.people.windows import HOUR_S
from commute.support.arrays import Bools, Floats, Ints
from commute.support.compiled import compiled

Places = NDArray[np.int8]

ELSEWHERE = -1

# The columns of the table of one person's places, as it grows.
_X, _Y, _LINKS = range(3)
# The columns of the table of links, and the end of a chain of them.
_TO, _NEXT, _END = 0, 1, -1
# The pairs of parts of the week that a home and a workplace may split between them.
_CONTRASTS = np.array(
    [*((Part.WORK, part) for part in Part if part != Part.WORK), (Part.NIGHT, Part.BETWEEN)],
    np.int64,
)


def pool_sites(samples: Samples, part: NDArray[np.uint8], sites: Sites, rules: Rules) -> Places:
    """Give each site's place, numbered from 0 for each person, or ELSEWHERE past the last one.

    A site's links are the samples just before and after its own. Sites are taken busiest first,
    and each joins the earlier place that its links lead to, or else founds one. But it never joins
    a place with which it splits the working day cleanly: they are a home and a workplace, and
    their links are the commute itself.
    """
    n_links, newest = np.zeros(len(sites.person), np.int64), np.full(len(sites.person), _END)
    links = np.empty((len(sites.of_sample), 2), np.int32)
    gap_s = int(rules.link_gap_h * HOUR_S)
    _link(samples.starts, samples.seconds, sites.of_sample, gap_s, n_links, newest, links)

    cell = sites.of_sample * np.int64(len(Part)) + part
    site_s = np.bincount(cell, samples.weight_s, len(sites.person) * len(Part))
    site_h = site_s.reshape(-1, len(Part)) / HOUR_S
    place_h = np.zeros((int(rules.max_places), len(Part)))
    split = (float(rules.split_odds), float(rules.split_chi2))

    place = np.full(len(sites.person), ELSEWHERE, np.int8)
    table = np.zeros((int(rules.max_places), 3))
    reach = (float(rules.same_m), float(rules.near_m), float(rules.far_m))
    _pool(
        sites.starts, sites.x_m, sites.y_m, site_h, n_links, newest, links,
        reach, float(rules.far_share), split, _CONTRASTS, table, place_h, place,
    )  # fmt: skip
    return place


def neighbours(sites: Sites, place: Places, rules: Rules) -> Bools:
    """Flag, by [person, place, place], the places whose busiest sites are near each other."""
    busiest = np.full((len(sites.starts) - 1, int(rules.max_places) + 1), len(place))
    cell = sites.person * busiest.shape[1] + place % busiest.shape[1]  # ELSEWHERE is the last
    np.minimum.at(busiest.ravel(), cell, np.arange(len(place)))
    x_m, y_m = (np.r_[axis, np.nan][busiest[:, :-1], None] for axis in (sites.x_m, sites.y_m))
    square_m2 = (x_m - x_m.swapaxes(1, 2)) ** 2 + (y_m - y_m.swapaxes(1, 2)) ** 2
    return np.asarray(square_m2 <= rules.near_m**2)


@compiled
def _link(
    starts: Ints,
    seconds: NDArray[np.uint32],
    site: NDArray[np.int32],
    gap_s: int,
    n_links: Ints,
    newest: Ints,
    links: NDArray[np.int32],
) -> None:
    """Count each site's links, and chain those that lead to a busier site, from `newest` back."""
    n = 0
    for person in range(len(starts) - 1):
        own = slice(starts[person], starts[person + 1])
        at, time_s = site[own], seconds[own]
        for i in range(len(at) - 1):
            if time_s[i + 1] - time_s[i] <= gap_s:
                busier, lesser = np.uint32(min(at[i], at[i + 1])), np.uint32(max(at[i], at[i + 1]))
                n_links[busier] += 1
                n_links[lesser] += 1
                older = newest[lesser]
                links[n, _TO], links[n, _NEXT] = busier, older
                newest[lesser] = n if busier != lesser else older
                n += busier != lesser


@compiled
def _pool(
    starts: Ints,
    x: Floats,
    y: Floats,
    site_h: Floats,
    n_links: Ints,
    newest: Ints,
    links: NDArray[np.int32],
    reach: tuple[float, float, float],
    far_share: float,
    split: tuple[float, float],
    pairs: Ints,
    table: Floats,
    place_h: Floats,
    place: Places,
) -> None:
    """A near site joins with no links, since a phone may keep one tower for a whole stay."""
    same_m, near_m, far_m = reach
    for person in range(len(starts) - 1):
        n_places, end = 0, starts[person + 1]
        for site in range(starts[person], end):
            link = newest[site]
            while link != _END:
                if place[links[link, _TO]] != ELSEWHERE:
                    table[place[links[link, _TO]], _LINKS] += 1
                link = links[link, _NEXT]
            p, most = ELSEWHERE, -1.0
            for q in range(n_places):
                square_m2 = (x[site] - table[q, _X]) ** 2 + (y[site] - table[q, _Y]) ** 2
                found, table[q, _LINKS] = table[q, _LINKS], 0
                bounces = found - 1 > far_share * n_links[site]  # one link may be luck
                if square_m2 <= (2 * same_m) ** 2:  # a place so close goes before any other
                    found += n_links[site] + 1
                if found <= most or square_m2 > (far_m if bounces else near_m) ** 2:
                    continue
                if square_m2 <= same_m**2 or not _splits(site_h, site, place_h, q, pairs, split):
                    p, most = q, found
            if p == ELSEWHERE and n_places < len(table):
                p, n_places = n_places, n_places + 1
                table[p, _X], table[p, _Y] = x[site], y[site]
                for part in range(place_h.shape[1]):
                    place_h[p, part] = 0
            if p != ELSEWHERE:
                place[site] = p
                for part in range(place_h.shape[1]):
                    place_h[p, part] += site_h[site, part]


@compiled
def _splits(
    site_h: Floats,
    site: int,
    place_h: Floats,
    place: int,
    pairs: Ints,
    split: tuple[float, float],
) -> bool:
    """Tell whether the site has one part of the day and the place another, in a 2 x 2 table.

    A split with no exception counts, in however few hours.
    """
    odds, least_chi2 = split
    for pair in range(len(pairs)):
        one, other = pairs[pair, 0], pairs[pair, 1]
        a, b = site_h[site, one], site_h[site, other]
        c, d = place_h[place, one], place_h[place, other]
        if max(a * d, b * c) > odds * min(a * d, b * c):
            phi2 = (a * d - b * c) ** 2 / ((a + b) * (c + d) * (a + c) * (b + d))
            if (a + b + c + d) * phi2 >= least_chi2 or min(a + d, b + c) == 0:
                return True
    return False
