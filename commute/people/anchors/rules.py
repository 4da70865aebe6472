"""Every threshold of the anchor rules, each with its unit and its reason.

`benchmarks/accuracy/anchor_sensitivity.py` moves each one by 30% either way.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rules:
    """A share runs from 0 to 1. A level is a share of what a usual phone shows in those hours."""

    # Samples and sites.
    sample_gap_min: float = 20  # closer records repeat each other; passive updates are 55 apart
    sample_reach_min: float = 45  # to either side: calls often take the place of a passive update
    site_microdegrees: float = 1000  # about 100 m: above GPS scatter, below the tower spacing

    # Places.
    max_places: float = 8  # a person's anchors are among their busiest places
    same_m: float = 250  # the scatter of a vendor's stays at one address
    near_m: float = 1000  # 99% of a city's serving towers are this near the phone
    far_m: float = 5000  # the reach of a rural tower
    far_share: float = 0.06  # of a site's links; a phone may keep its tower for many hours
    link_gap_h: float = 3  # samples further apart say nothing about bouncing
    split_odds: float = 15  # the odds on one of two sites change so much with the time of day
    split_chi2: float = 8  # and chance gives such a split once in 200
    major_site_share: float = 0.25  # of the busiest site's time; a daily errand takes less
    core_spread: float = 2  # times the gap to the farthest major site: the local tower spacing
    night_site_share: float = 0.1  # of the busiest site's nights; stays with friends are fewer
    weight_power: float = 0.8  # of a site's time; the strongest tower is often not the nearest

    # Who is counted.
    min_seen_h: float = 2  # less cannot show both a night and a day
    resident_days: float = 7  # seen on so many days; visitors who return are seen on fewer
    resident_long_share: float = 0.05  # of the dates, if that is more: visits add up over a year
    resident_span_days: float = 14  # from first to last seen; few holidays last two weeks
    resident_span_share: float = 2 / 3  # of the dates, if that is fewer days
    device_days: float = 12  # people go out within two weeks, of which the data may lack two days
    device_outing_share: float = 0.01  # of its hours may fall by chance at sites unseen by night
    device_share: float = 0.015  # of people are clearly devices: then the unclear ones are too
    silence_gaps: float = 4  # times a phone's mean gap: it is switched off, or out of reach
    device_silent_share: float = 0.15  # of its time; a phone that is off at night has twice that

    # Home.
    sleep_weight: float = 0.7  # of a waking hour off work, since a night shift fills the window
    work_weight: float = 0.2  # of such an hour, against a home: a job runs on into the evening
    home_sleep_share: float = 0.1  # of the sleep window; a night worker is home on rest nights

    # Workplace.
    attended_share: float = 0.5  # of a day's observed window
    shift_h: float = 3.5  # or a stay this long that touches the window: a half-day or late shift
    span_days: float = 20  # four working weeks; people change jobs within a long period
    regular_share: float = 0.15  # of the span's days, beyond the first: about once a week
    work_contrast: float = 4  # times its share of the hours off work; a second home has about 1
    routine_h: float = 1.5  # there at the same time on two working days; a haunt's hours vary

    # The edge of the data. Where so many people clearly cross it, the unclear ones do too.
    notable_share: float = 0.05  # of people: enough to move a ratio visibly, and so worth a doubt
    absent_level: float = 1 / 3  # of a person's own level in other hours: clearly elsewhere
    away_level: float = 0.65  # likewise, but only probably: part-timers, and towers across the edge
    steady_level: float = 0.75  # on rest nights; a phone switched off at night falls short of it
    missing_h: float = 20  # of expected records; a phone may be silent for less by chance
    job_stay_h: float = 3  # on an attended day; errands and journeys take less
    own_home_share: float = 0.25  # of the hours in the work window; a real home is seen for longer
    edge_square_m: float = 5000  # the people in 3 x 3 such squares are neighbours
    edge_people: float = 30  # are added to the neighbours, so that a few crossers prove nothing
    faint_quantile: float = 0.2  # of commuters, by their level at home: a faint but real resident
    faint_share: float = 0.65  # of that resident's level; a home seen less lies beyond the edge


RULES = Rules()
