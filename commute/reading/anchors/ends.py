"""Give the home and the workplace of each row, from any of the three forms of table."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl
import shapely

from commute.config.model import Anchors, Kinds
from commute.errors import Doubt, Gravity, InputError
from commute.geo.zones import Zones
from commute.people.table import Status
from commute.reading.anchors.layout import SIDES, STATUSES
from commute.reading.files.headers import plain
from commute.reading.positions import coordinates, missing_datum, needs_datum
from commute.reading.rows import as_written, in_degrees, refuse
from commute.reading.values import hash_text
from commute.reading.zones.crs import rough_shift
from commute.reading.zones.matching import loose, match, strictest
from commute.reading.zones.names import some
from commute.support.arrays import Bools, Floats, Ints

Columns = Mapping[str, pl.Series]

_WITH_HOME = (Status.COMMUTER, Status.NIGHT_SHIFT, Status.NO_WORKPLACE, Status.OUTBOUND)
_WITH_WORK = (Status.COMMUTER, Status.NIGHT_SHIFT, Status.INBOUND)
SEEN = np.array([(status in _WITH_HOME, status in _WITH_WORK) for status in Status])
NO_PART = -1  # as a status: the row has nothing to do with the study
_KIND_WORDS = {
    "home": r"^\W*(h|home|residence|residential|家|住址?|居住[地点]?)\W*$",
    "work": r"^\W*(w|work|workplace|job|office|公司|单位|工作[地点]?|就业[地点]?)\W*$",
}
_UNICOM = Kinds(home="1", work="2")  # China Unicom's `ptype`, in which 0 is a visit
_CHECKED_ROWS = 100_000


@dataclass(frozen=True)
class Ends:
    """Rows of WGS-84 degrees, NaN for an anchor that is not known, and an index into `STATUSES`.

    `marks` are whole numbers that tell the rows apart as the file has them, whatever the datum.
    """

    home: Floats
    work: Floats
    status: Ints
    marks: list[Ints]
    doubts: list[Doubt] = field(default_factory=list)


def of_pairs(columns: Columns, travels: Bools | bool, datum: str | None, name: str) -> Ends:
    """Read two positions from each row. A row that `travels` has a commute time."""
    written = [_written(columns, side, name) for side in SIDES]
    home, work = (
        in_degrees(points, datum, name, "anchors", f"{side}_")
        for points, side in zip(written, SIDES, strict=True)
    )
    return _of_positions(home, work, written, columns.get("status"), datum, name, travels)


def _written(columns: Columns, side: str, name: str) -> Floats:
    if (both := columns.get(f"{side}_zone")) is None or f"{side}_lon" in columns:
        return as_written(columns[f"{side}_lon"], columns[f"{side}_lat"], name, f"{side}_")
    x, y = (axis.fill_nan(None) for axis in coordinates([both]))
    refuse(x.is_null() & both.is_not_null(), name, f"has a {side} that is no position. Mend it.")
    return as_written(x, y, name, f"{side}_")


def of_places(
    columns: Columns, ids: pl.Series, anchors: Anchors, heading: str, name: str
) -> tuple[Ends, Ints]:
    """Join each person's home and workplace. Also give the rows of both, or else another."""
    points = in_degrees(
        as_written(columns["lon"], columns["lat"], name), anchors.datum, name, "anchors"
    )
    _, rows, person = np.unique(hash_text(ids), return_index=True, return_inverse=True)
    blank = columns["kind"].is_null().to_numpy() & np.isnan(points[:, 0])
    refuse(blank, name, "has neither a kind nor a position. Remove the row.")
    sides = sides_of(columns["kind"], heading, anchors.kinds, name)
    home, work = np.full((2, len(rows), 2), np.nan)
    rows = np.stack([rows, rows])
    for at, side, anchor in ((slice(2), "work", work), (0, "home", home)):
        given = sides[side] & ~np.isnan(points[:, 0])
        anchor[person[given]], rows[at, person[given]] = points[given], np.flatnonzero(given)
        refuse(
            given & (anchor[person] != points).any(axis=1),
            name,
            f"gives a {side} to a person who has another. Keep one period, and each person's main "
            f"{side}.",
        )
    return _of_positions(home, work, [], None, anchors.datum, name), rows


def sides_of(column: pl.Series, heading: str, kinds: Kinds | None, name: str) -> dict[str, Bools]:
    """Tell the rows of homes and of workplaces. Codes need `kinds`, unless they are Unicom's."""
    values = column.drop_nulls().unique()
    words = pl.select(loose(pl.lit(values.cast(pl.String)))).to_series()
    if kinds is None and plain(heading) == "ptype" and words.is_in(["1", "2"]).any():
        kinds = _UNICOM
    if kinds:
        sides = {side: words == pl.select(loose(pl.lit(code))).item() for side, code in kinds}
    else:
        sides = {side: words.str.contains(pattern) for side, pattern in _KIND_WORDS.items()}
    if not all(rows.any() for rows in sides.values()):
        seen = f" The kinds are: {some(words.unique().to_list())}." * (words.n_unique() <= 9)
        raise InputError(
            f"{name}: cannot tell which rows are homes and which are workplaces.{seen} Set "
            "anchors.kinds, such as {home: 1, work: 2}."
        )
    found = {side: column.is_in(values.filter(fits).to_list()) for side, fits in sides.items()}
    return {side: rows.fill_null(False).to_numpy() for side, rows in found.items()}


def _of_positions(
    home: Floats,
    work: Floats,
    written: list[Floats],
    stated: pl.Series | None,
    datum: str | None,
    name: str,
    travels: Bools | bool = False,
) -> Ends:
    step = 1 + len(home) // _CHECKED_ROWS
    lon, lat = np.vstack([home[::step], work[::step]]).T
    if datum is None and needs_datum(lon, lat):
        raise missing_datum(name, "anchors.datum")
    doubts = list(rough_shift(datum, lon, lat, "anchors"))
    has_home, has_work = ~np.isnan(home[:, 0]), ~np.isnan(work[:, 0])
    if stated is None:  # a workplace at home is none, and someone with only a workplace commutes in
        kinds = (Status.TOO_LITTLE_DATA, Status.INBOUND, Status.NO_WORKPLACE, Status.COMMUTER)
        has_work &= (work[:, 0] != home[:, 0]) | (work[:, 1] != home[:, 1]) | travels
        status = np.take([STATUSES.index(kind) for kind in kinds], 2 * has_home + has_work)
    else:
        status = _stated(stated, name)
        refuse(
            (SEEN[status, 0] & ~has_home) | (SEEN[status, 1] & ~has_work),
            name,
            "lacks a position that its status needs. Fill it in, or remove the status column.",
        )
    marks = [np.rint(np.nan_to_num(axis) * 1e6).astype(np.int64) for xy in written for axis in xy.T]
    home[~SEEN[status, 0]], work[~SEEN[status, 1]] = np.nan, np.nan
    return Ends(home, work, status, marks, doubts)


def _stated(words: pl.Series, name: str) -> Ints:
    spelled = words.str.to_lowercase().str.replace_all(r"[\s-]", "_")
    known = spelled.cast(pl.Enum(STATUSES), strict=False)
    refuse(known.is_null(), name, f"needs one of these statuses: {', '.join(STATUSES)}.")
    return known.to_physical().to_numpy().astype(np.int64)


def of_zones(columns: Columns, people: Floats, levels: Mapping[str, Zones], name: str) -> Ends:
    """Put each end at the middle of its zone. A code with no polygon is outside."""
    ends = [columns[f"{side}_zone"].cast(pl.String).fill_null("") for side in SIDES]
    codes = pl.concat([end.unique() for end in ends]).unique().sort().alias("text")
    level, matches = _level_of(codes, levels, name)
    known = codes.to_frame().join(matches, on="text", how="left", maintain_order="left")
    zone = known["zone"].cast(int).fill_null(-1).to_numpy()
    home, work = (end.cast(pl.Enum(codes)).to_physical().to_numpy() for end in ends)
    for side, end in zip(SIDES, (home, work), strict=True):
        if (zone[end] < 0).all():
            raise InputError(
                f"{name}: no {side} lies in the {level}, as the other ends do. Both columns must "
                f"give zones of one level. Check anchors.columns.{side}_zone."
            )
    no_work = (codes == "").to_numpy()[work]
    status = np.select(
        [zone[home] < 0, no_work, zone[work] < 0],
        [
            np.where(zone[work] < 0, NO_PART, STATUSES.index(Status.INBOUND)),
            STATUSES.index(Status.NO_WORKPLACE),
            STATUSES.index(Status.OUTBOUND),
        ],
        STATUSES.index(Status.COMMUTER),
    )
    finer = [other for other, zones in levels.items() if len(zones) > len(levels[level])]
    doubts = [Doubt("zone_middles", Gravity.NOTE, {"level": level})]
    if finer:
        doubts.append(Doubt("finer_levels", Gravity.GRAVE, {"level": level, "finer": some(finer)}))
    strange = (zone < 0) & (codes != "").to_numpy()
    if strange.any():
        share = round(float(people[strange[home] | strange[work]].sum() / (people.sum() or 1)), 2)
        values = {"codes": some(codes.filter(strange).to_list()), "share": share}
        misspelt = matches["zone"].n_unique() < len(levels[level])  # maybe, as a zone has no row
        doubts.append(Doubt("codes_outside", Gravity.CAUTION if misspelt else Gravity.NOTE, values))
    middles = _middles(levels[level])[zone]
    hashes = hash_text(known.select(loose(pl.col("text"))).to_series()).astype(np.int64)
    return Ends(middles[home], middles[work], status, [hashes[home], hashes[work]], doubts)


def _level_of(codes: pl.Series, levels: Mapping[str, Zones], name: str) -> tuple[str, pl.DataFrame]:
    """Take the level that knows the most codes. Of two such, take the one with fewer zones."""
    if not levels:
        raise InputError(
            f"{name}: flows from zone to zone need the zones' polygons. Set districts.path."
        )
    matches = {level: strictest(match(codes, zones)) for level, zones in levels.items()}
    level = max(levels, key=lambda level: (len(matches[level]), -len(levels[level])))
    if matches[level].is_empty():
        raise InputError(
            f"{name}: none of its zones is among the districts or levels, which have keys such as "
            f"{some(levels[level].table['district'][:3])}. Set districts.code to the column of the "
            "table's codes, and check anchors.columns.home_zone and work_zone."
        )
    labels = levels[level].table["label"]
    if shared := set(labels[labels.duplicated()]) & set(codes) - set(matches[level]["text"]):
        raise InputError(
            f"{name}: several zones are called {some(shared)}. Name columns of codes in "
            "anchors.columns.home_zone and work_zone."
        )
    return level, matches[level]


def _middles(zones: Zones) -> Floats:
    """Give each centroid, or another point where that lies outside its zone, and last a NaN."""
    polygons = zones.table.geometry.to_numpy()
    centroids = shapely.centroid(polygons)
    inside = shapely.contains(polygons, centroids)
    middles = np.where(inside, centroids, shapely.point_on_surface(polygons))
    return np.vstack([shapely.get_coordinates(middles).round(6), [np.nan, np.nan]])
