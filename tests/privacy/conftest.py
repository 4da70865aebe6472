import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.optimize import LinearConstraint, milp

from commute import analyse
from commute.people.table import COMMUTING

WEST, SOUTH, SIDE = 120.0, 30.0, 0.06
NAMES = "ABCDEFGH"


def make_config(n_districts, flows, stay=(), seed=0, **settings):
    """Districts A, B, ... stand in a row. `x` lies beyond them, and `?` is never seen.

    `flows` maps "AB" to the commuters from A to B, and `stay` a district to its other residents.
    """
    rng = np.random.default_rng(seed)
    column = {name: i for i, name in enumerate(NAMES)} | {"x": -1, "?": np.nan}
    groups = {(*pair, "commuter"): n for pair, n in flows.items()}
    groups |= {(name, "?", "no_workplace"): n for name, n in dict(stay).items()}
    rows = [group for group, n in groups.items() for _ in range(n)]
    people = pd.DataFrame(rows, columns=["home", "work", "status"])
    people.loc[people["home"] == "?", "status"] = "inbound"
    people.loc[(people["work"] == "?") & (people["status"] == "commuter"), "status"] = "outbound"
    for side in ("home", "work"):
        east, north = rng.uniform(0.05, 0.95, (2, len(people)))
        east += people.pop(side).map(column).to_numpy(float)
        people[f"{side}_lon"] = (WEST + SIDE * east).round(6)
        people[f"{side}_lat"] = (SOUTH + SIDE * north + 0 * east).round(6)
    people.insert(0, "user_id", [f"46000{n:010}" for n in rng.permutation(len(people)) * 7919])
    edges = WEST + SIDE * np.arange(n_districts + 1)
    squares = shapely.box(edges[:-1], SOUTH, edges[1:], SOUTH + SIDE)
    districts = gpd.GeoDataFrame({"name": list(NAMES[:n_districts])}, geometry=squares, crs=4326)
    return {
        "timezone": "Asia/Shanghai",
        "anchors": {"path": people, "datum": "wgs84"},
        "districts": {"path": districts, "name": "name", "datum": "wgs84"},
        **settings,
    }


def make_study(*args, min_count=10, **kwargs):
    return analyse(make_config(*args, privacy={"min_count": min_count}, **kwargs))


def worked_out(districts, od, summary):
    """Solve for every count that the tables do not print. Give those with one possible value.

    The unknowns are all flows and the people who stay at home, as whole numbers from 0.
    """
    places = [*districts["district"], "outside"]
    size = len(places)
    unit = np.eye(size * size + size)
    flow, stay = unit[:-size].reshape(size, size, -1), unit[-size:]
    leaving, arriving, internal = flow.sum(axis=1), flow.sum(axis=0), flow.diagonal().T
    columns = {
        "home_users": leaving + stay,
        "work_users": arriving + stay,
        "resident_commuters": leaving,
        "commuter_jobs": arriving,
        "internal_commuters": internal,
        "outflow": leaving - internal,
        "inflow": arriving - internal,
    }
    people, city = summary["people"], summary["city"]
    known = [
        (unit.sum(axis=0), people["counted"]),
        (stay.sum(axis=0), people["status"]["no_workplace"]),
        *((columns[f"{side}_users"][-1], n) for side, n in people["outside"].items()),
        *((rows[:-1].sum(axis=0), city[name]) for name, rows in columns.items() if name in city),
    ]
    unknown = {("no_workplace", place): stay[i] for i, place in enumerate(places[:-1])}
    at_least_one = []  # a zero is printed, unless it is an inflow or outflow
    for name, rows in columns.items():
        for place, row, value in zip(places, rows, districts[name], strict=False):
            known.append((row, value))
            if pd.isna(value):
                unknown[name, place] = row
                at_least_one.append((row, int(not name.endswith("flow")), np.inf))
    listed = {(home, work): n for home, work, n in od.iloc[:, :3].itertuples(index=False)}
    for i, home in enumerate(places):
        absent = [j for j, work in enumerate(places) if (home, work) not in listed]
        unknown |= {(home, places[j]): flow[i, j] for j in absent}
        known += [(flow[i, j], listed.get((home, work))) for j, work in enumerate(places)]
        known.append((flow[i, absent].sum(axis=0), listed.get((home, "other"))))
    facts = [(row, n, n) for row, n in known if not pd.isna(n)] + at_least_one
    rules = LinearConstraint(*map(np.array, zip(*facts, strict=True)))
    targets = np.array(list(unknown.values()))

    def solve(objective):
        return np.rint(targets @ milp(objective, constraints=rules, integrality=1).x)

    first = solve(unit[0])
    fixed = np.ones(len(targets), bool)
    for i, target in enumerate(targets):
        for sign in (1, -1):
            if fixed[i]:
                fixed &= solve(sign * target) == first
    return {key: int(n) for key, n, alone in zip(unknown, first, fixed, strict=True) if alone}


def leaks(districts, od, summary, min_count=10):
    """Give the hidden counts that can be solved for, other than zeros and large differences."""
    found = worked_out(districts, od, summary)
    return {k: n for k, n in found.items() if n and (k[0] != "no_workplace" or n < min_count)}


def remainders(districts, od, summary):
    """Subtract the published parts from each published total, as a reader would."""
    table, people = districts.set_index("district"), summary["people"]
    flows = od[od["work_district"] != "other"]
    between = flows[flows["home_district"] != flows["work_district"]]
    commuters = sum(summary["people"]["status"][status] for status in COMMUTING)
    left = [commuters - flows["commuters"].sum()]
    for side, commuters, crossing in (
        ("home", "resident_commuters", "outflow"),
        ("work", "commuter_jobs", "inflow"),
    ):
        users = table[f"{side}_users"]
        left.append(people["counted"] - people["outside"][side] - users.sum())
        left += [*(users - table[commuters]), *(table[commuters] - table["internal_commuters"])]
        for total, parts in ((users, flows), (table[commuters], flows), (table[crossing], between)):
            shown = parts.groupby(f"{side}_district")["commuters"].sum()
            left += [*(total - shown.reindex(table.index, fill_value=0))]
    return pd.Series(left, dtype="Int64").dropna()


@pytest.fixture(scope="session")
def subtract():
    return remainders


@pytest.fixture(scope="session")
def town_config():
    return make_config


@pytest.fixture(scope="session")
def town():
    return make_study


@pytest.fixture(scope="session")
def find_leaks():
    return leaks
