import random

import pytest

from commute.reading.text import encoding_of

ROW = "460001234567891,2018-03-01 08:00:00,120.1,30.2"
CHINESE = [
    "title: 北京",
    "name: 名称",
    "timezone: Asia/Shanghai\ntitle: 深圳\nrecords: a.csv\n",
    "name\n上城区\n拱墅区",
    "用户ID,时间,经度,纬度\n" + f"{ROW}\n" * 3000,
    "id,time,lon,lat,trigger\n" + f"{ROW},被动\n" * 300,
    "id,time,lon,lat,trigger\n" + f"{ROW},被动\n{ROW},主动\n" * 300,
    f"{ROW},周期性位置更新\n".replace(",", "\x01") * 300,
    f"{ROW}\n" * 9000 + "衢州,1\n",
]
WESTERN = ["title: Zürich", "São Paulo,3", "name\nÑuñoa\nMaipú", "Longitude (°),x\n1,2"]


def read(data):
    return data.decode(encoding_of(data)).lstrip("\ufeff")


@pytest.mark.parametrize("text", CHINESE, ids=range(len(CHINESE)))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_chinese_text_of_any_length(text, encoding):
    assert read(text.encode(encoding)) == text


@pytest.mark.parametrize("text", WESTERN)
def test_western_text(text):
    assert read(text.encode("cp1252")) == text


def test_valid_utf8_is_always_read_as_utf8():
    dice = random.Random(0)
    letters = "aZ09 ,\n\x01ŁódźéñßİЖω北京衢€°\xa0😀"
    for text in ["Łódź", *("".join(dice.choices(letters, k=1 + i % 40)) for i in range(2000))]:
        assert read(text.encode()) == text


def test_a_start_in_ascii_may_go_on_in_utf8():
    assert encoding_of(ROW.encode()) == "utf-8"


@pytest.mark.parametrize("text", ["title: 北京\0\n" + ROW, f"a\0,{ROW}\n" * 50])
def test_a_stray_zero_byte_does_not_make_utf16(text):
    assert encoding_of(text.encode()) == "utf-8"
