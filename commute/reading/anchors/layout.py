"""Tell the form of a table of homes and workplaces, and what each of its columns holds."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Literal

import polars as pl

from commute.errors import InputError
from commute.people.table import ANCHOR_COLUMNS, TIME_COLUMNS, Status
from commute.reading.amounts import to_amounts
from commute.reading.files.headers import Header, plain
from commute.reading.finder import AXES, COORDINATES, Finder, Given
from commute.reading.positions import holds_positions

NO_COLUMN = "none"  # as `anchors.columns.count`: every row is one person
STATUSES = [status.value for status in Status]
SIDES = {
    "home": "home h residence res origin orig o from 居住地 居住 家 住址 起点 出发地",
    "work": "work w workplace job destination dest d to 工作地 工作 就业地 就业 终点 目的地",
}
_ZONE = "(geo|zone|taz|area|district|ward|[lm]soa)?(code|id|name)?"
_ZONE_ZH = "(所在)?(区县?|街道|乡镇|(交通)?小区|区域|网格)?(代码|编码|编号|名称|id)?"
_PEOPLE = "count counts cnt n num people persons commuters workers users flows? volume 人数 数量"

USUAL = {
    f"{side}_{axis}": [
        " ".join(f"{a}{b} {b}{a}" for a, b in product(SIDES[side].split(), AXES[axis].split()))
    ]
    for side, axis in product(SIDES, AXES)
} | {
    f"{side}_zone": [
        " ".join(f"{word} {word}({_ZONE}|{_ZONE_ZH}) {_ZONE}{word}" for word in words.split())
        + f" geocode{number} (zone|taz|area|code){number}",
        f".*({'|'.join(word for word in words.split() if len(word) > 3 or not word.isascii())}).*",
    ]
    for number, (side, words) in enumerate(SIDES.items(), 1)
} | COORDINATES | {
    "user": ["userid user uid imsi msisdn personid pid 用户id 用户 用户编号 用户标识", "id"],
    "kind": ["ptype type kind placetype label 类型", ".*(type|kind|类型|类别)"],
    "count": [_PEOPLE, "(通勤|样本|用户|总)?(人数|人口数?|用户数) 通勤量"],
    "weight": ["weight wgt wt expanded(count|people)? 权重 扩样后?(人数|人口)"],
    "factor": ["expansionfactor 扩样系数"],
    "minutes": [
        "minutes (avg|mean)?(commute|travel)(time|min|mins|minutes) (平均)?通勤(时间|时长|时耗)"
    ],
    "status": ["status"],
    "source": ["source"],
    "key": ["key"],
}  # fmt: skip
# Numbers under such headers are no people. The user is asked about any others.
_EXPLAINED = re.compile(
    r"|index|unnamed\d*|age|sex|gender|km|status|.*(id|code|year|month|date|days|distance|distancem"
    r"|km|编号|序号|代码|编码|距离|年龄|性别|日期|月份|年份|天数)|dist"
)
_NO_PEOPLE = re.compile(r"share|pct|percent|ratio|rate|time|minutes|speed|cost|[比率时速费]")
_DATE = r"^(19|20)\d\d ?[-/年Q][\dQ月日/-]*$"
_PERIOD = re.compile(
    r"(stat|data|统计|数据)?(date|day|dt|month|year|period|日期|月份?|年份?|年月)(id)?"
)
_OUR_HEADER = ("user_id", "status", *ANCHOR_COLUMNS)
_SAMPLE_ROWS = 10_000

Form = Literal["pairs", "places", "zones"]
FORMS: dict[Form, str] = {
    "pairs": "a home and a workplace in each row",
    "places": "one row for each place",
    "zones": "flows from zone to zone",
}
_ROLES: dict[Form, tuple[str, ...]] = {
    "pairs": ANCHOR_COLUMNS,
    "places": ("lon", "lat", "kind", "user"),
    "zones": ("home_zone", "work_zone"),
}


@dataclass(frozen=True)
class Layout:
    """`columns` gives the index of each role. `ours` marks a `people.csv`, which is in WGS-84."""

    form: Form
    columns: dict[str, int]
    unused: list[str]
    ours: bool


def finder_of(header: Header, given: Given, name: str) -> Finder:
    """Make the finder of a table's columns."""
    given = {role: column for role, column in given.items() if column != NO_COLUMN}
    return Finder(header, name, "anchors.columns", USUAL, given)


def coordinates(finder: Finder) -> list[int]:
    """List the columns that hold coordinates, as far as the headers tell."""
    roles = (*ANCHOR_COLUMNS, *AXES)
    return [i for role in roles for i in finder.named(role) or finder.candidates(role)]


def form_of(finder: Finder) -> Form | None:
    """Tell the form by the columns that the config names, or else by the headers."""
    for form, roles in _ROLES.items():
        if any(finder.given.get(role) for role in roles if role != "user"):
            return form
    if any(map(finder.candidates, ANCHOR_COLUMNS)):
        return "pairs"
    if all(map(finder.candidates, _ROLES["places"][:3])):
        return "places"
    ends = all(map(finder.candidates, _ROLES["zones"]))
    return "zones" if ends and not coordinates(finder) else None


def check_no_matrix(finder: Finder, table: pl.DataFrame) -> None:
    """Refuse a table that has the same zones along its top as down its first column."""
    named = finder.header.named
    top = (finder.header.names if named else table.row(0))[1:]
    both = set(top) & set(table[:, 0].head(_SAMPLE_ROWS)) - {None}
    if len(both) >= max(2 if named else 3, len(top) / 2) and (named or not form_of(finder)):
        raise InputError(
            f"{finder.name}: this is a matrix, with a column for each zone, which does not show "
            "which side holds the homes. Unpivot it to one row for each pair of zones, with the "
            "columns home_zone, work_zone and count."
        )


def find_layout(
    finder: Finder, table: pl.DataFrame, given: Given, zones_in: Callable[[pl.Series], list[int]]
) -> Layout:
    """Give every column that matters its role. Stop at one that may change what a row means.

    Of several columns of zones, such as districts and streets, the pair that names the most
    zones of one level is taken. `zones_in` counts a column's zones at each level.
    """
    check_no_matrix(finder, table)
    if (form := form_of(finder)) is None:
        raise finder.missing(
            "home_lon",
            ", with home_lat, work_lon and work_lat. For flows from zone to zone, set home_zone "
            "and work_zone. For one row for each place, set user, lon, lat and kind",
        )
    found = {role: finder.named(role)[0] for role in USUAL if finder.named(role)}

    def free() -> list[int]:
        return [i for i in range(table.width) if i not in found.values()]

    if form == "zones":
        sides = (finder.named(role) or finder.candidates(role) for role in _ROLES[form])
        rate = cache(lambda i: zones_in(table[:, i]))

        def known(pair: tuple[int, ...]) -> int:
            return max(map(min, *map(rate, pair)), default=0)

        if pairs := [pair for pair in product(*sides) if pair[0] != pair[1]]:
            found |= dict(zip(_ROLES[form], max(pairs, key=known), strict=True))
    for role in _ROLES[form]:
        if role not in found:
            found[role] = finder.need(role, free())
    ends = [found[role] for role in _ROLES[form] if role != "user"]
    names = finder.header.names
    if form == "zones" and all(holds_positions(table[:, i], names[i]) for i in ends):
        form = "pairs"
    for role in ("user", "weight", "factor", "minutes", "status", "source", "key"):
        if role not in found and given.get(role) != NO_COLUMN:
            found |= _found(role, finder.find(role, free()))
    if "status" in found and not _holds_statuses(table[:, found["status"]]):
        del found["status"]
    ours = "status" in found and names[: len(_OUR_HEADER)] == _OUR_HEADER
    personal = "user" in found and plain(names[found["user"]]) != "id"  # which numbers the rows
    if ours:
        found |= {role: names.index(role) for role in (*TIME_COLUMNS, "count") if role in names}
        found.pop("minutes" if found.get("minutes") == found.get("commute_min") else "", None)
    elif not given.get("count"):
        # Beside a person's id, a count is often one of records.
        found |= _found("count", None if personal else finder.find("count", free()))
        numbers = list(_unexplained(finder, table.head(_SAMPLE_ROWS), free(), found))
        sized = found.keys() & {"count", "weight", "factor"}
        alone = form == "zones" and len(numbers) == 1 and not (personal or sized)
        if alone and not _NO_PEOPLE.search(plain(names[numbers[0]])):
            found["count"] = numbers[0]  # such a table has no other use for a number
        elif numbers and not finder.named("weight") and not (personal and sized):
            raise _ask(finder, numbers)
    for i in () if personal else free():
        dated = table[:, i].drop_nulls().head(100).cast(pl.String).str.contains(_DATE).all()
        period = _PERIOD.fullmatch(plain(names[i])) or (
            dated and table[:, ends].is_duplicated().any()
        )
        if period and table[:, i].drop_nulls().n_unique() > 1:
            raise InputError(
                f'{finder.name}: the column "{names[i]}" holds several periods, so people would be '
                "counted once for each. Keep the rows of one period, or remove that column if "
                "nobody is in two of them."
            )
    unused = finder.unused({*found.values(), *(i for i in free() if not table[:, i].count())})
    return Layout(form, found, [] if ours else unused, ours)


def _found(role: str, index: int | None) -> dict[str, int]:
    return {} if index is None else {role: index}


def _holds_statuses(column: pl.Series) -> bool:
    return column.dtype == pl.String and column.unique().str.to_lowercase().is_in(STATUSES).any()


def _unexplained(
    finder: Finder, sample: pl.DataFrame, among: list[int], found: dict[str, int]
) -> Iterator[int]:
    """Give the columns that could be the count or the weight which was not found."""
    sizes = {
        role: to_amounts(sample[:, found[role]]) for role in ("count", "weight") if role in found
    }
    for i in among if len(sizes) < 2 else ():
        numbers = to_amounts(sample[:, i])
        fits = 2 * numbers.count() > sample[:, i].count() and (numbers != 1).any()
        if "count" in sizes:
            fits = fits and (numbers >= sizes["count"]).all()
        elif "weight" in sizes:
            fits = fits and ((numbers <= sizes["weight"]) & (numbers % 1 == 0)).all()
        if fits and not _EXPLAINED.fullmatch(plain(finder.header.names[i])):
            yield i


def _ask(finder: Finder, numbers: list[int]) -> InputError:
    names = finder.unused(set(range(len(finder.header.names))) - set(numbers))
    return InputError(
        f"{finder.name}: cannot tell how many people a row stands for, since it has further "
        f"numbers: {', '.join(names[:20])}. Set anchors.columns.count to the column that "
        "counts the people observed. If one gives all the people whom a row stands for, set "
        f"anchors.columns.weight. If a row is one person, set anchors.columns.count: {NO_COLUMN}."
    )
