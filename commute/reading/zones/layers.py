"""Open a file of polygons, in whatever format and text encoding it was saved."""

import codecs
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

import geopandas as gpd
import pyogrio

from commute.errors import InputError
from commute.reading.files.finding import identify, reading
from commute.reading.text import encoding_of
from commute.support import limits

JSON = (".geojson", ".json", ".topojson")
SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
_MAIN_FILES = (*JSON, ".shp", ".gpkg")
_BYTES_AS_TEXT = "ISO-8859-1"  # gives every byte a character of its own
_COORDINATES = re.compile(rb"[-\d.,\[\]\s]{20,}")  # would drown the names

Contents = dict[PurePath, Callable[[], bytes]]  # how to get the bytes of each file


def read_polygon_file(path: Path, layer: str | None, encoding: str | None) -> gpd.GeoDataFrame:
    """Read GeoJSON, a GeoPackage or a Shapefile, also from a zip or a folder."""
    with reading(path), _gdal(path):
        suffix = path.suffix.lower()
        if not path.exists():
            raise InputError(f"{path}: no such file. Check districts.path.")
        if suffix in SHAPEFILE_PARTS:
            files = [file for file in path.parent.iterdir() if file.stem == path.stem]
            return _read_one(path, path.with_suffix(".shp"), _on_disk(files), layer, encoding)
        if suffix in (".gdb", ".gpkg"):
            return _read_layer(path, path, layer)
        if path.is_dir():
            return _read_among(path, _on_disk(list(path.iterdir())), layer, encoding)
        identify(path)  # refuses an archive past the limit, or one with a password
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                members = {PurePath(name): _member(archive, name) for name in archive.namelist()}
                return _read_among(path, members, layer, encoding)
        return _read_one(path, path, _on_disk([path]), layer, encoding)


def _on_disk(files: list[Path]) -> Contents:
    return {file: file.read_bytes for file in files}


def _member(archive: zipfile.ZipFile, name: str) -> Callable[[], bytes]:
    return lambda: archive.read(name)


@contextmanager
def _gdal(path: Path) -> Iterator[None]:
    """Report GDAL's failures in plain words. What it warns of, such as open rings, is mended."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError):
        raise _unreadable(path) from None
    except UnicodeError:
        raise InputError(
            f"{path}: the names are not in the expected encoding. "
            "Set districts.encoding, for example to gb18030 or utf-8."
        ) from None


def _read_among(
    path: Path, contents: Contents, layer: str | None, encoding: str | None
) -> gpd.GeoDataFrame:
    """Read the one data set in a zip or a folder, or the one that `layer` names."""
    found = [f for f in contents if f.suffix.lower() in _MAIN_FILES and not f.name.startswith(".")]
    if not found:
        raise InputError(
            f"{path}: holds no Shapefile, GeoPackage or GeoJSON. Check districts.path."
        )
    if len(found) == 1:
        return _read_one(path, found[0], contents, layer, encoding)
    chosen = [file for file in found if layer in (file.stem, file.name, file.as_posix())]
    if len(chosen) != 1:
        raise _which_layer(path, sorted(file.name for file in found))
    return _read_one(path, chosen[0], contents, None, encoding)


def _read_one(
    path: Path, file: PurePath, contents: Contents, layer: str | None, encoding: str | None
) -> gpd.GeoDataFrame:
    if file.suffix.lower() == ".shp":
        parts = {
            part.suffix.lower(): read()
            for part, read in contents.items()
            if part.with_suffix(file.suffix) == file and part.suffix.lower() in SHAPEFILE_PARTS
        }
        return _read_shapefile(path, parts, encoding)
    data = contents[file]()
    if not data.startswith((b"SQLite", b"fgb")):
        if not (encoding := encoding or encoding_of(_COORDINATES.sub(b" ", data))):
            raise _unreadable(path)
        data = data.decode(encoding).lstrip("\ufeff \t\r\n").encode()
    return _read_layer(path, data, layer)


def _read_shapefile(path: Path, parts: dict[str, bytes], encoding: str | None) -> gpd.GeoDataFrame:
    """Without a .cpg, judge the encoding from the names: a .dbf's own mark is often wrong."""
    if missing := [part for part in SHAPEFILE_PARTS[:3] if part not in parts]:
        raise InputError(
            f"{path}: the Shapefile has no {missing[0]} file. Keep its .shp, .shx, .dbf and .prj "
            "together, under one name."
        )
    # ArcGIS writes "ANSI 936", which GDAL does not know, or just "OEM", which names nothing.
    code_page = re.sub(rb"(?i)ansi|oem|system|\s", b"", parts.get(".cpg", b""))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for suffix, data in (parts | {".cpg": code_page}).items():
            archive.writestr(f"zones{suffix}", data)
    if not encoding and not code_page:
        table = _read_layer(path, packed.getvalue(), None, _BYTES_AS_TEXT)
        encoding = encoding_of(table.drop(columns="geometry").to_csv().encode(_BYTES_AS_TEXT))
    return _read_layer(path, packed.getvalue(), None, encoding and codecs.lookup(encoding).name)


def _read_layer(
    path: Path, source: Path | bytes, layer: str | None, encoding: str | None = None
) -> gpd.GeoDataFrame:
    layers = dict(pyogrio.list_layers(source).tolist())
    drawn = [name for name, kind in layers.items() if kind]
    areas = [name for name in drawn if "Point" not in layers[name] and "Line" not in layers[name]]
    if not drawn:
        raise no_polygons(path)
    if layer not in drawn and (len(areas) > 1 or (layer and len(drawn) > 1)):
        raise _which_layer(path, drawn)
    return pyogrio.read_dataframe(
        source,
        # By number, since a layer read from bytes may get a new name at each opening.
        layer=list(layers).index(layer if layer in drawn else (areas or drawn)[0]),
        encoding=encoding,
        max_features=limits.ZONE_ROWS + 1,
        force_2d=True,
        on_invalid="fix",
        datetime_as_string=True,
    )


def _unreadable(path: Path) -> InputError:
    return InputError(
        f"{path}: cannot be read as GeoJSON, a GeoPackage or a Shapefile; it may be cut off. "
        "Export the districts again in one of these formats."
    )


def _which_layer(path: Path, names: list[str]) -> InputError:
    return InputError(
        f"{path}: holds several layers. Set districts.layer to one of: {', '.join(names[:20])}."
    )


def no_polygons(name: object) -> InputError:
    """Describe a file of points or lines, or of nothing."""
    return InputError(
        f"{name}: holds no polygons. Give the districts' outlines as districts.path, "
        "or set districts.grid_m instead for a square grid."
    )
