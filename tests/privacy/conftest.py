import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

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


@pytest.fixture(scope="session")
def town_config():
    return make_config
