"""Read numbers of people, which are written with marks between the thousands."""

import polars as pl

_BY_COMMAS = r"^[1-9]\d{0,2}(,\d\d)*(,\d{3})+(\.\d+)?$"
_BY_POINTS = r"^[1-9]\d{0,2}(\.\d{3})+(,\d+)?$"
EITHER = r"^[1-9]\d{0,2}\.\d{3}$"  # a fraction, or thousands as much of Europe writes them


def to_amounts(values: pl.Series, *, decimal_comma: bool = False) -> pl.Series:
    """Read a column of amounts. What is no amount is null.

    The column as a whole shows whether a comma marks the decimals.

    >>> to_amounts(pl.Series(["1,323,467", "1 323 467", "503,859", "132.35万", "<5"])).to_list()
    [1323467.0, 1323467.0, 503859.0, 1323500.0, None]
    >>> to_amounts(pl.Series(["1.323.467", "503.859", "2,5"])).to_list()
    [1323467.0, 503859.0, 2.5]
    """
    numbers = values.cast(pl.Float64, strict=False)
    if values.dtype.is_numeric() or (
        numbers.null_count() == values.null_count() and not decimal_comma
    ):
        return numbers
    text = values.str.normalize("NFKC").str.replace_all(r"[\s'’]|人$", "")
    unit = text.str.ends_with("万").cast(pl.Float64) * 9_999 + 1
    text = text.str.strip_suffix("万")
    by_commas, by_points = text.str.contains(_BY_COMMAS), text.str.contains(_BY_POINTS)
    shown = (text.str.contains(r"^\d+,\d+$") & ~by_commas) | (
        by_points & ~text.str.contains(EITHER)
    )
    if decimal_comma or shown.any():
        text = text.str.replace_all(".", "", literal=True).zip_with(by_points, text)
        text = text.str.replace(",", ".", literal=True)
    else:
        text = text.str.replace_all(",", "", literal=True).zip_with(by_commas, text)
    return text.cast(pl.Float64, strict=False) * unit
