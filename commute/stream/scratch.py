"""The private folder that holds the spill, and that never outlives a run."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from commute.errors import InputError


@contextmanager
def scratch_folder(parent: Path | None, needed_bytes: int) -> Iterator[Path]:
    """Make a folder that its owner alone can read, after checking that the spill will fit."""
    parent = (parent or Path(tempfile.gettempdir())).expanduser().resolve()
    try:
        parent.mkdir(parents=True, exist_ok=True)
        _check_space(parent, needed_bytes)
        folder = Path(tempfile.mkdtemp(prefix="commute-", dir=parent))
    except OSError as error:
        raise unusable(parent, error) from None
    try:
        yield folder
    finally:
        try:
            shutil.rmtree(folder, ignore_errors=True)
        finally:  # again, should a second Ctrl-C or a late worker have got in between
            shutil.rmtree(folder, ignore_errors=True)


def unusable(parent: Path, error: OSError) -> InputError:
    """Explain a failure to write the spill."""
    return InputError(
        f"{parent}: cannot write scratch files here ({error.strerror}). "
        "Choose another folder with --scratch."
    )


def _check_space(parent: Path, needed_bytes: int) -> None:
    free_bytes = shutil.disk_usage(parent).free
    if free_bytes < needed_bytes:
        raise InputError(
            f"{parent}: these records may need {needed_bytes / 1e6:,.0f} MB of scratch space, and "
            f"{free_bytes / 1e6:,.0f} MB is free. Choose a larger disk with --scratch."
        )
