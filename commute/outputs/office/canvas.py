"""A figure for paper: its title, its body with a legend, and its note. Lengths are in points."""

import io
import re
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle, Wedge
from matplotlib.text import Text

from commute.outputs.content.scales import Key, Legend
from commute.outputs.office.fonts import Fonts
from commute.outputs.office.look import INK, NAVY, SOFT, legible, width_of

DPI = 300
WIDTH = 456  # 16 cm, the text of an A4 page
PX = 0.55  # points for a pixel of a page's map, which is wider
TEXT, LINE = 7.5, 10.5
# Users' text holds no mathematics, and their own Matplotlib settings have no say.
STYLE = ("default", {"text.parse_math": False, "font.size": TEXT, "text.color": INK})
_EM = 0.53  # the mean width of a Latin character
_WORD = re.compile(r"[^ \u2e80-\uffff]+[ ，。；：）、]*|.[ ，。；：）、]*")


class Picture(NamedTuple):
    """A figure as PNG, or None if no font could draw it.

    `crop` gives the shares of its height that the title and the note take.
    """

    title: str
    note: str
    png: bytes | None
    crop: tuple[float, float]


def length_of(text: str, size: float = TEXT) -> float:
    """Estimate how long a line of text is."""
    return width_of(text) * size * _EM


def wrap(text: str, room: float, size: float = TEXT) -> list[str]:
    """Break a text into lines: at spaces, or between Chinese characters.

    >>> wrap("one two three", 30), wrap("通勤时间，分钟", 34)
    (['one two', 'three'], ['通勤时', '间，分钟'])
    """
    lines = [""]
    for word in _WORD.findall(legible(text)):
        if lines[-1] and length_of((lines[-1] + word).rstrip(), size) > room:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines if line]


class Canvas:
    """A figure whose body is `height` high. `sheet` draws on it from the body's lower left."""

    def __init__(self, fonts: Fonts, title: str, note: str, credit: str, height: float) -> None:
        self.fonts, self.height, self._title, self._note = fonts, height, title, note
        titles = wrap(title, WIDTH - 8, 11)
        notes = wrap(note, WIDTH - 8, 7) + wrap(credit, WIDTH - 8, 7)
        self._above, self._below = 12 + 14 * len(titles), 8 + 9.5 * len(notes)
        self._whole = self._below + height + self._above
        self._figure = Figure((WIDTH / 72, self._whole / 72), DPI)
        self.sheet = self.axes(0, -self._below, WIDTH, self._whole)
        self.sheet.set(xlim=(0, WIDTH), ylim=(-self._below, height + self._above), zorder=5)
        self.sheet.set_axis_off()
        for number, line in enumerate(titles):
            self.write(4, height + self._above - 12 - 14 * number, line, size=11, color=NAVY)
        for number, line in enumerate(notes):
            self.write(4, -8 - 9.5 * number, line, size=7, color=SOFT)

    def axes(self, left: float, bottom: float, width: float, height: float) -> Axes:
        """Add axes to the body."""
        bottom = (bottom + self._below) / self._whole
        return self._figure.add_axes((left / WIDTH, bottom, width / WIDTH, height / self._whole))

    def write(self, x: float, y: float, text: str, **style: object) -> None:
        """Write one line, by default from its left middle."""
        self.sheet.text(x, y, legible(text), None, **{"va": "center_baseline", **style})

    def legend(self, legend: Legend, left: float, top: float) -> float:
        """Draw a legend downwards, and give where it ends."""
        for line in wrap(legend.title, WIDTH - left):
            self.write(left, top - LINE / 2, line, color=NAVY)
            top -= LINE
        top -= 3
        room = max([12, *(key.size_px * PX / 2 for key in legend.keys if key.shape == "right")])
        for key in legend.keys:
            is_step = legend.is_ramp and key.shape == "swatch"
            lines = wrap(key.text, WIDTH - left - room - 6, 7)
            tall = LINE if is_step else max(9 * len(lines), key.size_px * PX, 9) + 3
            if is_step:
                self.sheet.add_patch(Rectangle((left, top), room, -tall, fc=key.colour, lw=0))
            else:
                self._key(key, left, top - tall / 2, room)
            first = top if is_step else top - tall / 2 + 4.5 * (len(lines) - 1)
            for number, line in enumerate(lines):
                self.write(left + room + 5, first - 9 * number, line, size=7)
            top -= tall
        return top

    def keys_across(self, keys: Sequence[Key], left: float, y: float) -> None:
        """Draw the few keys of a chart in a row."""
        for key in keys:
            self._key(key, left, y, 9)
            self.write(left + 13, y, key.text)
            left += length_of(key.text) + 28

    def finish(self) -> Picture:
        """Draw the figure, unless a text that it needs would come out as empty boxes."""
        crop = (self._above / self._whole, self._below / self._whole)
        texts = self._figure.findobj(Text)
        if not self.fonts.can_draw("".join(text.get_text() for text in texts)):
            return Picture(self._title, self._note, None, crop)
        for text in texts:
            text.set_fontfamily(self.fonts.families)
        file = io.BytesIO()
        self._figure.savefig(file, format="png", dpi=DPI, pil_kwargs={"compress_level": 3})
        return Picture(self._title, self._note, file.getvalue(), crop)

    def _key(self, key: Key, left: float, y: float, room: float) -> None:
        size, colour, add = key.size_px * PX, key.colour, self.sheet.add_patch
        if key.shape == "swatch":
            add(Rectangle((left, y - 4), room, 8, fc=colour, ec=SOFT, lw=0.3))
        elif key.shape in ("line", "dashes"):
            dashes = "--" if key.shape == "dashes" else "-"
            self.sheet.plot(
                [left, left + room], [y, y], dashes, c=colour, lw=size, solid_capstyle="butt"
            )
        elif key.shape in ("disc", "ring"):
            inside = colour if key.shape == "disc" else "white"
            add(Circle((left + room / 2, y), size / 2, fc=inside, ec=colour, lw=0.7))
        else:
            sign = 1 if key.shape == "left" else -1
            middle = (left + room / 2 + sign * size / 4, y)
            add(Wedge(middle, size / 2, 90 * sign, 90 * sign + 180, fc=colour, lw=0))
