"""What the method assumes about any city. Nothing here says how long a commute takes."""

from typing import NamedTuple


class Rules(NamedTuple):
    """The constants of the method. All are floats, since compiled loops take them whole."""

    # An anchor's reach covers all but a few records of the phone at rest there, and a margin.
    stray_share: float = 0.05
    margin_m: float = 150.0
    widest_reach_m: float = 3000.0
    # An open way shorter than this share of the two reaches shows nothing.
    least_open: float = 0.5
    # A day's trip is looked for so long before and after the usual arrival.
    before_min: float = 270.0
    after_min: float = 360.0
    # Records closer together than this are one burst, with one cause.
    burst_min: float = 3.0

    # Stairs, a walk, a wait and parking make the ends of a trip slow, where no tower can see it.
    # Real GPS trips (Geolife) spend `ends_min` within `ends_m` of their start and of their end
    # together. What an even pace does not explain is time standing still, within these bounds.
    ends_m: float = 600.0
    ends_min: float = 15.5
    least_still_min: float = 7.0
    most_still_share: float = 0.36
    # Standard deviations, as shares of a trip's time: from day to day, and of the moment at which
    # the middle of the way is passed, given both ends.
    daily_share: float = 0.15
    wobble_share: float = 0.06
    # The hour of a trip is held to the person's habit only loosely, and on some days not at all.
    habit_min: float = 20.0
    odd_hour_share: float = 0.1
    # The share of days that say nothing about the usual time.
    odd_share: float = 0.02


RULES = Rules()
