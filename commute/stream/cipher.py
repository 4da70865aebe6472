"""Encrypt the spill, with keys that live in memory alone.

A run that is killed leaves its spill behind. Without the keys, that tells nothing about anybody.
"""

import os

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from numpy.typing import NDArray

_BLOCK_BYTES = 16


def new_secret() -> bytes:
    """Make the key of one file."""
    return os.urandom(_BLOCK_BYTES)


def crypt(data: bytes | memoryview, secret: bytes, offset: int, out: NDArray[np.uint8]) -> None:
    """Encrypt or decrypt into `out` the bytes that lie at `offset` in a file (AES-CTR)."""
    block, within = divmod(offset, _BLOCK_BYTES)
    cipher = Cipher(algorithms.AES(secret), modes.CTR(block.to_bytes(_BLOCK_BYTES))).encryptor()
    cipher.update(bytes(within))
    cipher.update_into(data, out.data)
