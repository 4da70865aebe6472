"""The command line. It imports nothing heavy, so that help and usage errors come at once."""

import argparse
import datetime as dt
import gc
import io
import signal
import sys
from pathlib import Path
from typing import NoReturn

import commute
from commute.cli.signals import stoppable
from commute.errors import InputError
from commute.outputs.names import COMPARISON

_INTERRUPTED = 130


def run_process(argv: list[str] | None = None) -> NoReturn:
    """Run a command as the whole of this process.

    Nearly all of its objects are the libraries' and live to the end. Searching them for garbage,
    at import and again at exit, would take about half a second.
    """
    gc.set_threshold(200_000)
    status = main(argv)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a second Ctrl-C has nothing left to stop
    gc.freeze()
    sys.exit(status)


def main(argv: list[str] | None = None) -> int:
    """Run a command, and give its exit status: 2 for a problem in the user's input."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    arguments = vars(_parser().parse_args(argv))
    try:
        with stoppable():
            from commute.cli import commands

            getattr(commands, arguments.pop("command"))(**arguments)
    except InputError as error:
        print(f"commute: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("commute: interrupted", file=sys.stderr)
        return _INTERRUPTED
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="commute",
        description="From mobile-network location records to job-housing ratios, flows and maps.",
    )
    parser.add_argument("--version", action="version", version=f"commute {commute.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose)

    run = command("run", "run the study of a config, or take a first look at records")
    run.add_argument("paths", nargs="+", type=Path, metavar="CONFIG|RECORDS")
    run.add_argument("--timezone", metavar="ZONE", help="with RECORDS: the city's clock")
    run.add_argument("--output", type=Path, metavar="DIR", help="write here, not to the config's")
    run.add_argument("--sample", type=_share, default=1, metavar="1%", help="try a share of people")
    run.add_argument("--scratch", type=Path, metavar="DIR", help="keep temporary files here")
    run.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")

    init = command("init", "look at records and districts, and write a config for them")
    init.add_argument("records", nargs="+", type=Path, metavar="RECORDS")
    init.add_argument("districts", type=Path, metavar="DISTRICTS")
    init.add_argument("--timezone", metavar="ZONE", help="the city's clock")
    init.add_argument(
        "--output", type=Path, default="commute.yaml", metavar="FILE", help="default: %(default)s"
    )

    demo = command("demo", "simulate Hangzhou, and run the study on it")
    demo.add_argument(
        "--output", type=Path, default="commute-demo", metavar="DIR", help="default: %(default)s"
    )

    compare = command("compare", "say what changed between two studies")
    compare.add_argument("before", type=Path, metavar="BEFORE", help="the earlier output folder")
    compare.add_argument("after", type=Path, metavar="AFTER", help="the later output folder")
    compare.add_argument(
        "--output", type=Path, default=COMPARISON, metavar="DIR", help="default: %(default)s"
    )
    for each in (run, demo, compare):
        each.add_argument("--open", dest="show", action="store_true", help="open the report")

    export = command("export", "write a study or a comparison for Excel, Word and slides")
    export.add_argument("folder", type=Path, metavar="OUTPUT", help="what run or compare wrote")
    export.add_argument("--output", type=Path, metavar="DIR", help="default: the same folder")

    simulate = command("simulate", "write simulated records, the truth behind them and a config")
    simulate.add_argument("folder", type=Path, metavar="DIR")
    for flag, default in (("--people", 8_000), ("--days", 14), ("--seed", 0)):
        simulate.add_argument(flag, type=int, default=default, help="default: %(default)s")
    simulate.add_argument(
        "--format", dest="form", choices=["parquet", "csv"], default="parquet",
        help="parquet is sorted by user, and csv by time",
    )  # fmt: skip
    simulate.add_argument("--stays", action="store_true", help="write a vendor's stays instead")
    simulate.add_argument(
        "--network", help="gsm, beat, lte or calls; default: gsm, or lte for stays"
    )
    simulate.add_argument(
        "--speed", type=float, default=1, help="1.4 makes commutes 25 min, not 35"
    )
    simulate.add_argument(
        "--start", type=_date, default=argparse.SUPPRESS, metavar="DATE", help="default: 2024-03-18"
    )
    return parser


def _date(text: str) -> dt.date:
    try:
        return dt.date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f'expected a date such as 2025-03-17, found "{text}"'
        ) from None


def _share(text: str) -> float:
    """Read a percentage. A bare "1" could mean 1% or everybody, so it needs its sign."""
    number = text.strip().rstrip("%％")
    try:
        share = float(number) / 100 if number != text.strip() else float(number)
    except ValueError:
        share = 0
    if not (0 < share < 1 or (share == 1 and number != text.strip())):
        raise argparse.ArgumentTypeError(f'expected a share such as 1%, found "{text}"')
    return share
