"""Measure what commute times add to a study, beside the baseline query, on a simulated CSV.

Times cannot be switched off. So this adds up the CPU time of their three steps inside a whole
study, and compares it with the baseline's.
"""

import importlib
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks import harness, jobs, peers
from benchmarks.harness import print_head, print_row

STEPS = {"survey": "learn_network", "reduce": "gather_evidence", "observe": "add_times"}
DISK_BYTES_A_ROW = 120


def time_steps(config: Path, repeats: int) -> dict[str, float]:
    """Give each step's least CPU seconds in a study, after one that loads the compiled loops."""
    import commute

    spent: dict[str, list[float]] = {name: [] for name in STEPS.values()}

    def timed(step: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            start = time.thread_time()
            result = step(*arguments)
            spent[step.__name__].append(time.thread_time() - start)
            return result

        return run

    for stage, name in STEPS.items():
        module = importlib.import_module(f"commute.stream.{stage}")
        setattr(module, name, timed(getattr(module, name)))
    runs = []
    for _ in range(1 + repeats):
        commute.analyse(config)
        runs.append({name: sum(seconds) for name, seconds in spent.items()})
        for seconds in spent.values():
            seconds.clear()
    return {name: min(run[name] for run in runs[1:]) for name in spent}


def main() -> None:
    args = harness.options(__doc__, people=27_000, days=28).parse_args()
    rows = args.people * args.days * harness.ROWS_A_PERSON_DAY
    with harness.workspace(args.folder, rows * DISK_BYTES_A_ROW) as folder:
        print(harness.machine(), f"A warm-up, then the best of {args.repeats} runs.", flush=True)
        config = harness.in_child(jobs.simulate, folder / "input", args.people, args.days, "csv")
        query: harness.Command = [
            sys.executable,
            peers.RIVALS,
            "baseline",
            config.with_name("records.csv"),
        ]
        baseline_s = min(harness.measure(query).cpu_seconds for _ in range(1 + args.repeats))
        steps = harness.in_child(time_steps, config, args.repeats)
    print_head(f"{args.people:,} people, {args.days} days", "CPU seconds", "Of the baseline's")
    for name, seconds in {"baseline": baseline_s, **steps, "times": sum(steps.values())}.items():
        print_row(name, f"{seconds:.2f}", f"{seconds / baseline_s:.0%}")


if __name__ == "__main__":
    main()
