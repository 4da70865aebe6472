"""Run a folder of small inputs, each in a form that planners have, against their right results.

    python -m benchmarks.accuracy.file_cases CASES [NAME ...]

Each folder in CASES holds its files, `commute.yaml`, and `expected.txt` with the right result in
words. The exit status is 1 on a miss.
"""

import argparse
import contextlib
import io
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

import commute
from commute.cli.main import main as run_command
from commute.config.load import ConfigLike

# A refusal is right only for these cases, and only with these words.
REFUSALS = {
    "cells_swapped": ("cells.csv", "records.cells.columns"),
    "census_two_years": ("which year", "2010", "2020"),
    "headers_row_number_as_user": ("every row", "records.columns.user"),
    "zones_echarts": ("ECharts", "packed"),
}
# The words before a list of figures in `expected.txt`, and the columns that the figures are of.
FIGURES = {
    "homes/by day:": ("home_users", "work_users"),
    "jobs/resident commuters": ("commuter_jobs", "resident_commuters"),
    "census_residents": ("census_residents",),
}


def misses_of_study(config: ConfigLike, expected: str, case: str) -> Iterator[str]:
    """Run a study, and describe each way in which it differs from what is expected."""
    try:
        study = commute.analyse(config)
    except commute.InputError as error:
        if case not in REFUSALS or not all(words in str(error) for words in REFUSALS[case]):
            yield f"refused: {error}"
        return
    columns = next((columns for words, columns in FIGURES.items() if words in expected), None)
    if columns is None:
        yield "ran, and should have been refused"
        return
    table = study.districts.set_index("name" if "name" in study.districts else "district")
    for district, figures in re.findall(r"(\w+区) ([\d/]+)", expected):
        found = "/".join(f"{table.loc[district, column]:.0f}" for column in columns)
        if found != figures:
            yield f"{district} has {found} for {figures}"
    commuters = study.summary["city"]["commuters"]
    if (wanted := re.search(r"(\d+) commuters", expected)) and commuters != int(wanted[1]):
        yield f"{commuters} commuters for {wanted[1]}"


def misses_of_init(command: str, expected: str, case: str) -> Iterator[str]:
    """Run `commute init`. It must say the expected figures, and its config must give the result."""
    with contextlib.redirect_stdout(said := io.StringIO()), contextlib.redirect_stderr(said):
        status = run_command(command.split())
    if status:
        yield f"init failed: {said.getvalue()}"
        return
    _, _, should_say = expected.partition("should say")
    for words in re.findall(r"[\d,]+(?= records)|\d+ files|\d{4}-\d\d-\d\d", should_say):
        if words not in said.getvalue():
            yield f"init does not say {words}"
    if not should_say:
        text = re.sub(r"datum: +# FILL IN", "datum: wgs84 #", Path("new.yaml").read_text("utf-8"))
        config = yaml.safe_load(text) | {"privacy": {"min_count": 1}}
        yield from misses_of_study(config, expected, case)


def misses(folder: Path) -> list[str]:
    """Check one case, in a copy of its folder."""
    expected = (folder / "expected.txt").read_text("utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(folder, scratch, dirs_exist_ok=True)
        Path(scratch).chmod(0o700)
        with contextlib.chdir(scratch):
            if init := re.search(r"`commute (init .*?)`", expected):
                return list(misses_of_init(init[1], expected, folder.name))
            return list(misses_of_study("commute.yaml", expected, folder.name))


def main() -> int:
    parser = argparse.ArgumentParser(description="Check every form of input file.")
    parser.add_argument("cases", type=Path)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    folders = [file.parent for file in sorted(arguments.cases.resolve().glob("*/expected.txt"))]
    if not (folders := [f for f in folders if f.name in (arguments.names or [f.name])]):
        parser.error("found no such cases")
    failed = 0
    for folder in folders:
        found = misses(folder)
        failed += bool(found)
        print(f"{folder.name:<28} {'; '.join(found) or 'right'}", flush=True)
    print(f"{len(folders) - failed} of {len(folders)} cases are right")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
