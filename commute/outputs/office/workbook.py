"""Write an Excel workbook. Every text is written as text, and every figure as a number."""

import io
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xlsxwriter

from commute.columns import Column
from commute.outputs.office.look import ACCENT, FONTS, NAVY, RULE, SOFT, legible, width_of
from commute.wording.words import Words

LONGEST_NAME = 31  # Excel's limit for a sheet
WIDEST = 44  # characters, of a column that is not wrapped
_LOOKS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 16, "font_color": NAVY},
    "section": {"bold": True, "font_size": 12, "font_color": ACCENT},
    "heading": {
        "bold": True, "font_color": "#ffffff", "bg_color": NAVY, "text_wrap": True,
        "align": "center",
    },
    "ruled": {"bottom": 1, "bottom_color": RULE, "text_wrap": True},
    "bold": {"bold": True},
    "soft": {"font_color": SOFT},
    "warning": {"font_color": "#a33a00", "bold": True},
    "link": {"font_color": ACCENT, "underline": 1},
    "wrapped": {"text_wrap": True},
    "indented": {"indent": 1},
}  # fmt: skip


class Cell(NamedTuple):
    """A text or a number, with its number format and any looks, by name."""

    value: Any
    looks: tuple[str, ...] = ()
    form: str = "General"


class Field(NamedTuple):
    """A column of a sheet. `forms` is its number format, or that of each row."""

    heading: str
    values: pd.Series
    forms: str | Sequence[str] = "General"
    looks: tuple[str, ...] = ()


def number_format(column: Column) -> str:
    """Give the format of a column: as on a page, with a further decimal for shares and lengths."""
    decimals = max(column.decimals, 0) + (column.unit in ("km", "degrees"))
    if column.unit == "share":
        return "0." + "0" * max(decimals, 1) + "%"
    return "#,##0" + "." * bool(decimals) + "0" * decimals


class Workbook:
    """A workbook in the making. `footer` is printed on every page."""

    def __init__(self, say: Words, title: str, footer: str) -> None:
        self._file, self._footer = io.BytesIO(), footer
        base = {"font_name": FONTS[say.language], "font_size": 10, "valign": "vcenter"}
        options = {"in_memory": True, "default_format_properties": base}
        self._book = xlsxwriter.Workbook(self._file, options)
        self._book.set_properties({"title": legible(title)})
        self._formats: dict[tuple[tuple[str, ...], str], Any] = {}

    def page(self, name: str, widths: Sequence[float]) -> "Page":
        """Add a sheet that is read like a page, to be filled a line at a time."""
        sheet = self._sheet(name)
        sheet.hide_gridlines(2)
        sheet.fit_to_pages(1, 0)
        for number, width in enumerate(widths):
            sheet.set_column(number, number, width)
        return Page(self, sheet, widths)

    def table(self, name: str, fields: Sequence[Field], frozen: int) -> str:
        """Add a table with one row of headings and some frozen columns. Give its sheet's name."""
        sheet, widths = self._sheet(name), []
        for number, (heading, values, forms, looks) in enumerate(fields):
            filled = values.reset_index(drop=True).dropna()
            is_text = not pd.api.types.is_numeric_dtype(values)
            longest = max(map(width_of, filled.astype(str).unique()), default=0) if is_text else 0
            widths.append(min(max(longest + 3, 16), WIDEST))
            sheet.set_column(number, number, widths[-1])
            self.write(sheet, 0, number, Cell(heading, ("heading",)))
            looks += ("indented",) * is_text
            for row, value in zip(filled.index.tolist(), filled.tolist(), strict=True):
                form = forms if isinstance(forms, str) else forms[row]
                self.write(sheet, row + 1, number, Cell(value, looks, form))
        sheet.set_row(0, _height([field.heading for field in fields], widths) + 4)
        sheet.autofilter(0, 0, len(fields[0].values), len(fields) - 1)
        return _frozen(sheet, frozen)

    def matrix(
        self, name: str, corner: str, keys: Sequence[str], cells: Iterable[tuple[int, int, float]]
    ) -> str:
        """Add a square matrix, of which only some cells are given. Give its sheet's name."""
        sheet, width = self._sheet(name), min(max(*map(width_of, keys), 8) + 3, WIDEST)
        sheet.set_column(0, 0, max(width, 22))
        sheet.set_column(1, len(keys), width)
        sheet.set_row(0, 32)
        self.write(sheet, 0, 0, Cell(corner, ("heading",)))
        for number, key in enumerate(keys, 1):
            self.write(sheet, 0, number, Cell(key, ("heading",)))
            self.write(sheet, number, 0, Cell(key, ("bold", "indented")))
        for row, column, value in cells:
            self.write(
                sheet, row + 1, column + 1, Cell(value, ("bold",) * (row == column), "#,##0")
            )
        return _frozen(sheet, 1)

    def write(self, sheet: Any, row: int, column: int, cell: Cell) -> None:
        """Write one cell. A figure that is hidden leaves it empty."""
        value, form = cell.value, self.format(cell.looks, cell.form)
        if not isinstance(value, str):
            is_known = value is not None and np.isfinite(value)
            (sheet.write_number if is_known else sheet.write_blank)(row, column, value, form)
        elif value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would take it for XML
            sheet.write_rich_string(row, column, value[0], value[1], legible(value[2:]), form)
        else:
            sheet.write_string(row, column, legible(value), form)

    def format(self, looks: tuple[str, ...], form: str = "General") -> Any:
        """Give the format of some looks together."""
        if (looks, form) not in self._formats:
            joined = {key: value for look in looks for key, value in _LOOKS[look].items()}
            self._formats[looks, form] = self._book.add_format({**joined, "num_format": form})
        return self._formats[looks, form]

    def finish(self) -> bytes:
        """Give the file."""
        self._book.close()
        return self._file.getvalue()

    def _sheet(self, name: str) -> Any:
        """A level's name holds no sign that Excel forbids, but it may be too long or be taken."""
        taken = {"history", *(sheet.name.casefold() for sheet in self._book.worksheets())}
        ends = ("", *(f" ({number})" for number in range(2, len(taken) + 2)))
        names = (name[: LONGEST_NAME - len(end)] + end for end in ends)
        sheet = self._book.add_worksheet(next(n for n in names if n.casefold() not in taken))
        sheet.set_landscape()
        sheet.set_paper(9)  # A4
        sheet.set_footer(f"&L{self._footer}&C&A&R&P")
        return sheet


class Page:
    """A sheet of lines. Excel does not fit a row to its wrapped text, so heights are estimated."""

    def __init__(self, book: Workbook, sheet: Any, widths: Sequence[float]) -> None:
        self._book, self._sheet, self._widths, self._row = book, sheet, widths, 0

    def line(self, text: str = "", *looks: str) -> None:
        """Add a text across all the columns."""
        looks = (*looks, "wrapped")
        last = len(self._widths) - 1
        self._sheet.merge_range(self._row, 0, self._row, last, "", self._book.format(looks))
        height = _height([text], [sum(self._widths)]) * (1.6 if "title" in looks else 1)
        self._add([Cell(text, looks)], height)

    def headings(self, texts: Sequence[str], *, freeze: bool = False) -> None:
        """Add the headings of a table."""
        self._add([Cell(text, ("heading",)) for text in texts], _height(texts, self._widths) + 4)
        if freeze:
            self._sheet.freeze_panes(self._row, 0)
            self._sheet.repeat_rows(self._row - 1)

    def row(self, cells: Sequence[Cell | str], link: str = "") -> None:
        """Add a row of a table. Its first cell may lead to the sheet that `link` names."""
        own = [Cell(cell) if isinstance(cell, str) else cell for cell in cells]
        if link:
            self._sheet.write_url(self._row, 0, f"internal:'{link}'!A1")
            own[0] = own[0]._replace(looks=("link",))
        texts = [cell.value if isinstance(cell.value, str) else "" for cell in own]
        ruled = [
            cell._replace(looks=(*cell.looks, "ruled", *["indented"] * bool(text)))
            for cell, text in zip(own, texts, strict=True)
        ]
        self._add(ruled, _height(texts, self._widths))

    def _add(self, cells: Sequence[Cell], height: float) -> None:
        for column, cell in enumerate(cells):
            self._book.write(self._sheet, self._row, column, cell)
        self._sheet.set_row(self._row, height)
        self._row += 1


def _height(texts: Sequence[str], widths: Sequence[float]) -> float:
    pairs = zip(texts, widths, strict=False)
    return 4 + 14 * max(1 + int(width_of(text) / (width - 2)) for text, width in pairs)


def _frozen(sheet: Any, columns: int) -> str:
    sheet.freeze_panes(1, columns)
    sheet.set_print_scale(70)
    sheet.repeat_rows(0)
    sheet.repeat_columns(0, columns - 1)
    return str(sheet.name)
