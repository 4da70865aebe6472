"""Turn a column, however it was stored, into text, numbers or hashed ids."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from commute.errors import InputError
from commute.reading.files.headers import NULLS

_PADDING = " \t\r\n\"'\xa0\u3000\ufeff"
_ROUNDED_ID = r"^\d(?:[.,]\d+[eE]\+?|[eE]\+)\d\d?$|^\d+\.0$"


def from_pandas(column: Any) -> pl.Series:
    """Convert a pandas column. Mixed values and integers beyond 64 bits become text."""
    if column.dtype.kind == "O":
        column = column.astype("string")
    elif getattr(column.dtype, "tz", None):
        column = column.dt.tz_convert("UTC")  # Polars lacks fixed offsets such as +05:30
    return pl.Series("", column.reset_index(drop=True))


def from_arrow(table: Any) -> pl.DataFrame:
    """Convert an Arrow table or batch. Zoned times become UTC, as in `from_pandas`."""
    import pyarrow as pa

    fields = [
        field.with_type(pa.timestamp(field.type.unit, "UTC"))
        if getattr(field.type, "tz", None)
        else field
        for field in table.schema
    ]
    return pl.DataFrame(table.cast(pa.schema(fields)))


def to_text(values: pl.Series) -> pl.Series:
    """Give values as text with no padding."""
    if values.dtype == pl.Binary:  # Hive and Impala store text so, and others a raw digest
        try:
            values = values.cast(pl.String)
        except pl.exceptions.ComputeError:
            return values.bin.encode("hex")
    if values.dtype.is_nested() or values.dtype == pl.Object:
        return pl.Series(values.name, [None] * len(values), pl.String)
    text = values.cast(pl.String)
    return text if values.dtype.is_numeric() else text.str.strip_chars(_PADDING)


def fill_from(parsed: pl.Series, raw: pl.Series, slowly: Any) -> pl.Series:
    """Read the values that a quick way left null with a slower and more lenient one."""
    if parsed.null_count() == raw.null_count():
        return parsed
    if parsed.null_count() == len(parsed):
        return pl.Series(slowly(raw))
    missed = parsed.is_null().arg_true()
    return parsed.scatter(missed, slowly(raw.gather(missed)))


def to_numbers(values: pl.Series) -> pl.Series:
    """Read numbers, also with a decimal comma or in full-width digits. Anything else is null.

    >>> to_numbers(pl.Series(["120.5", " 30,25 ", "１２０．５", "n/a"])).to_list()
    [120.5, 30.25, 120.5, None]
    """
    if values.dtype.is_numeric():
        return values.cast(pl.Float64)
    text = values if values.dtype == pl.String else to_text(values)

    def cast(text: pl.Series) -> pl.Series:
        return text.cast(pl.Float64, strict=False)

    def typed(text: pl.Series) -> pl.Series:
        return cast(text.str.normalize("NFKC").str.replace_many(["−", "°", ","], ["-", "", "."]))

    def padded(text: pl.Series) -> pl.Series:
        text = to_text(text).str.replace(",", ".", literal=True)
        return fill_from(cast(text), text, typed)

    return fill_from(cast(text), text, padded)


def to_ids(values: pl.Series, name: object) -> pl.Series:
    """Give ids as text, null where there is none. Refuse ids that were rounded as numbers."""
    ids = to_text(values)
    shortest = ids.str.len_bytes().min()
    if not isinstance(shortest, int):
        return ids
    if values.dtype.is_float() or (
        shortest <= 24 and not values.dtype.is_integer() and ids.str.contains(_ROUNDED_ID).any()
    ):
        raise rounded_ids(name)
    return ids.set(ids.is_in(NULLS), None) if shortest <= max(map(len, NULLS)) else ids


def rounded_ids(name: object) -> InputError:
    """Describe ids that a spreadsheet or a float column has spoiled."""
    return InputError(
        f"{name}: the ids were stored as floating-point numbers, as Excel and pandas do with long "
        "digits, so different people may share one. Export the original again with ids as text."
    )


def hash_text(text: pl.Series) -> NDArray[np.uint64]:
    """Hash text to 64 bits, alike in every process that runs the same version of Polars."""
    return text.hash(seed=0).to_numpy()
