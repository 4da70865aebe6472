"""Turn a private table into the columns that are declared for it, and nothing else."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from commute.columns import COLUMNS, Column, Kind
from commute.indicators.derived import Estimate, Limits, derive
from commute.indicators.figures import Table


class UndeclaredError(RuntimeError):
    """The code measured something that `commute.columns` does not declare."""


def refuse_undeclared(names: Iterable[str], declared: Iterable[str]) -> None:
    """Stop before anything is published that the privacy step does not know how to treat."""
    if unknown := sorted(set(names) - set(declared)):
        raise UndeclaredError(f"Not declared in commute/columns.py, so not published: {unknown}")


def release(table: Table, limits: Limits) -> pd.DataFrame:
    """Give the declared columns of a table, in their order."""
    refuse_undeclared(table.labels, (c.name for c in COLUMNS.values() if c.kind == Kind.LABEL))
    refuse_undeclared(table.figures, (c.name for c in COLUMNS.values() if c.kind != Kind.LABEL))
    known = {name: Estimate(label) for name, label in table.labels.items()}
    known |= {name: Estimate(f.value, f.count, f.spread) for name, f in table.figures.items()}
    for column in table.columns:
        if made := derive(column, known, limits):
            known[column.name] = made
    return pd.DataFrame(
        {c.name: _typed(c, known[c.name]) for c in table.columns if c.name in known}
    )


def _typed(column: Column, estimate: Estimate) -> object:
    whole = column.unit == "people" and column.kind != Kind.EXPANDED
    return np.asarray(estimate.value, np.int64) if whole else estimate.value
