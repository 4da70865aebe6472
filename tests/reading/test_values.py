import io
import random

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.stats

from commute.errors import InputError
from commute.reading.values import hash_ids, hash_text, to_ids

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


def documented_hash(text):
    def mix(state):
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
        return state ^ state >> 31

    data = text.encode()
    state = len(data)
    for start in range(0, len(data), 8):
        state = mix(state) ^ int.from_bytes(data[start : start + 8], "little")
    return mix(state)


def test_the_hash_is_the_documented_one_however_the_column_lies_in_memory():
    dice = random.Random(0)
    texts = ["".join(dice.choices("ab0\0é京", k=i % 41)) for i in range(3000)]
    column = pl.concat([pl.Series(texts[:1000]), pl.Series(texts[1000:])], rechunk=False)
    expected = [documented_hash(text) for text in texts]
    assert hash_text(column).tolist() == expected
    assert hash_text(column[777:1500]).tolist() == expected[777:1500]
    assert hash_text(column.reverse()).tolist() == expected[::-1]
    assert hash_text(pl.Series([""]))[0] == 0xE220A8397B1DCDAF  # SplitMix64's first from seed 0


def test_ids_in_sequence_spread_evenly_over_the_top_and_the_bottom_bits():
    hashes = hash_text(pl.int_range(460_000_000_000_000, 460_000_000_200_000, eager=True))
    assert len(np.unique(hashes)) == len(hashes)
    for bits in (hashes >> 52, hashes % 4096):
        assert scipy.stats.chisquare(np.bincount(bits.astype(int))).pvalue > 0.001


def test_the_quick_way_with_ids_agrees_with_tidying_each():
    dice = random.Random(1)
    ids = ["".join(dice.choices("0011E+.,N\\ '\t\u3000", k=dice.randrange(9))) for _ in range(400)]
    for text in [*ids, "4.6E+14", "5E+14", "12345.0", "NULL", "#N/A"]:
        column = pl.Series([text])
        try:
            tidy = to_ids(column, "a.csv")
        except InputError:
            with pytest.raises(InputError):
                hash_ids(column, "a.csv")
        else:
            hashes, missing = hash_ids(column, "a.csv")
            assert (hashes[0], missing[0]) == (documented_hash(tidy[0] or ""), tidy[0] is None)


def test_ids_that_end_in_zeros_but_lie_far_apart(bench):
    rows = "".join(f"{999000012345000 + 7919 * i}000{ROW}" for i in range(15))
    assert len(bench.read("user,time,lon,lat\n" + rows).users) == 15


def gbk(texts):
    return pa.array([text.encode("gbk") for text in texts]).view(pa.string())


@pytest.mark.parametrize(
    "column",
    [
        gbk(["西湖区"] * 90),
        gbk(["西湖区"] * 90).dictionary_encode(),
        pa.array([10**45] * 90, pa.decimal256(50, 0)),
        pa.array([[("a", 1)]] * 90, pa.map_(pa.string(), pa.int8())),
        pa.array([bytes(16)] * 90, pa.uuid()),
        pa.array([b"\xff"] * 90),
        pa.array([2**62] * 90, pa.timestamp("ms")),
        pa.array([2**30] * 90, pa.date32()),
        pa.array([1.5] * 90, pa.float16()),
        pa.nulls(90),
    ],
    ids=lambda column: str(column.type),
)
def test_an_unused_parquet_column_may_hold_anything(bench, column):
    pq.write_table(bench.clean.to_arrow().append_column("note", column), bench.folder / "a.parquet")
    bench.same(bench.folder / "a.parquet")


def test_gbk_triggers_in_parquet(bench):
    table = pl.concat([bench.clean] * 2).to_arrow()
    table = table.append_column("trigger", gbk(["被动"] * 90 + ["主动"] * 90))
    pq.write_table(table, bench.folder / "a.parquet")
    bench.same(bench.folder / "a.parquet", {"not_passive": 90})
