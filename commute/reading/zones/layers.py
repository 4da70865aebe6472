"""Open a layer of shapes with GDAL, from a file, a folder or a zip."""

import codecs
import re
import shutil
import tempfile
import warnings
from contextlib import ExitStack
from pathlib import Path

import geopandas as gpd
import pyogrio

from commute.errors import InputError
from commute.reading.files.finding import identify, reading
from commute.reading.text import encoding_of
from commute.support import limits

_JSON = (".geojson", ".json", ".topojson")
_SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
_DATA_SETS = (*_JSON, ".shp", ".gpkg")
_BYTES_AS_TEXT = "ISO-8859-1"  # gives every byte a character of its own
_COORDINATES = re.compile(rb"[-\d.,\[\]\s]{20,}")  # would drown the names


def read_polygon_file(path: Path, layer: str | None, encoding: str | None) -> gpd.GeoDataFrame:
    """Read the one layer of polygons, or the one that `layer` names."""
    if not path.exists():
        raise InputError(f"{path}: no such file. Check districts.path.")
    # What GDAL warns of, such as open rings, is mended.
    with reading(path), warnings.catch_warnings(action="ignore"), ExitStack() as stack:
        file = path
        if path.suffix.lower() == ".zip":
            identify(path)  # refuses an archive past the limit, or one with a password
            file = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            shutil.unpack_archive(path, file, "zip")
        if file.is_dir() and file.suffix.lower() != ".gdb":
            file = _data_set_in(file, layer, path)
        try:
            return _read_data_set(file, layer, encoding, path)
        except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError):
            raise InputError(
                f"{path}: cannot be read as GeoJSON, a GeoPackage or a Shapefile; it may be cut "
                "off. Export the districts again in one of these formats."
            ) from None
        except UnicodeError:
            raise InputError(
                f"{path}: the names are not in the expected encoding. "
                "Set districts.encoding, for example to gb18030 or utf-8."
            ) from None


def _data_set_in(folder: Path, layer: str | None, name: Path) -> Path:
    found = [file for file in folder.rglob("[!.]*") if file.suffix.lower() in _DATA_SETS]
    if not found:
        raise no_polygons(name)
    chosen = [file for file in found if layer in (file.stem, file.name)] or found
    if len(chosen) > 1:
        raise _which_layer(name, sorted(file.name for file in found))
    return chosen[0]


def _read_data_set(
    file: Path, layer: str | None, encoding: str | None, name: Path
) -> gpd.GeoDataFrame:
    if file.suffix.lower() in _JSON:  # GDAL takes it for UTF-8, whatever an editor saved
        data = file.read_bytes()
        text = data.decode(encoding or encoding_of(_COORDINATES.sub(b" ", data)) or "utf-8")
        return _read_layer(text.lstrip("\ufeff \t\r\n").encode(), layer, None, name)
    if file.suffix.lower() not in _SHAPEFILE_PARTS:
        return _read_layer(file, layer, None, name)
    parts = {part.suffix.lower(): part for part in file.parent.iterdir() if part.stem == file.stem}
    if missing := [part for part in _SHAPEFILE_PARTS[:3] if part not in parts]:
        raise InputError(
            f"{name}: the Shapefile has no {missing[0]} file. Keep its .shp, .shx, .dbf and .prj "
            "together, under one name."
        )
    # ArcGIS writes "ANSI 936", which GDAL does not know, or just "OEM", which names nothing.
    stated = parts[".cpg"].read_text("ascii") if ".cpg" in parts else ""
    if not (encoding := encoding or re.sub(r"(?i)ansi|oem|system|\s", "", stated)):
        table = _read_layer(parts[".shp"], None, _BYTES_AS_TEXT, name).drop(columns="geometry")
        encoding = encoding_of(table.to_csv().encode(_BYTES_AS_TEXT))
    return _read_layer(parts[".shp"], None, encoding and codecs.lookup(encoding).name, name)


def _read_layer(
    source: Path | bytes, layer: str | None, encoding: str | None, name: Path
) -> gpd.GeoDataFrame:
    layers = dict(pyogrio.list_layers(source).tolist())
    drawn = [each for each, kind in layers.items() if kind]
    areas = [each for each in drawn if "Point" not in layers[each] and "Line" not in layers[each]]
    if not drawn:
        raise no_polygons(name)
    if layer not in drawn and (len(areas) > 1 or (layer and len(drawn) > 1)):
        raise _which_layer(name, drawn)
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
