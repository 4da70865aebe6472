"""Run independent steps side by side. NumPy, PROJ and GEOS let go of the GIL as they work."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

Result = TypeVar("Result")

THREADS = 2  # a step holds several arrays of everybody, so more would raise the peak of memory


@contextmanager
def threads() -> Iterator[Executor]:
    """Give a pool of threads. After an error, the steps that have not begun are dropped."""
    pool = ThreadPoolExecutor(THREADS)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def side_by_side(step: Callable[..., Result], *arguments: Iterable[Any]) -> list[Result]:
    """Do as `map`, on threads. The first error in that order is raised.

    >>> side_by_side(pow, [2, 3, 4], [5, 2, 1])
    [32, 9, 4]
    """
    with threads() as pool:
        return list(pool.map(step, *arguments))
