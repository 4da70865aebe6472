"""Replace one run's files by another's, and touch nothing else in the output folder.

The folder may be the user's own, so it cannot be swapped whole. Inside it, `.commute/` holds a
digest of each file that we wrote. New files are staged there. Then every old file moves out,
before any new one moves in, so the folder never holds files of two runs. A journal lets a swap
that was cut short be undone. Each command has its own record, so they can share a folder.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from commute.errors import InputError
from commute.outputs.names import (
    CENTRES,
    DISTRICTS,
    FLOWS,
    LAYERS,
    PAGES,
    PEOPLE,
    REPORT,
    STATE,
    SUMMARY,
)
from commute.support.private import check_writable, create
from commute.support.stopping import stop_if_asked, uninterrupted

LOCK_WAIT_S = 60
_SETTING = {"run": " with output (or --output)", "keep": " with keep", "simulate": ""}


class FolderInUseError(InputError):
    """Something that is not ours to replace is in the way. Another folder would do."""


def check_folder(
    folder: Path, *, people: bool = False, inputs: Iterable[Path] = (), further: Iterable[str] = ()
) -> None:
    """Refuse, before the long work, a folder that a study could not be written to.

    `further` names the files that only some studies have.
    """
    names = [*PAGES, DISTRICTS, FLOWS, CENTRES, LAYERS, SUMMARY, *[PEOPLE] * people, *further]
    Output(folder, "run", inputs).check(names, private=people)


def check_private_apart(keep: Path, output: Path) -> None:
    """Refuse to keep people inside this output folder or an earlier one, which get handed on."""
    for folder in (keep.resolve(), *keep.resolve().parents):
        if folder == output.resolve() or os.path.lexists(Output(folder, "run").manifest):
            raise InputError(
                f"{keep}: keep holds personal data, so it may not lie inside the output folder "
                f"{folder}. Choose another folder with keep, or with output (or --output)."
            )


def replace_outputs(
    folder: Path, files: dict[str, bytes], inputs: Iterable[Path] = (), command: str = "run"
) -> list[Path]:
    """Put `files` in the folder and remove the command's earlier ones, or else change nothing.

    An export of the earlier results goes too, since it may show what the new ones hide.
    """
    output = Output(folder, command, inputs)
    with output.replacing() as draft:
        for name, content in files.items():
            write_file(draft / name, content, private=name == PEOPLE)
        if REPORT in files and Output(folder, "export").manifest.exists():
            output.refuse_foreign(files, output.ours())
            replace_outputs(folder, {}, inputs, "export")
    return [folder / name for name in files]


class Output:
    """A folder, and our record of what one command wrote there. `inputs` are left alone."""

    def __init__(self, folder: Path, command: str, inputs: Iterable[Path] = ()) -> None:
        self.folder = Path(folder)
        self.state = self.folder / STATE / ("" if command == "run" else command)
        self.remedy = "choose another folder" + _SETTING.get(command, " with --output")
        self.inputs = [path for path in map(Path, inputs) if path.exists()]
        self.new, self.old = self.state / "new", self.state / "old"
        self.manifest, self.journal = self.state / "written.json", self.state / "journal.json"

    def check(self, names: Iterable[str], *, private: bool = False) -> None:
        """Refuse the folder if these files could not be written to it."""
        with self.explained():
            check_writable(self.folder, private=private)
            if self.state.exists():
                with self.locked():
                    self.refuse_foreign(names, self.ours())
            else:
                self.refuse_foreign(names, {})

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """Give an empty folder. What the block writes there then replaces our earlier files."""
        with self.explained():
            self.state.mkdir(parents=True, exist_ok=True)
            with self.locked():
                try:
                    self.new.mkdir()
                    yield self.new
                    stop_if_asked()
                    with uninterrupted():
                        self.swap()
                finally:
                    try:
                        self.settle()
                    finally:  # again, should a caller's Ctrl-C have cut it short
                        self.settle()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Shut other runs out, and undo what a killed one left."""
        with filelock.FileLock(self.state / "lock", timeout=LOCK_WAIT_S):
            self.settle()
            yield

    def ours(self) -> dict[str, str]:
        """Give the digests of the files that are still as we wrote them."""
        written = _read_digests(self.manifest)
        return {name: sha for name, sha in written.items() if digest_of(self.folder / name) == sha}

    def is_input(self, name: str) -> bool:
        return any(map((self.folder / name).samefile, self.inputs))

    def refuse_foreign(self, names: Iterable[str], ours: dict[str, str]) -> None:
        known = set(map(Path, ours))  # which ignore case on Windows
        for name in map(Path, names):
            path, above = self.folder / name, (self.folder / each for each in name.parents)
            if blocker := next((p for p in above if os.path.lexists(p) and not p.is_dir()), None):
                path, problem = blocker, "is not a folder"
            elif name not in known and os.path.lexists(path):
                problem = "was not written by commute, or has been changed since"
            elif name in known and self.is_input(str(name)):
                problem = "is an input of this study"
            else:
                continue
            raise FolderInUseError(
                f"{path} {problem}, so it will not be replaced. Move or rename it, or "
                f"{self.remedy}."
            )

    def swap(self) -> None:
        """A summary leaves first and arrives last, so a folder that has one is complete."""
        staged = (path for path in self.new.rglob("*") if path.is_file())
        digests = {path.relative_to(self.new).as_posix(): digest_of(path) for path in staged}
        ours = self.ours()
        self.refuse_foreign(digests, ours)
        kept = {name: sha for name, sha in ours.items() if self.is_input(name)}
        draft = self.new / self.journal.name
        write_file(draft, json.dumps(kept | digests, indent=0, sort_keys=True).encode())
        draft.replace(self.journal)
        for name in _summary_last(ours.keys() - kept)[::-1]:
            _move(self.folder / name, self.old / name)
        for name in _summary_last(digests):
            _move(self.new / name, self.folder / name)

    @uninterrupted()
    def settle(self) -> None:
        """Record a swap that finished, undo one that did not, and clear the staged files."""
        if self.journal.exists():
            names = _read_digests(self.journal)
            folders = {
                p for n in names | _read_digests(self.manifest) for p in Path(n).parents[:-1]
            }
            if any((self.new / name).exists() for name in names):
                self.undo()
                self.journal.unlink()
            else:
                self.journal.replace(self.manifest)
            for folder in sorted(folders, reverse=True):
                with suppress(OSError):  # it is not empty
                    (self.folder / folder).rmdir()
        for staged in (self.new, self.old):
            with suppress(FileNotFoundError):
                shutil.rmtree(staged)

    def undo(self) -> None:
        """Take the new files out and put the old ones back. It may be cut short and begun again."""
        written = _read_digests(self.manifest)
        for name, sha in _read_digests(self.journal).items():
            is_old = written.get(name) == sha and not (self.old / name).exists()
            if not is_old and digest_of(self.folder / name) == sha:
                (self.folder / name).unlink()
        for name in _summary_last(written):
            if (self.old / name).exists() and not os.path.lexists(self.folder / name):
                _move(self.old / name, self.folder / name)

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except filelock.Timeout:
            raise FolderInUseError(
                f"Another run has been writing to {self.folder} for over {LOCK_WAIT_S} s. Wait "
                f"for it, or {self.remedy}."
            ) from None
        except OSError as error:
            # Windows refuses to move a file that Excel or a GIS has open.
            kind = FolderInUseError if isinstance(error, PermissionError) else InputError
            raise kind(
                f"Cannot write to {self.folder}: {error.strerror or error}. Earlier results there "
                "are unchanged. Free some space, close any program that has its files open, or "
                f"{self.remedy}."
            ) from None


def _summary_last(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (name == SUMMARY, name))


def _read_digests(path: Path) -> dict[str, str]:
    """Read our record. If it is lost or spoilt, no file is known to be ours."""
    try:
        digests = dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}
    return {n: digests[n] for n in digests if not Path(n).anchor and ".." not in Path(n).parts}


def digest_of(path: Path) -> str | None:
    """Give a plain file's SHA-256, and None for anything else."""
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_file(path: Path, content: bytes, *, private: bool = False) -> None:
    """Write a new file through to the disk."""
    with create(path, private=private) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)
