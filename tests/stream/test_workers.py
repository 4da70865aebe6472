import signal
import threading

import pytest

from commute.cli.signals import stoppable
from commute.stream.scratch import scratch_folder
from commute.stream.workers import start_workers
from commute.support.stopping import requests


@pytest.mark.skipif(not hasattr(signal, "SIGBREAK"), reason="needs Windows")
def test_ctrl_break_removes_the_spill(tmp_path):
    with pytest.raises(SystemExit), stoppable(), scratch_folder(tmp_path, 0):
        signal.raise_signal(signal.SIGBREAK)
    assert not list(tmp_path.iterdir())


def test_a_request_to_stop_ends_the_wait_for_a_long_task(tmp_path):
    """On Windows the signal itself does not end a wait, so here only its request is made."""
    released, waits = threading.Event(), []

    def task(_):
        threading.Timer(0.05, requests.append, [signal.SIGINT]).start()
        waits.append(released.wait(20))

    with pytest.raises(KeyboardInterrupt), stoppable(), start_workers(None, tmp_path) as workers:  # noqa: PT012
        try:
            next(workers.map(task, [0]))
        finally:
            released.set()
    assert waits == [True]
