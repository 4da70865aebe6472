"""Tables, the summary and map layers as the bytes of their files."""

import io
import json
import math
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import polars as pl
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from commute.errors import InputError

DECIMALS = 6  # a tenth of a metre, in degrees
_FORMULA = r"^'*\s*[=+\-@]"
_NUMBER = r"^[+-]?[0-9]+(\.[0-9]+)?$"


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Write UTF-8 with a BOM, for Excel. Text that it would run as a formula gains a `'`."""
    frame = pl.from_pandas(table.round(DECIMALS)).cast({pl.Categorical: pl.String})
    text = pl.col(pl.String)
    runs = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    file = io.BytesIO()
    frame.with_columns(
        pl.when(runs).then(text.str.replace("^", "'")).otherwise(text),
    ).write_csv(file, include_bom=True, float_scientific=False)
    return file.getvalue()


def read_csv(path: Path, text: Iterable[str]) -> pd.DataFrame:
    """Read what `csv_bytes` wrote. Of the columns, those named in `text` are not numbers."""
    table = pd.read_csv(path, dtype=dict.fromkeys(text, "str"), keep_default_na=False, na_values="")
    for name in table.select_dtypes("str"):
        if table[name].str.startswith("'").any():  # far quicker than the search
            table[name] = table[name].str.replace(f"^'({_FORMULA[1:]})", r"\1", regex=True)
    return table


def json_bytes(content: dict[str, Any]) -> bytes:
    """Write strict JSON, in which an undefined figure is null."""
    text = json.dumps(_plain(content), ensure_ascii=False, indent=2, allow_nan=False)
    return f"{text}\n".encode(errors="replace")


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        return _plain(value.item())
    return None if isinstance(value, float) and not math.isfinite(value) else value


def geopackage_bytes(layers: dict[str, tuple[gpd.GeoDataFrame, str]]) -> bytes:
    """Write layers, each with its type of geometry, so that an empty one has a type too."""
    try:
        with tempfile.TemporaryDirectory(prefix="commute-") as folder:
            path = Path(folder, "layers.gpkg")
            for name, (layer, kind) in layers.items():
                pyogrio.write_dataframe(
                    layer, path, name, geometry_type=kind,
                    promote_to_multi=kind.startswith("Multi"),
                    # GDAL would build it on closing, when a full disk raises no error.
                    layer_options={"SPATIAL_INDEX": "NO"},
                    dataset_options={"VERSION": "1.2"},  # which older QGIS and ArcGIS read too
                )  # fmt: skip
            return path.read_bytes()
    except (OSError, DataSourceError, DataLayerError) as error:
        raise InputError(
            f"Cannot make layers.gpkg in the temporary folder: {error}. Earlier results are "
            "unchanged. Free some space there, or name another folder in TMPDIR."
        ) from None
