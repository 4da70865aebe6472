"""Decide which column holds what."""

from dataclasses import dataclass

import polars as pl

from commute.config.model import Columns
from commute.errors import InputError
from commute.reading.files.headers import Header, plain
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
NAMES = {role: [rank.split() for rank in names.split("|")] for role, names in _NAMES.items()}
ROLES = {name: role for role, ranks in NAMES.items() for rank in ranks for name in rank}
KNOWN = frozenset(ROLES)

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


@dataclass(frozen=True)
class Finder:
    """Finds the columns of one table. `section` is the config key that names them."""

    header: Header
    name: object
    section: str

    def given(self, role: str, names: str | tuple[str, ...] | None) -> Keys:
        """Find the columns that the config names."""
        names = (names,) if isinstance(names, str) else names or ()
        return tuple(str(self.header.find(n, f"{self.section}.{role}", self.name)) for n in names)

    def guess(self, role: str) -> Keys:
        """Find the one column with a usual name for a role, if any."""
        for rank in NAMES[role]:
            found = [i for i, name in enumerate(self.header.names) if plain(name) in rank]
            if len(found) > 1:
                which = " and ".join(f"{self.header.names[i]} (column {i + 1})" for i in found)
                key = {"area": "cell", "date": "time"}.get(role, role)
                raise InputError(
                    f"{self.name}: {which} could each be the {role}. Set {self.section}.{key}."
                )
            if found:
                return (str(found[0]),)
        return ()

    def need(self, role: str, keys: Keys, remedy: str = "") -> Keys:
        """Guess a column that is not given, and stop if there is none."""
        if not (keys := keys or self.guess(role)):
            raise InputError(
                f"{self.name}: found no {role} column. {self.header.listing()} "
                f"Set {self.section}.{role}{remedy}."
            )
        return keys

    def cell(self, given: Keys) -> Keys:
        """Find the cell, with its area code in front when that is a column of its own."""
        if given:
            return given
        cell = self.need("cell", ())
        holds_area = plain(self.header.names[int(cell[0])]) in NAMES["cell"][0] + NAMES["cell"][1]
        return cell if holds_area else self.guess("area") + cell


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
    finder = Finder(header, name, "records.columns")
    given = {role: finder.given(role, names) for role, names in columns}
    if len(given["time"]) > 2 or len(given["end"]) > 2:
        raise InputError(
            f"{name}: records.columns.time and end take one column, or a date and a time."
        )
    user = finder.need("user", given["user"])
    time = given["time"] or _dated(
        finder, sample, finder.need("time", finder.guess("time") or finder.guess("date"))
    )
    end = given["end"] or tuple(key for key in finder.guess("end") if key not in time)
    if len(end) == 1 and len(time) == 2 and _is_time_of_day(sample[end[0]]):
        end = (time[0], *end)
    if by_cell:
        place = {"cell": finder.cell(given["cell"])}
    else:
        remedy = ", or records.cells if the records hold cells"
        place = {role: finder.need(role, given[role], remedy) for role in ("lon", "lat")}
    taken = [*user, *time, *(key for keys in place.values() for key in keys)]
    trigger = (
        given["trigger"] or finder.guess("trigger") or _by_words(sample, taken) if filtered else ()
    )
    if len({*taken, *trigger}) < len(taken) + len(trigger):
        raise InputError(f"{name}: one column has two roles. Check records.columns.")
    return Layout(user, time, end, trigger=trigger, **place)


def _is_time_of_day(values: pl.Series) -> bool:
    if values.dtype in (pl.Time, pl.Duration):
        return True
    text = to_text(values).drop_nulls()
    return text.str.contains(r"^(\d\d?:\d\d|\d{1,6}(\.0)?$)").sum() > len(text) / 2


def _dated(finder: Finder, sample: pl.DataFrame, time: Keys) -> Keys:
    date = finder.guess("date") if _is_time_of_day(sample[time[0]]) else ()
    return time if date == time else date + time


def _by_words(sample: pl.DataFrame, taken: list[str]) -> Keys:
    """Know a trigger column with an unusual name by its values."""
    for column in sample.select(pl.col(pl.String, pl.Categorical)):
        free = column.name.isdecimal() and column.name not in taken
        if free and column.n_unique() <= 100 and len(passive_values(column, ())):
            return (column.name,)
    return ()
