"""Time every input form, both methods and 3,000 zones, through the command and the API.

Each is the same simulated study as the clean CSV, and is shown as a multiple of that one's time.
"Net" first takes off what unpacking the file alone costs: decompressing it, or decoding it to
UTF-8. "Counted" is the number of people in the study, which shows that the file was understood.
"""

import json
import os
import shutil
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks import harness, jobs
from benchmarks.harness import in_child, measure, print_row

CLEAN = "clean CSV"
DISK_BYTES_A_ROW = 350  # the clean CSV, and the largest form while it is being written


@dataclass(frozen=True)
class Timing:
    """Median times of one form. A DataFrame cannot go through the command."""

    command_s: float | None
    api_s: float
    unpack_s: float
    peak_bytes: int
    rows: int
    counted: int


def main() -> None:
    parser = harness.options(__doc__, people=27_000, days=28)
    parser.add_argument("--only", nargs="+", default=[""], help="words in the forms' names")
    args = parser.parse_args()
    wanted = [word.lower() for word in args.only]
    names = [name for name in in_child(jobs.form_names) if any(w in name.lower() for w in wanted)]
    rows = args.people * args.days * harness.ROWS_A_PERSON_DAY
    failed = False
    with harness.workspace(args.folder, rows * DISK_BYTES_A_ROW) as folder:
        print(harness.machine(), f"Median of {args.repeats} runs, on simulated records.")
        config = in_child(jobs.simulate, folder / "input", args.people, args.days, "csv")
        measure(harness.study_command(config, folder))  # fills the Numba cache
        harness.print_head(
            "Form", "Rows", "Counted", "Unpacking", "Command", "Ratio", "Net",
            "API", "Ratio", "Net", "Peak memory",
        )  # fmt: skip
        clean = _time_form(CLEAN, config, folder, args.repeats)
        _print_form(CLEAN, clean, clean)
        # The clean CSV comes again at the end, to show how far the machine has drifted.
        for name in [*(name for name in names if name != CLEAN), CLEAN]:
            try:
                _print_form(name, _time_form(name, config, folder, args.repeats), clean)
            except harness.CommandError as error:
                print_row(name, f"failed with {error}")
                failed = True
    sys.exit(failed)


def _time_form(name: str, clean: Path, folder: Path, repeats: int) -> Timing:
    shutil.rmtree(folder / "form", ignore_errors=True)
    config, unpack_s = in_child(jobs.write_form, name, clean, folder / "form")
    os.sync()
    commands, calls = [], []
    for _ in range(repeats):
        if "DataFrame" not in name:
            commands.append(measure(harness.study_command(config, folder)))
        calls.append(measure(harness.api_command(config, folder)))
    summary = json.loads((folder / "output" / "summary.json").read_bytes())
    return Timing(
        command_s=harness.median_s(commands) if commands else None,
        api_s=statistics.median(harness.api_seconds(call)["whole"] for call in calls),
        unpack_s=unpack_s,
        peak_bytes=max(run.peak_bytes for run in commands + calls),
        rows=summary["records"]["read"],
        counted=summary["people"]["counted"],
    )


def _print_form(name: str, form: Timing, clean: Timing) -> None:
    def cells(seconds: float | None, clean_s: float | None) -> list[str]:
        if seconds is None or clean_s is None:
            return ["", "", ""]
        net_s = seconds - form.unpack_s
        return [f"{seconds:.2f} s", f"{seconds / clean_s:.2f}", f"{net_s / clean_s:.2f}"]

    print_row(
        name,
        f"{form.rows:,}",
        f"{form.counted:,}",
        f"{form.unpack_s:.2f} s" if form.unpack_s else "",
        *cells(form.command_s, clean.command_s),
        *cells(form.api_s, clean.api_s),
        f"{form.peak_bytes / 1e9:.2f} GB",
    )


if __name__ == "__main__":
    main()
