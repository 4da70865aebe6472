"""Which of a person's places is home, and which the workplace."""

import numpy as np
from commute.anchors.timetable import Part
from commute.anchors.visits import attendance, hours_by_part


def choose(visits, timetable, rules):
    hours = hours_by_part(visits, rules)
    seen = hours.sum(axis=2)
    h = hours[:, :, :-1]
    total = h.sum(axis=0)
    sleep = h[Part.NIGHT] + h[Part.REST_NIGHT]
    between = h[Part.EVENING] + h[Part.FRINGE]
    ok = sleep >= rules.home_sleep_share * sleep.sum(axis=1, keepdims=True)
    ok |= between >= rules.home_between_share * between.sum(axis=1, keepdims=True)
    home = np.where(ok, between + h[Part.REST_DAY] + rules.sleep_weight * sleep, -1).argmax(axis=1)
    away = np.arange(h.shape[2]) != home[:, None]

    def regular(part):
        days, best = attendance(visits, part, timetable, rules)
        n = min(timetable.held(part).sum(), rules.span_days)
        need = max(1, min(n, rules.regular_days), rules.regular_share * n)
        return np.where(best >= need, days + h[part] / 1e6, 0)

    def top(score):
        return np.where(score.max(axis=1) > 0, score.argmax(axis=1), -1)

    by_day, by_night = regular(Part.WORK), regular(Part.NIGHT)
    sh = lambda a: a / np.maximum(a.sum(axis=1, keepdims=True), 1e-9)
    off = sh(sleep + h[Part.REST_DAY] + h[Part.EVENING])
    work = top(
        by_day
        * away
        * (sleep <= rules.second_home_share * total)
        * (sh(h[Part.WORK]) >= rules.contrast * off)
        * (sh(h[Part.WORK]) >= rules.y)
    )
    mode = sleep == sleep.max(axis=1, keepdims=True)
    night = top(
        by_night * away * mode * (h[Part.WORK] + h[Part.REST_DAY] <= rules.night_day_share * total)
    )
    return seen, home, work, night, top(by_day)
