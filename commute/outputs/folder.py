"""Replace one run's files by another's, and touch nothing else in the output folder.

The folder may be the user's own, so it cannot be swapped whole. Inside it, `.commute/` holds a
digest of each file that we wrote. New files are staged there. Then every old file moves out,
before any new one moves in, so the folder never holds files of two runs. A journal lets a swap
that was cut short be undone.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from commute.errors import InputError
from commute.outputs.names import CENTRES, DISTRICTS, FLOWS, LAYERS, PAGES, PEOPLE, STATE, SUMMARY
from commute.support.stopping import stop_if_asked, uninterrupted

LOCK_WAIT_S = 60


class FolderInUseError(InputError):
    """Something that is not ours to replace is in the way. Another folder would do."""


def check_folder(folder: Path, *, people: bool = False, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before the long work, a folder that the results could not be written to."""
    output = _Output(Path(folder), inputs)
    with _explained(output.folder):
        nearest = next(p for p in (output.folder, *output.folder.parents) if os.path.lexists(p))
        tempfile.TemporaryFile(dir=nearest).close()
        if output.state.exists():
            with output.locked():
                output.refuse_foreign(_names(people), output.ours())
        elif nearest == output.folder:
            output.refuse_foreign(_names(people), {})


def _names(people: bool) -> list[str]:
    return [*PAGES, DISTRICTS, FLOWS, CENTRES, LAYERS, SUMMARY, *[PEOPLE] * people]


def replace_outputs(
    folder: Path, files: dict[str, bytes], inputs: Iterable[Path] = ()
) -> list[Path]:
    """Put `files` in the folder and remove our earlier ones, or else leave it as it was.

    `files` holds a summary, whose arrival completes the swap.
    """
    output = _Output(folder, inputs)
    with _explained(folder):
        output.state.mkdir(parents=True, exist_ok=True)
        with output.locked(), uninterrupted():
            try:
                output.stage(files)
                stop_if_asked()
                output.swap(files)
            finally:
                try:
                    output.settle()
                finally:  # again, should a caller's Ctrl-C have cut it short
                    output.settle()
    return [folder / name for name in files]


class _Output:
    """An output folder, and our records of it."""

    def __init__(self, folder: Path, inputs: Iterable[Path]) -> None:
        self.folder, self.state = folder, folder / STATE
        self.inputs = [path for path in map(Path, inputs) if path.exists()]
        self.new, self.old = self.state / "new", self.state / "old"
        self.manifest, self.journal = self.state / "written.json", self.state / "journal.json"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Shut other runs out, and undo what a killed one left."""
        with filelock.FileLock(self.state / "lock", timeout=LOCK_WAIT_S):
            self.settle()
            yield

    def ours(self) -> dict[str, str]:
        """Give the digests of the files that are still as we wrote them."""
        written = _read_digests(self.manifest)
        return {name: sha for name, sha in written.items() if _digest(self.folder / name) == sha}

    def is_input(self, name: str) -> bool:
        return any(map((self.folder / name).samefile, self.inputs))

    def refuse_foreign(self, names: Iterable[str], ours: dict[str, str]) -> None:
        for name in names:
            path = self.folder / name
            if os.path.lexists(path.parent) and not path.parent.is_dir():
                path, problem = path.parent, "is not a folder"
            elif name not in ours and os.path.lexists(path):
                problem = "was not written by commute, or has been changed since"
            elif name in ours and self.is_input(name):
                problem = "is an input of this study"
            else:
                continue
            raise FolderInUseError(
                f"{path} {problem}, so it will not be replaced. Move or rename it, or choose "
                "another folder with output (or --output)."
            )

    def stage(self, files: dict[str, bytes]) -> None:
        for name, content in files.items():
            _write(self.new / name, content, mode=0o600 if name == PEOPLE else 0o666)

    def swap(self, files: dict[str, bytes]) -> None:
        """The summary leaves first and arrives last, so a folder that has one is complete."""
        ours = self.ours()
        self.refuse_foreign(files, ours)
        kept = {name: sha for name, sha in ours.items() if self.is_input(name)}
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        draft = self.new / self.journal.name
        _write(draft, json.dumps(kept | digests, indent=0).encode())
        draft.replace(self.journal)
        for name in _summary_last(ours.keys() - kept)[::-1]:
            _move(self.folder / name, self.old / name)
        for name in _summary_last(files):
            _move(self.new / name, self.folder / name)

    def settle(self) -> None:
        """Record a swap that finished, undo one that did not, and clear the staged files."""
        if self.journal.exists():
            if (self.new / SUMMARY).exists():
                self.undo()
                self.journal.unlink()
            else:
                self.journal.replace(self.manifest)
        for staged in (self.new, self.old):
            with suppress(FileNotFoundError):
                shutil.rmtree(staged)

    def undo(self) -> None:
        """Take the new files out and put the old ones back. It may be cut short and begun again."""
        written = _read_digests(self.manifest)
        for name, sha in _read_digests(self.journal).items():
            is_old = written.get(name) == sha and not (self.old / name).exists()
            if not is_old and _digest(self.folder / name) == sha:
                (self.folder / name).unlink()
        for name in _summary_last(written):
            if (self.old / name).exists() and not os.path.lexists(self.folder / name):
                _move(self.old / name, self.folder / name)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except filelock.Timeout:
        raise FolderInUseError(
            f"Another run has been writing to {folder} for over {LOCK_WAIT_S} s. Wait for it, or "
            "choose another folder with output (or --output)."
        ) from None
    except OSError as error:
        # Windows refuses to move a file that Excel or a GIS has open.
        kind = FolderInUseError if isinstance(error, PermissionError) else InputError
        raise kind(
            f"Cannot write to {folder}: {error.strerror or error}. Earlier results there are "
            "unchanged. Free some space, close any program that has its files open, or choose "
            "another folder with output (or --output)."
        ) from None


def _summary_last(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (name == SUMMARY, name))


def _read_digests(path: Path) -> dict[str, str]:
    """Read our record. If it is lost or spoilt, no file is known to be ours."""
    try:
        digests = dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}
    return {n: sha for n, sha in digests.items() if not Path(n).anchor and ".." not in n}


def _digest(path: Path) -> str | None:
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write(path: Path, content: bytes, mode: int = 0o666) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)
