"""POT's exact transport solver, loaded without the rest of POT.

A city's problem takes the compiled solver 0.03 s. The public ways cost far more: `import ot` takes
0.35 s with every backend switched off, and 0.8 s where scikit-learn is installed, and SciPy's
`linprog` 0.8 s even on a growing set of short edges. The solver is not POT's public interface,
so `pyproject.toml` pins POT's version, and a test compares the two.
"""

import sys
from functools import cache
from importlib import import_module, util
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from commute.support.arrays import Floats, Ints

_PACKAGE = "_commute_pot"
_OPTIMAL = 1
_MOST_PIVOTS = 10**9


def least_cost(supply: Ints, demand: Ints, cost: Floats) -> float:
    """Give the least sum of flow * cost that moves all the supply to an equal demand.

    >>> least_cost(np.array([2, 1]), np.array([1, 2]), np.array([[0.0, 5.0], [5.0, 0.0]]))
    5.0
    """
    amounts = (np.ascontiguousarray(values, np.float64) for values in (supply, demand, cost))
    _, total, _, _, outcome = _solver().emd_c(*amounts, _MOST_PIVOTS, 1)
    if outcome != _OPTIMAL:
        raise RuntimeError(f"POT found no optimal plan (result code {outcome})")
    return float(total)


@cache
def _solver() -> ModuleType:
    """Import `ot.lp.emd_wrap` under bare packages, which hold only the one name it asks for."""

    def dist(*args: Any, **kwargs: Any) -> Any:
        return import_module("ot.utils").dist(*args, **kwargs)

    pot = util.find_spec("ot")
    if pot is None or pot.origin is None:
        raise ModuleNotFoundError("POT is not installed", name="ot")
    contents: dict[str, dict[str, Any]] = {
        _PACKAGE: {"__path__": []},
        f"{_PACKAGE}.utils": {"dist": dist},
        f"{_PACKAGE}.lp": {"__path__": [str(Path(pot.origin).with_name("lp"))]},
    }
    for name, content in contents.items():
        vars(sys.modules.setdefault(name, ModuleType(name))).update(content)
    solver = import_module(f"{_PACKAGE}.lp.emd_wrap")
    if "ot" not in sys.modules:  # it also lists itself there, where POT should load it afresh
        sys.modules.pop("ot.lp.emd_wrap", None)
    return solver
