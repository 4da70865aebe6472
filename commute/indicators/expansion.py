"""From phones to people: weight each person by the census of their home district."""

import numpy as np
from numpy.typing import ArrayLike

from commute.indicators.ratio import ratio
from commute.support.arrays import Floats, Ints


def sampling_rate(home_users: ArrayLike, residents: ArrayLike) -> Floats:
    """Give home_users / census residents.

    >>> sampling_rate([200, 0], [1000, 500]).tolist()
    [0.2, 0.0]
    """
    return ratio(home_users, residents)


def expansion_weights(home_users: ArrayLike, residents: ArrayLike) -> Floats:
    """Give residents / home_users for each zone, and last the weight of people from outside.

    That is the mean weight of everyone who lives in a zone. A zone with no users has weight 0.

    >>> expansion_weights([100, 300, 0], [1000, 600, 50]).tolist()
    [10.0, 2.0, 0.0, 4.0]
    """
    users, people = np.asarray(home_users), np.asarray(residents)
    mean = ratio(people[users > 0].sum(), users.sum())
    return np.append(np.nan_to_num(ratio(people, users)), mean)


def expanded_count(zone: Ints, home_zone: Ints, weights: Floats) -> Floats:
    """Sum the weights of the people in each zone, each weighted by their home zone.

    >>> expanded_count(np.array([0, 0, 0]), np.array([0, 1, -1]), np.array([10, 2, 4])).tolist()
    [16.0, 0.0]
    """
    # Summed flow by flow, in rising order, so that the order of people cannot move a rounding.
    n = len(weights)
    flows, people = np.unique(zone % n * n + home_zone % n, return_counts=True)
    return np.bincount(flows // n, people * weights[flows % n], n)[:-1].astype(np.float64)
