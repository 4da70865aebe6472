import sys

import pytest

from benchmarks import harness
from benchmarks.peers import Peer

pytestmark = pytest.mark.skipif(
    sys.platform == "win32", reason="the benchmarks need Linux or macOS"
)


def python(code):
    return [sys.executable, "-c", code]


def test_peak_memory_is_caught_although_it_is_freed_at_once():
    # Measured from a fresh process, since a child inherits the peak of a large parent.
    small, large = (
        harness.in_child(harness.measure, python(f"b'x' * {size}")).peak_bytes
        for size in (200_000_000, 300_000_000)
    )
    assert large - small == pytest.approx(100_000_000, rel=0.05)


def test_scratch_is_caught_although_it_is_removed(tmp_path):
    code = f"""
import pathlib, time
path = pathlib.Path({str(tmp_path / "spill")!r})
path.write_bytes(bytes(12345)); time.sleep(1); path.unlink(); print("done")
"""
    usage = harness.measure(python(code), scratch=tmp_path)
    assert (usage.scratch_bytes, usage.output) == (12345, "done\n")


def test_a_failed_command_has_no_time():
    with pytest.raises(harness.CommandError, match="exit status 1: no good"):
        harness.measure(python("raise SystemExit('no good')"))


def test_too_little_disk_stops_a_benchmark_before_it_writes(tmp_path):
    with pytest.raises(SystemExit, match="GB is free"), harness.workspace(tmp_path, 10**18):
        pass
    assert not list(tmp_path.iterdir())


def test_the_input_is_deleted_after_a_failure_too(tmp_path):
    def fail():
        with harness.workspace(tmp_path, 1) as folder:
            (folder / "records.csv").touch()
            raise harness.CommandError

    with pytest.raises(harness.CommandError):
        fail()
    assert not list(tmp_path.iterdir())


def test_a_peer_that_would_not_fit_in_memory_is_skipped_with_the_reason():
    assert "needs about 180000 GB" in Peer("fastmob", "0.3.2", 180).why_skip(10**12)
