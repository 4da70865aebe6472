"""Keep the memory of one step from adding to that of the next."""

import ctypes
import sys

_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def return_freed_memory() -> None:
    """Hand freed memory back to the system. glibc would keep it for the thread that used it."""
    if _TRIM:
        _TRIM(0)
