"""Run a command, and measure what it takes. Needs Linux or macOS."""

import argparse
import compileall
import json
import multiprocessing
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ParamSpec, TypeVar

import psutil

from commute.cli.signals import stoppable

P = ParamSpec("P")
T = TypeVar("T")
Command = Sequence[str | Path]

ROOT = Path(__file__).resolve().parent.parent
ROWS_A_PERSON_DAY = 28  # a little over what the simulator writes
_POLL_S = 0.05
_MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Usage:
    """What one run of a command took, from its start to its exit."""

    seconds: float
    cpu_seconds: float
    peak_bytes: int
    scratch_bytes: int
    output: str


class CommandError(RuntimeError):
    """A measured command failed, so it has no time."""


def measure(
    command: Command, scratch: Path | None = None, env: Mapping[str, str] | None = None
) -> Usage:
    """Run `command`. Peak memory is the kernel's own figure, and `scratch` is watched."""
    sizes, ended = [0], threading.Event()

    def watch() -> None:
        while scratch and not ended.wait(_POLL_S):
            with suppress(FileNotFoundError):  # the command is clearing up
                sizes.append(folder_bytes(scratch))

    threading.Thread(target=watch, daemon=True).start()
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=log, stderr=log, cwd=ROOT, env={**os.environ, **(env or {})}
        )
        try:
            _, status, used = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
        finally:
            ended.set()
            process.terminate()
            process.wait()
        log.seek(0)
        output = log.read().decode(errors="replace")
    if process.returncode:
        last_words = " ".join(output.strip().splitlines()[-3:])
        raise CommandError(f"exit status {process.returncode}: {last_words}")
    cpu_seconds = used.ru_utime + used.ru_stime
    return Usage(seconds, cpu_seconds, used.ru_maxrss * _MAXRSS_BYTES, max(sizes), output)


def in_child(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Do heavy work in another process: Linux counts our own peak memory into a child's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args, **kwargs).result()


def folder_bytes(folder: Path) -> int:
    """Add up the sizes of the files under a folder."""
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@contextmanager
def workspace(parent: Path, needed_bytes: int) -> Iterator[Path]:
    """Make a folder for the input, if the disk has room, and delete it afterwards."""
    parent.mkdir(parents=True, exist_ok=True)
    if (free_bytes := shutil.disk_usage(parent).free) < needed_bytes:
        sys.exit(
            f"{parent}: this benchmark needs {needed_bytes / 1e9:,.1f} GB, and "
            f"{free_bytes / 1e9:,.1f} GB is free. Give another --folder, or fewer --people."
        )
    compileall.compile_dir(ROOT / "commute", quiet=1)  # as pip does when it installs
    with stoppable(), tempfile.TemporaryDirectory(prefix="commute-bench-", dir=parent) as folder:
        yield Path(folder).resolve()


def options(description: str | None, *, people: int, days: int) -> argparse.ArgumentParser:
    """Give the options that the benchmarks share."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--people", type=_positive, default=people, help="people to simulate")
    parser.add_argument("--days", type=_positive, default=days, help="days to simulate")
    parser.add_argument("--repeats", type=_positive, default=3, help="runs of each command")
    parser.add_argument(
        "--folder", type=Path, default=tempfile.gettempdir(), help="where input and scratch go"
    )
    return parser


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("expected 1 or more")
    return int(text)


def study_command(config: Path, folder: Path) -> Command:
    """Give the command of a whole study, with its scratch and output in `folder`."""
    places = ["--scratch", str(folder / "scratch"), "--output", str(folder / "output")]
    return [sys.executable, "-m", "commute.run", config, *places]


def api_command(config: Path, folder: Path) -> Command:
    """Give the command that runs the same study through the Python API."""
    return [sys.executable, "-m", "benchmarks.api", config, folder]


def api_seconds(run: Usage) -> dict[str, float]:
    """Read the times that `benchmarks.api` printed."""
    return dict(json.loads(run.output.splitlines()[-1]))


def median_s(runs: Iterable[Usage]) -> float:
    """Give the median time of some runs."""
    return statistics.median(run.seconds for run in runs)


def spread(seconds: Sequence[float]) -> str:
    """Show the median of some times, with their range."""
    return f"{statistics.median(seconds):.2f} s ({min(seconds):.2f}-{max(seconds):.2f})"


def machine() -> str:
    """Describe the hardware, and how busy it was."""
    return (
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 1e9:.0f} GB, "
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}, "
        f"load {psutil.getloadavg()[0]:.1f} at the start."
    )


def print_head(*columns: str) -> None:
    """Start a Markdown table."""
    print()
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells: object) -> None:
    """Print a row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
