"""Time all that follows the anchors at one million people, and a kept study. Weigh the pages.

The study runs on a few days of simulated records, so that the hourly maps are full too.
"""

from benchmarks import harness, jobs
from benchmarks.harness import print_head, print_row, spread

DISK_BYTES_A_ROW = 10 + 20  # the Parquet file and the scratch


def main() -> None:
    args = harness.options(__doc__, people=1_000_000, days=3).parse_args()
    rows = args.people * args.days * harness.ROWS_A_PERSON_DAY
    with harness.workspace(args.folder, rows * DISK_BYTES_A_ROW) as folder:
        print(harness.machine(), f"Median (range) of {args.repeats} runs.", flush=True)
        config = harness.in_child(
            jobs.simulate, folder / "input", args.people, args.days, "parquet"
        )
        runs = [harness.measure(harness.api_command(config, folder)) for _ in range(args.repeats)]
        seconds = [harness.api_seconds(run) for run in runs]
        print_head(f"{args.people:,} simulated people, {args.days} days", "Measured")
        print_row("Whole study", spread([run["whole"] for run in seconds]))
        print_row("After the anchors", spread([run["after_anchors"] for run in seconds]))
        print_row("Peak memory", f"{max(run.peak_bytes for run in runs) / 1e9:.2f} GB")
        kept = config.read_text() + "keep: kept\n"
        config.write_text(kept)
        command = harness.study_command(config, folder)
        print_row("The command, with keep", f"{harness.measure(command).seconds:.2f} s")
        kept_bytes = harness.folder_bytes(config.parent / "kept")
        print_row("The kept people", f"{kept_bytes / 1e6:.0f} MB")
        config.write_text(kept + "levels: {grid: {grid_m: 10000}}\n")
        reruns = [harness.measure(command).seconds for _ in range(args.repeats)]
        print_row("The command again, with a new level", spread(reruns))
        for page in sorted((folder / "output").rglob("*.html")):
            print_row(page.relative_to(folder / "output"), f"{page.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
