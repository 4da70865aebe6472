"""Turn a column, however it was stored, into text, numbers or hashed ids."""

from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

from commute.errors import InputError
from commute.reading.files.headers import NULLS
from commute.reading.strings import Hashes, hash_texts
from commute.reading.text import encoding_of
from commute.support.arrays import Bools, Ints

_PADDING = " \t\r\n\"'\xa0\u3000\ufeff"
_MOST_DAYS = 3_000_000  # from 1970 to beyond the year 9999
_GROUPED = r"^[1-9]\d{0,2}([,.\s’']\d{3})*$|^0?$"
_ROUNDED_ID = r"^\d(?:[.,]\d+[eE]\+?|[eE]\+)\d\d?$|^\d+\.0$"


def from_pandas(column: Any) -> pl.Series:
    """Convert a pandas column. Mixed values and integers beyond 64 bits become text."""
    if column.dtype.kind == "O":
        column = column.astype("string")
    elif getattr(column.dtype, "tz", None):
        column = column.dt.tz_convert("UTC")  # Polars lacks fixed offsets such as +05:30
    return pl.Series("", column.reset_index(drop=True))


def from_arrow(table: Any) -> pl.DataFrame:
    """Convert an Arrow table or batch, whatever its columns hold."""
    columns = zip(table.schema.names, table.columns, strict=True)
    return pl.DataFrame([pl.Series(_for_polars(column)).rename(name) for name, column in columns])


def _for_polars(column: Any) -> Any:
    """Recast what Polars would refuse, or would accept and then panic at."""
    kind = column.type
    if isinstance(kind, pa.BaseExtensionType):
        return _for_polars(column.cast(kind.storage_type))
    if pa.types.is_nested(kind):
        return pa.nulls(len(column), pa.string())
    if pa.types.is_decimal256(kind):
        return column.cast(pa.string())
    if getattr(kind, "tz", None):
        return column.cast(pa.timestamp(kind.unit, "UTC"))  # as in `from_pandas`
    if "string" in str(kind):
        try:
            column.validate(full=True)
        except pa.ArrowInvalid:  # Hive writes GBK bytes into columns that are declared as UTF-8
            values = column.cast(pa.large_binary()).to_pylist()
            words = dict.fromkeys(filter(None, values))
            encoding = encoding_of(b"\n".join(words)) or "utf-8"
            texts = {word: word.decode(encoding, "replace") for word in words}
            return pa.array(map(texts.get, values), pa.string())
    return column


def to_text(values: pl.Series) -> pl.Series:
    """Give values as text with no padding."""
    if values.dtype == pl.Binary:  # Hive and Impala store text so, and others a raw digest
        try:
            values = values.cast(pl.String)
        except pl.exceptions.ComputeError:
            return values.bin.encode("hex")
    if values.dtype.is_nested() or values.dtype == pl.Object:
        return pl.Series(values.name, [None] * len(values), pl.String)
    if values.dtype == pl.Duration:
        return values.dt.to_string()
    if values.dtype in (pl.Date, pl.Datetime):  # Polars panics at a year that it cannot write
        writable = values.cast(pl.Date, strict=False).to_physical().abs() < _MOST_DAYS
        values = pl.select(pl.when(writable).then(values)).to_series()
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


def is_grouped(values: pl.Series) -> bool:
    """Tell whole numbers that may have thousands separators, as `67,567,924` has."""
    return values.dtype == pl.String and bool(to_text(values).str.contains(_GROUPED).all())


def ungrouped(values: pl.Series) -> pl.Series:
    """Take the thousands separators out of whole numbers."""
    return to_text(values).str.replace_all(r"[,.\s’']([0-9]{3})\b", "$1")


def to_ids(values: pl.Series, name: object) -> pl.Series:
    """Give ids as text, null where there is none. Refuse ids that were rounded as numbers."""
    ids = to_text(values)
    if (values.dtype.is_float() and ids.count()) or ids.str.contains(_ROUNDED_ID).any():
        raise rounded_ids(name)
    return ids.set(ids.is_in(NULLS), None)


def rounded_ids(name: object) -> InputError:
    """Describe ids that a spreadsheet or a float column has spoiled."""
    return InputError(
        f"{name}: the ids were stored as floating-point numbers, as Excel and pandas do with long "
        "digits, so different people may share one. Export the original again with ids as text."
    )


def hash_text(text: pl.Series) -> Hashes:
    """Hash text to 64 bits, alike on every machine and in every version. A number is its digits.

    >>> hash_text(pl.Series(["47"])) == hash_text(pl.Series([47]))
    array([ True])
    """
    return hash_texts(_as_stored(text))[0]


def hash_ids(values: pl.Series, name: object) -> tuple[Hashes, Bools]:
    """Give the hashes of `to_ids`, and tell which rows have no id. Plain ids are not tidied."""
    hashes, plain = hash_texts(_as_stored(values))
    missing = np.zeros(len(values), np.bool_)
    if values.dtype.is_float() or not plain.all():
        rows = np.flatnonzero(~plain | values.dtype.is_float())
        others, at = distinct(values.gather(rows))
        ids = to_ids(others, name)
        hashes[rows], missing[rows] = hash_text(ids)[at], ids.is_null().to_numpy()[at]
    return hashes, missing


def _as_stored(values: pl.Series) -> pl.Series:
    return values if values.dtype == pl.String else to_text(values)


def distinct(values: pl.Series) -> tuple[pl.Series, Ints]:
    """Give the distinct values, and the index of each row's among them."""
    keys = hash_texts(values)[0] if values.dtype == pl.String else values.hash().to_numpy()
    at, found = pd.factorize(keys)
    rows = np.empty(len(found), np.int64)
    rows[at] = np.arange(len(at))
    return values.gather(rows), at
