"""Turn Ctrl-C and requests to terminate into an orderly stop. Only the command line does so."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from commute.support.stopping import Stop, ask_to_stop, requests, uninterrupted

_ENDING = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")  # the last is Ctrl-Break on Windows


@contextmanager
def stoppable() -> Iterator[None]:
    """Unwind the block on a signal, so that clean-up runs. Signals that are ignored stay so.

    Ctrl-C ends in `KeyboardInterrupt`, and the others in `SystemExit`. No traceback is printed
    when a finaliser or an extension module drops the exception.
    """
    before = {each: signal.getsignal(each) for each in signal.Signals if each.name in _ENDING}
    taken = [n for n in before if before[n] in (signal.SIG_DFL, signal.default_int_handler)]
    uncaught, unraisable = sys.excepthook, sys.unraisablehook
    try:
        sys.excepthook = lambda kind, *rest: None if kind is Stop else uncaught(kind, *rest)
        sys.unraisablehook = lambda lost: None if lost.exc_type is Stop else unraisable(lost)
        for number in taken:
            signal.signal(number, ask_to_stop)
        yield
    finally:
        with uninterrupted():
            for number in taken:
                signal.signal(number, before[number])
            sys.excepthook, sys.unraisablehook = uncaught, unraisable
        if requests:  # This also replaces any error that a library made of the interruption.
            first = requests[0]
            requests.clear()
            ending = KeyboardInterrupt() if first == signal.SIGINT else SystemExit(128 + first)
            raise ending from None
