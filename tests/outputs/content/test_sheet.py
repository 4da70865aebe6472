import numpy as np
import pandas as pd
import pytest

from commute.columns import COLUMNS, Column, Kind
from commute.outputs.content.sheet import Sheet
from commute.wording.words import Words


def sheet(language="en", **columns):
    return Sheet(pd.DataFrame(columns), Words(language, currency="CNY"), (0.8, 1.2))


@pytest.mark.parametrize(
    ("name", "value", "phrase"),
    [
        ("home_users", 12345, "12,345"),
        ("resident_mean_km", 8.76, "8.8 km"),
        ("job_mean_cost", 12.34, "12.3 CNY"),
        ("core_share", 0.256, "26%"),
        ("core_share", 0.004, "0.4%"),
        ("sampling_rate", 0.00064, "0.06%"),
        ("radius_m", 1234, "1,230 m"),
        ("median_leaves_min", 465, "07:45"),
    ],
)
def test_a_figure_is_written_by_its_declaration(name, value, phrase):
    assert sheet(**{name: [value]}).phrase(name).split() == phrase.split()


def test_a_name_that_holds_the_word_ratio_is_no_ratio(monkeypatch):
    monkeypatch.setitem(COLUMNS, "duration", Column("duration", Kind.MEAN, "min", 0))
    assert sheet(duration=[34.26]).phrase("duration").split() == ["34", "min"]


@pytest.mark.parametrize(
    ("ratio", "text"),
    [(1.2, "1.20"), (1.204, "1.204"), (0.79996, "0.79996"), (0.803, "0.80"), (1.206, "1.21")],
)
def test_rounding_never_contradicts_the_flag(ratio, text):
    assert sheet(ratio=[ratio])["ratio"].texts == [text]


@pytest.mark.parametrize("prefix", ["", "expanded_"])
@pytest.mark.parametrize(
    ("low", "high", "mark"),
    [(0.8, 1.2, ""), (0.79, 0.9, " †"), (1.1, 1.21, " †"), (1.21, 2, ""), (0.5, 0.79, "")],
)
def test_a_flag_is_unsure_when_its_interval_crosses_a_limit(prefix, low, high, mark):
    columns = {"balance": ["balanced"], "ratio": [1], "ratio_low": [low], "ratio_high": [high]}
    flags = sheet(**{prefix + name: values for name, values in columns.items()})["balance"]
    assert flags.texts == ["Balanced" + mark]


def test_the_expanded_figure_leads_and_chinese_counts_it_in_ten_thousands():
    columns = {
        "commuters": [850, 12],
        "expanded_commuters": [1_234_567, 5600],
        "expanded_commuters_low": [1_150_123, 2345],
        "expanded_commuters_high": [1_319_011, 8855],
    }
    english, chinese = sheet(**columns), sheet("zh", **columns)
    assert english["commuters"].texts == ["1,234,567", "5,600"]
    assert (chinese["commuters"].texts, chinese["commuters"].unit) == (["123.46", "0.56"], "万人")
    assert chinese.phrase("commuters", 0).split() == ["123.5", "万人"]
    assert chinese.phrase("commuters", 1).split() == ["5,600", "人"]
    assert english["commuters"].interval(1) == "2,340–8,860"
    assert chinese.exactly("commuters").texts == ["850", "12"]


def test_a_hidden_or_absent_figure_is_a_dash_with_no_interval():
    own = sheet(ratio=[np.nan, 1], ratio_low=[np.nan, 0.9], ratio_high=[np.nan, 1.1])
    assert (own["ratio"].texts[0], own["ratio"].interval(0)) == ("–", "")
    assert own["job_mean_min"].texts == ["–", "–"]


def test_an_interval_too_narrow_to_show_is_left_out():
    own = sheet(rail_share=[0.17], rail_share_low=[0.169], rail_share_high=[0.171])
    assert own.with_interval("rail_share") == "17%"
