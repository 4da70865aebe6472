"""A comparison's folder. It holds both studies' published tables, and so stands alone."""

from dataclasses import replace
from pathlib import Path

from commute.comparison.compare import Comparison, compare
from commute.errors import InputError
from commute.outputs import names
from commute.outputs.files import data_files
from commute.outputs.folder import replace_outputs
from commute.outputs.formats import csv_bytes
from commute.outputs.html.comparison import render_comparison

_SIDES = ("before", "after")


def write_comparison(comparison: Comparison, folder: Path) -> list[Path]:
    """Replace an earlier comparison in a folder. Give the report, the table and the two copies."""
    _check_apart(folder, comparison.folders)
    studies = (comparison.before, comparison.after)
    source = {"source": "simulated"} if any(each.summary["simulated"] for each in studies) else {}
    files = {
        names.REPORT: render_comparison(comparison).encode(),
        names.CHANGES: csv_bytes(comparison.changes.assign(**source)),
    }
    for side, study in zip(_SIDES, studies, strict=True):
        privacy = study.summary["privacy"] | {"people": "none"}
        copy = replace(study, people=None, summary=study.summary | {"privacy": privacy})
        files |= {f"{side}/{name}": content for name, content in data_files(copy).items()}
    replace_outputs(folder, files, command="compare")
    return [folder / name for name in (names.REPORT, names.CHANGES, *_SIDES)]


def read_comparison(folder: Path) -> Comparison:
    """Compare the two copies again, since a spreadsheet may have changed `changes.csv`."""
    return compare(*(folder / side for side in _SIDES))


def _check_apart(folder: Path, studies: tuple[Path, ...]) -> None:
    target = folder.resolve()
    for study in (each.resolve() for each in studies if (each / names.SUMMARY).exists()):
        if target.is_relative_to(study) or any(study.is_relative_to(target / s) for s in _SIDES):
            raise InputError(
                f"{folder}: a comparison written here would write into the study in {study}. "
                "Choose another folder with --output."
            )
