"""Remember a request to stop, so that it is obeyed wherever it lands.

A signal raises an exception in whatever code is running, and some code drops it: finalisers,
Cython callbacks, and bare `except` clauses in libraries. So long loops call `stop_if_asked`, and so
does any step that replaces the user's files. `commute.cli.signals` makes the requests.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

requests: list[int] = []  # the numbers of the signals that came
_thread = threading.local()


class Stop(KeyboardInterrupt):
    """Unwinds the stack.

    Python reports a `SystemExit` from a Cython callback by exiting on the spot, with no clean-up.
    A plain `KeyboardInterrupt` that passes through `exec` changes the process's exit status.
    """


def ask_to_stop(number: int, _frame: object) -> None:
    """Handle a signal."""
    requests.append(number)
    if not getattr(_thread, "held", False):
        raise Stop


def stop_if_asked() -> None:
    """Raise again a request to stop whose exception was lost. Any thread may call this."""
    if requests:
        raise Stop


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Let a short step finish. A request that comes meanwhile waits for the next check."""
    before, _thread.held = getattr(_thread, "held", False), True
    try:
        yield
    finally:
        _thread.held = before
