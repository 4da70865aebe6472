"""Heavy work, for `harness.in_child`. Imports are inside, to keep the measuring process small."""

from pathlib import Path
from typing import Literal

SEED = 1
_EXTRAS = ("levels", "areas", "core", "stations", "roads", "cost")


def simulate(folder: Path, people: int, days: int, form: Literal["parquet", "csv"]) -> Path:
    """Simulate the input, and give the config of a study by districts, with a census."""
    import yaml

    from commute.simulate import files

    full = files.simulate(folder, people=people, days=days, seed=SEED, form=form)
    config = {k: v for k, v in yaml.safe_load(full.read_bytes()).items() if k not in _EXTRAS}
    (plain := folder / "plain.yaml").write_text(yaml.safe_dump(config))
    return plain


def write_form(name: str, clean: Path, folder: Path) -> tuple[Path, float]:
    """Write an input form. Give its config, and the seconds that unpacking it takes."""
    from benchmarks import writers

    return writers.write_form(name, clean, folder)


def form_names() -> list[str]:
    """List the input forms."""
    from benchmarks import writers

    return list(writers.FORMS)
