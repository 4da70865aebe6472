"""What each command does. `commute.cli.main` passes its arguments by name."""

from __future__ import annotations

import itertools
import tempfile
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Any

import commute
from commute.cli import terminal
from commute.config.load import load_config
from commute.config.model import Config
from commute.errors import InputError
from commute.outputs import names

if TYPE_CHECKING:
    from commute.study import Study

_RECORD_SUFFIXES = {".csv", ".tsv", ".gz", ".zst", ".zip", ".parquet", ".xlsx"}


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
    from commute.outputs.folder import check_folder
    from commute.pipeline import analyse

    output = output or config.output
    config = config.model_copy(update={"output": output})
    further = [*names.TABLES.values(), *[names.AREAS, names.AREA_FLOWS] * bool(config.areas)]
    further += [name for level in config.levels for name in names.of_level(level)]
    people = config.privacy.people != "none"
    check_folder(output, people=people, inputs=config.side_files, further=further)
    with terminal.progress_bars(config.language) as progress:
        study = analyse(
            config,
            sample=sample,
            scratch=scratch,
            scheduler=scheduler,
            progress=progress,
            say=terminal.say,
        )
        progress("Writing tables, maps and the report", None)
        output, written, remarks = _write(study, output)
    terminal.show_study(study.published, written)
    terminal.say(*remarks, style="yellow")
    if show:
        webbrowser.open((output / names.REPORT).resolve().as_uri())


def compare(before: Path, after: Path, output: Path, show: bool) -> None:
    from commute.cli.changes import show_comparison

    comparison = commute.compare(before, after)
    show_comparison(comparison, comparison.write(output))
    if show:
        webbrowser.open((output / names.REPORT).resolve().as_uri())


def export(folder: Path, output: Path | None) -> None:
    from commute.outputs.office.export import open_story, write_export

    story, own_folder = open_story(folder)
    with terminal.progress_bars(story.say.language) as progress:
        progress("Drawing figures and writing files", None)
        written, remarks = write_export(story, output or own_folder)
    terminal.show_written(story.say, written)
    terminal.say(*remarks, style="yellow")


def init(records: list[Path], districts: Path, timezone: str | None, output: Path) -> None:
    from commute.cli.starter import write_config

    terminal.say(*write_config(records, districts, output, timezone))


def demo(output: Path, show: bool) -> None:
    from commute.simulate import files

    with tempfile.TemporaryDirectory(prefix="commute-") as folder:
        with terminal.progress_bars() as progress:
            config = files.simulate(folder, people=8_000, days=14, seed=0, progress=progress)
        run([config], output=output, show=show)


def simulate(folder: Path, **settings: Any) -> None:
    from commute.simulate import files

    with terminal.progress_bars() as progress:
        config = files.simulate(folder, progress=progress, **settings)
    terminal.say(f"Wrote simulated records to {folder}. Study them with: commute run {config}")


def _write(study: Study, folder: Path) -> tuple[Path, list[Path], list[str]]:
    """Write the study. If the folder fell into use during the run, the work is kept beside it."""
    from commute.outputs.folder import FolderInUseError

    try:
        return folder, study.write(folder), []
    except FolderInUseError as error:
        spares = (Path(f"{folder.resolve()}-{number}") for number in itertools.count(2))
        spare = next(name for name in spares if not name.exists())
        return spare, study.write(spare), [str(error), f"So this run was written to {spare}."]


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
