"""Cut a text file into blocks of whole lines, in UTF-8."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from commute.errors import InputError
from commute.reading.files.finding import File, check_plain, damaged, reading, unpacked
from commute.reading.text import encoding_of
from commute.support import limits

BLOCK_BYTES = 12 << 20
_STEP_BYTES = 1 << 19  # unpacked and decoded at a time, which stays in the processor's cache
_NUL_RUN = bytes(512)  # longer than the padding of a field: a hole left by a failed copy


@dataclass(frozen=True)
class Coding:
    """How a file's lines are written. `bytewise` means that the byte 10 always ends one."""

    encoding: str
    bytewise: bool


@dataclass(frozen=True)
class Start:
    """A file's first whole lines in UTF-8, the bytes that they took, and whether that is all."""

    coding: Coding
    lines: bytes
    size: int
    whole: bool


def read_start(file: File, size: int, encoding: str | None) -> Start:
    """Read about `size` bytes from the start of a file."""
    with unpacked(file) as content:
        stream = io.BufferedReader(content)
        data = stream.read(size)
        if data.count(b"\n") < 3:
            data += stream.read(3 * limits.LINE_BYTES)
        whole = not stream.peek(1)
    check_plain(file, data)
    if not whole:
        end = max(data.rfind(b"\n"), data.rfind(b"\r"))
        if end <= 0:
            raise damaged(file) if _NUL_RUN in data else _too_long(file)
        data = data[: end - end % 2 if b"\0" in data else end]  # UTF-16 comes in pairs of bytes
    coding = _coding(file, data, encoding)
    text = data.decode(coding.encoding, "replace").lstrip("\ufeff")
    lines = text.replace("\r\n", "\n").replace("\r", "\n").encode()
    return Start(coding, checked(file, lines), len(data), whole)


def _coding(file: File, start: bytes, encoding: str | None) -> Coding:
    encoding = encoding or encoding_of(start)
    if encoding is None:
        raise InputError(
            f"{file}: the file is corrupt, or is not text in a known encoding. Save it as CSV in "
            "UTF-8 or, for records, set records.encoding."
        )
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    lone_return = re.search(rb"\r[^\n]", start)
    return Coding(name, not lone_return and not name.startswith(("utf-16", "utf-32")))


def _too_long(file: File) -> InputError:
    return InputError(
        f"{file}: a line is longer than {limits.LINE_BYTES:,} bytes, which is the limit. "
        "Expected a table with one record a line."
    )


def checked(file: File, block: bytes) -> bytes:
    """Refuse a line beyond the limit and a hole in the file, and remove padding."""
    at = 0
    while len(block) - at > limits.LINE_BYTES:
        at = block.rfind(b"\n", at, at + limits.LINE_BYTES + 1) + 1
        if not at:
            raise damaged(file) if _NUL_RUN in block else _too_long(file)
    if np.frombuffer(block, np.uint8).min(initial=1):  # unlike `in`, this leaves the GIL free
        return block
    if _NUL_RUN in block:
        raise damaged(file)
    return block.replace(b"\0", b"")


def _to_utf8(file: File, block: bytes, coding: Coding) -> bytes:
    if coding.encoding != "utf-8" and not block.isascii():
        block = block.decode(coding.encoding, "replace").encode()
    return checked(file, block)


def read_range(file: File, coding: Coding, start: int, end: int) -> bytes:
    """Read the lines that begin in a range of bytes of a plain, bytewise file."""
    with reading(file), file.path.open("rb") as stream:

        def line_start(offset: int) -> int:
            if offset in (0, file.size):
                return offset
            stream.seek(offset - 1)
            rest = checked(file, stream.readline(limits.LINE_BYTES + 1))
            return stream.tell() if rest else offset

        if stream.seek(0, io.SEEK_END) != file.size:
            raise InputError(f"{file}: the file changed during the run. Wait until it is whole.")
        start, end = line_start(start), line_start(end)
        stream.seek(start)
        return _to_utf8(file, stream.read(end - start), coding)


def read_blocks(file: File, coding: Coding) -> Iterator[tuple[bytes, int]]:
    """Yield the blocks of any text file, each with the stored bytes read so far."""
    with unpacked(file) as content:
        stream = io.BufferedReader(content)
        if coding.bytewise:
            while block := stream.read(_STEP_BYTES):
                block += stream.readline(limits.LINE_BYTES + 1)
                yield _to_utf8(file, block, coding), content.consumed()
        else:
            text = io.TextIOWrapper(stream, coding.encoding, "replace")
            while lines := text.read(_STEP_BYTES):
                lines += text.readline(limits.LINE_BYTES + 1)
                yield checked(file, lines.encode()), content.consumed()
