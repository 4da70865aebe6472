import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile

import polars as pl
import pyarrow as pa
import pytest

from commute.outputs.names import STATE
from commute.reading.files import finding as files
from commute.support import limits


def zipped(*parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for i, part in enumerate(parts):
            archive.writestr(f"days/{i}.csv", part)
        archive.writestr("__MACOSX/days/._0.csv", b"\0\5\x16\7")
    return packed.getvalue()


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


PACKERS = {
    "gz": gzip.compress,
    "zst": zstd,
    "zip": zipped,
    "bz2": lambda data: bz2.compress(data, 1),
    "xz": lzma.compress,
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_packed_text_is_known_by_its_content(bench, suffix):
    bench.same(bench.write(PACKERS[suffix](bench.text().encode("utf-16")), "records.dat"))


@pytest.mark.parametrize("suffix", ["gz", "zst"])
def test_every_member_of_a_concatenated_stream_is_read(bench, suffix):
    data, pack = bench.text().encode(), PACKERS[suffix]
    bench.same(pack(data[:999]) + pack(data[999:]))


def test_a_zip_of_days_some_of_them_packed_again(bench):
    first, rest = (bench.text(part).encode() for part in (bench.clean[:40], bench.clean[40:]))
    bench.same(zipped(first, gzip.compress(rest)))


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("share", [0, 0.5, 0.99])
def test_a_cut_off_archive_is_named(bench, suffix, share):
    data = PACKERS[suffix](bench.text().encode())
    path = bench.write(data[: int(len(data) * share)], f"day2.{suffix}")
    bench.refused([bench.write(bench.clean), path], path.name, "cut off or corrupt")


@pytest.mark.parametrize("suffix", ["gz", "zip", "xz"])
def test_a_changed_byte_in_an_archive_is_noticed(bench, suffix):
    data = bytearray(PACKERS[suffix](bench.text().encode()))
    data[300] ^= 0x10
    bench.refused(bytes(data), "records.csv", "corrupt")


def test_a_tar_is_not_read_as_garbage(bench):
    with tarfile.open(bench.folder / "dump.tgz", "w:gz") as archive:
        archive.add(bench.write(bench.clean), "records.csv")
    bench.refused(bench.folder / "dump.tgz", "dump.tgz", "Unpack")


@pytest.mark.parametrize("suffix", ["zst", "zip"])
def test_an_archive_that_expands_beyond_the_limit(bench, monkeypatch, suffix):
    monkeypatch.setattr(files, "_FREE_BYTES", 1 << 16)
    monkeypatch.setattr(limits, "ARCHIVE_EXPANSION", 50)
    bench.refused(PACKERS[suffix](bench.text().encode() * 200), "expands to over 50 times")


def test_a_folder_with_markers_notes_and_empty_days(bench):
    bench.write(bench.clean[:40], "dump/1/part-00000")
    bench.write(bench.clean[40:].select(pl.all().name.to_uppercase())[:, ::-1], "dump/2/b.CSV")
    bench.write("", "dump/3/empty.csv")
    bench.write(bench.clean[:0], "dump/4/header.csv")
    for name in ("_SUCCESS", ".part-00000.crc", "README.txt", "~$b.xlsx", "_temporary/0/part-0"):
        bench.write(bench.clean[:5], f"dump/{name}")
    bench.same(bench.folder / "dump")
    bench.same(bench.folder / "dump/*")


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_file_given_twice_is_read_once(bench):
    path = bench.write(bench.clean, "dump/a.csv")
    (bench.folder / "link.csv").symlink_to(path)
    bench.same([path, bench.folder / "dump", bench.folder / "*.csv"])


def test_brackets_in_a_name_are_not_a_pattern(bench):
    bench.write(bench.clean[:5], "d1.csv")
    bench.refused(bench.folder / "d[1].csv", "d[1].csv", "no such file")
    bench.same(bench.write(bench.clean, "d[1].csv"))
    bench.write(bench.clean, "files [12]/a.csv")
    bench.same(bench.folder / "files [12]/*.csv")


def test_a_range_in_brackets_is_a_pattern(bench):
    for day, part in enumerate([bench.clean[:9], bench.clean[9:], bench.clean]):
        bench.write(part, f"d{day}.csv")
    bench.same(bench.folder / "d[0-1].csv")


@pytest.mark.parametrize(
    "content", ["", "\n \n", ",,,\n", "user,time,lon,lat\n", "user,time,lon,lat"]
)
def test_no_records_at_all(bench, content):
    bench.refused(content, "records.csv", "no records")


def test_the_output_of_an_earlier_run_is_not_records(bench):
    bench.write(bench.clean)
    bench.write("district,home_users\nMill,12\n", "output/district_ratios.csv")
    (bench.folder / "output" / STATE).mkdir()
    bench.same(bench.folder)


def test_json_is_not_read_as_a_table(bench):
    bench.refused(bench.clean.write_ndjson(), "records.csv", "export it to CSV")


def test_a_path_on_a_drive_that_is_not_there(bench, monkeypatch):
    monkeypatch.setattr("pathlib.Path.exists", lambda path: False)
    bench.refused(bench.folder / "*.csv", "no such file")
