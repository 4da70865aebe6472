import datetime as dt

import pytest

from commute import InputError, load_config
from commute.support import limits

CLEAN = """\
title: 杭州市职住平衡分析
timezone: Asia/Shanghai
records:
  path: 数据/records.csv   # 运营商提供的信令数据
  datum: wgs84
districts: {path: districts.geojson, name: 名称, datum: gcj02}
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "study.yaml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "study.yaml")

    return load


def test_paths_are_relative_to_the_file(load, tmp_path):
    config = load(CLEAN)
    assert config.records.path == (tmp_path / "数据/records.csv",)
    assert config.output == tmp_path / "output"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "gb18030"])
def test_windows_editors_give_the_same_config(load, encoding):
    assert load(CLEAN.replace("\n", "\r\n"), encoding) == load(CLEAN)


def test_values_stay_as_typed(load):
    config = load(
        "timezone: Europe/Oslo\nrecords: {path: a.csv, passive: [013, 1e3]}\n"
        "calendar: {country: NO, workdays: 2018/3/3}\nperiod: {from: 20180301, to: null}\n"
    )
    assert config.records.passive == ("013", "1e3")
    assert config.calendar.country == "NO"
    assert config.calendar.workdays == (dt.date(2018, 3, 3),)
    assert (config.period.first, config.period.last) == (dt.date(2018, 3, 1), None)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("timezone", "timezon", 'unknown key "timezon". Did you mean "timezone"'),
        ("  datum", "  datun", 'unknown key "records.datun". Did you mean "datum"'),
        ("  datum", "datum", 'Did you mean "records.datum'),
        ("timezone: Asia/Shanghai\n", "", '"timezone" is missing'),
        ("Shanghai", "Shangai", 'timezone: .*Did you mean "Asia/Shanghai"'),
        ("gcj02", "gjc02", 'districts.datum: .*Did you mean "gcj02"'),
        ("title:", "method: papre\ntitle:", 'method: .*Did you mean "paper"'),
        ("title:", "privacy: {min_count: 0}\ntitle:", "privacy.min_count: expected greater"),
        ("title:", "privacy: 5\ntitle:", "privacy: expected keys under it"),
        ("title:", "balance: [1.2, 0.8]\ntitle:", "balance: expected a lower and a higher"),
        ("title:", "balance: [0.8，1.2]\ntitle:", "balance: expected a lower and a higher"),
        ("title:", "period: {from: 03/04/2018}\ntitle:", "period.from: expected a date"),
        ("title:", "windows: {work: 22:00-05:00}\ntitle:", "overlap"),
        ("title:", "timezone: UTC\ntitle:", 'line 3: "timezone" is given twice'),
        ("timezone: ", "timezone：", "full-width colon"),
        ("  path", "\tpath", "line 4.*tab"),
        ("数据/records.csv", '"D:\\data\\records.csv"', "single quotes"),
        ("数据/records.csv", "*.csv", "in quotes"),
        ("title:", "a: &a [1]\nb: [*a, *a]\ntitle:", "alias"),
    ],
)
def test_a_mistake_is_named(load, old, new, message):
    with pytest.raises(InputError, match=f"study.yaml.*{message}"):
        load(CLEAN.replace(old, new, 1))


@pytest.mark.parametrize("text", ["", "46001,2018-03-01,120.1,30.2\n", "[" * 5000])
def test_other_text_is_refused_and_not_quoted(load, text):
    with pytest.raises(InputError, match="expected a config") as error:
        load(text)
    assert "46001" not in str(error.value)


def test_an_oversized_config_is_refused(load):
    with pytest.raises(InputError, match="at most 1 MB"):
        load(CLEAN + "#" * limits.CONFIG_BYTES)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.yaml: cannot read"):
        load_config(tmp_path / "absent.yaml")
