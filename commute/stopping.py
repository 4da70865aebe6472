"""Obey Ctrl-C and requests to terminate, wherever they land.

A signal raises an exception in whatever code is running, and some code drops it: finalisers,
Cython callbacks, and bare `except` clauses in libraries. So the request is also remembered. Long
loops ask for it with `stop_if_asked`, and so does any step that replaces the user's files.
"""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_DEFAULT_HANDLERS: dict[int, Any] = {signal.SIGINT: signal.default_int_handler} | {
    getattr(signal, name): signal.SIG_DFL for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)
}
_asked: list[int] = []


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
def stoppable() -> Iterator[None]:
    """End in `KeyboardInterrupt` after Ctrl-C, and in `SystemExit` after a request to terminate.

    Signals that the caller ignores or handles are left alone. Blocks may be nested.
    """
    on_main_thread = threading.current_thread() is threading.main_thread()
    taken = [s for s, default in _DEFAULT_HANDLERS.items() if signal.getsignal(s) is default]
    if not (on_main_thread and taken):
        yield
        stop_if_asked()
        return

    report = sys.unraisablehook
    try:
        sys.unraisablehook = lambda lost: None if lost.exc_type is _Stop else report(lost)
        for number in taken:
            signal.signal(number, _ask)
        yield
    finally:
        for number in taken:
            signal.signal(number, _DEFAULT_HANDLERS[number])
        sys.unraisablehook = report
        if _asked:  # This also replaces any error that a library made of the interruption.
            first = _asked[0]
            _asked.clear()
            raise (
                KeyboardInterrupt if first == signal.SIGINT else SystemExit(128 + first)
            ) from None


def _ask(number: int, _frame: object) -> None:
    _asked.append(number)
    raise _Stop
