import polars as pl
import pytest


@pytest.fixture
def towers(bench):
    towers = bench.clean.select("lon", "lat").unique().sort("lon")
    return towers.with_columns(lac_id=pl.Series([167, 16, 16]), cell_id=pl.Series([89, 789, 90]))


@pytest.fixture
def records(bench, towers):
    return bench.clean.join(towers, on=["lon", "lat"], maintain_order="left").drop("lon", "lat")


def keyed(frame, form="{}-{}", name="laci"):
    return frame.with_columns(pl.format(form, "lac_id", "cell_id").alias(name)).drop(
        "lac_id", "cell_id"
    )


@pytest.mark.parametrize("form", ["{}-{}", "{}_{}", "00{} - 0{}", "{}.0:{}"])
def test_two_columns_against_one_and_the_reverse(bench, towers, records, form):
    bench.same(bench.text(records), cells=bench.write(keyed(towers, form), "cells.csv"))
    bench.same(bench.text(keyed(records, form)), cells=bench.write(towers, "cells.csv"))
    bench.same(keyed(records, form), cells={"path": pl.concat([keyed(towers, form)] * 2)})


def test_typed_cells(bench, towers, records):
    bench.same(records, cells={"path": towers.to_pandas()})
    bench.same(records.cast({"lac_id": pl.Float64}), cells={"path": keyed(towers)})


def test_a_table_without_area_codes(bench, towers, records):
    bench.same(records, cells={"path": towers.drop("lac_id")})


def test_chinese_headers_and_configured_ones(bench, towers, records):
    text = bench.text(records.rename({"lac_id": "位置区码", "cell_id": "基站号"}))
    table = "工参表\n" + bench.text(
        keyed(towers, name="编码").rename({"lon": "基站经度", "lat": "基站纬度"})
    )
    path = bench.write(table.encode("gb18030"), "cells.csv")
    bench.same(text, cells={"path": path, "columns": {"cell": "编码"}})
    bench.same(text, cells=path)  # the only column that is no coordinate
    path = bench.write(keyed(towers, name="编码").with_columns(height=30), "cells.csv")
    bench.refused(text, "cells.csv", "records.cells.columns.cell", cells=path)


def test_a_cell_table_in_the_folder_of_records(bench, towers, records):
    bench.write(records)
    bench.same(bench.folder, cells=bench.write(towers, "cells.csv"))


def test_unknown_cells(bench, towers, records):
    text = bench.text(records) + "a,2018-03-01 08:00:00,1,2\na,2018-03-01 08:00:00,,\n"
    bench.same(text, {"unknown_cell": 2}, cells={"path": towers})
    bench.refused(
        records, "not in the cell table", "DataFrame", "max_invalid", cells={"path": towers[1:]}
    )
    assert bench.read(records, cells={"path": towers[1:]}, max_invalid=0.6).rows


def test_cells_without_a_table(bench, records):
    bench.refused(records, "records.cells")


def test_a_repeated_cell_counts_once_and_a_contradictory_one_is_unknown(bench, towers, records):
    bench.same(records, cells={"path": pl.concat([towers, towers])})
    table = pl.concat([towers, towers[:1].with_columns(lon=121.0)])
    found = bench.read(records, cells={"path": table}, max_invalid=1)
    assert found.rows == [row for row in bench.expected if row[2] != 120_071_112]
    assert "over 1 km apart" in found.doubts


def test_a_swapped_cell_table(bench, towers, records):
    path = bench.write(towers.rename({"lon": "lat", "lat": "lon"}), "cells.csv")
    bench.refused(records, "cells.csv", "records.cells.columns.lon", cells=path)


def test_a_cut_off_cell_table(bench, towers, records):
    more = pl.concat([keyed(towers)] * 3).select("laci", "lon", "lat")
    bench.refused(
        records, "cells.csv", "cut off", cells=bench.write(bench.text(more)[:-7], "cells.csv")
    )


@pytest.mark.parametrize("mark", [",", ".", " "])
def test_cells_that_a_spreadsheet_grouped_in_thousands(bench, towers, records, mark):
    records = records.with_columns(pl.col("cell_id") + 67_567_000)
    grouped = [f"{cell + 67_567_000:,}".replace(",", mark) for cell in towers["cell_id"]]
    bench.same(records, cells=bench.write(towers.with_columns(cell_id=pl.Series(grouped)), "c.csv"))


def test_a_cell_table_past_the_limit_is_refused(bench, towers, records, monkeypatch):
    monkeypatch.setattr("commute.support.limits.LOOKUP_ROWS", 2)
    bench.refused(records, "cells.csv", "at most 2 rows", cells=bench.write(towers, "cells.csv"))


def test_a_cell_table_in_parts_inside_the_folder_of_records(bench, towers, records):
    bench.write(records)
    (bench.folder / "cells").mkdir()
    for i in range(len(towers)):
        towers[i].write_parquet(bench.folder / "cells" / f"part-{i}.parquet")
    bench.same(bench.folder, cells=bench.folder / "cells")


@pytest.mark.parametrize("key", ["grid_id", "mesh"])
def test_squares_of_a_grid_with_their_table(bench, key):
    squares = bench.clean.select("lon", "lat").unique().with_row_index(key, 7001)
    text = bench.text(bench.clean.join(squares, on=["lon", "lat"]).drop("lon", "lat"))
    middles = squares.rename({"lon": "centroid_lon", "lat": "centroid_lat"})
    shapes = squares.select(key, wkt=pl.format("POINT ({} {})", "lon", "lat"))
    for table in (middles, shapes):
        bench.same(text, cells=bench.write(table, "grid.csv"))
