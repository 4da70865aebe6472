import hashlib

import numpy as np
import pandas as pd
import pytest

from commute.config.model import Anchors
from commute.reading.anchors.table import read_anchors


def table(n=3000):
    dice = np.random.default_rng(5)
    columns = ["home_lon", "home_lat", "work_lon", "work_lat", "count"]
    frame = pd.DataFrame(dice.integers(1, 4, (n, 5)), columns=columns)  # so that rows repeat
    return frame.assign(weight=dice.integers(5, 9, n), minutes=dice.integers(20, 23, n))


def people(source, **settings):
    return read_anchors(Anchors(path=source, **settings)).people


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_keys_hold_in_any_order_and_format(tmp_path, form):
    shuffled = table().sample(frac=1, random_state=1).astype({"home_lon": float})
    getattr(shuffled, f"to_{form}")(path := tmp_path / f"od.{form}", index=False)
    pd.testing.assert_frame_equal(people(path), people(table()))


def test_equal_rows_get_unrelated_keys():
    keys = people(table(1).loc[[0] * 40_960])["key"]
    assert np.bincount(keys, minlength=4096).var() == pytest.approx(10, rel=0.1)  # as Poisson's


def test_one_changed_row_changes_every_key():
    changed = table()
    changed.loc[0, "count"] += 1
    assert not set(people(changed).index) & set(people(table()).index)


def test_keys_are_the_same_on_every_machine():
    def mix(x):  # SplitMix64, in Python's own integers
        x = (x + 0x9E3779B97F4A7C15) % 2**64
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
        return x ^ x >> 31

    row, value = {"home_lon": -1.5, "home_lat": 53, "work_lon": 2, "work_lat": 54, "count": 7}, 0
    for number in row.values():
        value = mix(value + int(number * 10**6))
    digest = int.from_bytes(hashlib.sha256(value.to_bytes(8, "little")).digest()[:8])
    expected = mix(mix(value) ^ digest) >> 32 & 4095
    assert people(pd.DataFrame([row]))["key"].tolist() == [expected]


def test_a_person_keeps_their_key_in_any_table():
    few, many = (table(n).assign(uid=range(n)).drop(columns="count") for n in (5, 50))
    assert people(few)["key"].equals(people(many)["key"].loc[people(few).index])
