"""How often `commute.compare` finds a change between simulated years of an unchanged city.

    python -m benchmarks.accuracy.unchanged_city [YEARS]

Each year is a new sample of 8,000 people, studied from 14 days of its records.
"""

import datetime as dt
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import pandas as pd

import commute
from commute.simulate.files import simulate

MARKED = (0.03, 0.07)  # the share of figures whose interval may exclude zero


def main(years: int = 4) -> None:
    with tempfile.TemporaryDirectory(prefix="commute-") as folder:
        studies = []
        for year in range(years):
            start = dt.date(2024, 3, 18) + dt.timedelta(weeks=52 * year)
            config = simulate(Path(folder), people=8000, days=14, seed=year + 1, start=start)
            studies.append(commute.analyse(config))
    pairs = [commute.compare(*pair).changes for pair in combinations(studies, 2)]
    judged = pd.concat(pairs).dropna(subset="verdict")
    marked = judged["verdict"] != "unsure"
    is_time = judged["indicator"].str.endswith("min")
    print(f"{len(pairs)} pairs of simulated years, {len(judged):,} figures with a verdict")
    print(
        f"The interval excludes zero: {marked.mean():.1%}; of times: {marked[is_time].mean():.1%}"
    )
    print(marked.groupby(judged["level"]).mean().map("{:.1%}".format).to_string())
    print(f"Pairs with any clear change: {sum(each['clear'].any() for each in pairs)}")
    if not MARKED[0] <= marked.mean() <= MARKED[1]:
        sys.exit(f"Expected {MARKED[0]:.0%} to {MARKED[1]:.0%}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
