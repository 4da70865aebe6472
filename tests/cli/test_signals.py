import os
import pkgutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

import commute
from commute.cli.main import main
from commute.cli.signals import stoppable
from commute.outputs import files as writing
from commute.outputs import folder
from commute.simulate.files import simulate
from commute.stream.workers import start_workers
from commute.support.stopping import stop_if_asked

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


@pytest.fixture(autouse=True)
def foreground():
    """A shell starts background jobs with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def dropped(number=signal.SIGTERM):
    with suppress(BaseException):
        signal.raise_signal(number)


def in_a_finaliser(number):
    class Doomed:
        def __del__(self):
            signal.raise_signal(number)

    Doomed()


def printed_and_dropped(number):
    try:
        signal.raise_signal(number)
    except BaseException:
        sys.excepthook(*sys.exc_info())


def made_into_another_error(number):
    try:
        signal.raise_signal(number)
    except BaseException as error:
        raise ImportError from error


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "land",
    [signal.raise_signal, dropped, in_a_finaliser, printed_and_dropped, made_into_another_error],
)
@pytest.mark.parametrize(
    ("number", "kind", "arguments"),
    [(signal.SIGINT, KeyboardInterrupt, ()), (signal.SIGTERM, SystemExit, (143,))],
)
def test_a_signal_is_obeyed_quietly_wherever_it_lands(land, number, kind, arguments, monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", reported.append)
    monkeypatch.setattr(sys, "excepthook", lambda *error: reported.append(error))
    with pytest.raises(kind) as ending, stoppable():
        land(number)
    assert (ending.type, ending.value.args) == (kind, arguments)
    assert not reported


def test_nothing_of_a_stopped_block_outlasts_it():
    hook = sys.unraisablehook
    with pytest.raises(SystemExit), stoppable():
        dropped()
    with stoppable():
        stop_if_asked()
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    assert sys.unraisablehook is hook


def test_the_callers_own_handler_stays_in_charge():
    heard = []
    signal.signal(signal.SIGINT, lambda number, frame: heard.append(number))
    with stoppable():
        signal.raise_signal(signal.SIGINT)
    assert heard == [signal.SIGINT]


def test_the_api_sets_no_handler(town, monkeypatch):
    """Setting any handler from Python would displace the one that Polars sets in native code."""
    touched, real = set(), signal.signal
    monkeypatch.setattr(signal, "signal", lambda n, handler: touched.add(n) or real(n, handler))
    commute.analyse(town.config()).write(town.folder / "output")
    assert not touched


@pytest.mark.parametrize("step", ["shutil.rmtree", "commute.outputs.folder._move"])
def test_signals_during_the_swap_leave_one_whole_run_and_nothing_hidden(
    tmp_path, monkeypatch, step
):
    folder.replace_outputs(tmp_path, {"summary.json": b"1", "people.csv": b"private"})
    real = pkgutil.resolve_name(step)

    def under_fire(*arguments):
        if (tmp_path / ".commute" / "old").exists():
            signal.raise_signal(signal.SIGTERM)
        real(*arguments)

    monkeypatch.setattr(step, under_fire)
    with pytest.raises(SystemExit), stoppable():
        folder.replace_outputs(tmp_path, {"summary.json": b"2"})
    assert (tmp_path / "summary.json").read_bytes() == b"2"
    assert b"private" not in contents(tmp_path).values()


def test_a_study_runs_off_the_main_thread(town):
    with ThreadPoolExecutor(1) as thread:
        study = thread.submit(commute.analyse, town.config()).result()
    assert study.districts.equals(commute.analyse(town.config()).districts)


def test_workers_give_no_more_results_after_a_dropped_signal(tmp_path):
    seen = []
    with pytest.raises(SystemExit), stoppable(), start_workers(None, tmp_path) as workers:
        seen.extend(dropped() or result for result in workers.map(abs, range(1_000)))
    assert seen == [0]


@pytest.mark.parametrize("stage", ["Reading", "Finding", "Measuring"])
def test_a_dropped_signal_ends_a_study_in_that_stage(town, tmp_path, stage):
    begun = []

    def progress(name, total):
        begun.append(name)
        if name.startswith(stage):
            dropped()
        return lambda amount: None

    with pytest.raises(SystemExit), stoppable():
        commute.analyse(town.config(), scratch=tmp_path / "scratch", progress=progress)
    assert begun[-1].startswith(stage)
    assert not list((tmp_path / "scratch").iterdir())


def test_a_signal_dropped_while_writing_keeps_the_earlier_results(
    town, small_city, monkeypatch, capsys
):
    output, encode = town.folder / "output", writing.json_bytes
    commute.analyse(town.config()).write(output)
    earlier = contents(output)
    monkeypatch.setattr(
        writing, "json_bytes", lambda facts: dropped(signal.SIGINT) or encode(facts)
    )
    assert main(["run", str(small_city), "--output", str(output)]) == 130
    assert capsys.readouterr().err == "commute: interrupted\n"
    assert contents(output) == earlier


@pytest.mark.parametrize("form", ["parquet", "csv"])
def test_a_dropped_signal_keeps_the_earlier_simulation(tmp_path, form):
    simulate(tmp_path, people=5, days=2, seed=1)
    earlier = contents(tmp_path)
    with pytest.raises(SystemExit), stoppable():
        simulate(
            tmp_path, people=9, days=2, seed=9, form=form, progress=lambda *_: lambda _: dropped()
        )
    assert contents(tmp_path) == earlier
