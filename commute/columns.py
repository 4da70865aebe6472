"""Every column that a study may publish, declared once.

The indicators measure what is declared here, the privacy step treats it by its kind, and files and
pages write it by its unit. The privacy step refuses anything else.
"""

from dataclasses import dataclass, replace
from enum import IntFlag, StrEnum, auto


class Kind(StrEnum):
    """How a figure is made, and so how it is protected."""

    LABEL = auto()  # says nothing about people: a name, the edge of a band, a census figure
    COUNT = auto()  # people in the data
    EXPANDED = auto()  # the people whom they stand for
    MEAN = auto()
    SHARE = auto()  # the mean of a value from 0 to 1
    QUANTILE = auto()
    EXTENT = auto()  # a length that belongs to a whole set, such as a radius
    # The rest are made from other columns, after those have been protected.
    RATIO = auto()  # `of` = above and below, and for an interval inflow and outflow
    PART = auto()  # `of` = a count and its whole, each expanded where there are weights
    EXCESS = auto()  # `of` = a mean and its minimum
    FLAG = auto()  # `of` = above and below
    LOW = auto()  # `of` = the figure whose 95% interval this bounds
    HIGH = auto()


class Who(IntFlag):
    """What a person is to a set of people, such as a district's. Every flag given must hold."""

    ANYBODY = 0
    LIVES = auto()
    WORKS = auto()  # or spends the day at home there
    COMMUTES = auto()
    STAYS = auto()  # lives and works in the same zone
    CROSSES = auto()  # does not


@dataclass(frozen=True)
class Column:
    """A column of a table, or a key of the summary. It is left out if its `value` is not known."""

    name: str
    kind: Kind
    # people, ratio, share, km, m, min, cost, degrees, per_km2, number, flag or text.
    unit: str = "text"
    decimals: int = 0  # on a page
    who: Who = Who.ANYBODY  # the people on whom it rests
    value: str | None = None  # their column in the table of people
    of: tuple[str, ...] = ()
    quantile: float = 0.5
    indicator: str | None = None  # the name that it shares with its like in other tables


COLUMNS: dict[str, Column] = {}
Columns = tuple[Column, ...]

EXPANDED = "expanded_"
RESIDENTS, JOBS = Who.LIVES | Who.COMMUTES, Who.WORKS | Who.COMMUTES


def _declare(*columns: Column) -> Columns:
    COLUMNS.update({column.name: column for column in columns})
    return columns


def _labels(*names: str, unit: str = "text", decimals: int = 0) -> Columns:
    return _declare(*(Column(name, Kind.LABEL, unit, decimals) for name in names))


def _counts(**who: Who) -> Columns:
    return _declare(*(Column(name, Kind.COUNT, "people", who=who[name]) for name in who))


def _ratio(prefix: str, above: str, below: str) -> Columns:
    return _declare(
        Column(f"{prefix}ratio", Kind.RATIO, "ratio", 2, of=(above, below, "inflow", "outflow")),
        Column(f"{prefix}balance", Kind.FLAG, "flag", of=(above, below)),
    )


def _expanded(*columns: Column) -> Columns:
    def expand(column: Column) -> Column:
        kind = Kind.EXPANDED if column.kind == Kind.COUNT else column.kind
        of = tuple(EXPANDED + name for name in column.of)
        return replace(column, name=EXPANDED + column.name, kind=kind, of=of)

    return _declare(*map(expand, columns))


def _intervals(*columns: Column) -> Columns:
    return _declare(
        *(
            Column(f"{column.name}_{end}", end, column.unit, column.decimals, of=(column.name,))
            for column in columns
            if column.kind == Kind.RATIO
            for end in (Kind.LOW, Kind.HIGH)
        )
    )


def _for(prefix: str, who: Who, indicators: Columns) -> Columns:
    return _declare(
        *(
            replace(each, name=prefix + each.name, who=who, indicator=each.name)
            for each in indicators
        )
    )


def _both_sides(indicators: Columns) -> Columns:
    return (*_for("resident_", RESIDENTS, indicators), *_for("job_", JOBS, indicators))


def _for_city(indicators: Columns) -> Columns:
    """The summary says `mean_commute_km` where a table says `mean_km`."""
    renamed = ("mean_km", "median_km")
    return _declare(
        *(
            replace(each, name=each.name.replace("_", "_commute_"))
            if each.name in renamed
            else each
            for each in _for("", Who.COMMUTES, indicators)
        )
    )


# The indicators of commutes. One line here gives a column for every set of commuters.
_DISTANCES = (
    Column("mean_km", Kind.MEAN, "km", 1, value="km"),
    Column("median_km", Kind.QUANTILE, "km", 1, value="km"),
    Column("share_within_5km", Kind.SHARE, "share", value="within_5km"),
)

_USERS = _counts(home_users=Who.LIVES, work_users=Who.WORKS)
_COMMUTERS = _counts(commuters=Who.COMMUTES)
_EMPLOYED = _counts(resident_commuters=RESIDENTS, commuter_jobs=JOBS)
_MOVES = _counts(
    internal_commuters=Who.COMMUTES | Who.STAYS,
    inflow=JOBS | Who.CROSSES,
    outflow=RESIDENTS | Who.CROSSES,
)
_RATIO = _ratio("", "work_users", "home_users")
_COMMUTER_RATIO = _ratio("commuter_", "commuter_jobs", "resident_commuters")
_CONTAINMENT = _declare(
    *(
        Column(f"{side}_self_containment", Kind.PART, "share", of=("internal_commuters", whole))
        for side, whole in (("resident", "resident_commuters"), ("job", "commuter_jobs"))
    )
)
_WEIGHTED = _expanded(*_USERS, *_RATIO, *_EMPLOYED, *_COMMUTER_RATIO)
_expanded(*_MOVES)
_counts(direct_home_users=Who.LIVES, direct_work_users=Who.WORKS)  # behind `ratio_direct`

# `district_ratios.csv`.
ZONE = (
    *_labels("district"),
    *_USERS,
    *_RATIO,
    *_declare(
        Column(
            "ratio_direct", Kind.RATIO, "ratio", 2, of=("direct_work_users", "direct_home_users")
        )
    ),
    *_EMPLOYED,
    *_COMMUTER_RATIO,
    *_intervals(*_RATIO, *_COMMUTER_RATIO),
    *_MOVES,
    *_CONTAINMENT,
    *_both_sides(_DISTANCES),
    *_labels("census_residents", unit="people"),
    *_declare(
        Column("sampling_rate", Kind.RATIO, "share", 2, of=("home_users", "census_residents"))
    ),
    *_WEIGHTED,
    *_labels("name"),
)

# The `city` section of `summary.json`.
CITY = (
    *_COMMUTERS,
    *_for_city(_DISTANCES),
    *_declare(
        Column("min_commute_km", Kind.EXTENT, "km", 1),
        Column("excess_commuting", Kind.EXCESS, "share", of=("mean_commute_km", "min_commute_km")),
        Column("min_commute_grid_m", Kind.EXTENT, "m"),
    ),
    *_RATIO,
    *_EMPLOYED,
    *_COMMUTER_RATIO,
    *_MOVES,
    *_CONTAINMENT,
)
