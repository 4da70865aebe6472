import polars as pl
import xlsxwriter


def workbook(bench, *sheets, title=False):
    path = bench.folder / "records.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        book.add_worksheet("Notes").write(0, 0, "Exported for the planning office")
        for frame in sheets:
            sheet = book.add_worksheet()
            if title:
                sheet.write(0, 1, "March")
            for at, row in enumerate([frame.columns, *frame.rows()], start=2 * title):
                sheet.write_row(at, int(title), row)
    return path


def test_records_below_a_title_and_over_two_sheets(bench):
    bench.same(workbook(bench, bench.clean[:50], bench.clean[50:], title=True))


def test_short_numeric_ids_are_exact(bench):
    users = bench.same(bench.text()).users
    assert bench.same(workbook(bench, bench.clean.cast({"user_id": int}))).users == users


def test_long_ids_are_refused_as_numbers_and_kept_as_text(bench):
    frame = bench.clean.with_columns(pl.col("user_id") + "12345")
    assert len(bench.read(workbook(bench, frame)).users) == 3
    bench.refused(workbook(bench, frame.cast({"user_id": float})), "records.xlsx", "ids as text")


def test_date_and_time_cells(bench):
    time = pl.col("time").dt
    bench.same(workbook(bench, bench.clean.with_columns(date=time.date(), time=time.time())))


def test_a_cut_off_workbook(bench):
    data = workbook(bench, bench.clean).read_bytes()
    bench.refused(bench.write(data[:-99], "records.xlsx"), "records.xlsx", "cut off")


def test_formatted_empty_cells_do_not_count_towards_the_limit(bench):
    with xlsxwriter.Workbook(bench.folder / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([bench.clean.columns, *bench.clean.cast(pl.String).rows()]):
            sheet.write_row(at, 0, row)
        sheet.write_blank(1_000_000, 16_000, None, book.add_format({"bold": True}))
    bench.same(bench.folder / "a.xlsx")
