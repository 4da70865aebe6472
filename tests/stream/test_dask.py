import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import distributed
import pandas as pd
import pytest

import commute
from commute.cli.main import main


def free_address():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{unused.getsockname()[1]}"


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two worker processes on loopback: the address, and workers by name."""
    address = free_address()
    env = os.environ | {"PYTHONPATH": str(Path(commute.__file__).parent.parent)}

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--no-dashboard"]
        return subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.DEVNULL)

    local = ("--dashboard-address", "127.0.0.1:0")
    scheduler = start("scheduler", "--host", address, *local)
    options = ("--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", *local)
    workers = {name: start("worker", address, "--name", name, *options) for name in "ab"}
    try:
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers
    finally:
        for process in (*workers.values(), scheduler):
            process.kill()
            process.wait()


def assert_same(one, other):
    for table in ("districts", "od", "centres"):
        pd.testing.assert_frame_equal(getattr(one, table), getattr(other, table))
    assert one.summary == other.summary


def test_a_cluster_gives_the_same_study_also_when_a_worker_is_killed(
    cluster, small_city, tmp_path, monkeypatch
):
    address, workers = cluster
    expected = commute.analyse(small_city)
    monkeypatch.setattr("commute.reading.records.preview._PIECE_BYTES", 200_000)
    monkeypatch.setattr("commute.reading.files.lines.BLOCK_BYTES", 200_000)
    monkeypatch.chdir(small_city.parent)  # which is not the workers' folder
    assert_same(commute.analyse(small_city.name, scheduler=address), expected)

    def kill_once_both_have_spilled(stage, total):
        if stage.startswith("Reading"):
            killer.start()
        return lambda amount: None

    def kill():
        while len(list((tmp_path / "scratch").glob("*/*.spill"))) < 6:
            time.sleep(0.001)
        workers["a"].kill()

    killer = threading.Thread(target=kill, daemon=True)
    options = {"scratch": tmp_path / "scratch", "progress": kill_once_both_have_spilled}
    assert_same(commute.analyse(small_city, scheduler=address, **options), expected)
    assert workers["a"].wait(timeout=10)
    assert not list((tmp_path / "scratch").iterdir())


def test_a_run_ends_with_a_message_when_no_worker_is_left(
    cluster, small_city, tmp_path, monkeypatch
):
    address, workers = cluster

    def kill_all(stage, total):
        monkeypatch.setattr("commute.stream.dask._PATIENCE_S", 0.3)
        for worker in workers.values():
            worker.kill()
        return lambda amount: None

    with pytest.raises(commute.InputError, match="no workers left"):
        commute.analyse(small_city, scheduler=address, scratch=tmp_path / "s", progress=kill_all)
    assert not list((tmp_path / "s").iterdir())


def test_a_scheduler_that_does_not_answer_gives_status_2(town, monkeypatch, capsys):
    monkeypatch.setattr("commute.stream.dask._PATIENCE_S", 1)
    assert main(["run", str(town.config()), "--scheduler", free_address()]) == 2
    assert "does not answer" in capsys.readouterr().err
