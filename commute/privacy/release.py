"""Turn a private table into the columns that are declared for it, and nothing else."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from commute.columns import COLUMNS, Column, Kind
from commute.indicators.derived import Estimate, Limits, derive
from commute.indicators.figures import Table
from commute.privacy.noise import Noise
from commute.privacy.protect import protect


class UndeclaredError(RuntimeError):
    """The code measured something that `commute.columns` does not declare."""


def refuse_undeclared(names: Iterable[str], declared: Iterable[str]) -> None:
    """Stop before anything is published that the privacy step does not know how to treat."""
    if unknown := sorted(set(names) - set(declared)):
        raise UndeclaredError(f"Not declared in commute/columns.py, so not published: {unknown}")


def release(table: Table, noise: Noise, limits: Limits) -> pd.DataFrame:
    """Give the declared columns of a table, protected and in their order."""
    refuse_undeclared(table.labels, (c.name for c in COLUMNS.values() if c.kind == Kind.LABEL))
    refuse_undeclared(table.figures, (c.name for c in COLUMNS.values() if c.kind != Kind.LABEL))
    known = {name: Estimate(label) for name, label in table.labels.items()}
    known |= {name: protect(COLUMNS[name], each, noise) for name, each in table.figures.items()}
    for column in table.columns:
        if made := derive(column, known, limits):
            known[column.name] = made
    shown = [column for column in table.columns if column.name in known]
    return pd.DataFrame({c.name: _written(c, known[c.name].value, noise) for c in shown})


def _written(column: Column, value: Any, noise: Noise) -> Any:
    """Give whole people as integers, and an interval with no more digits than it deserves."""
    is_bound = column.kind in (Kind.LOW, Kind.HIGH)
    if column.unit != "people":
        digits = column.decimals + (4 if column.unit == "share" else 2)
        return value.round(digits) if is_bound and noise.is_on else value
    people = np.round(np.asarray(value, np.float64), 0 if is_bound else 6)
    return people if (people % 1 > 0).any() else pd.array(people, "Int64")
