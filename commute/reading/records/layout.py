"""Decide which column holds what."""

from dataclasses import dataclass

import polars as pl

from commute.config.model import Columns
from commute.errors import InputError
from commute.reading.files.headers import Header, plain
from commute.reading.finder import Finder
from commute.reading.records.triggers import passive_values
from commute.reading.values import to_text

# The names of each role as `plain` gives them. Of groups divided by a bar, an earlier one wins.
_NAMES = {
    "user": """userid uid user 用户id 用户标识 用户编号 用户 用户唯一标识 | imsi
        | msisdn 手机号 手机号码 | pid personid person subscriberid subscriber deviceid device
        callerid usrid userno userhash hashid msid isdn | imei phone mobile mdn 用户号码 设备号
        | id 编号""",
    "time": """timestamp datetime 时间戳 日期时间 | time 时间
        | stime starttime start startedat begintime 开始时间 起始时间 进入时间
        | eventtime recordtime trackedat stamp ts unixtime epoch localtime timestampms
        proceduretime procedurestarttime 信令时间 记录时间 发生时间 定位时间 采集时间 上报时间 时刻
        | utctime timeutc timestamputc datetimeutc | t | hour 小时""",
    "date": "date 日期 | day dt dayid statdate",
    "end": "etime endtime end finishedat stoptime 结束时间 离开时间 终止时间",
    "lon": """lon lng long longitude 经度 | 基站经度 小区经度 celllon celllng celllongitude towerlon
        gpslon gpslng weightedcentroidlon | x easting""",
    "lat": """lat latitude 纬度 | 基站纬度 小区纬度 celllat celllatitude towerlat gpslat
        weightedcentroidlat | y northing""",
    "area": "lac lacid 位置区码 位置区 位置区编码 | tac tacid area",
    "cell": """laci lacci laccell laccellid | cgi ecgi
        | cellid cell ci cid eci 小区号 小区id 小区编号 | 基站号 基站id 基站编号
        | towerid tower antennaid antenna siteid stationid 基站 小区""",
    "trigger": """trigger triggertype 触发类型 触发方式 | eventtype 事件类型 信令类型
        | event eventcode 事件""",
}
USUAL = {role: names.split("|") for role, names in _NAMES.items()}
ROLES = {name: role for role, groups in USUAL.items() for name in " ".join(groups).split()}

Keys = tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    """The columns of each role, by index. A role that is not used has none."""

    user: Keys
    time: Keys
    end: Keys = ()
    lon: Keys = ()
    lat: Keys = ()
    cell: Keys = ()
    trigger: Keys = ()

    def used(self) -> list[str]:
        """List the columns to read."""
        return sorted({key for keys in vars(self).values() for key in keys}, key=int)


def _keys(*indexes: int | None) -> Keys:
    return tuple(str(index) for index in indexes if index is not None)


def find_cell(finder: Finder) -> Keys:
    """Find the cell, with its area code in front when that is a column of its own."""
    if named := finder.named("cell"):
        return _keys(*named)
    cell = finder.need("cell")
    holds_area = plain(finder.header.names[cell]) in " ".join(USUAL["cell"][:2]).split()
    return _keys(None if holds_area else finder.find("area", key="cell"), cell)


def find_layout(
    header: Header,
    sample: pl.DataFrame,
    columns: Columns,
    name: object,
    *,
    by_cell: bool,
    filtered: bool,
) -> Layout:
    """Take the columns that the config names, and guess the rest."""
    finder = Finder(header, name, "records.columns", USUAL, dict(columns))
    if len(columns.time) > 2 or len(columns.end) > 2:
        raise InputError(
            f"{name}: records.columns.time and end take one column, or a date and a time."
        )
    user = _keys(finder.need("user"))
    time = _keys(*finder.named("time")) or _find_time(finder, sample)
    end = _keys(*finder.named("end")) or tuple(
        k for k in _keys(finder.find("end")) if k not in time
    )
    if len(end) == 1 and len(time) == 2 and _is_time_of_day(sample[end[0]]):
        end = (time[0], *end)
    if by_cell:
        place = {"cell": find_cell(finder)}
    else:
        remedy = ", or records.cells if the records hold cells"
        place = {role: _keys(finder.need(role, remedy=remedy)) for role in ("lon", "lat")}
    taken = [*user, *time, *(key for keys in place.values() for key in keys)]
    trigger = _keys(finder.find("trigger")) or _by_words(sample, taken) if filtered else ()
    if len({*taken, *trigger}) < len(taken) + len(trigger):
        raise InputError(f"{name}: one column has two roles. Check records.columns.")
    return Layout(user, time, end, trigger=trigger, **place)


def _is_time_of_day(values: pl.Series) -> bool:
    if values.dtype in (pl.Time, pl.Duration):
        return True
    text = to_text(values).drop_nulls()
    return text.str.contains(r"^(\d\d?:\d\d|\d{1,6}(\.0)?$)").sum() > len(text) / 2


def _find_time(finder: Finder, sample: pl.DataFrame) -> Keys:
    time = _keys(finder.find("time"))
    if time and not _is_time_of_day(sample[time[0]]):
        return time
    if not (time := _keys(finder.find("date", key="time")) + time):
        raise finder.missing("time")
    return time


def _by_words(sample: pl.DataFrame, taken: list[str]) -> Keys:
    """Know a trigger column with an unusual name by its values."""
    for column in sample.select(pl.col(pl.String, pl.Categorical)):
        free = column.name.isdecimal() and column.name not in taken
        if free and column.n_unique() <= 100 and len(passive_values(column, ())):
            return (column.name,)
    return ()
