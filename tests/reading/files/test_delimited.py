import gzip

import polars as pl
import pytest


@pytest.mark.parametrize("separator", [",", "\t", "|", ";", "\x01"])
@pytest.mark.parametrize("quote_style", ["never", "always"])
def test_separators_and_quotes(bench, separator, quote_style):
    bench.same(bench.text(separator=separator, quote_style=quote_style))


def test_spaces_separate_when_nothing_else_does(bench):
    bench.same(bench.text(separator=" ", datetime_format="%Y%m%d%H%M%S"))


@pytest.mark.parametrize("separator", [";", "\t", ","])
def test_decimal_commas(bench, separator):
    bench.same(bench.text(separator=separator, decimal_comma=True))


def test_bare_decimal_commas_between_commas_are_not_misread(bench):
    bench.refused(bench.text().replace(".", ","), "more fields than the header", "quotes")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(",", " , "),
        lambda text: text.replace("\n", ",\n"),
        lambda text: text.replace("\n", ",\n").replace(",\n", "\n", 1),
        lambda text: text.replace("\n", "\n\n  \n,,,\n"),
        lambda text: text.replace(",", "\0\0,"),
        lambda text: text.rstrip(),
        lambda text: text + "\x1a",
        lambda text: "\n\nSignalling, March\nExported,2018-04-01\n\n" + text,
        lambda text: "Who,When,Where,Where\n" + text,
        lambda text: "sep=,\n# " + text,
        lambda text: "".join(sorted(text.splitlines(True)[:20])) + text.split("\n", 20)[20],
    ],
)
def test_untidy_text(bench, change):
    bench.same(change(bench.text()))


def test_spaces_around_quoted_fields(bench):
    bench.same(bench.text(quote_style="always").replace(",", ", "))


def test_joined_files_repeat_their_header(bench):
    bench.same(bench.text(bench.clean[:70]) + "\ufeff" + bench.text(bench.clean[70:]))


def test_joined_files_with_columns_in_another_order(bench):
    other = bench.clean[85:].select("user_id", "time", "lat", "lon")
    bench.refused(bench.text(bench.clean[:85]) + bench.text(other), "another order")


@pytest.mark.parametrize("note", ['"two\nlines, here"', '5" screen', '"unclosed', '"a ""b"", c"'])
def test_quotes_in_a_note_never_swallow_records(bench, note):
    notes = pl.Series("note", [note if i % 7 == 3 else "x" for i in range(90)])
    frame = bench.clean.insert_column(1, notes)
    bench.same(bench.text(frame, quote_style="never"))


def test_short_and_long_rows_are_counted(bench):
    head, body = bench.text().split("\n", 1)
    odd = "a,2018-03-01 08:00:00,120.1,30.1,b\na,2018-03-01 08:00:00,120.1\nstray words\n"
    bench.same(f"{head}\n{odd}{body}", {"malformed": 1, "bad_position": 1, "bad_time": 1})


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("lost", [3, 8, 10, 14, 30, 50])
@pytest.mark.parametrize("copies", [1, 40])
def test_a_cut_off_last_row_names_the_file(bench, pack, lost, copies):
    text = bench.text(pl.concat([bench.clean] * copies))
    bench.refused(pack(text[:-lost].encode()), "records.csv", "last row is cut off")


def test_a_cut_off_word_differs_from_a_new_one(bench):
    text = bench.text(bench.clean.with_columns(trigger=pl.lit("passive")))
    bench.refused(text[:-2], "cut off")
    bench.same(text + "a,2018-03-01 08:00:00,120.1,30.1,sms", {"not_passive": 1})


def test_a_sea_of_short_lines_is_counted(bench):
    found = bench.read(bench.text() + "a\n" * 500_000, max_invalid=1)
    assert (found.rows, found.tally.dropped) == (bench.expected, {"bad_time": 500_000})


def test_a_sea_of_blank_lines(bench):
    bench.same(bench.text(bench.clean[:70]) + "\n" * 1_100_000 + bench.text(bench.clean[70:]))


@pytest.mark.parametrize("odd", ["120,153694", "120.153694 ", "１２０.153694"])
def test_one_untidy_number_among_tidy_ones(bench, odd):
    bench.same(bench.text(separator=";").replace("120.153694", odd, 1))
