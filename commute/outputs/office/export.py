"""Export a study or a comparison for Excel, Word and slides."""

import os
import warnings
from pathlib import Path

from commute.comparison.compare import Comparison
from commute.comparison.folder import read_comparison
from commute.outputs import names
from commute.outputs.content.changes import ChangeStory
from commute.outputs.content.story import Story
from commute.outputs.folder import Output, replace_outputs
from commute.outputs.office import reports, sheets
from commute.outputs.office.figures import draw_figures
from commute.outputs.office.fonts import Fonts
from commute.outputs.stored import read_published
from commute.study import Study

WORKBOOK, DOCUMENT, FIGURES = "study.xlsx", "report.docx", "figures"
_MOST_CHARACTERS = 12


def export(
    source: Study | Comparison | str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
) -> list[Path]:
    """Write `study.xlsx`, `report.docx` and `figures/*.png`, and give their paths.

    `source` is a study, a comparison, or the folder of either, and `output` is by default its
    folder. A missing font gives a warning.
    """
    story, own_folder = open_story(source)
    written, remarks = write_export(story, Path(output or own_folder).expanduser())
    for remark in remarks:
        warnings.warn(remark, stacklevel=2)
    return written


def write_export(story: Story, folder: Path) -> tuple[list[Path], list[str]]:
    """Replace an earlier export in a folder. Give the paths, and what the user should be told."""
    Output(folder, "export").check([WORKBOOK, DOCUMENT])
    fonts = Fonts()
    pictures = draw_figures(story, fonts)
    if isinstance(story, ChangeStory):
        made = sheets.comparison_workbook(story), reports.comparison_report(story, pictures)
    else:
        made = sheets.study_workbook(story), reports.study_report(story, pictures)
    drawn = {f"{FIGURES}/{name}.png": each.png for name, each in pictures.items() if each.png}
    files = {WORKBOOK: made[0], DOCUMENT: made[1], **drawn}
    written = replace_outputs(folder, files, command="export")
    characters = story.say.listed(sorted(fonts.lacking), most=_MOST_CHARACTERS)
    remark = story.say("figure.no_font", characters=characters, n=len(pictures) - len(drawn))
    return written, [remark] if fonts.lacking else []


def open_story(source: Study | Comparison | str | os.PathLike[str]) -> tuple[Story, Path]:
    """Give what is to be exported, and the folder to which it goes by default."""
    if isinstance(source, Study):
        return Story(source.published), source.output
    if isinstance(source, Comparison):
        return ChangeStory(source), Path(names.COMPARISON)
    folder = Path(source).expanduser()
    if (folder / names.CHANGES).is_file() and not (folder / names.SUMMARY).is_file():
        return ChangeStory(read_comparison(folder)), folder
    return Story(read_published(folder)), folder
