import os
import signal
import stat
import subprocess
import sys
import time

import pytest

import commute
from commute.stream.scratch import scratch_folder

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, modes and limits")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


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
    sizes = [found.st_size for found in seen.values() if stat.S_ISREG(found.st_mode)]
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
