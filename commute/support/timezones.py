"""Time zones, all from the tzdata package: the system's and Polars' own may be years older."""

import datetime as dt
from functools import cache, lru_cache
from importlib import resources
from zoneinfo import ZoneInfo

STEP_S = 900  # every zone changes its offset on a quarter of an hour
STEPS_A_DAY = 96
SKIPPED_S = -(1 << 40)  # the shift of a time that never was, which puts it before any date


@cache
def zone_names() -> dict[str, str]:
    """Give each zone's name under its spelling in lower case."""
    names = resources.files("tzdata").joinpath("zones").read_text("utf-8").split()
    return {name.lower(): name for name in names}


@cache
def _zone(name: str) -> ZoneInfo:
    with resources.files("tzdata").joinpath(f"zoneinfo/{name}").open("rb") as file:
        return ZoneInfo.from_file(file, name)


@lru_cache(maxsize=4096)
def shifts_s(day: int, zone: str, city: str) -> tuple[int, ...]:
    """Give what moves each step of a day from one clock to another. Day 0 is 1970-01-01.

    A time that `zone` shows twice in autumn is taken as the first.

    >>> set(shifts_s(20_000, "UTC", "Asia/Kolkata"))
    {19800}
    """

    def shift(step: int) -> int:
        shown = dt.datetime(1970, 1, 1) + dt.timedelta(day, step * STEP_S)
        instant = shown.replace(tzinfo=_zone(zone)).astimezone(dt.UTC)
        here, there = (instant.astimezone(_zone(z)).replace(tzinfo=None) for z in (zone, city))
        return (there - shown) // dt.timedelta(seconds=1) if here == shown else SKIPPED_S

    if shift(0) == shift(STEPS_A_DAY - 1):
        return (shift(0),) * STEPS_A_DAY
    return tuple(map(shift, range(STEPS_A_DAY)))
