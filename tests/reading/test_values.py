import io

import polars as pl
import pytest

ROW = ",2018-03-01 08:00:00,120,30\n"


def test_ids_are_text(bench):
    ids = ["0047", "47", "46000123456789012345", "46000123456789012346", "1e345678", "12e4", "x^"]
    found = bench.read("user,time,lon,lat\n" + "".join(user + ROW for user in reversed(ids)))
    assert sorted(found.users.values()) == sorted(ids)


def test_an_id_hashes_alike_in_every_container(bench):
    user = pl.col("user_id")
    stored = io.BytesIO()
    bench.clean.with_columns(user.cast(int)).write_parquet(stored)
    forms = [
        stored.getvalue(),
        bench.text(bench.clean.with_columns(" " + user + "\t")),
        bench.clean.with_columns(user.cast(pl.Categorical)),
        bench.clean.with_columns(user.cast(pl.Decimal(20, 0))),
        bench.clean.to_pandas().astype({"user_id": "int64"}).astype({"user_id": object}),
    ]
    users = bench.same(bench.text()).users
    assert [bench.same(form).users for form in forms] == [users] * len(forms)


@pytest.mark.parametrize("ruined", ["4.6E+14", "4.60001e+14", '"4,6E+14"', "5E+14", "47.0"])
def test_one_rounded_id_stops_the_run(bench, ruined):
    bench.refused(bench.text() + ruined + ROW, "records.csv", "ids as text")


def test_float_ids_stop_the_run(bench):
    bench.refused(bench.clean.cast({"user_id": pl.Float64}), "DataFrame", "ids as text")


def test_ids_that_excel_filled_with_zeros(bench):
    rows = "".join(f"46000123456789{digit}00000{ROW}" for digit in range(1, 9))
    bench.refused("user,time,lon,lat\n" + rows, "ids as text")


def test_null_words_are_nobody(bench):
    rows = "".join(user + ROW for user in ["\\N", "NULL", "", " ", '""'])
    bench.same(bench.text() + rows, {"no_user": 5})


@pytest.mark.parametrize("form", ['="{}"', "'{}", "'{}'"])
@pytest.mark.parametrize("order", [1, -1])
def test_ids_wrapped_so_that_excel_keeps_them(bench, form, order):
    frame = bench.clean.with_columns(user_id=pl.format(form, "user_id"))
    bench.same(bench.text(frame[:, ::order], quote_style="never"))


def test_base64_ids_keep_their_padding(bench):
    assert list(bench.read('user,time,lon,lat\n"YQ=="' + ROW).users.values()) == ["YQ=="]


def test_text_stored_as_bytes(bench):
    bench.same(bench.clean.cast(pl.String).cast(pl.Binary))
    digests = bench.clean.with_columns(user_id=pl.lit(b"\xff\x00"))
    assert list(bench.read(digests).users.values()) == ["ff00"]


def test_masked_ids_stop_the_run(bench):
    bench.refused(f"user,time,lon,lat\n138****0001{ROW}139****0002{ROW}", "masked")
