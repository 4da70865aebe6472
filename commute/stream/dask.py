"""Connect to a Dask scheduler, and check that its workers can take part."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

import commute
from commute.errors import InputError
from commute.stream.workers import Workers

Result = TypeVar("Result")

_PATIENCE_S = 10


@contextmanager
def connect(address: str, scratch: Path) -> Iterator[Workers]:
    """Give the workers of the scheduler at `address`."""
    try:
        import distributed
    except ImportError:
        raise InputError(
            '--scheduler needs Dask. Install the cluster extra: pip install ".[cluster]"'
        ) from None
    try:
        client = distributed.Client(address, timeout=_PATIENCE_S, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise InputError(
            f"The scheduler at {address} does not answer. "
            "Start it with `dask scheduler`, and give the address that it prints."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=3 * _PATIENCE_S)
        except TimeoutError:
            raise InputError(
                f"The scheduler at {address} has no workers. Start some: dask worker {address}"
            ) from None
        executor = _CheckedExecutor(client.get_executor(pure=False), scratch)
        try:
            threads = max(sum(client.nthreads().values()), 1)
            yield Workers(executor, threads, local=False, check=_watch(client, address))
        except (KeyboardInterrupt, InputError):
            _close_quietly(client)
            raise
        except (distributed.KilledWorker, CancelledError, ConnectionError) as error:
            raise InputError(
                f"Dask at {address} lost its scheduler, or several workers in a row "
                f"({type(error).__name__}). Check its logs and its memory, then run again."
            ) from None


def _watch(client: Any, address: str) -> Callable[[], None]:
    """Give a check that workers are left, since Dask itself would wait for new ones for ever."""
    alone_since: float | None = None

    def check() -> None:
        nonlocal alone_since
        alone_since = None if client.nthreads() else alone_since or time.monotonic()
        if alone_since and time.monotonic() - alone_since > 3 * _PATIENCE_S:
            raise InputError(
                f"The scheduler at {address} has no workers left. Check their logs and their "
                f"memory, start them again (dask worker {address}), and run again."
            )

    return check


def _close_quietly(client: Any) -> None:
    """Leave tasks unfinished, without a traceback for each result that was on its way."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        client.close()
    finally:
        logging.disable(before)


class _CheckedExecutor(Executor):
    """Checks the worker before every task, since workers may join at any time."""

    def __init__(self, executor: Executor, scratch: Path) -> None:
        self._executor, self._scratch = executor, scratch

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return self._executor.submit(_run_checked, _versions(), self._scratch, fn, *args, **kwargs)


def _versions() -> str:
    """Polars objects travel to the workers, and another version may read them otherwise."""
    return f"commute {commute.__version__} and polars {pl.__version__}"


def _run_checked(versions: str, scratch: Path, task: Callable[..., Result], *args: Any) -> Result:
    if _versions() != versions:
        raise InputError(f"A worker has {_versions()}. Install {versions} on every worker.")
    if not scratch.is_dir():
        raise InputError(
            f"{scratch.parent}: a worker cannot see this scratch folder. Give --scratch a folder "
            "that every worker has under the same path, and run them as the same user."
        )
    return task(*args)
