"""Decisions that need everybody at once."""

import numpy as np
from commute.anchors.rules import RULES
from commute.people import ANCHOR_COLUMNS, EXCLUDED


def settle(people, calendar, rules=RULES):
    people = people[["status", *ANCHOR_COLUMNS]].copy()
    people.loc[people["status"].isin(EXCLUDED), list(ANCHOR_COLUMNS)] = np.nan
    return people, []
