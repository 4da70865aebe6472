"""The private folder that holds the spill.

A run locks `NAME.lock` before it makes the folder `NAME` beside it, and the system lets go of that
lock however the run ends. So a folder whose lock is free is that of a dead run. Some shared disks
keep locks to one machine, so the name also tells the machine. A note in the system's temporary
folder leads later runs to a folder that lies elsewhere.
"""

import os
import platform
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

from commute.errors import InputError
from commute.support.private import create, new_name

_PREFIX = f"commute-spill-{zlib.crc32(platform.node().encode()):08x}-"


@contextmanager
def scratch_folder(parent: Path | None, needed_bytes: int) -> Iterator[Path]:
    """Make a folder that its owner alone can read, after checking that the spill will fit."""
    parent = _resolved(parent)
    folder = parent / (_PREFIX + new_name())
    with ExitStack() as stack:
        try:
            parent.mkdir(parents=True, exist_ok=True)
            _check_space(parent, needed_bytes)
            stack.enter_context(_owning(folder))
            folder.mkdir(0o700)
        except OSError as error:
            raise unusable(parent, error) from None
        with suppress(OSError), create(_note_of(folder), private=True) as note:
            note.write(bytes(parent))
        yield folder


def remove_dead_spills(parent: Path | None) -> None:
    """Remove what this user's killed runs left, in `parent` and wherever a note leads."""
    folders = {path for path in _ours(_resolved(parent)) if path.is_dir()}
    for note in _ours(_resolved(None), ".note"):
        with suppress(OSError):
            place = Path(os.fsdecode(note.read_bytes()))
            if place.is_absolute() and place.is_dir():  # or else it is being written, or gone
                folders.add(place / note.stem)
    for folder in folders:
        with suppress(filelock.Timeout, OSError), _owning(folder):
            pass


@contextmanager
def _owning(folder: Path) -> Iterator[None]:
    """Hold a folder's lock, and at the end remove the folder, its note and the lock."""
    path = folder.with_suffix(".lock")
    lock = filelock.FileLock(path, timeout=0, mode=0o600)
    lock.acquire()
    try:
        yield
    finally:
        try:
            shutil.rmtree(folder, ignore_errors=True)
        finally:  # again, should a second Ctrl-C or a late worker have got in between
            shutil.rmtree(folder, ignore_errors=True)
            lock.release()
            for trace in (path, _note_of(folder)):
                with suppress(OSError):
                    trace.unlink()


def _resolved(parent: Path | None) -> Path:
    return (parent or Path(tempfile.gettempdir())).expanduser().resolve()


def _note_of(folder: Path) -> Path:
    return _resolved(None) / f"{folder.name}.note"


def _ours(parent: Path, suffix: str = "") -> Iterator[Path]:
    for path in parent.glob(f"{_PREFIX}*{suffix}"):
        with suppress(OSError):
            if sys.platform == "win32" or path.lstat().st_uid == os.getuid():
                yield path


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
