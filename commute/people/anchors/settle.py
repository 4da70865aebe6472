"""The decisions that need everybody at once, and the doubts that remain after them."""

from typing import Any

import numpy as np
import pandas as pd

from commute.errors import Doubt, Gravity
from commute.people.anchors.edge import Crossing, Evidence, near_an_edge, seen_at_both_ends
from commute.people.anchors.residence import resident_span
from commute.people.anchors.rules import RULES, Rules
from commute.people.anchors.statuses import as_statuses, first_that_holds, has
from commute.people.calendar import Calendar
from commute.people.table import COUNTED, EXCLUDED, Status
from commute.support.arrays import Bools


def settle(
    people: pd.DataFrame, calendar: Calendar, rules: Rules = RULES
) -> tuple[pd.DataFrame, list[Doubt]]:
    """Finish the table that `find_anchors` began: say who commutes in, out or passes through.

    One person's silence may be a quiet phone. But where many clearly cross the edge of the data,
    the data has an edge, and those who look like them are taken to cross it too.
    """
    people = _with_devices(people, rules)
    evidence = Evidence(people, seen_at_both_ends(people, rules), rules)
    clear, probable = evidence.clear(), evidence.probable()
    present = ~has(people, Status.VISITOR, Status.TOO_LITTLE_DATA) | clear.commutes
    at_edge = near_an_edge(people, clear.commutes, present, rules)
    crossing = Crossing(*np.where(at_edge, probable, clear))
    settled = _apply(people, crossing)
    counted = has(settled, *COUNTED)
    still = people["still"].to_numpy() & has(settled, Status.NO_WORKPLACE)
    doubts = _period_doubts(calendar, rules)
    doubts += _resident_doubts(settled, still, calendar.n_dates, rules)
    if (crossers := _share(crossing.commutes, counted)) >= rules.notable_share:
        doubts.append(Doubt("has_edge", values={"share": round(crossers, 2)}))
    if (unclear := _share(probable.commutes & ~crossing.commutes, counted)) >= rules.notable_share:
        doubts.append(Doubt("unclear_edge", values={"share": round(unclear, 2)}))
    return settled, doubts


def foresee(people: pd.DataFrame, rules: Rules = RULES) -> pd.DataFrame:
    """Foresee `settle` from each person's own row, for work that cannot wait for everybody.

    `status` finds only the clear commuters across the edge, among phones that report all day.
    `night_lon` and `night_lat` say where someone who lives here spends the working nights.
    """
    evidence = Evidence(people, None, rules)
    likely: dict[str, Any] = {"status": _statuses(people, evidence.clear())}
    here, on_shift = evidence.spends_nights_here(), has(people, Status.NIGHT_SHIFT)
    for axis in ("lon", "lat"):
        work, home = (people[f"{anchor}_{axis}"].to_numpy() for anchor in ("work", "home"))
        likely[f"night_{axis}"] = np.where(here, np.where(on_shift, work, home), np.nan)
    return pd.DataFrame(likely, people.index)


def _with_devices(people: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """Where many phones are clearly fixed devices, take the probable ones for devices too."""
    clear = has(people, Status.STATIONARY_DEVICE)
    if _share(clear, clear | has(people, *COUNTED)) < rules.device_share:
        return people
    probable = people["probable_device"].to_numpy() & has(people, Status.NO_WORKPLACE)
    return people.assign(status=people["status"].mask(probable, Status.STATIONARY_DEVICE))


def _statuses(people: pd.DataFrame, crossing: Crossing) -> pd.Categorical:
    codes = first_that_holds(
        (Status.INBOUND, crossing.in_by_day | crossing.in_by_night),
        (Status.VISITOR, crossing.passing & has(people, *COUNTED)),
        (Status.OUTBOUND, crossing.out),
        otherwise=people["status"].array.codes,
    )
    return as_statuses(codes)


def _apply(people: pd.DataFrame, crossing: Crossing) -> pd.DataFrame:
    settled = pd.DataFrame({"status": _statuses(people, crossing)}, index=people.index)
    has_home = ~has(settled, Status.INBOUND, *EXCLUDED)
    for axis in ("lon", "lat"):
        settled[f"home_{axis}"] = people[f"home_{axis}"].where(has_home)
    # The job of someone seen by night alone is the place that looked like their home.
    commutes_here = has(settled, Status.COMMUTER, Status.NIGHT_SHIFT)
    cases = [crossing.in_by_day, crossing.in_by_night, commutes_here]
    for axis in ("lon", "lat"):
        places = [people[f"{place}_{axis}"] for place in ("day", "home", "work")]
        settled[f"work_{axis}"] = np.select(cases, places, np.nan)
    return settled


def _share(flags: Bools, among: Bools) -> float:
    return int((flags & among).sum()) / max(int(among.sum()), 1)


def _period_doubts(calendar: Calendar, rules: Rules) -> list[Doubt]:
    doubts = []
    if calendar.n_dates < rules.resident_days:
        doubts.append(Doubt("under_a_week"))
    if calendar.working[calendar.held].all():
        doubts.append(Doubt("no_rest_day", Gravity.NOTE))
    return doubts


def _resident_doubts(people: pd.DataFrame, still: Bools, n_dates: int, rules: Rules) -> list[Doubt]:
    """Say who passes for a resident in a short period, if the data holds many of their kind."""
    doubts = []
    visitors = _share(has(people, Status.VISITOR), has(people, *Status))
    if (
        rules.resident_days <= n_dates < rules.resident_span_days
        and visitors >= rules.notable_share
    ):
        span = resident_span(n_dates, rules)
        doubts.append(Doubt("under_two_weeks", Gravity.NOTE, {"span": span}))
    share = _share(still, has(people, *COUNTED))
    if n_dates < rules.device_days and share >= rules.notable_share:
        doubts.append(
            Doubt("never_move", values={"share": round(share, 2), "device_days": rules.device_days})
        )
    return doubts
