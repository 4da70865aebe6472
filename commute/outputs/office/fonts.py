"""Choose installed fonts that can draw the texts of a figure."""

from collections.abc import Iterator
from contextlib import suppress

from matplotlib import font_manager

from commute.outputs.office.look import legible

# The first that has a character draws it. DejaVu Sans comes with Matplotlib.
_PREFERRED = (
    "Arial", "Liberation Sans", "DejaVu Sans", "Microsoft YaHei", "PingFang SC", "Hiragino Sans GB",
    "Noto Sans CJK SC", "Source Han Sans SC", "Noto Sans SC", "WenQuanYi Micro Hei", "SimHei",
)  # fmt: skip


class Fonts:
    """The font `families` that have been needed so far, and the characters that none has."""

    def __init__(self) -> None:
        self.families: list[str] = []
        self.lacking: set[str] = set()
        self._unused = _installed()
        self._tried: dict[str, set[int]] = {}
        self._drawn: set[int] = set()
        self.can_draw("a")

    def can_draw(self, text: str) -> bool:
        """Tell whether every character has a font, and add to `families` any that it takes."""
        for character in sorted(set(map(ord, legible(text))) - self._drawn):
            if character in self._drawn:
                continue
            if family := self._family_of(character):
                self.families.append(family)
                self._drawn |= self._tried[family]
            else:
                self.lacking.add(chr(character))
        return self.lacking.isdisjoint(text)

    def _family_of(self, character: int) -> str | None:
        for family, characters in self._tried.items():
            if character in characters:
                return family
        for family in self._unused:
            with suppress(OSError, RuntimeError, ValueError):  # it is gone, or cannot be scaled
                wanted = font_manager.FontProperties(family=[family])
                path = font_manager.findfont(wanted, fallback_to_default=False)
                self._tried[family] = set(font_manager.get_font(path).get_charmap())
                if character in self._tried[family]:
                    return family
        return None


def _installed() -> Iterator[str]:
    """Matplotlib's list of fonts is cached, and would never hold one that the user installs."""
    manager = font_manager.fontManager
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError, ValueError):
            manager.addfont(path)
    names = {font.name for font in manager.ttflist if font.style == "normal"}
    yield from (name for name in _PREFERRED if name in names)
    # A font of last resort has a box for every character.
    yield from sorted(
        n for n in names - {*_PREFERRED} if "lastresort" not in n.lower().replace(" ", "")
    )
