"""Every threshold of the anchor rules, each with its unit and its reason."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rules:
    sample_gap_min: float = 20
    sample_reach_min: float = 30
    site_microdegrees: float = 1000
    max_places: float = 16
    link_gap_h: float = 2
    near_m: float = 1000
    near_share: float = 0.15
    far_m: float = 8000
    far_share: float = 0.33
    min_links: float = 10
    core_spread: float = 2
    power: float = 1
    evening_h: float = 4
    resident_days: float = 7
    resident_share: float = 0.5
    resident_floor_share: float = 0.05
    min_hours: float = 3
    stationary_days: float = 21
    home_sleep_share: float = 0.1
    sleep_weight: float = 1
    home_between_share: float = 2
    attended_share: float = 0.5
    shift_h: float = 5
    span_days: float = 20
    regular_share: float = 0.2
    regular_days: float = 2
    second_home_share: float = 0.15
    night_day_share: float = 0.15
    contrast: float = 0
    absent_level: float = 1 / 3
    away_level: float = 0.5
    missing_h: float = 12
    doubt_share: float = 0.05
    x: float = 0
    y: float = 0
    z: float = 0


RULES = Rules()
