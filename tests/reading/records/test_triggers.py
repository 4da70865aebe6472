import polars as pl
import pytest


def with_triggers(bench, passive, active, name="trigger"):
    others = bench.clean[:30].with_columns(pl.lit(active).alias(name), lon=121.0)
    return pl.concat([bench.clean.with_columns(pl.lit(passive).alias(name)), others])


@pytest.mark.parametrize(
    ("passive", "active"),
    [
        ("passive", "active"),
        (" Periodic_TAU", "non-periodic"),
        ("被动", "主动"),
        ("周期性位置更新", "非周期"),
    ],
)
@pytest.mark.parametrize("name", ["trigger", "kind"])
def test_passive_words(bench, passive, active, name):
    bench.same(bench.text(with_triggers(bench, passive, active, name)), {"not_passive": 30})


@pytest.mark.parametrize(("passive", "active"), [(13, 1), (13.0, 1.0), ("013", "130")])
def test_codes_are_listed_until_they_are_set(bench, passive, active):
    frame = with_triggers(bench, passive, active, "事件类型")
    bench.refused(frame, f"{passive} (75%), {active} (25%)", "records.passive")
    bench.same(frame, {"not_passive": 30}, passive=[13])
    assert len(bench.read(frame, passive="all").rows) == 120


def test_a_filter_that_removes_everybody(bench):
    bench.refused(with_triggers(bench, 13, 1), "removes every record", passive=[7])
    bench.refused(with_triggers(bench, 13, 13), "removes every record", passive=[7])


def test_ids_in_the_trigger_column_are_not_listed(bench):
    bench.refused(bench.clean.with_columns(trigger="user_id"), "do not look like triggers")


def test_no_trigger_column(bench):
    assert "no trigger column" in bench.same(bench.text()).doubts
    assert bench.same(bench.text(), passive="all").doubts == ""
    bench.refused(bench.text(), "records.columns.trigger", passive=[13])


def test_busy_phones_that_rarely_send_a_periodic_update(bench):
    def busy_until(hour):
        busy = pl.col("time").dt.hour().is_between(9, hour, closed="left")
        return bench.clean.with_columns(
            trigger=pl.when(busy).then(pl.lit("data")).otherwise(pl.lit("periodic"))
        )

    bench.refused(busy_until(15), "working hours", "passive: all")
    assert "working hours" in bench.read(busy_until(15), passive="periodic").doubts
    assert bench.read(busy_until(11)).doubts == ""
    bench.same(busy_until(15), passive="all")
