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
    POSITION = auto()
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
    # people, ratio, share, km, m, min, clock, cost, degrees, per_km2, number, flag or text.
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
            if column.kind in (Kind.RATIO, Kind.PART, Kind.MEAN, Kind.SHARE, Kind.EXPANDED)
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
    renamed = ("mean_km", "median_km", "mean_min", "mean_cost")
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
_TRAVEL = (
    Column("catchment_km", Kind.QUANTILE, "km", 1, value="km", quantile=0.8),
    Column("mean_min", Kind.MEAN, "min", 1, value="commute_min"),
    Column("share_within_45min", Kind.SHARE, "share", value="p_within_45min"),
    Column("share_over_60min", Kind.SHARE, "share", value="p_over_60min"),
    Column("mean_road_km", Kind.MEAN, "km", 1, value="road_km"),
    Column("share_within_5km_road", Kind.SHARE, "share", value="within_5km_road"),
    Column("mean_cost", Kind.MEAN, "cost", 1, value="cost"),
    Column("rail_share", Kind.SHARE, "share", value="rail"),
    Column("rail_home_share", Kind.SHARE, "share", value="rail_home"),
    Column("rail_work_share", Kind.SHARE, "share", value="rail_work"),
    Column("rail_share_planned", Kind.SHARE, "share", value="rail_planned"),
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
_WEIGHTED_RATIOS = _expanded(*_RATIO, *_COMMUTER_RATIO)
_WEIGHTED_COMMUTERS = _expanded(*_COMMUTERS)
_counts(direct_home_users=Who.LIVES, direct_work_users=Who.WORKS)  # behind `ratio_direct`
_CORE_SHARE = _declare(Column("core_share", Kind.SHARE, "share", 0, RESIDENTS, "works_in_core"))

# `district_ratios.csv`, of the districts and of every level, and `areas.csv`.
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
        Column(
            "sampling_rate", Kind.RATIO, "share", 2, of=("direct_home_users", "census_residents")
        )
    ),
    *_WEIGHTED,
    *_labels("name", "parent"),
    *_expanded(*_MOVES),
    *_both_sides(_TRAVEL),
    *_CORE_SHARE,
    *_intervals(*_WEIGHTED_RATIOS, *_CONTAINMENT, *_both_sides(_DISTANCES + _TRAVEL), *_CORE_SHARE),
)

# The `city` and `core` sections of `summary.json`.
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
    *_for_city(_TRAVEL),
    *_declare(
        Column("radius_km", Kind.EXTENT, "km", 1),
        Column("median_leaves_min", Kind.QUANTILE, "clock", 0, Who.COMMUTES, "leaves_min"),
        Column("unrouted_share", Kind.SHARE, "share", 0, Who.COMMUTES, "unrouted"),
    ),
    *_USERS,
    *_WEIGHTED_COMMUTERS,
    *_WEIGHTED,
    *_expanded(*_MOVES),
    *_intervals(*_RATIO, *_COMMUTER_RATIO, *_WEIGHTED_RATIOS, *_WEIGHTED_COMMUTERS),
    *_intervals(*_CONTAINMENT, *_for_city(_DISTANCES + _TRAVEL)),
)

# `od.csv`. Flows are many, so they go without quantiles, and only means have intervals.
_OF_FLOWS = _for(
    "", Who.COMMUTES, tuple(c for c in _DISTANCES + _TRAVEL if c.kind != Kind.QUANTILE)
)
FLOW = (
    *_labels("home_district", "work_district"),
    *_COMMUTERS,
    *_OF_FLOWS,
    *_labels("home_name", "work_name"),
    *_WEIGHTED_COMMUTERS,
    *_intervals(*_WEIGHTED_COMMUTERS, *(c for c in _OF_FLOWS if c.kind == Kind.MEAN)),
)

# `area_flows.csv` and `centre_flows.csv`. `all_commuters` is the whole behind a share.
_expanded(*_counts(all_commuters=Who.COMMUTES))
_SHARE = _declare(Column("share", Kind.PART, "share", of=("commuters", "all_commuters")))
CATCHMENT = (
    *_labels("area", "side", "level", "zone"),
    *_COMMUTERS,
    *_SHARE,
    *_labels("name"),
    *_WEIGHTED_COMMUTERS,
)

# `centres.csv`. The `resident_` columns are those of residential centres, and `job_` the others'.
_PEOPLE = _counts(people=Who.ANYBODY)
CENTRE = (
    *_labels("kind"),
    *_PEOPLE,
    *_declare(Column("radius_m", Kind.EXTENT, "m", -1)),
    *_labels("district"),
    *_declare(*(Column(axis, Kind.POSITION, "degrees", 3) for axis in ("lon", "lat"))),
    *_labels("name"),
    *_expanded(*_PEOPLE),
    *_both_sides(_DISTANCES + _TRAVEL),
    *_intervals(*(c for c in _both_sides(_DISTANCES + _TRAVEL) if c.kind == Kind.MEAN)),
)

# `distances.csv`, `times.csv` and `departures.csv`.
BAND = (
    *_labels("from_km", "to_km", unit="km", decimals=1),
    *_labels("from_min", "to_min", unit="min"),
    *_COMMUTERS,
    *_SHARE,
    *_WEIGHTED_COMMUTERS,
)

# `planned_lines.csv`: the commuters whom each line would bring within reach at both ends.
LINE = (
    *_labels("line"),
    *_labels("stations", unit="number"),
    *_COMMUTERS,
    *_SHARE,
    *_WEIGHTED_COMMUTERS,
)

# The map's squares. `per_km2` is their published people, expanded if they can be, over their area.
SQUARE = (
    *_labels("layer"),
    *_PEOPLE,
    *_labels("size_m", unit="m"),
    *_declare(Column("per_km2", Kind.RATIO, "per_km2")),
    *_expanded(*_PEOPLE),
)

# `people.csv`, which is written on request alone.
PERSON = (
    *("user_id", "status", "home_lon", "home_lat", "work_lon", "work_lat"),
    *("commute_min", "p_within_45min", "p_over_60min", "leaves_min", "key"),
    *("count", "weight"),
)

_declare(Column("noise_share", Kind.SHARE, "share"))  # of anchors, which are in no centre

# The doubts whose `share` is one of people, and is rounded as such.
DOUBTS_ABOUT_PEOPLE = ("has_edge", "unclear_edge", "never_move", "twin_sims", "codes_outside")

# The sections of the summary that describe the records, and not people.
RECORD_FACTS = {
    "records": ("read", "used", "dropped"),
    "windows": ("work", "sleep"),
    "period": ("from", "to", "days", "working_days"),
    "quality": ("days", "records_by_hour", "median_gap_min"),
}
