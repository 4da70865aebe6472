"""Run tasks on this process's threads, or on Dask's workers."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from commute.support.stopping import stop_if_asked

Result = TypeVar("Result")

_MOST_THREADS = 16  # each holds a batch or a bucket in memory
_POLL_S = 0.2  # on Windows before Python 3.14, Ctrl-C does not end a wait
_REUSED_BYTES = 31 << 20
_SWITCH_S = 1e-4  # the longest that a worker waits for the GIL while other Python code runs
_TASKS_AHEAD = 8  # for each thread; their results wait in memory


@dataclass(frozen=True)
class Workers:
    executor: Executor
    threads: int
    local: bool
    check: Callable[[], None] = lambda: None  # raises if it is no use to wait any longer
    stopping: threading.Event = field(default_factory=threading.Event)

    def map(
        self, function: Callable[..., Result], items: Sequence[Any], *shared: Any
    ) -> Iterator[Result]:
        """Start on `function(item, *shared)` now, and give the results in order."""
        ahead = self.threads * _TASKS_AHEAD
        futures: deque[Future[Result]] = deque(
            self.executor.submit(function, item, *shared) for item in items[:ahead]
        )

        def oldest() -> Result:
            while not wait([futures[0]], _POLL_S).done:
                stop_if_asked()
                self.check()
            stop_if_asked()
            return futures.popleft().result()

        def results() -> Iterator[Result]:
            for item in items[ahead:]:
                result = oldest()
                futures.append(self.executor.submit(function, item, *shared))
                yield result
            while futures:
                yield oldest()

        return results()

    def watch(self, advance: Callable[[int], None]) -> Callable[[int], None] | None:
        """Give long local tasks a way to report progress, which also ends them with the run."""

        def report(amount: int) -> None:
            stop_if_asked()
            if self.stopping.is_set():
                raise CancelledError
            advance(amount)

        return report if self.local else None


def start_workers(scheduler: str | None, scratch: Path) -> AbstractContextManager[Workers]:
    """Give the workers of Dask's `scheduler`, or else threads."""
    if scheduler is None:
        return _threads()
    from commute.stream.dask import connect

    return connect(scheduler, scratch)


@contextmanager
def _threads() -> Iterator[Workers]:
    # Once glibc has freed a block this large, it reuses smaller ones and stops asking the kernel
    # for fresh pages for every batch. That saves 30% of the page faults and 4% of the pass.
    bytes(_REUSED_BYTES)
    threads = min(pl.thread_pool_size() + 1, _MOST_THREADS)  # one is mostly waiting for the GIL
    workers = Workers(ThreadPoolExecutor(threads), threads, local=True)
    # A worker takes the GIL hundreds of times for a batch. At the usual 5 ms, it would stand still
    # for as long as the main thread imports libraries or reads the zones.
    usual_s = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_S)
    try:
        yield workers
    finally:
        sys.setswitchinterval(usual_s)
        workers.stopping.set()
        workers.executor.shutdown(cancel_futures=True)
