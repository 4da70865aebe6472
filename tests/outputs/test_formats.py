import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

from commute.outputs.formats import csv_bytes, json_bytes


def rows(table):
    content = csv_bytes(table)
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))[1:]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(1)", "\t=1", " =1", "-1+1", "'=1"])
def test_a_formula_stays_text(text):
    assert rows(pd.DataFrame({"name": [text], "n": 1})) == [[f"'{text}", "1"]]


@pytest.mark.parametrize("text", ["西湖区", "-123", "+8613800", "0047", "'s-Hertog", 'a,"b"\nc'])
def test_other_text_is_unchanged(text):
    assert rows(pd.DataFrame({"name": [text], "n": 1})) == [[text, "1"]]


def test_numbers_are_plain_and_hidden_ones_empty():
    table = pd.DataFrame(
        {
            "count": pd.array([0, None, 12], dtype="Int64"),
            "lon": [-1.54321012, np.nan, 0.000001],
            "status": pd.Categorical(["a", "=b", None]),
        }
    )
    assert rows(table) == [["0", "-1.54321", "a"], ["", "", "'=b"], ["12", "0.000001", ""]]


def test_json_is_strict():
    content = {"title": "杭州", "a": [np.float64("nan"), np.int64(3)], "b": {"c": float("inf")}}
    text = json_bytes(content).decode()
    assert "杭州" in text
    assert json.loads(text) == {"title": "杭州", "a": [None, 3], "b": {"c": None}}
