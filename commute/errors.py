"""What the user is told when something is wrong, or may be."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any


class InputError(ValueError):
    """A problem that the user can mend. The message names the file, the cause and the remedy.

    The command prints it and exits with status 2. It never quotes an id or a position.
    """


class Gravity(IntEnum):
    """How far a doubt reaches. The gravest are said first."""

    NOTE = 1  # the figures can be used
    CAUTION = 2  # some figures may be biased
    GRAVE = 3  # some figures should not be used


@dataclass(frozen=True)
class Doubt:
    """A reason to doubt a result, said in the terminal and at the top of the report.

    Its sentences are `[doubt.KEY]` in `commute/wording/`, filled in with `values`, which JSON can
    hold. It never quotes an id, a position or a count of people; shares and dates are fine.
    """

    key: str
    gravity: Gravity = Gravity.CAUTION
    values: dict[str, Any] = field(default_factory=dict, hash=False)
