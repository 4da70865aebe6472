"""Each limit on the records, tried through the command under a cap on memory and CPU time."""

import zipfile

import pyarrow as pa
import pytest
import xlsxwriter

HEAD = b"user,time,lon,lat\n"
ROW = b"a,2018-03-01 08:00:00,120.1,30.1\n"
MB = 1 << 20


@pytest.fixture
def refusal(run_capped, tmp_path):
    def run(path):
        arguments = "run", path, "--timezone", "UTC", "--output", tmp_path / "out"
        done = run_capped(*arguments, "--scratch", tmp_path, most_gb=0.8, most_cpu_s=15)
        assert (done.returncode, path.name in done.stderr) == (2, True), done.stderr
        return done.stderr

    return run


def write_zst(path, start, filling, gigabytes):
    """Frames may follow one another, so a huge content need be packed only once."""
    frame = pa.compress(filling * (16 * MB // len(filling)), "zstd", asbytes=True)
    path.write_bytes(pa.compress(start, "zstd", asbytes=True) + frame * 64 * gigabytes)
    return path


@pytest.mark.parametrize("rows_above", [0, 50_000])
def test_an_endless_line(refusal, tmp_path, rows_above):
    path = write_zst(tmp_path / "a.zst", HEAD + ROW * rows_above, b"x", gigabytes=50)
    assert "longer than 65,536 bytes" in refusal(path)


def test_a_long_line_in_a_plain_file(refusal, tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(HEAD + ROW * 50_000 + b"x," * (20 * MB) + b"\n" + ROW * 50_000)
    assert "longer than 65,536 bytes" in refusal(path)


def test_a_huge_file_that_was_never_filled(refusal, tmp_path):
    path = tmp_path / "a.csv"
    with path.open("wb") as file:
        file.write(HEAD + ROW * 50_000)
        file.truncate(4096 * MB)
    assert "cut off or corrupt" in refusal(path)


@pytest.mark.parametrize(
    ("start", "filling"),
    [(HEAD, ROW), (HEAD + ROW * 100, b"\n"), (HEAD + ROW * 100, b",,,\n")],
    ids=["records", "blank lines", "empty rows"],
)
def test_a_stream_that_expands_without_end(refusal, tmp_path, start, filling):
    path = write_zst(tmp_path / "a.zst", start, filling, gigabytes=50)
    assert "expands to over 1000 times" in refusal(path)


@pytest.mark.parametrize("name", ["a.csv", "[Content_Types].xml"])
def test_a_zip_or_workbook_that_expands_too_far(refusal, tmp_path, name):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr(name, b"\n" * (65 * MB))
    assert "expands to over 1000 times" in refusal(tmp_path / "a.zip")


def test_a_far_off_cell_in_a_sheet_that_claims_to_be_small(refusal, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "honest.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "user")
        sheet.write(999_999, 702, "stray")
    path = tmp_path / "a.xlsx"
    with zipfile.ZipFile(tmp_path / "honest.xlsx") as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"A1:AAA1000000", b"A1"))
    assert "50,000,000 cells" in refusal(path)


def test_stays_of_years(refusal, tmp_path):
    path = tmp_path / "a.csv"
    stay = b"a,2018-03-01 08:00:00,2098-03-01 08:00:00,120.1,30.1\n"
    path.write_bytes(b"user,stime,etime,lon,lat\n" + stay * 100_000)
    assert "within 92 days" in refusal(path)
