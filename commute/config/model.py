"""The settings of a study. `commute.config.load` reads them from YAML."""

from __future__ import annotations

import codecs
import datetime as dt
import difflib
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    field_validator,
    model_validator,
)

from commute.people.windows import DAY_S, PEAK, SLEEP, WORK, Window
from commute.support.timezones import zone_names

_TAKEN_NAMES = r"districts|areas|city|core|centres|con|prn|aux|nul|com\d|lpt\d"


def nearest(word: str, choices: list[str]) -> str:
    """Suggest the valid word that a mistyped one most resembles, as the end of a message."""
    close = difflib.get_close_matches(word, choices, n=1, cutoff=0.5)
    return f' Did you mean "{close[0]}"?' if close else ""


def _timezone(name: str) -> str:
    known = zone_names()
    if name.lower() not in known:
        hint = "" if "beijing" in name.lower() else nearest(name, list(known.values()))
        raise ValueError(f'"{name}" is not a time zone such as Asia/Shanghai.{hint}')
    return known[name.lower()]


def _datum(value: object) -> str:
    name = re.sub(r"[-_ ]", "", str(value).lower())
    if name in ("wgs84", "gcj02", "bd09"):
        return name
    if name == "cgcs2000":  # China's official datum agrees with WGS-84 to some centimetres
        return "wgs84"
    if match := re.fullmatch(r"(?:epsg:?)?(\d{4,6})", name):
        return f"EPSG:{match[1]}"
    hint = nearest(name, ["wgs84", "gcj02", "bd09"])
    raise ValueError(f'expected wgs84, gcj02, bd09 or an EPSG code, found "{value}".{hint}')


def _encoding(name: str) -> str:
    try:
        b"".decode(codecs.lookup(name).name)
        "a".encode(name)
    except LookupError:
        raise ValueError(f'"{name}" is not an encoding such as utf-8 or gb18030') from None
    return name


def _date(value: object) -> object:
    """Take dates written year first in any usual way, and never a number for Unix time."""
    if isinstance(value, dt.date):
        return value
    text = str(value).strip()
    match = re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text) or re.fullmatch(
        r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?", text
    )
    if not match:
        raise ValueError(f'expected a date such as 2018-03-01, found "{text}"')
    return dt.date(*map(int, match.groups()))


def _listed(value: object) -> object:
    if value is None:
        return ()
    return value if isinstance(value, list | tuple | set) else (value,)


def _path(value: object, info: ValidationInfo) -> Path:
    if not isinstance(value, str | Path) or not str(value).strip():
        raise ValueError("expected the path of a file")
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / Path(value).expanduser()


def is_frame(value: object) -> bool:
    """Tell a pandas, GeoPandas or Polars frame, without importing any of them."""
    return hasattr(type(value), "columns")


def _path_or_frame(value: object, info: ValidationInfo) -> Any:
    return value if is_frame(value) else _path(value, info)


def _paths_or_frame(value: Any, info: ValidationInfo) -> Any:
    if is_frame(value):
        return value
    paths = value if isinstance(value, list | tuple) and value else [value]
    return tuple(_path(path, info) for path in paths)


def _file_names(value: Any) -> str | list[str]:
    """Outputs are handed on, so they name the input files and never their folders."""
    if is_frame(value):
        return "DataFrame"
    return value.name if isinstance(value, Path) else [path.name for path in value]


_AS_NAME = PlainSerializer(_file_names, when_used="json")
TimeZone = Annotated[str, AfterValidator(_timezone)]
Datum = Annotated[str, BeforeValidator(_datum)]
Encoding = Annotated[str, AfterValidator(_encoding)]
Date = Annotated[dt.date, BeforeValidator(_date)]
Dates = Annotated[tuple[Date, ...], BeforeValidator(_listed)]
Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Table = Annotated[Any, PlainValidator(_path_or_frame), _AS_NAME]  # a Path, or a frame
DailyWindow = Annotated[
    Window, PlainValidator(lambda value: Window.parse(str(value))), PlainSerializer(str)
]


class Section(BaseModel):
    """A part of the config. It refuses unknown keys, and an empty key takes its default."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True,
        populate_by_name=True, hide_input_in_errors=True,
    )  # fmt: skip

    @model_validator(mode="before")
    @classmethod
    def _prepare(cls, data: object) -> object:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return {"path": data} if "path" in cls.model_fields and not isinstance(data, cls) else data


class Columns(Section):
    """Each is a header, or a position counted from 1. `time` and `cell` may be two columns."""

    user: str | None = None
    time: Names = ()
    end: Names = ()
    duration: str | None = None
    lon: str | None = None
    lat: str | None = None
    position: str | None = None  # in place of lon and lat
    cell: Names = ()
    trigger: str | None = None


class CellColumns(Section):
    cell: Names = ()
    lon: str | None = None
    lat: str | None = None
    position: str | None = None


class Cells(Section):
    path: Table
    columns: CellColumns = Field(default_factory=CellColumns)


class Records(Section):
    """`path` is a tuple of files, folders and globs, or a frame."""

    path: Annotated[Any, PlainValidator(_paths_or_frame), _AS_NAME]
    datum: Datum | None = None
    columns: Columns = Field(default_factory=Columns)
    passive: Names = ()  # ("all",) keeps every record
    time_format: str | None = None
    timezone: TimeZone | None = None
    encoding: Encoding | None = None
    cells: Cells | None = None
    max_invalid: float = Field(default=0.2, ge=0, le=1)  # the share of records that may be dropped


class AnchorColumns(Section):
    user: str | None = None
    home_lon: str | None = None
    home_lat: str | None = None
    work_lon: str | None = None
    work_lat: str | None = None
    home_zone: str | None = None
    work_zone: str | None = None
    lon: str | None = None
    lat: str | None = None
    kind: str | None = None
    count: str | None = None
    weight: str | None = None
    minutes: str | None = None


class Kinds(Section):
    """How a table with one row for each place marks homes and workplaces."""

    home: str
    work: str


class Anchors(Section):
    """A table of homes and workplaces, which stands in for the records."""

    path: Table
    datum: Datum | None = None
    columns: AnchorColumns = Field(default_factory=AnchorColumns)
    kinds: Kinds | None = None


class Districts(Section):
    """Polygons from a file or a GeoDataFrame, or else a square grid."""

    path: Table | None = None
    name: str | None = None
    code: str | None = None
    layer: str | None = None
    encoding: Encoding | None = None
    datum: Datum | None = None
    grid_m: float | None = Field(default=None, ge=100, allow_inf_nan=False)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.path is None) == (self.grid_m is None):
            raise ValueError("give either path or grid_m")
        return self


class StationColumns(Section):
    lon: str | None = None
    lat: str | None = None
    name: str | None = None
    line: str | None = None
    planned: str | None = None


class Stations(Section):
    path: Table
    datum: Datum | None = None
    layer: str | None = None
    encoding: Encoding | None = None
    columns: StationColumns = Field(default_factory=StationColumns)


class Roads(Section):
    """A network to measure along, or else a factor on the straight line."""

    path: Table | None = None
    datum: Datum | None = None
    layer: str | None = None
    detour: float | None = Field(default=None, ge=1, le=5)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.path is None) == (self.detour is None):
            raise ValueError("give either path or detour")
        return self


class Cost(Section):
    """The prices of a commute. None is built in."""

    per_km: float = Field(default=0, ge=0, allow_inf_nan=False)
    per_hour: float = Field(default=0, ge=0, allow_inf_nan=False)
    currency: str = ""

    @model_validator(mode="after")
    def _some_price(self) -> Self:
        if not (self.per_km or self.per_hour):
            raise ValueError("give per_km, per_hour or both")
        return self


class CensusColumns(Section):
    district: str | None = None
    residents: str | None = None


class Census(Section):
    path: Table
    layer: str | None = None
    encoding: Encoding | None = None
    columns: CensusColumns = Field(default_factory=CensusColumns)


class Period(Section):
    """The dates to study, both ends included."""

    first: Date | None = Field(default=None, alias="from")
    last: Date | None = Field(default=None, alias="to")
    exclude: Dates = ()

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.first and self.last and self.first > self.last:
            raise ValueError(f"from ({self.first}) is after to ({self.last})")
        return self


class CalendarSettings(Section):
    country: str | None = None
    workdays: Dates = ()
    rest_days: Dates = ()

    @model_validator(mode="after")
    def _disjoint(self) -> Self:
        if both := set(self.workdays) & set(self.rest_days):
            raise ValueError(f"{min(both)} is in both workdays and rest_days")
        return self


class Windows(Section):
    work: DailyWindow = WORK
    sleep: DailyWindow = SLEEP
    peak: DailyWindow = PEAK
    peak_date: Date | None = None

    @model_validator(mode="after")
    def _apart(self) -> Self:
        minutes = np.arange(0, DAY_S, 60)
        if (self.work.holds(minutes) & self.sleep.holds(minutes)).any():
            raise ValueError(f"work ({self.work}) and sleep ({self.sleep}) overlap")
        return self


class Privacy(Section):
    min_count: int = Field(default=10, ge=1)
    people: Literal["none", "pseudonyms", "ids"] = "none"


class Tiles(Section):
    """A base map. Its address may hold a key, so the summary leaves it out."""

    url: str = Field(exclude=True)
    attribution: str = ""
    datum: Literal["wgs84", "gcj02"] = "wgs84"

    @field_validator("url")
    @classmethod
    def _placeholders_are_leaflets(cls, url: str) -> str:
        names = set(re.findall(r"{([^{}]*)}", url))
        if names - {"z", "x", "y", "-y", "s", "r"} or not {"z", "x"} < names & {
            "z",
            "x",
            "y",
            "-y",
        }:
            raise ValueError(
                "the address needs {z}, {x} and {y}, in small letters, and may have {s} and {r}. "
                "Write anything else in full, such as your own key in place of {key}"
            )
        return url


class Config(Section):
    """Everything that decides a study. `docs/config.md` describes each key."""

    title: str | None = None
    timezone: TimeZone
    records: Records | None = None
    anchors: Anchors | None = None
    districts: Districts | None = None
    levels: dict[str, Districts] = Field(default_factory=dict)
    areas: Districts | None = None
    core: Names = ()
    census: Census | None = None
    stations: Stations | None = None
    roads: Roads | None = None
    cost: Cost | None = None
    period: Period = Field(default_factory=Period)
    calendar: CalendarSettings = Field(default_factory=CalendarSettings)
    windows: Windows = Field(default_factory=Windows)
    method: Literal["improved", "paper"] = "improved"
    balance: tuple[float, float] = (0.8, 1.2)
    crs: Datum | None = None
    privacy: Privacy = Field(default_factory=Privacy)
    language: Literal["en", "zh"] = "en"
    tiles: Tiles | None = None
    simulated: bool = False
    keep: Annotated[Path | None, PlainValidator(_path)] = Field(default=None, exclude=True)
    output: Annotated[Path, PlainValidator(_path)] = Field(
        default=Path("output"), validate_default=True, exclude=True
    )

    @property
    def side_files(self) -> tuple[Path, ...]:
        """The inputs that may be outputs of an earlier run, and must then be left alone."""
        sections = (self.anchors, self.districts, self.areas, self.census, *self.levels.values())
        return tuple(each.path for each in sections if each and isinstance(each.path, Path))

    @field_validator("balance")
    @classmethod
    def _rising(cls, limits: tuple[float, float]) -> tuple[float, float]:
        if not 0 < limits[0] < limits[1] < float("inf"):
            raise ValueError("expected a lower and a higher limit above 0, such as [0.8, 1.2]")
        return limits

    @field_validator("levels")
    @classmethod
    def _folder_names(cls, levels: dict[str, Districts]) -> dict[str, Districts]:
        """A level's name becomes that of a folder, also on Windows."""
        names = [name.casefold() for name in levels]
        for name in levels:
            if not re.fullmatch(r"\w[\w-]{0,39}", name):
                raise ValueError(
                    f'name a level with up to 40 letters, digits, _ or -, not "{name}"'
                )
            if re.fullmatch(_TAKEN_NAMES, name.casefold()) or names.count(name.casefold()) > 1:
                raise ValueError(f'the name "{name}" is taken. Choose another for this level')
        return levels

    @field_validator("areas")
    @classmethod
    def _drawn(cls, areas: Districts | None) -> Districts | None:
        if areas and areas.path is None:
            raise ValueError("give a path. A grid belongs under levels")
        return areas

    @model_validator(mode="after")
    def _one_input(self) -> Self:
        if (self.records and self.anchors) or not (self.records or self.anchors or self.keep):
            raise ValueError("give either records or anchors (a table of homes and workplaces)")
        if self.anchors and self.method == "paper":
            raise ValueError("method: paper needs records, since it works on daily anchors")
        drawn = [z for z in (self.districts, *self.levels.values()) if z and z.path is not None]
        if self.census and not drawn:
            raise ValueError(
                "census needs districts.path, since it gives each district's residents"
            )
        return self
