"""Time the whole study beside the baseline query and the peers, on a simulated CSV.

The default size is about 20M rows, and --people 300000 is about 200M.
"""

import json
import os
import statistics
import sys
from pathlib import Path

from benchmarks import harness, jobs, peers
from benchmarks.harness import Command, Usage, measure, print_head, print_row, spread

OURS, BASELINE = "commute, whole study", "baseline query"
DISK_BYTES_A_ROW = 85 + 20  # the CSV and the scratch


def main() -> None:
    parser = harness.options(__doc__, people=30_000, days=28)
    parser.add_argument("--no-peers", action="store_true", help="run the baseline alone beside us")
    args = parser.parse_args()
    rows = args.people * args.days * harness.ROWS_A_PERSON_DAY
    with harness.workspace(args.folder, rows * DISK_BYTES_A_ROW) as folder:
        print(harness.machine(), f"Median (range) of {args.repeats} interleaved runs.", flush=True)
        _time_small_things(folder, args.repeats)
        config = harness.in_child(jobs.simulate, folder / "input", args.people, args.days, "csv")
        os.sync()  # or the first runs share the machine with the writing of their input
        commands, skipped = _contenders(config, folder, rows, () if args.no_peers else peers.PEERS)
        runs = _race(commands, skipped, folder / "scratch", args.repeats)
        records = json.loads((folder / "output" / "summary.json").read_bytes())["records"]
    print(f"\n{records['read']:,} rows of simulated CSV: {args.people:,} people, {args.days} days.")
    rules_s = harness.in_child(jobs.time_rules, args.people, args.days, args.repeats)
    _report(runs, skipped, rules_s)
    scratch_bytes = max(run.scratch_bytes for run in runs[OURS])
    print(
        f"\nScratch: {scratch_bytes / 1e6:,.0f} MB, which is "
        f"{scratch_bytes / records['read']:.1f} bytes a record read, and "
        f"{scratch_bytes / records['used']:.1f} a record used."
    )


def _time_small_things(folder: Path, repeats: int) -> None:
    sample = harness.study_command(harness.ROOT / "config" / "hangzhou.yaml", folder)
    measure(sample)  # fills the usual Numba cache, for this and for the large study
    cold = [{"NUMBA_CACHE_DIR": str(folder / f"numba-{i}")} for i in range(repeats)]
    cases = {
        "The sample": [measure(sample) for _ in range(repeats)],
        "The sample, with an empty Numba cache": [measure(sample, env=env) for env in cold],
        "`commute --help`": [
            measure([sys.executable, "-m", "commute", "--help"]) for _ in range(repeats)
        ],
    }
    print_head("Command", "Time", "Peak memory")
    for name, runs in cases.items():
        print_row(name, spread([run.seconds for run in runs]), _peak(runs))


def _contenders(
    config: Path, folder: Path, rows: int, libraries: tuple[peers.Peer, ...]
) -> tuple[dict[str, Command], dict[str, str]]:
    """Give the commands to run, and the reason for each that is left out."""
    csv = config.with_name("records.csv")
    commands: dict[str, Command] = {
        BASELINE: [sys.executable, peers.RIVALS, "baseline", csv],
        OURS: harness.study_command(config, folder),
    }
    skipped = {}
    for peer in libraries:
        if reason := peer.why_skip(rows):
            skipped[str(peer)] = reason
        else:
            commands[str(peer)] = [peers.PYTHON, peers.RIVALS, peer.name, csv]
    return commands, skipped


def _race(
    commands: dict[str, Command], skipped: dict[str, str], scratch: Path, repeats: int
) -> dict[str, list[Usage]]:
    """Run the commands in turn, so that a slow spell of the machine falls on all of them."""
    runs: dict[str, list[Usage]] = {name: [] for name in commands}
    for _ in range(repeats):
        for name in list(runs):
            try:
                runs[name].append(measure(commands[name], scratch if name == OURS else None))
            except harness.CommandError as error:
                if name in (OURS, BASELINE):
                    raise
                skipped[name] = f"failed with {error}"
                del runs[name]
    return runs


def _report(runs: dict[str, list[Usage]], skipped: dict[str, str], rules_s: list[float]) -> None:
    baseline_s = harness.median_s(runs[BASELINE])
    print_head("Tool", "Time", "Times the baseline", "Cores busy", "Peak memory")
    for name, usages in runs.items():
        cores = statistics.median(run.cpu_seconds / run.seconds for run in usages)
        ratio = harness.median_s(usages) / baseline_s
        times = spread([run.seconds for run in usages])
        print_row(name, times, f"{ratio:.2f}", f"{cores:.1f}", _peak(usages))
    ratio = statistics.median(rules_s) / baseline_s
    print_row("commute, anchor rules alone on one core", spread(rules_s), f"{ratio:.2f}", "", "")
    for name, reason in skipped.items():
        print_row(name, f"skipped: {reason}", "", "", "")


def _peak(runs: list[Usage]) -> str:
    return f"{max(run.peak_bytes for run in runs) / 1e9:.2f} GB"


if __name__ == "__main__":
    main()
