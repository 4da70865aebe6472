"""Turn bytes into text."""

import re

_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252",
)  # fmt: skip
_LONG_ASCII = re.compile(rb"([\x01-\x7f]{4})[\x01-\x7f]{4}[\x00-\x7f]*")
_GAP = b" \n \n"


def encoding_of(data: bytes) -> str | None:
    """Name the encoding of the start of a file, or None when it is not text.

    Valid UTF-8 is always named so, since chardet tests for it before it weighs any statistics.
    """
    import chardet

    # chardet expects prose, so a table goes without its padding, digits and repeated words.
    padding = b"\0\0" if data.count(0) > len(data) / 10 else b"\0"  # UTF-16 has many single ones
    short = _LONG_ASCII.sub(rb"\1" + _GAP, data.replace(padding, b"").replace(b"\x01", b"\t"))
    words = _GAP.join(dict.fromkeys(short.split(_GAP)))
    found = chardet.detect(words, include_encodings=_ENCODINGS, max_bytes=len(words) + 1)
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"]
