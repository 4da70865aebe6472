"""Spoil sound tables at random. Reading one must end in a result or in an `InputError`."""

import os
import random
from contextlib import suppress

import geopandas as gpd
import pytest
from shapely import box

from commute.config.model import Anchors, Census, Districts, Stations
from commute.errors import InputError
from commute.reading.anchors.table import read_anchors
from commute.reading.stations import read_stations
from commute.reading.zones.census import read_census
from commute.reading.zones.polygons import read_zones

ROUNDS = int(os.getenv("COMMUTE_FUZZ_ROUNDS", "60"))
SOUND = {
    "census": "单位：万人,,\n地区,常住人口,\n,合计,男\n全市,6,3\n甲区,1,1\n乙区,2,1\n丙区,3,1",
    "pairs": "hx,hy,wx,wy,count,weight,minutes\n1,2,3,4,5,9.5,30\n1,2,,,2,7,\n,,3,4,1,3,50",
    "people": "user_id,status,home_lon,home_lat,work_lon,work_lat,commute_min,key\n"
    "a,commuter,1,2,3,4,30,7\nb,visitor,,,,,,9",
    "places": "uid,lon,lat,ptype\na,1,2,1\na,3,4,2\nb,1,2,1\nb,5,5,0",
    "zones": "home,work,n\n甲区,乙区,5\n乙区,乙区,7\n丁区,丙区,2",
    "stations": "name,line,lon,lat,planned\nA,1,1,2,no\nB,2|3,3,4,yes",
}
ODD = (
    *("", " ", "0", "-1", "1e999", "inf", "nan", "1.234", '"1,234"', "9" * 30, "２", "5万", "2020"),
    *(
        '"',
        "\0",
        "\n",
        ";",
        "\t",
        "(",
        "$1",
        "=A1",
        "<table>",
        "合计",
        "甲市",
        "乙区",
        "单位：千人",
    ),
    *("count", "lon", "id", "key", "status", "weight", "type", "wkt", "home", "commuter", "人口"),
)


def spoil(text, dice):
    rows = [line.split(",") for line in text.split("\n")]
    for _ in range(dice.randint(1, 4)):
        row, other = dice.choice(rows), dice.randrange(len(rows))
        at, odd = dice.randrange(len(row)), dice.choice(ODD)
        match dice.randrange(8):
            case 0 if len(rows) > 1:
                del rows[other]
            case 1:
                rows.insert(other, dice.choice([[odd], list(row)]))
            case 2:
                rows = [[*each[:at], *each[at + 1 :]] or [""] for each in rows]
            case 3:
                rows = [[*each[:at], odd, *each[at:]] for each in rows]
            case 4:
                rows[1:] = [[*each[:at], odd, *each[at + 1 :]] for each in rows[1:]]
            case _:
                row[at] = odd
    return "".join(dice.choice(",,,,,,,,,,,,,,,,,,,;").join(row) + "\n" for row in rows)


@pytest.mark.parametrize("kind", SOUND)
def test_only_a_result_or_a_message(tmp_path, kind):
    polygons = [box(x, 0, x + 1, 1) for x in range(3)]
    table = gpd.GeoDataFrame({"name": ["甲区", "乙区", "丙区"]}, geometry=polygons, crs=4326)
    levels = {"districts": read_zones(Districts(path=table))[0]}
    read = {
        "census": lambda: read_census(Census(path=path), levels),
        "stations": lambda: read_stations(Stations(path=path)),
    }.get(kind, lambda: read_anchors(Anchors(path=path), levels, keep_ids=True))
    path, dice, results = tmp_path / "table.csv", random.Random(kind), 0
    for _ in range(ROUNDS):
        path.write_text(spoil(SOUND[kind], dice), "utf-8")
        with suppress(InputError):
            read()
            results += 1
    assert 0 < results < ROUNDS
