"""The private folder that holds the spill, and that never outlives a run."""

import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from commute.errors import InputError

_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def terminable() -> Iterator[None]:
    """Let a request to terminate unwind the stack, as Ctrl-C does, so that clean-up runs."""

    def leave(number: int, _frame: object) -> None:
        raise SystemExit(128 + number)

    on_main_thread = threading.current_thread() is threading.main_thread()
    taken = [s for s in _ENDING_SIGNALS if on_main_thread and signal.getsignal(s) is signal.SIG_DFL]
    for number in taken:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def scratch_folder(parent: Path | None, needed_bytes: int) -> Iterator[Path]:
    """Make a folder that its owner alone can read, after checking that the spill will fit."""
    parent = (parent or Path(tempfile.gettempdir())).expanduser().resolve()
    with terminable():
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
