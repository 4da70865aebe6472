"""Every threshold of the anchor rules, each with its unit and its reason.

`benchmarks/accuracy/anchor_sensitivity.py` moves each one by 30% either way.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rules:
    """A share runs from 0 to 1. A level is a share of what a usual phone shows in those hours."""

    # Samples and sites.
    sample_gap_min: float = 20  # closer records repeat each other; passive updates are 55 apart
    sample_reach_min: float = 30  # to either side, so that a lone record stands for an hour
    site_microdegrees: float = 1000  # about 100 m: above GPS scatter, below the tower spacing

    # Places.
    max_places: float = 16  # a person's anchors are among their busiest places
    link_gap_h: float = 3  # samples further apart say nothing about bouncing
    near_m: float = 1000  # 99% of a city's serving towers are this near the phone
    near_share: float = 0.5  # of the links that chance would give the sites of one place
    far_m: float = 8000  # the reach of a rural tower
    far_share: float = 0.3  # of a site's links; a stay of over three hours gives fewer
    doubtful_links: float = 1  # so many links may be luck, for a far site or against a near one
    split_odds: float = 20  # the odds on one of two sites change so much with the time of day
    split_chi2: float = 8  # and chance gives such a split once in 200
    split_phi2: float = 0.4  # or it explains this share of where the phone is, in however few hours
    major_site_share: float = 0.25  # of the busiest site's time; a daily errand takes less
    core_spread: float = 2  # times the gap to the farthest major site: the local tower spacing
    night_site_share: float = 0.1  # of the busiest site's nights; stays with friends are fewer
    weight_power: float = 0.8  # of a site's time; the strongest tower is often not the nearest

    # Who is counted.
    min_seen_h: float = 2  # less cannot show both a night and a day
    resident_days: float = 7  # seen on so many days; visitors who return are seen on fewer
    resident_short_share: float = 0.5  # of the dates, if that is fewer days: a short period
    resident_long_share: float = 0.05  # of the dates, if that is more: visits add up over a year
    resident_span_days: float = 14  # from first to last seen; few holidays last two weeks
    resident_span_share: float = 2 / 3  # of the dates, if that is fewer days
    device_days: float = 21  # people go out within three weeks
    device_silent_days: float = 7  # a device reports steadily, give or take an outage
    device_silent_share: float = 0.1  # of its days, if that is more; people fall silent oftener
    device_outing_share: float = 0.01  # of its hours may fall by chance at sites unseen by night

    # Home.
    home_sleep_share: float = 0.1  # of the sleep window; a night worker is home on rest nights
    home_between_share: float = 0.8  # of all hours between the windows: more than any job takes
    home_between_short_share: float = 0.5  # likewise, in a period too short to hold a night off
    home_waking_share: float = 0.3  # of working days, awake; a weekend house has next to none
    sleep_weight: float = 0.5  # of a waking hour off work, since a night shift fills the window
    work_weight: float = 0.2  # of such an hour, against a home: a job runs on into the evening
    day_off_share: float = 0.85  # of a rest day's waking hours; a weekend shift takes fewer

    # Workplace.
    attended_share: float = 0.5  # of a day's observed window
    shift_h: float = 3.5  # or a stay this long that touches the window: a half-day or late shift
    span_days: float = 20  # four working weeks; people change jobs within a long period
    regular_share: float = 0.15  # of the span's days, beyond the first: about once a week
    second_home_share: float = 0.15  # of a place's hours in the other window; a job has fewer
    work_contrast: float = 2  # times its share of the hours off work; a tower of home's has 1
    evening_share: float = 0.4  # of all hours between the windows: 3.6 on every working day
    night_shift_share: float = 0.5  # of the top place's working nights; fewer are nights away

    # The edge of the data.
    absent_level: float = 1 / 3  # of a person's own level in other hours: clearly elsewhere
    away_level: float = 0.6  # likewise, but only probably: part-timers, and towers across the edge
    steady_level: float = 0.75  # on rest nights; a phone switched off at night falls short of it
    nightless_level: float = 0.1  # in the sleep window: hardly ever here at night
    missing_h: float = 15  # of expected records; a phone may be silent for less by chance
    job_stay_h: float = 3  # on an attended day; errands and journeys take less
    own_home_share: float = 0.25  # of the hours in the work window; a real home is seen for longer
    edge_share: float = 0.1  # of people clearly cross the edge: then the unclear ones do too
    faint_quantile: float = 0.2  # of commuters, by their level at home: a faint but real resident
    faint_share: float = 0.65  # of that resident's level; a home seen less lies beyond the edge
    unclear_share: float = 0.05  # of people; so many in doubt can move a ratio visibly


RULES = Rules()
