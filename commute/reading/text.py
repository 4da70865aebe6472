"""Turn bytes into text."""

import charset_normalizer


def encoding_of(data: bytes) -> str | None:
    """Name the encoding of the start of a file, or None when it is not text."""
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]
    ).best()
    return match.encoding if match else None
