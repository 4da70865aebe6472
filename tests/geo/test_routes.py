import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import Delaunay

from commute.errors import InputError
from commute.geo import hierarchy, routes
from commute.geo.routes import Network, road_km

SOUTH_BANK = [(0, 0), (4000, 0), (8000, 0)]
NORTH_BANK = [(0, 300), (4000, 300), (8000, 300)]


def network(*lines):
    sizes = [len(line) for line in lines]
    return Network.of_lines(np.concatenate(lines) * 1.0, np.repeat(range(len(lines)), sizes))


def km(roads, home, work):
    return road_km(roads, np.array([home], float), np.array([work], float)).item()


def random_town(seed, n):
    """Streets between random junctions, which mostly form triangles."""
    rng = np.random.default_rng(seed)
    xy = rng.uniform(0, 5000, (n, 2)).round(1)
    corners = Delaunay(xy).simplices
    edges = np.unique(
        np.sort(np.c_[corners, np.roll(corners, 1, 1)][:, [0, 3, 1, 4]].reshape(-1, 2)), axis=0
    )
    return rng, xy, edges


def test_a_river_sends_people_round_by_the_bridge():
    roads = network(SOUTH_BANK, NORTH_BANK, [(4000, 0), (4000, 300)])
    assert km(roads, (1000, -20), (1500, 330)) == pytest.approx(0.02 + 3 + 0.3 + 2.5 + 0.03)


def test_with_no_bridge_there_is_no_route_but_each_bank_has_its_own():
    roads = network(SOUTH_BANK, NORTH_BANK)
    assert np.isnan(km(roads, (1000, 0), (1000, 300)))
    assert km(roads, (1000, 300), (7000, 300)) == pytest.approx(6)
    assert km(roads, (7000, 0), (1000, 0)) == pytest.approx(6)


def test_lines_that_cross_without_a_shared_vertex_do_not_join():
    flyover = [(2000, -1000), (2000, 1000), (8000, 1000), (8000, 0)]
    assert km(network(SOUTH_BANK, flyover), (0, 0), (2000, -1000)) == pytest.approx(8 + 1 + 6 + 2)


def test_a_stray_fragment_traps_nobody():
    roads = network(SOUTH_BANK, [(900, 200), (1200, 200)])
    assert km(roads, (1000, 200), (6000, 0)) == pytest.approx(0.2 + 5)


def test_a_short_commute_along_one_long_edge_is_short():
    roads = network(SOUTH_BANK)
    assert km(roads, (1900, 10), (2100, -10)) == pytest.approx(0.22)
    assert km(roads, (1000, 500), (1060, 580)) == pytest.approx(0.1)
    assert km(roads, (1000, 500), (1000, 500)) == 0


@pytest.mark.parametrize("far", [(4000, 1001), (4e7, -4e7), (np.nan, np.nan)])
def test_an_anchor_far_from_every_road_has_no_distance(far):
    roads = network(SOUTH_BANK)
    assert np.isnan([km(roads, far, (0, 0)), km(roads, (0, 0), far), km(roads, far, far)]).all()
    assert km(roads, (4000, 999), (0, 0)) == pytest.approx(4.999)


def test_nobody_gives_no_distances():
    assert road_km(network(SOUTH_BANK), np.empty((0, 2)), np.empty((0, 2))).shape == (0,)


def test_lines_that_never_meet_at_a_vertex_are_refused():
    across = [[(0, y), (9000, y)] for y in range(500, 9000, 1000)]
    with pytest.raises(InputError, match="do not join"):
        network(*across, *np.flip(across, axis=2))


def test_a_tangle_that_no_city_has_is_refused(monkeypatch):
    monkeypatch.setattr(routes, "MOST_ACROSS", 50)
    rng, xy, _ = random_town(0, 300)
    with pytest.raises(InputError, match="cross the middle"):
        network(*xy[rng.integers(0, 300, (2000, 2))])


@pytest.mark.parametrize(("seed", "n"), list(enumerate([4, 9, 30, 100, 400, 1500])))
@pytest.mark.parametrize("levels", [8, 64])
def test_distances_equal_those_of_dijkstra(monkeypatch, seed, n, levels):
    monkeypatch.setattr(hierarchy, "_LEVELS_AT_ONCE", levels)
    rng, xy, edges = random_town(seed, n)
    # Each anchor is a node of the reference's graph, which splits an edge of ours.
    share = rng.uniform(0.1, 0.9, (len(edges), 1))
    anchors = share * xy[edges[:, 0]] + (1 - share) * xy[edges[:, 1]]
    nodes, halves = np.r_[xy, anchors], np.c_[edges.ravel(), n + np.arange(len(edges)).repeat(2)]
    metres = np.hypot(*(nodes[halves[:, 0]] - nodes[halves[:, 1]]).T)
    graph = csr_array((metres, halves.T), shape=(len(nodes), len(nodes)))
    home, work = rng.integers(0, len(anchors), (2, 300))
    exact = dijkstra(graph, directed=False, indices=n + home)[np.arange(300), n + work] / 1000
    found = road_km(network(*xy[edges]), anchors[home], anchors[work])
    assert found == pytest.approx(exact, abs=0.001)


def test_a_distance_depends_neither_on_other_people_nor_on_the_order_of_the_lines():
    rng, xy, edges = random_town(1, 500)
    home, work = rng.uniform(0, 5000, (2, 1000, 2))
    found = road_km(network(*xy[edges]), home, work)
    shuffled = network(*xy[rng.permutation(np.r_[edges[:, ::-1], edges[:50]])])
    some = rng.permutation(1000)[:40]
    assert road_km(shuffled, home[some], work[some]).tolist() == found[some].tolist()
