"""What the user is told when something is wrong, or may be."""

from dataclasses import dataclass


class InputError(ValueError):
    """A problem that the user can mend. The message names the file, the cause and the remedy.

    The command prints it and exits with status 2. It never quotes an id or a position.
    """


@dataclass(frozen=True)
class Doubt:
    """A reason to doubt a result, said in the terminal and at the top of the report.

    It never quotes an id, a position or a count of people; shares and dates are fine.
    """

    en: str
    zh: str
