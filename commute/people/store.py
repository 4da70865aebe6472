"""Store all that a pass found, and load it again. `docs/keep.md` describes the format.

Each field of `Observed` that is a table becomes a Parquet file, and the others go to `kept.json`.
Every later version must load format 1, so a new field needs a default, and a doubt that was ever
stored needs its wording.
"""

import hashlib
import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import pandas as pd

from commute.errors import Doubt, Gravity, InputError
from commute.outputs.folder import Output, write_file
from commute.people.observed import Observed
from commute.support.private import restrict

FORMAT = 1
INDEX = "kept.json"

# What the people were found from, and how. `commute.people.keeping` makes and judges it.
Origin = dict[str, Any]


def check_store(folder: Path) -> None:
    """Refuse, before the long work, a folder that the people could not be stored in."""
    output = Output(folder, "keep")
    with output.explained():
        names = [path.name for path in folder.glob("[!.]*")]
    if names and INDEX not in names:
        raise InputError(
            f"{folder}: keep needs a folder of its own, and this one holds other files. "
            "Name a new or empty folder."
        )
    ours = [INDEX, *(f"{field.name}.parquet" for field in fields(Observed))]
    output.check(ours, private=True)


def store(folder: Path, observed: Observed, origin: Origin) -> None:
    """Replace what the folder holds, or else leave it as it was."""
    index: dict[str, Any] = {"format": FORMAT, "origin": origin, "tables": {}, "values": {}}
    with Output(folder, "keep").replacing() as draft:
        restrict(folder)
        for field in fields(observed):
            value = getattr(observed, field.name)
            if field.name == "doubts":
                index["doubts"] = [asdict(doubt) for doubt in value]
            elif isinstance(value, pd.DataFrame | pd.Series):
                content = pd.DataFrame(value).to_parquet()
                write_file(draft / f"{field.name}.parquet", content, private=True)
                index["tables"][field.name] = {
                    "sha256": hashlib.sha256(content).hexdigest(),
                    "series": isinstance(value, pd.Series),
                }
            else:
                index["values"][field.name] = value
        text = json.dumps(index, indent=1, default=lambda value: value.item())
        write_file(draft / INDEX, text.encode(), private=True)


@contextmanager
def opened(folder: Path) -> Iterator["Stored | None"]:
    """Give what a folder holds, if anything, and keep other runs from replacing it meanwhile."""
    output = Output(folder, "keep")
    with output.explained(), output.locked() if os.access(output.state, os.W_OK) else nullcontext():
        with _intact(folder):
            stored = Stored(folder) if (folder / INDEX).exists() else None
        yield stored


class Stored:
    """The content of a folder of kept people."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._index = folder, json.loads((folder / INDEX).read_bytes())
        if self._index["format"] > FORMAT:
            raise InputError(
                f"{folder}: a later version of commute kept these people. Install that version, "
                "or choose another folder with keep."
            )
        self.origin: Origin = dict(self._index["origin"])

    def load(self) -> Observed:
        index, known = self._index, [field.name for field in fields(Observed)]
        with _intact(self._folder):
            values = {name: index["values"][name] for name in known if name in index["values"]}
            tables = {name: self._table(name) for name in known if name in index["tables"]}
            doubts = [Doubt(d["key"], Gravity(d["gravity"]), d["values"]) for d in index["doubts"]]
            return Observed(**values, **tables, doubts=doubts)

    def _table(self, name: str) -> Any:
        about, content = (
            self._index["tables"][name],
            (self._folder / f"{name}.parquet").read_bytes(),
        )
        if hashlib.sha256(content).hexdigest() != about["sha256"]:
            raise ValueError(name)
        table = pd.read_parquet(io.BytesIO(content))
        return table.iloc[:, 0] if about["series"] else table


@contextmanager
def _intact(folder: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except PermissionError:
        raise InputError(
            f"{folder}: only the user who kept these people can read them. Run as that user, or "
            "choose another folder with keep."
        ) from None
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{folder}: a file of the kept people is missing, or has been changed. Restore the "
            "folder from a copy, or delete it and run with the records again."
        ) from None
