"""Find the input files, and open them whatever they are packed in."""

import glob
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from lzma import LZMAError
from pathlib import Path, PurePath
from typing import IO, Any, Literal
from urllib.parse import unquote

from xopen import xopen

from commute.errors import InputError
from commute.outputs.names import STATE
from commute.support import limits

Kind = Literal["text", "packed", "parquet", "workbook"]

FILE_NAME = "file name"

_SUFFIXES = re.compile(r"(?i)(\.(csv|tsv|txt|dat|log|parquet|xlsx?|gz|zst|bz2|xz|zip))+$")
_CODECS = {b"\x1f\x8b": "gz", b"\x28\xb5\x2f\xfd": "zst", b"\xfd7zXZ": "xz"}
_CODECS |= {b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)}
_UNREAD = (
    b"Rar!",
    b"7z\xbc\xaf",
    b"ORC\x0a",
    b"%PDF",
    b"SQLite format",
    b"ARROW1",
    b'{"',
    b"[{",
    b"<?xml",
)
_NOT_TABLES = re.compile(
    r"^(readme|licen[cs]e)\b|^(thumbs\.db|desktop\.ini)$|\.(md|pdf|docx?|html|png|jpg|ya?ml|json"
    r"|geojson|gpkg|shp|shx|dbf|prj|cpg|crc|md5|sha\d*|ok|done|py|sh|sql)$",
    re.IGNORECASE,
)
_READ_ERRORS = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
    LZMAError,
)
_FREE_BYTES = 64 << 20  # any archive may expand this far


@dataclass(frozen=True)
class File:
    """A file, or one member of a zip. `size` is its stored bytes; packed means compressed text."""

    path: Path
    size: int
    kind: Kind
    member: str | None = None

    def __str__(self) -> str:
        return f"{self.path} ({self.member})" if self.member else str(self.path)

    def partition(self) -> dict[str, str]:
        """Give the columns that a partitioned table keeps in folder names, as ``date=20180301``."""
        folders = (*self.path.parts, *(self.member.split("/") if self.member else ()))[:-1]
        pairs = (name.split("=", 1) for name in folders if "=" in name)
        return {key: unquote(value) for key, value in pairs}

    def labels(self) -> dict[str, str]:
        """Give what the path may say of the rows: the partition, and the file's name."""
        name = PurePath(self.member or self.path).name
        return self.partition() | {FILE_NAME: _SUFFIXES.sub("", name)}


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Report a failure to read a file. A library's own words may quote its rows, so they go."""
    try:
        yield
    except InputError:
        raise
    except _READ_ERRORS as error:
        if isinstance(error, OSError) and error.errno:
            cause = os.strerror(error.errno).lower()
            raise InputError(f"{name}: cannot be read ({cause}). Check the path.") from None
        raise damaged(name) from None


def damaged(name: object) -> InputError:
    """Describe a file that breaks its own format."""
    return InputError(f"{name}: the file is cut off or corrupt. Copy or export it again.")


def find_files(paths: Iterable[Path], *, but: Path | None = None) -> list[File]:
    """List the files that paths, folders and globs name, each once and in order of name."""
    found: dict[Path, Path] = {}
    for path in paths:
        with reading(path):
            matches = [path] if path.is_file() else _matches(path)
        if not matches:
            raise InputError(f"{path}: no such file, or no table in it. Check records.path.")
        for match in matches:
            found.setdefault(match.resolve(), match)
    if left_out := but and but.resolve():
        found = {real: path for real, path in found.items() if not real.is_relative_to(left_out)}
    # Absolute, since a worker of a cluster has a current folder of its own.
    return [file for path in sorted(found.values()) for file in identify(path.absolute())]


def _matches(path: Path) -> list[Path]:
    # Only the part that does not exist is a pattern: `files [1]/*.csv` is an ordinary folder.
    root = next((folder for folder in (path, *path.parents) if folder.exists()), None)
    if root is None:  # a drive that is not there
        return []
    pattern = re.sub(r"\[(.)\]", r"[[]\1]", str(path.relative_to(root)))
    names = [
        name
        for deep in (pattern, f"{pattern}/**")
        for name in glob.glob(deep, root_dir=root, recursive=True)  # noqa: PTH207 (follows links)
    ]
    outputs = cache(lambda folder: (root / folder / STATE).is_dir())
    return [
        root / name
        for name in names
        if _is_table(name)
        and not any(map(outputs, PurePath(name).parents[:-1]))  # an earlier run's own tables
        and not (root / name).is_dir()
    ]


def _is_table(name: str) -> bool:
    parts = PurePath(name).parts
    hidden = any(part.startswith((".", "_", "~$")) and part != ".." for part in parts)
    return not hidden and not any(map(_NOT_TABLES.search, parts[-1:]))


def identify(path: Path) -> list[File]:
    """Tell what a file is from its first bytes. A zip gives its members."""
    with reading(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: expected a file, found a folder or a device.")
        size = path.stat().st_size
        with path.open("rb") as stream:
            magic = stream.read(16)
        if magic.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return _members(path, size)
    if magic.startswith(b"PAR1"):
        return [File(path, size, "parquet")]
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        return [File(path, size, "workbook")]
    if not size and path.suffix.lower() in (".gz", ".zst", ".zip", ".bz2", ".xz", ".parquet"):
        raise damaged(path)
    return [File(path, size, "packed" if _codec(magic) else "text")]


def _members(path: Path, size: int) -> list[File]:
    with zipfile.ZipFile(path) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    _check_expansion(path, sum(entry.file_size for entry in entries), size)
    if any(entry.filename in ("[Content_Types].xml", "content.xml") for entry in entries):
        return [File(path, size, "workbook")]
    if any(entry.flag_bits & 1 or entry.compress_type not in (0, 8, 12, 14) for entry in entries):
        raise InputError(f"{path}: the zip has a password or a rare compression. Unpack it first.")
    return [
        File(path, entry.compress_size, "packed", entry.filename)
        for entry in sorted(entries, key=lambda entry: entry.filename)
        if _is_table(entry.filename)
    ]


def _codec(magic: bytes) -> str | None:
    return next((codec for start, codec in _CODECS.items() if magic.startswith(start)), None)


def _check_expansion(name: object, expanded: int, stored: int) -> None:
    if expanded > max(_FREE_BYTES, stored * limits.ARCHIVE_EXPANSION):
        raise InputError(
            f"{name}: expands to over {limits.ARCHIVE_EXPANSION} times its size, which is the "
            "limit. If it really holds records, unpack it first."
        )


def check_plain(file: File, start: bytes) -> None:
    """Refuse content that is another container, which would otherwise be read as garbage."""
    nested = start.startswith((b"PK\x03\x04", b"PAR1")) or _codec(start)
    if nested or start.startswith(_UNREAD) or start[257:262] == b"ustar":
        raise InputError(
            f"{file}: this is an archive or a format that is not read. Unpack or export it to "
            "CSV, Parquet or xlsx. Text may be packed as gz, zst, bz2, xz or zip."
        )


class Unpacked(io.RawIOBase):
    """A file's content, which stops at the limit on expansion."""

    def __init__(self, file: File, content: Any, stored: IO[bytes]) -> None:
        self._file, self._content, self._stored, self._expanded = file, content, stored, 0
        self._stored_per_byte = file.size / max(1, _entry(file).file_size) if file.member else 1

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count: int = self._content.readinto(buffer)
        except OSError:
            raise
        except Exception:  # each codec has an error class of its own
            raise damaged(self._file) from None
        self._expanded += count
        _check_expansion(self._file, self._expanded, self.consumed())
        return count

    def consumed(self) -> int:
        """Count the stored bytes that have been read."""
        return min(self._file.size, int(self._stored.tell() * self._stored_per_byte))


@lru_cache(maxsize=1)
def _archive(path: Path, changed_ns: int) -> zipfile.ZipFile:
    """Keep the latest zip open, since listing it again for each member takes quadratic time."""
    return zipfile.ZipFile(path)


def _entry(file: File) -> zipfile.ZipInfo:
    return _archive(file.path, file.path.stat().st_mtime_ns).getinfo(file.member or "")


def close_archives() -> None:
    """Let go of the zip that was read last."""
    _archive.cache_clear()


@contextmanager
def unpacked(file: File) -> Iterator[Unpacked]:
    """Open a file's content."""
    with reading(file), ExitStack() as stack:
        stored: Any = stack.enter_context(
            _archive(file.path, file.path.stat().st_mtime_ns).open(file.member)
            if file.member
            else file.path.open("rb")
        )
        content = stored
        if codec := _codec(stored.peek(16)):  # xopen would believe the file's name
            content = stack.enter_context(xopen(stored, "rb", threads=0, format=codec))
        yield Unpacked(file, content, stored)


def expansion(file: File) -> float:
    """Estimate the bytes of text in each stored byte of a packed file."""
    with unpacked(file) as content:
        return len(io.BufferedReader(content).read(8 << 20)) / max(1, content.consumed())
