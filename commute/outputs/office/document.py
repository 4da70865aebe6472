"""Write a Word document whose every part has a style, and whose numbers Word keeps up to date."""

import datetime as dt
import io
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import docx
import jinja2
import numpy as np
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn
from docx.shared import Emu, Mm, Pt
from docx.text.paragraph import Paragraph

from commute.outputs.office import look
from commute.outputs.office.canvas import WIDTH, Picture
from commute.outputs.office.look import legible, width_of
from commute.wording.words import Words

UNBROKEN_ROWS = 16  # a table up to so long stays on one page
_CHARACTER, _PADDING = 4.6, 8  # points, in a table
_NUMBERING = 90  # an id that the library's template does not use


class Cell(NamedTuple):
    """A cell's text, and an interval or a unit that stands small under it."""

    text: str
    under: str = ""
    is_strong: bool = False


Rows = Sequence[Sequence[Cell]]


def _element(tag: str, *children: Any, **attributes: object) -> Any:
    element: Any = OxmlElement(f"w:{tag}", {qn(f"w:{k}"): str(v) for k, v in attributes.items()})
    element.extend(children)
    return element


class Document:
    """A document in the making. Styles go by their ids, which are those of `styles.xml.jinja`."""

    def __init__(self, say: Words, title: str, header: str, footer: str) -> None:
        self._say, self._numbers = say, Counter[str]()
        self._chapters: list[str] = []
        self._file: Any = docx.Document()
        self._set_styles()
        facts = self._file.core_properties
        facts.title, facts.language = legible(title)[:255], say("common.html_lang")
        facts.author = facts.comments = facts.last_modified_by = ""
        facts.created = facts.modified = dt.datetime.now(dt.UTC)
        page = self._file.sections[0]
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = Emu((Mm(210) - Pt(WIDTH)) // 2)
        page.top_margin, page.bottom_margin = Mm(24), Mm(22)
        page.different_first_page_header_footer = True
        self._add_run(page.header.paragraphs[0], header)
        self._add_run(foot := page.footer.paragraphs[0], footer).add_tab()
        self._add_field(foot, "PAGE", "1")

    def paragraph(self, text: str, style: str = "BodyText", lead: str = "") -> None:
        """Add a paragraph, which may begin with some strong words. An empty one is left out."""
        if text or lead:
            paragraph = self._paragraph(style)
            if lead:
                self._add_run(paragraph, lead, "Strong")
            self._add_run(paragraph, self._say("common.space") * bool(lead and text) + text)

    def contents(self) -> None:
        """Keep this place for the list of chapters."""
        self._contents = self._paragraph("TocHeading")
        self._add_run(self._contents, self._say("document.contents"))

    def chapter(self, title: str) -> None:
        """Begin a numbered chapter. The first has its pages to itself."""
        self._chapters.append(title)
        heading, number = self._paragraph("Heading1"), len(self._chapters)
        heading.paragraph_format.page_break_before = number <= 2 or None
        heading._p.append(_element("bookmarkStart", id=number, name=f"_Toc{number}"))
        self._add_run(heading, title)
        heading._p.append(_element("bookmarkEnd", id=number))

    def picture(self, picture: Picture) -> None:
        """Add a figure. Its title and note are cropped off, and stand as editable text."""
        self._caption("figure", picture.title)
        if picture.png is None:
            self.paragraph(self._say("figure.not_drawn"), "Note")
            return
        shape = self._paragraph("Picture").add_run().add_picture(io.BytesIO(picture.png), Pt(WIDTH))
        shape.height = Emu(int(shape.height * (1 - sum(picture.crop))))
        top, bottom = (str(round(100_000 * part)) for part in picture.crop)
        image = shape._inline.graphic.graphicData.pic.blipFill[0]
        image.addnext(OxmlElement("a:srcRect", {"t": top, "b": bottom}))
        shape._inline.attrib.update({"distL": "0", "distR": "0"})
        shape._inline.docPr.set("descr", legible(picture.title))
        self.note(picture.note)

    def table(self, title: str, rows: Rows, is_text: Sequence[bool]) -> None:
        """Add a table. Its first row is the headings, which stand again on each page.

        One too wide for the page is cut in two, and each half has the first column.
        """
        if sum(_needs(rows, is_text)[0]) > WIDTH and (half := (len(is_text) + 1) // 2) > 1:
            self.table(title, [row[:half] for row in rows], is_text[:half])
            rest = [[row[0], *row[half:]] for row in rows]
            self.table(
                self._say("document.continued", title=title), rest, [is_text[0], *is_text[half:]]
            )
            return
        self._caption("table", title)
        table = self._file.add_table(len(rows), len(is_text))
        table._tbl.tblStyle_val, table.autofit = "ReportTable", False
        widths = _widths(rows, is_text)
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        for number, (row, cells) in enumerate(zip(table.rows, rows, strict=True)):
            rules = ["cantSplit", *["tblHeader"] * (number == 0)]
            row._tr.get_or_add_trPr().extend(map(_element, rules))
            for box, cell, width, plain in zip(row.cells, cells, widths, is_text, strict=True):
                box.width, paragraph = width, box.paragraphs[0]
                kinds = ("Figure", "Text") if number else ("FigureHeading", "Heading")
                paragraph._p.style = "Table" + kinds[plain]
                if box._tc is row._tr.tc_lst[0] and len(rows) <= UNBROKEN_ROWS:
                    paragraph.paragraph_format.keep_with_next = True
                run = self._add_run(paragraph, cell.text, "Strong" if cell.is_strong else None)
                if cell.under:
                    run.add_break()
                    self._add_run(paragraph, cell.under, "Interval" if number else None)

    def note(self, text: str) -> None:
        """Close a table or a figure with its note, or with the space that a note would leave."""
        self._add_run(self._paragraph("Note"), text)

    def finish(self) -> bytes:
        """Give the file. Only Word knows the page numbers, so the list of chapters has links."""
        lines = [self._paragraph("Toc1") for _ in self._chapters]
        self._begin_field(lines[0], r'TOC \o "1-1" \h \n')
        for number, (line, title) in enumerate(zip(lines, self._chapters, strict=True), 1):
            run = self._add_run(line, str(number))
            run.add_tab()
            run.add_text(legible(title))
            line._p.append(_element("hyperlink", run._r, anchor=f"_Toc{number}"))
        lines[-1].add_run()._r.append(_element("fldChar", fldCharType="end"))
        for line in reversed(lines):
            self._contents._p.addnext(line._p)
        self._file.save(file := io.BytesIO())
        return file.getvalue()

    def _set_styles(self) -> None:
        source = files(__package__).joinpath("styles.xml.jinja").read_text(encoding="utf-8")
        styles = jinja2.Template(source).render(
            vars(look), text_twips=20 * WIDTH, numbering=_NUMBERING
        )
        self._file.styles.element[:] = parse_xml(styles.strip())
        level = _element(
            "lvl",
            _element("start", val=1),
            _element("numFmt", val="decimal"),
            _element("pStyle", val="Heading1"),
            _element("lvlText", val="%1"),
            _element("pPr", _element("ind", left=560, hanging=560)),
            ilvl=0,
        )
        self._file.part.numbering_part.element[:] = [
            _element("abstractNum", level, abstractNumId=_NUMBERING),
            _element("num", _element("abstractNumId", val=_NUMBERING), numId=_NUMBERING),
        ]
        # Without this, Word opens the library's template in compatibility mode.
        for setting in self._file.settings.element.iter(qn("w:compatSetting")):
            if setting.get(qn("w:name")) == "compatibilityMode":
                setting.set(qn("w:val"), "15")

    def _paragraph(self, style: str) -> Paragraph:
        paragraph: Paragraph = self._file.add_paragraph()
        paragraph._p.style = style
        return paragraph

    def _caption(self, kind: str, title: str) -> None:
        caption, label = self._paragraph("Caption"), self._say(f"document.{kind}")
        self._numbers[kind] += 1
        self._add_run(caption, f"{label} ")
        self._add_field(caption, rf"SEQ {label} \* ARABIC", str(self._numbers[kind]))
        self._add_run(caption, f"  {title}")

    def _add_field(self, paragraph: Paragraph, code: str, text: str) -> None:
        self._begin_field(paragraph, code)
        self._add_run(paragraph, text)
        paragraph.add_run()._r.append(_element("fldChar", fldCharType="end"))

    @staticmethod
    def _begin_field(paragraph: Paragraph, code: str) -> None:
        begin, separate = (_element("fldChar", fldCharType=k) for k in ("begin", "separate"))
        instruction = _element("instrText")
        instruction.text = code
        for part in (begin, instruction, separate):
            paragraph.add_run()._r.append(part)

    @staticmethod
    def _add_run(paragraph: Paragraph, text: str, style: str | None = None) -> Any:
        run = paragraph.add_run()
        run.add_text(legible(text))
        if style:
            run._r.style = style
        return run


def _needs(rows: Rows, is_text: Sequence[bool]) -> tuple[list[float], list[float]]:
    """Give the points that each column must have, and would like. Only words may be broken."""
    least, most = [], []
    for (heading, *cells), wraps in zip(zip(*rows, strict=True), is_text, strict=True):
        word = max(min(width_of(word), 10) for word in heading.text.split(" "))
        longest = max((max(width_of(c.text), 0.8 * width_of(c.under)) for c in cells), default=0)
        least.append(_PADDING + _CHARACTER * max(word, min(longest, 12) if wraps else longest))
        most.append(max(least[-1], _PADDING + _CHARACTER * min(longest, 60)))
    return least, most


def _widths(rows: Rows, is_text: Sequence[bool]) -> list[int]:
    least, most = map(np.array, _needs(rows, is_text))
    spare = np.clip((WIDTH - least.sum()) / max((most - least).sum(), 1), 0, 1)
    widths = least + spare * (most - least)
    return [int(Pt(WIDTH) * width / widths.sum()) for width in widths]
