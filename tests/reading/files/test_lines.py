import gzip

import polars as pl
import pytest

from commute.reading.files import lines
from commute.support import limits

CHINESE = {"user_id": "用户ID", "time": "时间", "lon": "经度", "lat": "纬度"}


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16", "utf-16-le", "utf-16-be"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_encodings_and_line_ends(bench, encoding, line_end):
    frame = bench.clean.rename(CHINESE).with_columns(事件类型=pl.lit("被动"))
    text = "杭州信令数据\n\n" + bench.text(frame)
    bench.same(text.replace("\n", line_end).encode(encoding))


def test_the_configured_encoding_is_used(bench):
    data = bench.text(bench.clean.rename({"user_id": "абонент"})).encode("cp1251")
    bench.same(data, encoding="cp1251", columns={"user": "абонент"})
    bench.refused(data, "records.encoding", encoding="utf-8", columns={"user": "абонент"})


def test_another_encoding_far_down_matters_only_in_the_columns_that_are_read(bench):
    text = bench.text(bench.clean.with_columns(note=pl.lit("x" * 3000))).encode()
    bench.same(text[:-5] + "西湖\n".encode("gb18030"))
    late = "西湖,2018-03-01 00:00:00,120,30,x\n".encode("gb18030")
    bench.refused(text + late, "records.csv", "records.encoding")


@pytest.mark.parametrize("block_bytes", [61, 200, 1013])
@pytest.mark.parametrize(
    "encode", [str.encode, lambda t: t.encode("utf-16"), lambda t: gzip.compress(t.encode())]
)
def test_blocks_of_any_size_hold_each_line_once(bench, monkeypatch, block_bytes, encode):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block_bytes)
    monkeypatch.setattr(lines, "_STEP_BYTES", block_bytes)
    bench.same(encode(bench.text().rstrip()))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("rows_above", [0, 40])
def test_a_line_beyond_the_limit(bench, pack, rows_above):
    text = bench.text() * rows_above + "x" * (limits.LINE_BYTES + 1) + "\n" + bench.text()
    bench.refused(pack(text.encode()), "records.csv", "65,536 bytes")


def test_a_hole_left_by_a_failed_copy(bench):
    bench.refused(bench.text().encode() * 40 + bytes(4096), "records.csv", "corrupt")


def test_binary_junk(bench):
    bench.refused(bytes(i * i % 251 for i in range(5000)), "records.csv")


def test_a_file_that_grows_during_the_run(bench):
    path = bench.write(bench.clean)
    piece = bench.read(path).source.pieces[0]
    bench.write(bench.text() * 2)
    with pytest.raises(ValueError, match="changed during the run"):
        list(piece.batches())


def test_chinese_read_as_western_text_does_not_lose_a_file(bench):
    text = bench.text(bench.clean.with_columns(trigger=pl.lit("被动")))
    paths = [bench.write(text, "1.csv"), bench.write(text.encode("gbk").decode("cp1252"), "2.csv")]
    bench.refused(paths, "2.csv", "records.encoding")


def test_western_text_as_excel_saves_it(bench):
    bench.same(bench.text(bench.clean.with_columns(site=pl.lit("Café São João"))).encode("cp1252"))
