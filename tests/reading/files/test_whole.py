import gzip

import pandas as pd
import pytest

from commute.errors import InputError
from commute.reading.files.whole import read_table


def read(source, **options):
    header, table = read_table(source, **options)
    return header.names, table.rows()


EXPECTED = ("区", "人口"), [("上城区", "1323467"), ("拱墅区", None), ("西湖区", "7")]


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
        assert read(source) == EXPECTED


def test_a_table_without_a_header_keeps_its_first_row(bench):
    assert read(bench.write("a,1\nb,2\n"))[1] == [("a", "1"), ("b", "2")]


def test_unnamed_and_repeated_columns(bench):
    assert read(bench.write(",n,n\n0,1,2\n")) == (("", "n", "n"), [("0", "1", "2")])


def test_a_year_as_a_header(bench):
    assert read(bench.write("district,2020\na,1\n"), known=["district"])[1] == [("a", "1")]


@pytest.mark.parametrize("form", ["\n", "\r\n", "\r", "gz", "parquet"])
def test_a_table_past_its_limit_is_refused(bench, form):
    frame = pd.DataFrame({"cell": list("abc"), "n": [1, 2, 3]})
    path = bench.folder / f"a.{form.strip() or 'csv'}"
    if form == "parquet":
        frame.to_parquet(path)
    else:
        frame.to_csv(path, index=False, lineterminator="\n" if form == "gz" else form)
    assert len(read(path, most_rows=3)[1]) == 3
    with pytest.raises(InputError, match="at most 2 rows"):
        read(path, most_rows=2)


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
