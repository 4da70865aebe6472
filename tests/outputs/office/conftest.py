"""A town whose names are hard to write, exported once, and its comparison with a slower year."""

import numpy as np
import pandas as pd
import pytest

import commute

# The last has too few people, and most of its figures are hidden.
NAMES = ("=1+1", "$x^{2$ & <b>", "<r>&</r>", "007", "Hamlet")


@pytest.fixture(scope="session")
def year(study_of, strips):
    """Study 3,000 people. The commutes of those who live in the first district may be slowed."""

    def study(seed, slower=1, **settings):
        random = np.random.default_rng(seed)
        anchors = random.uniform((0, -0.04, 0, -0.04), (0.4, 0.04, 0.3, 0.04), (3000, 4))
        anchors[:4, 0] = 0.45
        people = pd.DataFrame(anchors, columns=["home_lon", "home_lat", "work_lon", "work_lat"])
        minutes = random.uniform(10, 70, 3000) * np.where(people["home_lon"] < 0.1, slower, 1)
        wards = {f"W{n}": (n / 20, n / 20 + 0.05) for n in range(10)}
        stations = {"lon": [0.1, 0.2, 0.25], "lat": 0, "line": "@1", "planned": [0, 0, 1]}
        return study_of(
            people.assign(user_id=[f"secret-{n}" for n in range(3000)], minutes=minutes, weight=37),
            title="=Town\x0b & $5",
            districts=strips(**{name: (n / 10, n / 10 + 0.1) for n, name in enumerate(NAMES)}),
            levels={"wards_with_a_very_long_name_indeed": strips(**wards)},
            areas=strips(Park=(0.05, 0.15)),
            core=["Park"],
            stations={"path": pd.DataFrame(stations)},
            privacy={"min_count": 10, "people": "ids"},
            simulated=True,
            **settings,
        )

    return study


@pytest.fixture(scope="session")
def exported(year, tmp_path_factory):
    year(0).write(folder := tmp_path_factory.mktemp("study"))
    commute.export(folder)
    return folder


@pytest.fixture(scope="session")
def compared(exported, year, tmp_path_factory):
    commute.compare(exported, year(1, slower=1.3)).write(folder := tmp_path_factory.mktemp("both"))
    commute.export(folder)
    return folder


@pytest.fixture(scope="session")
def csv_of():
    """Read a CSV file with no help from the package."""

    def read(path):
        texts = ("district", "home_district", "work_district", "zone", "name", "parent", "line")
        table = pd.read_csv(path, dtype=dict.fromkeys(texts, "str"))
        for name in table.select_dtypes("str"):
            table[name] = table[name].str.removeprefix("'")
        return table.drop(columns="source")

    return read
