"""What each command does. `commute.cli` passes its arguments by name."""

import tempfile
import webbrowser
from pathlib import Path

from commute import terminal
from commute.config import Config
from commute.config_file import load_config
from commute.errors import InputError
from commute.stream.scratch import terminable

_RECORD_SUFFIXES = {".csv", ".tsv", ".gz", ".zst", ".zip", ".parquet", ".xlsx"}
_DEMO = {"people": 8_000, "days": 14, "seed": 0}


def run(
    paths: list[Path],
    timezone: str | None = None,
    output: Path | None = None,
    sample: float = 1,
    scratch: Path | None = None,
    scheduler: str | None = None,
    show: bool = False,
) -> None:
    config = _config_of(paths, timezone)
    from commute.pipeline import analyse
    from commute.writing.folder import check_folder

    output = output or config.output
    check_folder(output)
    with terminal.progress_bars() as progress:
        study = analyse(
            config, sample=sample, scratch=scratch, scheduler=scheduler, progress=progress
        )
        progress("Writing tables, maps and the report", None)
        written = study.write(output)
    terminal.show_study(study.published, written)
    if show:
        webbrowser.open((output / "report.html").resolve().as_uri())


def init(records: list[Path], districts: Path, timezone: str | None, output: Path) -> None:
    from commute.starter import write_config

    terminal.say(*write_config(records, districts, output, timezone))


def demo(output: Path, show: bool) -> None:
    from commute.simulate import files

    with terminable(), tempfile.TemporaryDirectory(prefix="commute-") as folder:
        with terminal.progress_bars() as progress:
            progress("Simulating Hangzhou", None)
            config = files.simulate(Path(folder), **_DEMO)
        run([config], output=output, show=show)


def simulate(folder: Path, people: int, days: int, seed: int, form: str) -> None:
    from commute.simulate import files

    with terminable(), terminal.progress_bars() as progress:
        advance = progress("Simulating Hangzhou", None)
        config = files.simulate(folder, people=people, days=days, seed=seed, form=form)
    terminal.say(f"Wrote simulated records to {folder}. Study them with: commute run {config}")


def _config_of(paths: list[Path], timezone: str | None) -> Config:
    first = paths[0]
    if timezone is None:
        if len(paths) > 1 or first.is_dir() or first.suffix.lower() in _RECORD_SUFFIXES:
            raise InputError(
                f"{first}: for a first look at records, give the city's clock, such as "
                "--timezone Asia/Shanghai. For a study, write a config with `commute init`."
            )
        return load_config(first)
    if first.suffix.lower() in (".yaml", ".yml"):
        raise InputError(f"{first}: --timezone is for records. A config has its own timezone key.")
    return load_config({"timezone": timezone, "records": {"path": paths}})
