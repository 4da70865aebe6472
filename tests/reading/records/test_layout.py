import polars as pl
import pytest

BY_POSITION = {"user": 1, "time": 2, "lon": 3, "lat": 4}


@pytest.mark.parametrize(
    "names",
    [
        "user_id,stime,longitude,latitude",
        "uid,datetime,lng,lat",
        "id,time,lon,lat",
        "用户ID,时间,经度,纬度",
        "Imsi,时间戳,基站经度,基站纬度",
        "USER ID ,TimeStamp,Longitude (deg),LAT",
        "dump.imsi,dump.ts,dump.x,dump.y",
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_usual_headers_in_any_order(bench, names, order):
    frame = bench.clean.rename(dict(zip(bench.clean.columns, names.split(","), strict=True)))
    bench.same(bench.text(frame[:, ::order]))


def test_a_row_number_called_id_is_not_the_user(bench):
    bench.same(bench.text(bench.clean.with_row_index("id")))


def test_configured_names_below_a_title_and_beside_an_unnamed_index(bench):
    frame = bench.clean.rename({"user_id": "who", "time": "when"}).with_row_index("")
    bench.same("March\n" + bench.text(frame), columns={"user": "Who", "time": "when"})


def test_no_header(bench):
    text = bench.text(include_header=False)
    bench.same(text, columns=BY_POSITION)
    bench.same("A title\n" + text, columns=BY_POSITION)
    bench.refused(text, "no header", "1 to 4", "records.columns.user")
    bench.refused(text, "no header", columns={**BY_POSITION, "lat": 5})


def test_a_first_record_that_looks_like_a_header_is_not_quoted(bench):
    assert "alice" not in bench.refused("alice,\\N,\\N,\\N\n" + bench.text(include_header=False))


def test_the_parts_of_a_split_file_share_the_first_header(bench):
    bench.write(bench.clean[:30], "parts/xaa")
    bench.write(bench.text(bench.clean[30:], include_header=False), "parts/xab")
    bench.same(bench.folder / "parts")


def test_a_missing_column_lists_the_others(bench):
    bench.refused(bench.text(bench.clean.drop("lat")), "user_id, time, lon", "records.columns.lat")
    bench.refused(bench.text(), 'Did you mean "user_id"', columns={"user": "user_no"})


def test_two_candidates_are_not_guessed_between(bench):
    text = bench.text(bench.clean.with_columns(lng=pl.lit(100.0)))
    bench.refused(text, "lon (column 3) and lng (column 5)", "records.columns.lon")
    bench.same(text, columns={"lon": "lon"})


def test_one_column_cannot_have_two_roles(bench):
    bench.refused(bench.text(), "two roles", columns={"trigger": "user_id"})


def test_a_row_number_is_refused_where_no_other_column_is_known_for_the_user(bench):
    text = bench.text(bench.clean.rename({"user_id": "who"}).with_row_index("id"))
    bench.refused(text, '"id" differs on every row', "records.columns.user")
    bench.same(text, columns={"user": "who"})


def test_the_only_column_of_times_needs_no_known_header(bench):
    bench.same(bench.text(bench.clean.rename({"time": "seen"})))


def test_the_columns_that_are_not_used_are_named(bench):
    frame = bench.clean.with_columns(speed=pl.lit(3), empty=None, 性别=pl.lit("女"))
    doubts = bench.same(bench.text(frame.with_row_index(""))).doubts
    assert "not used: speed, 性别." in doubts
    assert "not used" not in bench.same(bench.text()).doubts


def one_file_each(bench, frame, suffix="csv"):
    for (user,), rows in frame.partition_by("user_id", as_dict=True, include_key=False).items():
        path = bench.write(rows, f"people/{user}.{suffix}")
        if suffix == "parquet":
            rows.write_parquet(path)
    return bench.folder / "people"


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_id_in_the_name_of_the_file(bench, suffix):
    bench.same(one_file_each(bench, bench.clean, suffix))


def test_names_of_files_are_ids_only_where_nothing_else_can_be_meant(bench):
    folder = one_file_each(bench, bench.clean.with_columns(who=pl.lit("x")))
    with pytest.raises(ValueError, match='user, which may be "file name"'):
        bench.read(folder)
    bench.same(folder, columns={"user": "file name"})
    for day in range(3):
        bench.write(bench.clean.drop("user_id")[30 * day : 30 * day + 30], f"days/{day}.csv")
    bench.refused(bench.folder / "days", "records.columns.user")
