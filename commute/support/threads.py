"""Run independent steps side by side. NumPy, PROJ and GEOS let go of the GIL as they work."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from commute.support.memory import return_freed_memory

Result = TypeVar("Result")

# A step holds several arrays of everybody. So more threads would raise the peak of memory, and
# for very many people steps take turns.
THREADS = 2
MOST_PEOPLE = 1_500_000


@contextmanager
def threads(people: int) -> Iterator[Executor]:
    """Give a pool for steps on so many people. An error drops the steps that have not begun."""
    return_freed_memory()
    pool = ThreadPoolExecutor(THREADS if people <= MOST_PEOPLE else 1)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        return_freed_memory()


def side_by_side(
    step: Callable[..., Result], *arguments: Iterable[Any], people: int
) -> list[Result]:
    """Do as `map`, on threads. The first error in that order is raised.

    >>> side_by_side(pow, [2, 3, 4], [5, 2, 1], people=3)
    [32, 9, 4]
    """
    with threads(people) as pool:
        return list(pool.map(step, *arguments))
