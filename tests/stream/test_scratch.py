import os
import signal
import stat
import subprocess
import sys
import tempfile
import time

import numpy as np
import polars as pl
import pytest

import commute
from commute.reading.values import hash_text
from commute.stream.scratch import remove_dead_spills, scratch_folder

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, modes and limits")


def contents(folder, names="*"):
    return {path: path.read_bytes() for path in folder.rglob(names) if path.is_file()}


def test_too_little_space_is_reported_at_once(tmp_path):
    with (
        pytest.raises(commute.InputError, match=r"MB is free.*--scratch"),
        scratch_folder(tmp_path, 1 << 60),
    ):
        pass
    assert not list(tmp_path.iterdir())


@posix
def test_the_spill_is_private_takes_20_bytes_a_record_and_is_removed(town, tmp_path):
    seen = {}

    def progress(stage, total):
        if stage.startswith("Finding"):
            seen.update({path: path.stat() for path in (tmp_path / "scratch").rglob("*")})
        return lambda amount: None

    commute.analyse(town.config(), scratch=tmp_path / "scratch", progress=progress)
    assert {stat.S_IMODE(found.st_mode) for found in seen.values()} == {0o700, 0o600}
    sizes = [found.st_size for path, found in seen.items() if path.suffix == ".spill"]
    assert sum(sizes) == 20 * len(town.records)
    assert not list((tmp_path / "scratch").iterdir())


def test_the_spill_is_removed_after_an_error(town, tmp_path):
    config = town.config(town.records[town.records["timestamp"].dt.day == 10])
    with pytest.raises(commute.InputError, match="no working day"):
        commute.analyse(config, scratch=tmp_path / "scratch")
    assert not list((tmp_path / "scratch").iterdir())


@posix
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_the_earlier_output_and_no_spill(town, small_city, ending):
    output, scratch = town.folder / "output", town.folder / "scratch"
    commute.analyse(town.config()).write(output)
    earlier = contents(output)
    process = subprocess.Popen(
        [sys.executable, "-m", "commute.run", small_city, "--output", output, "--scratch", scratch],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not list(scratch.glob("*/*.spill")):
        assert process.poll() is None
        time.sleep(0.005)
    process.send_signal(ending)
    assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 128 + ending
    assert contents(output) == earlier
    assert not list(scratch.iterdir())


@posix
def test_a_failed_write_of_the_spill_names_the_folder(small_city, tmp_path, run_command):
    import resource

    result = run_command(
        *("run", small_city, "--output", tmp_path / "output", "--scratch", tmp_path / "scratch"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000)),
    )
    assert result.returncode == 2
    assert "cannot write scratch files" in result.stderr
    assert not list((tmp_path / "scratch").iterdir())
    assert not contents(tmp_path)


@pytest.fixture
def paused_run(town, tmp_path, monkeypatch):
    """A run in another process, which has written its spill and waits."""
    script = """if True:
        import sys, commute
        def progress(stage, total):
            if stage.startswith("Finding"):
                print(flush=True)
                input()
            return lambda amount: None
        commute.analyse(sys.argv[1], scratch=sys.argv[2], progress=progress)
    """
    (tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    command = [sys.executable, "-c", script, town.config(), tmp_path / "scratch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert list(tmp_path.glob("scratch/*/*.spill"))
        yield process
        process.kill()


@pytest.mark.parametrize("scratch", ["scratch", "elsewhere"])
def test_the_next_run_removes_a_killed_runs_spill_and_nothing_else(
    town, tmp_path, paused_run, scratch
):
    paused_run.kill()
    paused_run.wait()
    (tmp_path / "scratch" / "commute-mine").mkdir()
    commute.analyse(town.config(), scratch=tmp_path / scratch)
    assert [path.name for path in (tmp_path / "scratch").iterdir()] == ["commute-mine"]
    assert not list((tmp_path / "temp").iterdir())


def test_a_live_runs_spill_is_left_alone(tmp_path, paused_run):
    with scratch_folder(tmp_path / "scratch", 0) as own:
        remove_dead_spills(tmp_path / "scratch")
        assert own.exists()
    paused_run.communicate(b"\n")
    assert paused_run.returncode == 0


@pytest.mark.parametrize("encrypted", [True, False])
def test_the_spill_shows_no_hash_of_a_known_id_and_no_position(
    town, tmp_path, monkeypatch, encrypted
):
    if not encrypted:
        for module in ("spill", "buckets"):
            monkeypatch.setattr(
                f"commute.stream.{module}.crypt",
                lambda data, secret, offset, out: np.copyto(out, np.frombuffer(data, np.uint8)),
            )
    spills = []

    def progress(stage, total):
        if stage.startswith("Finding"):
            spills.append(b"".join(contents(tmp_path / "scratch", "*.spill").values()))
        return lambda amount: None

    for _ in range(2):
        commute.analyse(town.config(), scratch=tmp_path / "scratch", progress=progress)
    known = hash_text(pl.Series(["person-03"])).tobytes()
    assert (known in spills[0]) != encrypted
    assert (spills[0].count(np.int32(120_020_000).tobytes()) > 9) != encrypted
    assert (spills[0] == spills[1]) != encrypted
