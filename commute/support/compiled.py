"""How the loops over records are compiled.

Numba's cache notices a change only in a loop's own file. So no loop calls into another file
or reads a threshold from one: Python runs them in turn and passes thresholds as arguments. Python
also allocates their arrays, which halves the time to compile.

Numba tests every signed index for a negative value. The hottest loops avoid that cost: they count
from 0 over slices of one person's rows, or make the index unsigned.
"""

from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function on first use, and keep it beside the package or in the user's cache."""
    jit = partial(numba.njit, function, nogil=True, error_model="numpy")
    try:
        loop = jit(cache=True)
    except RuntimeError:  # neither folder can be written
        loop = jit()
    return cast("Callable[P, R]", loop)
