"""Read a table of homes and workplaces: an earlier `people.csv`, or one that a vendor made."""

from itertools import product

import numpy as np
import pandas as pd
import polars as pl

from commute.config.model import AnchorColumns, Anchors
from commute.errors import InputError
from commute.geo.datum import in_mainland_china, to_wgs84
from commute.people.observed import Observed
from commute.people.table import ANCHOR_COLUMNS, Status
from commute.reading.files.headers import Header, plain
from commute.reading.files.whole import label, read_table
from commute.reading.values import hash_text, to_ids, to_numbers
from commute.support.arrays import Bools, Floats, Ints

_SIDES = {
    "home": ("home", "h", "residence", "origin", "o", "居住地", "居住", "家", "住址"),
    "work": ("work", "w", "workplace", "job", "destination", "d", "工作地", "工作", "就业地"),
}
_AXES = {
    "lon": ("lon", "lng", "long", "longitude", "x", "经度"),
    "lat": ("lat", "latitude", "y", "纬度"),
}
# Headers as `plain` leaves them. The side may come before the axis or after it.
HEADERS = {
    f"{side}_{axis}": {
        spelling for a, b in product(_SIDES[side], _AXES[axis]) for spelling in (a + b, b + a)
    }
    for side, axis in product(_SIDES, _AXES)
} | {
    "user": {"userid", "user", "uid", "id", "imsi", "personid", "用户id", "用户", "用户编号"},
    "status": {"status"},
    "source": {"source"},
    "count": {"count", "people", "commuters", "flow", "weight", "users", "人数", "权重"},
}
STATUSES = [status.value for status in Status]
_OUR_HEADER = ("user_id", "status", *ANCHOR_COLUMNS)
_WITH_HOME = (Status.COMMUTER, Status.NIGHT_SHIFT, Status.NO_WORKPLACE, Status.OUTBOUND)
_WITH_WORK = (Status.COMMUTER, Status.NIGHT_SHIFT, Status.INBOUND)
SEEN = np.array([(status in _WITH_HOME, status in _WITH_WORK) for status in Status])


def read_anchors(anchors: Anchors, *, keep_ids: bool = False) -> Observed:
    """Read one person from each row. Statuses are kept, or else follow from the anchors."""
    name = label(anchors.path)
    named = [column for column in anchors.columns.model_dump().values() if column]
    header, table = read_table(anchors.path, set(named).union(*HEADERS.values()))
    columns = {
        role: table[:, i] for role, i in _find_columns(header, anchors.columns, name).items()
    }
    stated = "status" in columns and columns["status"].str.to_lowercase().is_in(STATUSES).any()
    ours = stated and header.names[: len(_OUR_HEADER)] == _OUR_HEADER  # known to be WGS-84

    home, work = (_positions(columns, side, anchors.datum, name) for side in _SIDES)
    if anchors.datum is None and not ours:
        _require_datum(np.vstack([home, work]), name)
    status = _stated(columns["status"], home, work, name) if stated else _implied(home, work)
    has_home, has_work = SEEN[status].T
    home[~has_home], work[~has_work] = np.nan, np.nan

    ids = _ids(columns.get("user"), len(table), name)
    people = pd.DataFrame(
        np.hstack([home, work]), pd.Index(hash_text(ids), name="user"), ANCHOR_COLUMNS
    )
    people.insert(0, "status", pd.Categorical.from_codes(status, STATUSES))
    rows = _each_once(people, name)
    return Observed(
        people=people.iloc[rows],
        summary={},
        ids=ids.to_pandas().set_axis(people.index).iloc[rows] if keep_ids else None,
        simulated="source" in columns and bool((columns["source"] == "simulated").any()),
    )


def _find_columns(header: Header, wanted: AnchorColumns, name: str) -> dict[str, int]:
    found = {}
    for role, spellings in HEADERS.items():
        key = f"anchors.columns.{role}"
        matches = [i for i, column in enumerate(header.names) if plain(column) in spellings]
        if role == "user" and len(matches) > 1:  # a bare `id` beside `user_id` numbers the rows
            matches = [i for i in matches if plain(header.names[i]) != "id"]
        if column := getattr(wanted, role, None):
            found[role] = header.find(column, key, name)
        elif len(matches) == 1:
            found[role] = matches[0]
        elif role in ANCHOR_COLUMNS or (matches and role == "user"):
            raise InputError(
                f"{name}: cannot tell which column is {role}. Set {key}. {header.listing()}"
            )
    nameless = "user" not in found or plain(header.names[found["user"]]) == "id"
    if "count" in found and nameless and not wanted.user:
        raise InputError(
            f'{name}: the column "{header.names[found["count"]]}" suggests that a row stands for '
            "several people. Give one row for each person, and remove that column."
        )
    return found


def _refuse(wrong: Bools, name: str, cause: str) -> None:
    if wrong.any():
        raise InputError(f"{name}: row {wrong.argmax() + 1} of the data {cause}")


def _positions(columns: dict[str, pl.Series], side: str, datum: str | None, name: str) -> Floats:
    """Give rows of WGS-84 degrees, NaN where the anchor is empty or (0, 0)."""
    texts = [columns[f"{side}_{axis}"].replace(["-", "—"], None) for axis in _AXES]
    x, y = (to_numbers(text).to_numpy() for text in texts)
    empty = (texts[0].is_null() & texts[1].is_null()).to_numpy() | ((x == 0) & (y == 0))
    _refuse(
        ~empty & ~np.isfinite(x + y),
        name,
        f"has a {side}_lon or {side}_lat that is not a number. Give both, or leave both empty.",
    )
    lon, lat = to_wgs84(np.where(empty, np.nan, x), np.where(empty, np.nan, y), datum or "wgs84")
    wrong = ~empty & ~((np.abs(lon) <= 180) & (np.abs(lat) <= 90))
    _refuse(
        wrong & (np.abs(x) <= 90) & (np.abs(y) <= 180),
        name,
        f"has a latitude beyond 90, so longitude and latitude look swapped. "
        f"Swap {side}_lon and {side}_lat under anchors.columns.",
    )
    _refuse(
        wrong,
        name,
        f"has a {side} position that is not on earth. For coordinates in metres, set "
        "anchors.datum to their EPSG code. Remove any row of totals.",
    )
    return np.column_stack([lon, lat])


def _require_datum(positions: Floats, name: str) -> None:
    seen = positions[~np.isnan(positions[:, 0])]
    if 2 * in_mainland_china(*seen.T).sum() > len(seen):
        raise InputError(
            f"{name}: the positions lie in mainland China, where they may be offset by some "
            "500 m. Ask whoever made the table, and set anchors.datum: wgs84, gcj02 or bd09."
        )


def _implied(home: Floats, work: Floats) -> Ints:
    """A workplace at home is no workplace, and someone with only a workplace commutes in."""
    has_home, has_work = ~np.isnan(home[:, 0]), ~np.isnan(work[:, 0]) & (work != home).any(axis=1)
    kinds = (Status.TOO_LITTLE_DATA, Status.INBOUND, Status.NO_WORKPLACE, Status.COMMUTER)
    return np.asarray(np.take([STATUSES.index(kind) for kind in kinds], 2 * has_home + has_work))


def _stated(words: pl.Series, home: Floats, work: Floats, name: str) -> Ints:
    spelled = words.str.to_lowercase().str.replace_all(r"[\s-]", "_")
    known = spelled.cast(pl.Enum(STATUSES), strict=False)
    _refuse(
        known.is_null().to_numpy(), name, f"needs one of these statuses: {', '.join(STATUSES)}."
    )
    status = known.to_physical().to_numpy().astype(np.int64)
    needs = SEEN[status]
    _refuse(
        (needs & np.isnan(np.column_stack([home[:, 0], work[:, 0]]))).any(axis=1),
        name,
        "lacks a position that its status needs. Fill it in, or remove the status column.",
    )
    return status


def _ids(column: pl.Series | None, n_rows: int, name: str) -> pl.Series:
    if column is None:
        return pl.int_range(1, n_rows + 1, eager=True).cast(pl.String)
    ids = to_ids(column, name)
    _refuse(ids.is_null().to_numpy(), name, "has no id. Fill it in, or remove the row.")
    # `people.csv` puts an apostrophe before an id that a spreadsheet would take for a formula.
    return ids.str.replace(r"^'('*\s*[=+\-@])", "$1")


def _each_once(people: pd.DataFrame, name: str) -> Ints:
    """Give one row for each person, in order of their hashes. A repeat must be an exact one."""
    _, rows = np.unique(people.index, return_index=True)
    if len(rows) < len(people):
        _refuse(
            people.index.duplicated() & ~people.reset_index().duplicated().to_numpy(),
            name,
            "repeats an earlier id with other anchors. Keep one row for each person, or set "
            "anchors.columns.user to the column that tells them apart.",
        )
    return rows
