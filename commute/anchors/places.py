"""Sites to places: pool the sites that one person's phone bounces between."""

import numpy as np
from numpy.typing import NDArray

from commute.anchors.kernel import kernel
from commute.anchors.rules import Rules
from commute.anchors.samples import Samples
from commute.anchors.sites import Sites
from commute.windows import HOUR_S


def pool_sites(samples: Samples, sites: Sites, rules: Rules) -> NDArray[np.int64]:
    """Give each site's place, numbered from 0 for each person, or -1 past the last place.

    Sites are taken busiest first. One joins an earlier place when the samples just before and
    after its own are often there. Distance alone is not enough: two near sites that split cleanly
    into day and night are a home and a workplace.
    """
    link_starts = np.zeros(len(sites.person) + 1, np.int64)
    np.cumsum(2 * np.bincount(sites.of_sample, minlength=len(sites.person)), out=link_starts[1:])
    link_ends, links = link_starts[:-1].copy(), np.empty(link_starts[-1], np.int32)
    gap_s = int(rules.link_gap_h * HOUR_S)
    _link(samples.starts, samples.seconds, sites.of_sample, gap_s, link_ends, links)

    place = np.full(len(sites.person), -1, np.int64)
    founders, tally = np.zeros((2, int(rules.max_places)), np.int64)
    limits = (
        rules.near_m,
        rules.near_share,
        rules.far_m,
        rules.far_share,
        rules.min_links,
        rules.x,
    )
    x, y = sites.metres()
    _pool(
        sites.starts, x, y, link_starts, link_ends, links, np.array(limits, float), founders, tally, place
    )  # fmt: skip
    return place


@kernel
def _link(
    starts: NDArray[np.int64],
    seconds: NDArray[np.int64],
    site: NDArray[np.int64],
    gap_s: int,
    link_ends: NDArray[np.int64],
    links: NDArray[np.int32],
) -> None:
    """List, for each site, the sites of the samples just before and after its own."""
    for person in range(len(starts) - 1):
        for i in range(starts[person] + 1, starts[person + 1]):
            if seconds[i] - seconds[i - 1] <= gap_s:
                earlier, later = site[i - 1], site[i]
                links[link_ends[earlier]] = later
                link_ends[earlier] += 1
                links[link_ends[later]] = earlier
                link_ends[later] += 1


@kernel
def _pool(
    starts: NDArray[np.int64],
    x: NDArray[np.float64],
    y: NDArray[np.float64],
    link_starts: NDArray[np.int64],
    link_ends: NDArray[np.int64],
    links: NDArray[np.int32],
    limits: NDArray[np.float64],
    founders: NDArray[np.int64],
    tally: NDArray[np.int64],
    place: NDArray[np.int64],
) -> None:
    near_m, near_share, far_m, far_share, min_links = (
        limits[0],
        limits[1],
        limits[2],
        limits[3],
        limits[4],
    )
    for person in range(len(starts) - 1):
        n_places = 0
        for site in range(starts[person], starts[person + 1]):
            n_links = link_ends[site] - link_starts[site]
            n2 = 0
            for link in range(link_starts[site], link_ends[site]):
                if links[link] <= site:
                    n2 += 1
                if place[links[link]] >= 0:
                    tally[place[links[link]]] += 1
            if limits[5] == 0:
                n2 = n_links
            most = -1
            for p in range(n_places):
                gap_m = ((x[site] - x[founders[p]]) ** 2 + (y[site] - y[founders[p]]) ** 2) ** 0.5
                if gap_m <= near_m:
                    joins = n_links < min_links or tally[p] >= near_share * n2
                else:
                    joins = gap_m <= far_m and tally[p] > far_share * n2
                if joins and tally[p] > most:
                    place[site], most = p, tally[p]
                tally[p] = 0
            if most < 0 and n_places < len(founders):
                place[site], founders[n_places] = n_places, site
                n_places += 1
