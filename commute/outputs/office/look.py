"""The colours and the fonts that the three kinds of file share, and how much room a text takes."""

import re
import unicodedata

NAVY, ACCENT, INK, SOFT, RULE, TINT = (
    "#14334d", "#1d5c8f", "#1c2733", "#566270", "#d5dae0", "#f2f5f8",
)  # fmt: skip
FONTS = {"en": "Calibri", "zh": "Microsoft YaHei"}  # which Word and Excel bring with them
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def legible(text: str) -> str:
    """Put a space for each control character, which XML forbids and no font can draw.

    >>> legible("a\\x00b\\nc")
    'a b c'
    """
    return _UNWRITABLE.sub(" ", text)


def width_of(text: str) -> int:
    """Give the width of a text in Latin characters.

    >>> width_of("5 km"), width_of("5 公里")
    (4, 6)
    """
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)
