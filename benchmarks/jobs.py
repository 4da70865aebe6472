"""Heavy work, for `harness.in_child`. Imports are inside, to keep the measuring process small."""

from pathlib import Path
from typing import Literal

SEED = 1


def simulate(folder: Path, people: int, days: int, form: Literal["parquet", "csv"]) -> Path:
    """Simulate the input, and give its config."""
    from commute.simulate import files

    return files.simulate(folder, people=people, days=days, seed=SEED, form=form)


def time_rules(people: int, days: int, repeats: int) -> list[float]:
    """Time the anchor rules alone."""
    from benchmarks import rules

    return rules.time_rules(people, days, SEED, repeats)


def write_form(name: str, clean: Path, folder: Path) -> tuple[Path, float]:
    """Write an input form. Give its config, and the seconds that unpacking it takes."""
    from benchmarks import writers

    return writers.write_form(name, clean, folder)


def form_names() -> list[str]:
    """List the input forms."""
    from benchmarks import writers

    return list(writers.FORMS)
