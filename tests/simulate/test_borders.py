import numpy as np

from commute.simulate.borders import crossings
from commute.simulate.diary import Diary, Place


def test_a_trip_through_midnight_crosses_a_border_each_kilometre():
    along_the_grid = np.exp(-0.5j)
    diary, rng = Diary(np.zeros(1, complex)), np.random.default_rng(0)
    route = np.array([[0, 4000 * along_the_grid]])
    diary.add_trips(np.array([0]), np.array([86_200.5]), route, np.array([[400.0]]), Place.WORK)
    # At 10 m a second, from 630 m before the first border.
    today, tomorrow = (crossings(rng, diary.turn_page(), 1000)[1].tolist() for _ in range(2))
    assert (today, tomorrow) == ([86_263, 86_363], [63, 163])
