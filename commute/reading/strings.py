"""Loops over a column of text, which read Arrow's buffers in place and leave the GIL free.

Arrow gives each text a view of 16 bytes: its length, and then the text itself if it has at most
12 bytes, or else its first 4 bytes, the number of its buffer and its offset there.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from commute.support.arrays import Bools, Ints
from commute.support.compiled import compiled

Hashes = NDArray[np.uint64]

_INLINE_BYTES = 12


def hash_texts(text: pl.Series) -> tuple[Hashes, Bools]:
    """Hash each text, and tell which are plain. Null counts as empty text.

    A plain text has over 4 bytes, no padding, and no sign of a number such as `4.6E+14` or `47.0`.

    The hash is fixed for good, since privacy keys rest on it. It starts from the number of UTF-8
    bytes, and for each 8 of them (little-endian, filled up with zeros) becomes `mix(hash) ^ word`.
    The result is mixed once more.
    """
    hashes, plain = np.empty(len(text), np.uint64), np.empty(len(text), np.bool_)
    _run(_hash, text, hashes, plain)
    return hashes, plain


def sum_pairs(text: pl.Series, shape: bytes, weights: Mapping[int, int]) -> Ints:
    """Weigh and add up pairs of digits in the texts that have a shape, and give -1 for the others.

    In `shape`, which has at least 8 bytes, 0 stands for any digit. `weights` gives the weight of
    the pair that starts at each place.

    >>> sum_pairs(pl.Series(["08:05:30", "8:05:30"]), b"00:00:00", {0: 60, 3: 1})
    array([485,  -1])
    """
    if len(shape) < 8 or any(shape[place : place + 2] != b"00" for place in weights):
        raise ValueError("expected a shape of 8 bytes or more, with two digits at each place")
    offsets = np.minimum(np.arange(0, len(shape), 8), len(shape) - 8)
    words = np.frombuffer(shape, np.uint8)[offsets[:, None] + np.arange(8)]
    slack = np.where(words == ord("0"), 0x7F - 9, 0x7F).astype(np.uint8)
    checks = np.column_stack([offsets.astype(np.uint64), words.view("u8"), slack.view("u8")])
    sums, places = np.empty(len(text), np.int64), tuple(weights.items())
    _run(_sum_pairs, text, len(shape), checks, places, sums)
    return sums


def _run(loop: Any, text: pl.Series, *arguments: Any) -> None:
    """Call a loop with the address and the length of each text, while their memory is held."""
    if text.is_empty():
        return
    text = text.fill_null("") if text.has_nulls() else text
    addresses, lengths = np.empty(len(text), np.int64), np.empty(len(text), np.int64)
    newest = pl.CompatLevel.newest()
    arrays = [chunk.to_arrow(compat_level=newest) for chunk in text.get_chunks() if len(chunk)]
    row = 0
    for array in arrays:
        if str(array.type) != "string_view":
            raise TypeError(f"expected views of text, found {array.type}")
        _, views, *buffers = array.buffers()
        starts = np.array([buffer.address if buffer else 0 for buffer in buffers], np.int64)
        rows = slice(row, row := row + len(array))
        _locate(views.address + 16 * array.offset, starts, addresses[rows], lengths[rows])
    loop(addresses, lengths, *arguments)


def _emit_load(typing_context: Any, address: Any, kind: Any) -> Any:
    """Read the unsigned integer of a NumPy type that lies at an address."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = context.get_value_type(signature.return_type).as_pointer()
        return builder.load(builder.inttoptr(values[0], pointer), align=1)

    return kind.instance_type(types.int64, kind), generate


_load: Any = intrinsic(_emit_load)


@compiled
def _locate(views: int, buffers: Ints, addresses: Ints, lengths: Ints) -> None:
    for i in range(len(addresses)):
        view = views + 16 * i
        lengths[i] = _load(view, np.uint32)
        if lengths[i] <= _INLINE_BYTES:
            addresses[i] = view + 4
        else:
            addresses[i] = buffers[_load(view + 8, np.uint32)] + _load(view + 12, np.uint32)


def mix(state: Any) -> Any:
    """Scramble 64 bits, or an array of them, one to one, with a step of SplitMix64."""
    state = state + np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state ^ state >> np.uint64(31)


_mix = compiled(mix)


@compiled
def _hash(addresses: Ints, lengths: Ints, hashes: Hashes, plain: Bools) -> None:
    for i in range(len(addresses)):
        start, length = addresses[i], lengths[i]
        state, end, rest = np.uint64(length), start + length, length & 7
        for word in range(length >> 3):
            state = _mix(state) ^ _load(start + 8 * word, np.uint64)
        if rest:  # a text under 8 bytes lies inside its view, which has room for this load
            spare = np.uint64(64 - 8 * rest)
            last = _load(end - 8, np.uint64) if length > 8 else _load(start, np.uint64) << spare
            state = _mix(state) ^ last >> spare
        hashes[i] = _mix(state)
        # In ASCII, spaces, quotes and the marks of a number come before the slash.
        plain[i] = (
            length > 4
            and ord("/") <= _load(start, np.uint8) < 0x80
            and ord("/") <= _load(end - 1, np.uint8) < 0x80
            and _load(start + 1, np.uint8) != ord(".")
            and _load(start + 1, np.uint8) != ord(",")
            and _load(start + 2, np.uint8) != ord("+")
            and _load(end - 2, np.uint8) != ord(".")
        )


@compiled
def _sum_pairs(
    addresses: Ints,
    lengths: Ints,
    length: int,
    checks: Hashes,
    places: tuple[tuple[int, int], ...],
    sums: Ints,
) -> None:
    """Check 8 bytes at a time: one that is further from the shape than it may be reaches 0x80."""
    for i in range(len(addresses)):
        sums[i] = -1
        if lengths[i] == length:
            wrong, total = np.uint64(0), np.int64(0)
            for k in range(len(checks)):
                apart = _load(addresses[i] + np.int64(checks[k, 0]), np.uint64) ^ checks[k, 1]
                wrong |= apart | apart + checks[k, 2]
            for place, weight in places:
                pair = np.int64(_load(addresses[i] + place, np.uint16))
                total += ((pair & 15) * 10 + (pair >> 8 & 15)) * weight
            if not wrong & np.uint64(0x8080808080808080):
                sums[i] = total
