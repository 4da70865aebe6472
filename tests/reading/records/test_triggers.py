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
def test_records_with_unknown_codes_are_all_used_until_the_codes_are_set(bench, passive, active):
    frame = with_triggers(bench, passive, active, "事件类型")
    found = bench.read(frame)
    assert (len(found.rows), found.doubt_keys) == (120, ["no_passive"])
    bench.same(frame, {"not_passive": 30}, passive=[13])
    bench.refused(frame, f"{passive} (75%), {active} (25%)", "records.passive", passive=[7])


@pytest.mark.parametrize(
    ("trigger", "kind"),
    [
        *(
            (word, "MOVING")
            for word in ("area_update", "S1 Handover", "TAU", "切换", "正常位置更新")
        ),
        *((word, "ACTIVE") for word in ("call", "SMS", "phone on", "value", "主叫", None)),
    ],
)
@pytest.mark.parametrize("passive", [(), "all"])
def test_every_valid_record_comes_with_its_kind(bench, trigger, kind, passive):
    frame = with_triggers(bench, "periodic", "?").with_columns(
        pl.col("trigger").replace("?", trigger)
    )
    found = bench.read(frame, passive=passive)
    assert found.kinds == {"PASSIVE": 90, kind: 30}
    assert (len(found.rows), found.doubts) == (120 if passive else 90, "")


def test_faults_of_active_records_count_only_when_those_are_used(bench):
    frame = with_triggers(bench, "periodic", "call").with_columns(pl.col("lon").replace(121, None))
    bench.same(frame, {"not_passive": 30})
    bench.same(frame, {"bad_position": 30}, passive="all", max_invalid=0.3)
    bench.refused(frame, "25.0% have no valid position", passive="all")


def test_calls_alone(bench):
    found = bench.same(bench.clean.with_columns(trigger=pl.lit("call")))
    assert (found.kinds, found.doubt_keys) == ({"ACTIVE": 90}, ["no_passive"])


def test_a_filter_that_removes_everybody(bench):
    bench.refused(with_triggers(bench, 13, 1), "removes every record", passive=[7])
    bench.refused(with_triggers(bench, 13, 13), "removes every record", passive=[7])


def test_ids_in_the_trigger_column_are_not_listed(bench):
    bench.refused(bench.clean.with_columns(trigger="user_id"), "do not look like", passive=[7])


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

    assert bench.same(busy_until(15)).doubt_keys == ["few_passive"]
    assert bench.read(busy_until(15), passive="periodic").doubt_keys == ["passive_loses_hours"]
    assert bench.read(busy_until(11)).doubts == ""
    bench.same(busy_until(15), passive="all")
