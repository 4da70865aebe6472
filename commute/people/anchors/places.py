"""Sites to places: pool the sites that one person's phone bounces between."""

import numpy as np
from numpy.typing import NDArray

from commute.people.anchors.rules import Rules
from commute.people.anchors.samples import Samples
from commute.people.anchors.sites import Sites
from commute.people.anchors.timetable import Part
from commute.people.windows import HOUR_S
from commute.support.arrays import Floats, Ints
from commute.support.compiled import compiled

Places = NDArray[np.int8]

ELSEWHERE = -1

# The columns of the table of one person's places, as it grows. _AROUND is the time near each.
_X, _Y, _WEIGHT, _AROUND, _LINKS = range(5)
# The columns of the table of links, and the end of a chain of them.
_TO, _NEXT, _END = 0, 1, -1
# The pairs of parts of the week that a home and a workplace may split between them.
_CONTRASTS = np.array(
    [
        (Part.WORK, Part.NIGHT),
        (Part.WORK, Part.REST_NIGHT),
        (Part.WORK, Part.BETWEEN),
        (Part.NIGHT, Part.BETWEEN),
    ],
    np.int64,
)


def pool_sites(samples: Samples, part: NDArray[np.uint8], sites: Sites, rules: Rules) -> Places:
    """Give each site's place, numbered from 0 for each person, or ELSEWHERE past the last one.

    A site's links are the samples just before and after its own. Sites are taken busiest first,
    and each joins the earlier place that its links lead to, or else founds one. But it never joins
    a place with which it splits the working day cleanly: they are a home and a workplace, however
    near, and with few records a day their links are the commute itself.
    """
    n_links, newest = np.zeros(len(sites.person), np.int64), np.full(len(sites.person), _END)
    links = np.empty((len(sites.of_sample), 2), np.int32)
    gap_s = int(rules.link_gap_h * HOUR_S)
    _link(samples.starts, samples.seconds, sites.of_sample, gap_s, n_links, newest, links)

    cell = sites.of_sample * np.int64(len(Part)) + part
    site_s = np.bincount(cell, samples.weight_s, len(sites.person) * len(Part))
    site_h = site_s.reshape(-1, len(Part)) / HOUR_S
    place_h = np.zeros((int(rules.max_places), len(Part)))
    split = (float(rules.split_odds), float(rules.split_chi2), float(rules.split_phi2))

    place = np.full(len(sites.person), ELSEWHERE, np.int8)
    table = np.zeros((int(rules.max_places), 5))
    reach = (float(rules.near_m), float(rules.far_m))
    shares = (float(rules.near_share), float(rules.far_share), float(rules.doubtful_links))
    _pool(
        sites.starts, sites.x_m, sites.y_m, sites.weight_s, site_h, n_links, newest, links,
        reach, shares, split, _CONTRASTS, table, place_h, place,
    )  # fmt: skip
    return place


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
    for person in range(len(starts) - 1):
        for i in range(starts[person] + 1, starts[person + 1]):
            if seconds[i] - seconds[i - 1] <= gap_s:
                busier, lesser = min(site[i - 1], site[i]), max(site[i - 1], site[i])
                n_links[busier] += 1
                n_links[lesser] += 1
                links[i, _TO], links[i, _NEXT] = busier, newest[lesser]
                newest[lesser] = i if busier != lesser else newest[lesser]


@compiled
def _pool(
    starts: Ints,
    x: Floats,
    y: Floats,
    weight_s: Ints,
    site_h: Floats,
    n_links: Ints,
    newest: Ints,
    links: NDArray[np.int32],
    reach: tuple[float, float],
    shares: tuple[float, float, float],
    split: tuple[float, float, float],
    pairs: Ints,
    table: Floats,
    place_h: Floats,
    place: Places,
) -> None:
    """A near site joins unless its links tell against it, and a far one only if they tell for it.

    Were all the sites around one place, links would lead to each by its share of their time.
    """
    (near_m, far_m), (near_share, far_share, doubtful) = reach, shares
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
                if square_m2 <= near_m**2:
                    by_chance = n_links[site] * min(1.0, table[q, _WEIGHT] / table[q, _AROUND])
                    joins = found + doubtful >= near_share * by_chance
                else:
                    joins = (square_m2 <= far_m**2) & (found - doubtful > far_share * n_links[site])
                if joins and found > most and not _splits(site_h, site, place_h, q, pairs, split):
                    p, most = q, found
            if p == ELSEWHERE and n_places < len(table):
                p, n_places = n_places, n_places + 1
                table[p, _X], table[p, _Y] = x[site], y[site]
                table[p, _WEIGHT] = table[p, _AROUND] = 0
                for part in range(place_h.shape[1]):
                    place_h[p, part] = 0
                for other in range(site, end):
                    near = (x[other] - x[site]) ** 2 + (y[other] - y[site]) ** 2 <= near_m**2
                    table[p, _AROUND] += weight_s[other] * near
            if p != ELSEWHERE:
                place[site] = p
                table[p, _WEIGHT] += weight_s[site]
                for part in range(place_h.shape[1]):
                    place_h[p, part] += site_h[site, part]


@compiled
def _splits(
    site_h: Floats,
    site: int,
    place_h: Floats,
    place: int,
    pairs: Ints,
    split: tuple[float, float, float],
) -> bool:
    """Tell whether the site has one part of the day and the place another, in a 2 x 2 table."""
    odds, least_chi2, least_phi2 = split
    for pair in range(len(pairs)):
        one, other = pairs[pair, 0], pairs[pair, 1]
        a, b = site_h[site, one], site_h[site, other]
        c, d = place_h[place, one], place_h[place, other]
        if max(a * d, b * c) > odds * min(a * d, b * c):
            phi2 = (a * d - b * c) ** 2 / ((a + b) * (c + d) * (a + c) * (b + d))
            if phi2 >= least_phi2 or (a + b + c + d) * phi2 >= least_chi2:
                return True
    return False
