"""From phones to people: weight each person by the census of their home district."""

import numpy as np
from numpy.typing import ArrayLike

from commute.indicators.ratio import ratio
from commute.support.arrays import Floats


def expansion_weights(home_users: ArrayLike, residents: ArrayLike) -> Floats:
    """Give residents / home_users for each zone, and last the weight of people from outside.

    That is the mean weight of everyone who lives in a zone. A zone with no users has weight 0.

    >>> expansion_weights([100, 300, 0], [1000, 600, 50]).tolist()
    [10.0, 2.0, 0.0, 4.0]
    """
    users, people = np.asarray(home_users), np.asarray(residents)
    mean = ratio(people[users > 0].sum(), users.sum())
    return np.append(np.nan_to_num(ratio(people, users)), mean)
