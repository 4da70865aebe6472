"""Open a layer of shapes with GDAL or GeoPandas, from a file, a folder or a zip."""

import codecs
import re
import shutil
import tempfile
import warnings
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any, Literal

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio
import pyproj
import shapely

from commute.config.model import is_frame
from commute.errors import InputError
from commute.reading.files.finding import identify, reading
from commute.reading.files.whole import label
from commute.reading.text import encoding_of
from commute.support import limits

_JSON = (".geojson", ".json", ".topojson")
_TEXT = (*_JSON, ".csv", ".tsv", ".txt")  # GDAL takes these for UTF-8, whatever an editor saved
_IN_CODE_PAGE = (".shp", ".dbf", ".tab", ".mif")  # these often state a wrong encoding, or none
_SHAPEFILE = (".shp", ".shx", ".dbf", ".prj", ".cpg")
_DATA_SETS = (*_JSON, ".shp", ".tab", ".mif", ".gpkg", ".gdb", ".kml", ".kmz", ".gml", ".fgb")
_BYTES_AS_TEXT = "ISO-8859-1"  # gives every byte a character of its own
_DIMENSIONS = {"Point": 0, "Line": 1, "Polygon": 2}
_GDAL_ERRORS = (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError)


def is_layer(source: Any) -> bool:
    """Tell a file of shapes, or a zip or folder that holds one, from a plain table."""
    if is_frame(source):
        return isinstance(source, gpd.GeoDataFrame)
    files: list[PurePath] = [source, *source.glob("*")]
    if source.suffix.lower() == ".zip" and zipfile.is_zipfile(source):
        with reading(source), zipfile.ZipFile(source) as archive:
            files += [PurePath(part) for name in archive.namelist() for part in name.split("/")]
    return any(file.suffix.lower() in (*_DATA_SETS, ".dbf") for file in files)


@dataclass(frozen=True)
class Layer:
    """Where shapes of one kind are stored: a path or a frame. `key` is its section's name."""

    source: Any
    key: str
    kind: Literal["Point", "Line", "Polygon"] = "Polygon"
    layer: str | None = None
    encoding: str | None = None
    most_rows: int = field(default_factory=lambda: limits.ZONE_ROWS)

    def __str__(self) -> str:
        return label(self.source)

    def read(self) -> gpd.GeoDataFrame:
        """Give the rows and their shapes. A plain table may hold the shapes as WKT or WKB."""
        table = self.rows()
        if isinstance(table, gpd.GeoDataFrame) and table.active_geometry_name in table:
            return table
        for column in table:
            shapes = _parsed(table[column])
            if _DIMENSIONS[self.kind] in shapely.get_dimensions(shapes.to_numpy()):
                return gpd.GeoDataFrame(table.drop(columns=column), geometry=shapes)
        raise self.no_shapes()

    def rows(self) -> pd.DataFrame:
        """Give the rows, with shapes or without."""
        table = self.source if is_frame(self.source) else self._from_disk(self.source)
        table = table if isinstance(table, pd.DataFrame) else table.to_pandas()
        if len(table) > self.most_rows:
            raise InputError(
                f"{self}: holds over {self.most_rows:,} rows, which is the limit. "
                "Cut the file down to the study area."
            )
        named_index = any(name and name not in table for name in table.index.names)
        return table.reset_index(drop=not named_index)

    def no_shapes(self) -> InputError:
        """Describe a file of other shapes, or of none."""
        return InputError(f"{self}: holds no {self.kind.lower()}s. Check {self.key}.path.")

    def wrong_encoding(self) -> InputError:
        """Describe names whose bytes do not suit the encoding that they were read in."""
        return InputError(
            f"{self}: the names are not in the expected encoding. "
            f"Set {self.key}.encoding, for example to gb18030 or utf-8."
        )

    def _from_disk(self, file: Path) -> pd.DataFrame:
        if not file.exists():
            raise InputError(f"{self}: no such file. Check {self.key}.path.")
        # What GDAL warns of, such as open rings, is mended.
        quiet = warnings.catch_warnings(action="ignore")
        with reading(self), quiet, tempfile.TemporaryDirectory() as scratch:
            if file.suffix.lower() == ".zip":
                identify(file)  # refuses an archive past the limit, or one with a password
                shutil.unpack_archive(file, file := Path(scratch, file.stem), "zip")
            try:
                return self._read_file(self._data_set(file), Path(scratch))
            except UnicodeError:
                raise self.wrong_encoding() from None
            except _GDAL_ERRORS:
                raise InputError(
                    f"{self}: cannot be read as a file of shapes. It is damaged or incomplete, or "
                    "in a format that GDAL does not read. Export it again, as a GeoPackage."
                ) from None

    def _data_set(self, path: Path) -> Path:
        """Give the one data set in a folder, or the one that `layer` names."""
        if not path.is_dir():
            return path
        files = list(path.rglob("[!.]*"))
        found = [file for file in files if file.suffix.lower() in _DATA_SETS]
        if not found and path.suffix.lower() == ".gdb":
            return path
        if not (found := found or [file for file in files if file.is_file()]):
            raise self.no_shapes()
        chosen = [file for file in found if self.layer in (file.stem, file.name)] or found
        if len(chosen) > 1:
            raise self._which(sorted(file.name for file in found))
        return chosen[0]

    def _read_file(self, file: Path, scratch: Path) -> pd.DataFrame:
        suffix = file.suffix.lower()
        if suffix in (".parquet", ".geoparquet"):
            return _read_parquet(file)
        if suffix in _TEXT:
            data = file.read_bytes()
            coding = self.encoding or encoding_of(data) or "utf-8"
            if '"encodeOffsets"' in (text := data.decode(coding).lstrip("\ufeff \t\r\n")):
                raise InputError(
                    f"{self}: this is an ECharts map, whose coordinates are packed. Use the plain "
                    "GeoJSON that it was made from."
                )
            (file := scratch / f"layer{suffix if suffix in _JSON else '.csv'}").write_bytes(
                text.encode()
            )
            of_csv = {"encoding": "utf-8", "MAX_LINE_SIZE": -1, "HEADERS": "YES"}
            return self._read_layer(file, **{} if suffix in _JSON else of_csv)
        parts = {p.suffix.lower(): p for p in file.parent.iterdir() if p.stem == file.stem}
        if pyogrio.util.vsi_path(file) != str(file):  # pyogrio takes a path with "!" for a URI
            for end, part in parts.items():
                copy = shutil.copytree if part.is_dir() else shutil.copyfile
                parts[end] = Path(copy(part, scratch / f"layer{end}"))
        file = parts.get(suffix, file)
        if suffix in _SHAPEFILE and (file := parts.get(".shp", file)).suffix.lower() == ".shp":
            self._check_parts(parts)
        if file.suffix.lower() not in _IN_CODE_PAGE:
            sheet = suffix in (".xlsx", ".xls", ".ods")
            return self._read_layer(file, **{"HEADERS": "FORCE"} if sheet else {})
        stated = self.encoding or _code_page(parts.get(".cpg"))
        return _decoded(self._read_layer(file, encoding=_BYTES_AS_TEXT), stated)

    def _check_parts(self, parts: dict[str, Path]) -> None:
        if missing := [part for part in _SHAPEFILE[:3] if part not in parts]:
            raise InputError(
                f"{self}: the Shapefile has no {missing[0]} file. Keep its .shp, .shx, .dbf and "
                ".prj together, under one name."
            )

    def _read_layer(self, file: Path, **options: Any) -> pd.DataFrame:
        """Read the layer that is named, or else the only one with the right kind of shapes."""
        kinds: dict[Any, str | None] = dict(pyogrio.list_layers(file).tolist())
        found = [name for name in kinds if name == self.layer] or list(kinds)
        if len(found) > 1:
            found = [name for name in found if self._suits(file, name, kinds[name])]
            if len(found) > 1 or (found and self.layer and self.layer not in file.name):
                raise self._which(found)
        if not found:
            raise self.no_shapes()
        return pyogrio.read_dataframe(
            file, layer=found[0], max_features=self.most_rows + 1, force_2d=True,
            on_invalid="fix", datetime_as_string=True, **options,
        )  # fmt: skip

    def _suits(self, file: Path, name: str, kind: str | None) -> bool:
        if kind != "Unknown":
            return self.kind in (kind or "")
        shapes = pyogrio.read_dataframe(file, layer=name, columns=[], on_invalid="fix").geometry
        return _DIMENSIONS[self.kind] in shapely.get_dimensions(shapes.to_numpy())

    def _which(self, names: list[str]) -> InputError:
        listing = ", ".join(names[:20])
        return InputError(
            f"{self}: holds several layers. Set {self.key}.layer to one of: {listing}."
        )


def _read_parquet(file: Path) -> pd.DataFrame:
    import pyarrow.parquet as pq

    is_geoparquet = b"geo" in (pq.read_metadata(file).metadata or {})
    return (gpd if is_geoparquet else pd).read_parquet(file)


def _parsed(column: pd.Series) -> gpd.GeoSeries:
    values = np.array([v if isinstance(v, str | bytes) else None for v in column], object)
    shapes = shapely.from_wkb(values, on_invalid="ignore")
    if shapely.is_missing(shapes).all() and not any(isinstance(v, bytes) for v in values):
        parts = pd.Series(values, dtype=object).str.extract(r"(?s)^(?:SRID=(\d+);)?(.*)")
        shapes = shapely.from_wkt(parts[1].to_numpy(object, na_value=None), on_invalid="fix")
        for code in parts[0].dropna()[:1]:  # as PostGIS writes it
            with suppress(pyproj.exceptions.CRSError):
                return gpd.GeoSeries(shapes, column.index, f"EPSG:{code}")
    return gpd.GeoSeries(shapes, column.index)


def _code_page(cpg: Path | None) -> str | None:
    """Read a `.cpg`, in which ArcGIS writes "ANSI 936" or "88591", or "OEM" for no encoding."""
    name = re.sub(r"(?i)ansi|oem|\W", "", cpg.read_text(_BYTES_AS_TEXT)) if cpg else ""
    name = re.sub("^8859", "iso8859-", {"65001": "utf-8", "54936": "gb18030"}.get(name, name))
    try:
        return codecs.lookup(name).name
    except LookupError:
        return None


def _decoded(table: pd.DataFrame, encoding: str | None) -> pd.DataFrame:
    """Decode text that was read as bytes. A DBF cuts headers and values, even in mid-character."""
    texts = table.select_dtypes(["str", "object"]).columns
    values = table[texts].to_csv(header=False)
    judged = " ".join(table.columns) if values.isascii() else values
    decoder = codecs.getincrementaldecoder(
        encoding or encoding_of(judged.encode(_BYTES_AS_TEXT)) or "utf-8"
    )

    def decode(text: object) -> str:
        return decoder("replace").decode(str(text).encode(_BYTES_AS_TEXT))

    table[texts] = table[texts].map(decode, na_action="ignore")
    return table.rename(columns=decode)
