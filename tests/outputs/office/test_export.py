import os
import shutil
import subprocess
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path

import docx
import numpy as np
import pytest
from PIL import Image

import commute
from commute.cli.main import main
from commute.outputs.content.scales import RATIO_COLOURS
from commute.outputs.office import fonts


def pixels_of(path, colour):
    """Give the columns of the pixels of a colour, left of the legend."""
    image = np.asarray(Image.open(path))[:, :1400, :3]
    return np.nonzero((image == list(bytes.fromhex(colour[1:]))).all(axis=2))[1]


@pytest.fixture
def town(rivertown, tmp_path):
    return lambda **settings: commute.Study(rivertown(**settings), tmp_path / "output")


def test_libreoffice_opens_the_workbooks_and_the_documents(exported, compared, tmp_path, program):
    files = [
        shutil.copy(folder / name, tmp_path / f"{kind}-{name}")
        for kind, folder in (("one", exported), ("two", compared))
        for name in ("study.xlsx", "report.docx")
    ]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [
        program("soffice"),
        profile,
        "--headless",
        "--convert-to",
        "pdf",
        "--outdir",
        tmp_path,
    ]
    subprocess.run([*command, *files], check=True, capture_output=True)
    for file in files:
        text = subprocess.check_output(
            ["pdftotext", file.with_suffix(".pdf"), "-"], encoding="utf-8"
        )
        assert all(words in text for words in ("=1+1", "<r>&</r>", "$x^{2$", "Simulated data"))
        assert "###" not in text


def test_no_person_is_exported(exported, compared):
    assert "secret-1" in (exported / "people.csv").read_text("utf-8")
    assert not list(compared.rglob("people.csv"))
    for folder in (exported, compared):
        for name in ("study.xlsx", "report.docx"):
            with zipfile.ZipFile(folder / name) as file:
                assert not any(b"secret" in file.read(part) for part in file.namelist())


def test_a_map_has_each_zones_colour_at_300_dpi_and_a_true_scale_bar(town, tmp_path):
    commute.export(town())
    path = tmp_path / "output/figures/districts_ratio.png"
    assert Image.open(path).info["dpi"] == pytest.approx((300, 300), abs=0.1)
    harbour, midtown, orchard = (pixels_of(path, RATIO_COLOURS[n]) for n in (4, 2, 0))
    assert harbour.max() < midtown.mean() < orchard.min()
    # A district is 9.62 km wide. A bar of 5 km lies in the lower left corner.
    ink = np.asarray(Image.open(path).convert("L"))[-260:-60, 30:400] < 60
    assert ink.sum(axis=1).max() / np.ptp(midtown) == pytest.approx(5 / 9.62, rel=0.03)


@pytest.mark.skipif(
    os.name == "nt" and not Path("C:/Windows/Fonts/msyh.ttc").exists(),
    reason="needs a Chinese font",
)
def test_chinese_is_drawn_with_no_missing_glyph(town):
    with warnings.catch_warnings(action="error", category=UserWarning):
        written = commute.export(town(language="zh", names=("港区", "中区", "果园", "山\x07区")))
    assert len(written) > 8
    assert "主要结论" in [each.text for each in docx.Document(written[1]).paragraphs]


@pytest.mark.parametrize(("language", "has_maps"), [("en", True), ("zh", False)])
def test_with_no_font_no_box_is_drawn_and_one_is_named(town, monkeypatch, language, has_maps):
    monkeypatch.setattr(fonts, "_installed", lambda: iter(["DejaVu Sans"]))
    with pytest.warns(UserWarning, match="Noto Sans CJK SC") as said:
        written = commute.export(town(language=language, names=("港区", "B", "C", "D")))
    assert not any("Glyph" in str(each.message) for each in said)
    assert [path.name for path in written[:2]] == ["study.xlsx", "report.docx"]
    assert ("districts_ratio.png" in [path.name for path in written]) == has_maps


def test_a_folder_of_format_1_is_exported_by_the_command(tmp_path, capsys):
    shutil.unpack_archive(Path(__file__).parent.parent / "format_1.zip", tmp_path / "old")
    before = sorted((tmp_path / "old").rglob("*"))
    assert main(["export", str(tmp_path / "old"), "--output", str(tmp_path / "new")]) == 0
    assert "report.docx" in capsys.readouterr().out
    assert sorted((tmp_path / "old").rglob("*")) == before
    cells = [c.text for t in docx.Document(tmp_path / "new/report.docx").tables for c in t._cells]
    assert {"=Park", "4,000"} <= set(cells)
    assert main(["export", str(tmp_path)]) == 2


def test_an_edited_report_is_kept_and_a_new_run_takes_the_rest_of_the_export_away(
    exported, tmp_path
):
    folder = shutil.copytree(exported, tmp_path / "copy")
    (folder / "report.docx").write_bytes(b"my edits")
    with pytest.raises(commute.InputError, match="has been changed since"):
        commute.export(folder)
    assert (folder / "study.xlsx").exists()
    replace(commute.read_study(exported), inputs=()).write(folder)
    assert (folder / "report.docx").read_bytes() == b"my edits"
    assert not (folder / "study.xlsx").exists()
    assert not (folder / "figures").exists()
