from functools import partial

import numpy as np
import pytest

from commute.people.trips.network import Network, learn_network


@pytest.mark.parametrize("timer_min", [30, 54, 120])
def test_the_timer_is_found_among_calls(commuters, timer_min):
    town = commuters(n=50)
    tracks = town.records(lambda i: np.sort(np.r_[town.beat(i, timer_min), town.calls(i, 5)]))
    assert town.network(tracks).timer_min == pytest.approx(timer_min, abs=0.1)


def test_calls_have_no_timer_and_are_not_caused_by_moving(commuters):
    town = commuters()
    network = town.network(town.records(partial(town.calls, a_day=20)))
    assert network.timer_min == np.inf
    assert network.min_per_km < 1
    assert network.silent_share == 0


def test_area_updates_are_recognised_without_a_trigger(commuters):
    town = commuters(n=100)
    network = town.network(town.records(town.restarted))
    # An update every 3 km, and a call every 480 minutes.
    assert network.min_per_km == pytest.approx(480 / 3, rel=0.35)
    assert network.silent_share == 0


def test_a_restarted_timer_gives_away_the_missing_events(commuters):
    town = commuters(n=100)
    assert town.network(town.records(town.periodic_alone)).silent_share > 0.8


def test_the_spacing_is_that_of_the_towers(commuters):
    town = commuters(n=50)
    assert town.network(town.records(town.beat, towers_m=2000)).spacing_m == 2000


def test_stays_have_no_timer(commuters):
    town = commuters(n=50)
    assert town.network(town.stays()) == Network()


def test_no_records_describe_a_plain_network():
    assert learn_network([]) == Network()
