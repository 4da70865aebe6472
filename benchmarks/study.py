"""Time the whole study beside the baseline query and the peers, on a simulated CSV.

The default size is about 20M rows, and --people 270000 is about 200M. Each tool also runs on a
tenth of the people. The difference gives the cost of further rows, free of start-up.
"""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks import harness, jobs, peers
from benchmarks.harness import Command, Usage, measure, print_head, print_row, spread

OURS, BASELINE = "commute, whole study", "baseline query"
DISK_BYTES_A_ROW = 85 + 20  # the CSV and the scratch


@dataclass(frozen=True)
class Race:
    """The runs of every tool on one input, and the reason for each tool that has none."""

    rows: int
    runs: dict[str, list[Usage]]
    skipped: dict[str, str]

    def best(self, name: str) -> Usage:
        return min(self.runs[name], key=lambda run: run.seconds)


def main() -> None:
    parser = harness.options(__doc__, people=27_000, days=28)
    names = [peer.name for peer in peers.PEERS]
    parser.add_argument("--peers", nargs="*", choices=names, default=names, help="libraries to run")
    args = parser.parse_args()
    libraries = [peer for peer in peers.PEERS if peer.name in args.peers]
    rows = args.people * args.days * harness.ROWS_A_PERSON_DAY
    with harness.workspace(args.folder, rows * DISK_BYTES_A_ROW) as folder:
        print(harness.machine(), f"A warm-up, then {args.repeats} interleaved runs.", flush=True)
        _time_small_things(folder, args.repeats)
        small, large = (
            _race(people, args.days, libraries, folder, args.repeats)
            for people in (args.people // 10, args.people)
        )
    print(f"\n{large.rows:,} rows of simulated CSV: {args.people:,} people, {args.days} days.")
    print(f"Further rows are those beyond the {small.rows:,} of a tenth of the people.")
    _report(small, large)
    scratch_bytes = max(run.scratch_bytes for run in large.runs[OURS])
    print(f"\nScratch: {scratch_bytes / 1e6:,.0f} MB, or {scratch_bytes / large.rows:.1f} B a row.")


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
    print_head("Command", "Median (range)", "Peak memory")
    for name, runs in cases.items():
        print_row(name, spread([run.seconds for run in runs]), _peak(runs))


def _contenders(
    config: Path, folder: Path, rows: int, libraries: list[peers.Peer]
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


def _race(people: int, days: int, libraries: list[peers.Peer], folder: Path, repeats: int) -> Race:
    """Run the tools in turn, so that a slow spell of the machine falls on all of them.

    The first round is a warm-up, since a tool's first run may take twice as long as its next.
    """
    config = harness.in_child(jobs.simulate, folder / "input", people, days, "csv")
    os.sync()  # or the first runs share the machine with the writing of their input
    rows = people * days * harness.ROWS_A_PERSON_DAY
    commands, skipped = _contenders(config, folder, rows, libraries)
    runs: dict[str, list[Usage]] = {name: [] for name in commands}
    for _ in range(1 + repeats):
        for name in list(runs):
            try:
                scratch = folder / "scratch" if name == OURS else None
                runs[name].append(measure(commands[name], scratch))
            except harness.CommandError as error:
                if name in (OURS, BASELINE):
                    raise
                skipped[name] = f"failed with {error}"
                del runs[name]
    read = json.loads((folder / "output" / "summary.json").read_bytes())["records"]["read"]
    return Race(read, {name: usages[1:] for name, usages in runs.items()}, skipped)


def _report(small: Race, large: Race) -> None:
    def further_s(name: str) -> float:
        """Give the seconds for ten million further rows."""
        more_s = large.best(name).seconds - small.best(name).seconds
        return more_s / (large.rows - small.rows) * 1e7

    print_head(
        "Tool", "Best (worst)", "Times the baseline", "10M further rows", "Times the baseline",
        "CPU time", "Peak memory",
    )  # fmt: skip
    for name, runs in large.runs.items():
        best = large.best(name)
        further = ["", ""]
        if name in small.runs:
            further = [f"{further_s(name):.2f} s", f"{further_s(name) / further_s(BASELINE):.2f}"]
        print_row(
            name,
            f"{best.seconds:.2f} s ({max(run.seconds for run in runs):.2f})",
            f"{best.seconds / large.best(BASELINE).seconds:.2f}",
            *further,
            f"{best.cpu_seconds:.1f} s",
            _peak(runs),
        )
    for name, reason in large.skipped.items():
        print_row(name, f"skipped: {reason}", *[""] * 5)


def _peak(runs: list[Usage]) -> str:
    return f"{max(run.peak_bytes for run in runs) / 1e9:.2f} GB"


if __name__ == "__main__":
    main()
