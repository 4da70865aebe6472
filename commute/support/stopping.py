"""Obey Ctrl-C and requests to terminate, wherever they land.

A signal raises an exception in whatever code is running, and some code drops it: finalisers,
Cython callbacks, and bare `except` clauses in libraries. So the request is also remembered. Long
loops ask for it with `stop_if_asked`, and so does any step that replaces the user's files.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_asked: list[int] = []
_thread = threading.local()


class _Stop(KeyboardInterrupt):
    """Unwinds the stack.

    Python reports a `SystemExit` from a Cython callback by exiting on the spot, with no clean-up.
    A plain `KeyboardInterrupt` that passes through `exec` changes the process's exit status.
    """


def stop_if_asked() -> None:
    """Raise again a request to stop whose exception was lost. Any thread may call this."""
    if _asked:
        raise _Stop


@contextmanager
def stoppable(*, ctrl_c: bool = False) -> Iterator[None]:
    """Unwind the block on a request to terminate, so that clean-up runs, and end in `SystemExit`.

    With `ctrl_c`, do the same for Ctrl-C and end in `KeyboardInterrupt`. That is for a process of
    our own, since it displaces for good the handler by which Polars cancels a caller's queries.
    Signals that the caller ignores or handles are left alone. Blocks may be nested.
    """
    defaults: dict[int, Any] = dict.fromkeys(_ENDING, signal.SIG_DFL)
    if ctrl_c:
        defaults[signal.SIGINT] = signal.default_int_handler
    taken = [number for number in defaults if signal.getsignal(number) is defaults[number]]
    if not taken or threading.current_thread() is not threading.main_thread():
        yield
        stop_if_asked()
        return

    try:
        with _unreported():
            for number in taken:
                signal.signal(number, _ask)
            yield
    finally:
        with uninterrupted():
            for number in taken:
                signal.signal(number, defaults[number])
        if _asked:  # This also replaces any error that a library made of the interruption.
            first = _asked[0]
            _asked.clear()
            ending = KeyboardInterrupt() if first == signal.SIGINT else SystemExit(128 + first)
            raise ending from None


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Let a short step finish. A request that comes meanwhile waits for the next check."""
    before, _thread.held = getattr(_thread, "held", False), True
    try:
        yield
    finally:
        _thread.held = before


def _ask(number: int, _frame: object) -> None:
    _asked.append(number)
    if not getattr(_thread, "held", False):
        raise _Stop


@contextmanager
def _unreported() -> Iterator[None]:
    """Print no traceback when a finaliser or an extension module drops our exception."""
    uncaught, unraisable = sys.excepthook, sys.unraisablehook
    try:
        sys.excepthook = lambda kind, *rest: None if kind is _Stop else uncaught(kind, *rest)
        sys.unraisablehook = lambda lost: None if lost.exc_type is _Stop else unraisable(lost)
        yield
    finally:
        sys.excepthook, sys.unraisablehook = uncaught, unraisable
