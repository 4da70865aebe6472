import gzip

import pandas as pd
import pytest

from commute.errors import InputError
from commute.reading.tables import read_table

EXPECTED = [
    {"区": "上城区", "人口": "1323467"},
    {"区": "拱墅区", "人口": None},
    {"区": "西湖区", "人口": "7"},
]


def test_every_container_gives_the_same_text(bench):
    text = "第七次全国人口普查\n\n区;人口\n上城区 ; 1323467\n拱墅区;\\N\n;\n西湖区;7"
    frame = pd.DataFrame(
        {"区": ["上城区", "拱墅区", "西湖区"], "人口": pd.array([1323467, None, 7])}
    )
    frame.to_parquet(bench.folder / "a.parquet")
    frame.to_excel(bench.folder / "a.xlsx", index=False, engine="xlsxwriter")
    packed = bench.write(gzip.compress(text.encode("gb18030")), "a.gz")
    for source in (
        packed,
        bench.write(text),
        frame,
        *(bench.folder / f"a.{s}" for s in ("parquet", "xlsx")),
    ):
        assert read_table(source).to_dicts() == EXPECTED


def test_unnamed_and_repeated_columns(bench):
    assert read_table(bench.write("a,1\nb,2\n")).columns == ["1", "2"]
    assert read_table(bench.write(",n,n\n0,1,2\n")).columns == ["#1", "n", "n #3"]


def test_a_year_as_a_header(bench):
    assert read_table(bench.write("district,2020\na,1\n"), known=["district"]).rows() == [
        ("a", "1")
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no rows"), ("a,b\n", "no rows"), ("a,b\nx,1\ny,2\nz,1,200\n", "line 4")],
)
def test_refusals(bench, text, cause):
    with pytest.raises(InputError, match=cause):
        read_table(bench.write(text))


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv.*no such file"):
        read_table(tmp_path / "gone.csv")
