"""Run a study through the Python API: `python -m benchmarks.api CONFIG FOLDER`.

The last line printed is JSON: the `whole` time from the first import of `commute`, and the time
`after_anchors`. Records in a file `pandas.arrow` or `polars.arrow` are first loaded, off the
clock, and given as that kind of DataFrame.
"""

import importlib
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

FIRST_STAGE_AFTER_ANCHORS = "Measuring districts"


def main(config_path: Path, folder: Path) -> None:
    config: Any = yaml.safe_load(config_path.read_bytes())
    records = Path(config.get("records", {}).get("path", ""))
    if records.suffix == ".arrow":
        library = importlib.import_module(records.stem)
        read = library.read_ipc if records.stem == "polars" else library.read_feather
        config["records"]["path"] = read(records)
    else:
        config = config_path
    began = {}

    def note(stage: str, _total: int | None) -> Callable[[int], None]:
        began[stage] = time.perf_counter()
        return lambda _amount: None

    start = time.perf_counter()
    import commute

    commute.analyse(config, scratch=folder / "scratch", progress=note).write(folder / "output")
    end = time.perf_counter()
    print(
        json.dumps({"whole": end - start, "after_anchors": end - began[FIRST_STAGE_AFTER_ANCHORS]})
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
