"""How long work reports its progress."""

from collections.abc import Callable

# Called as each stage begins, with its name and its amount of work (None if unknown).
# It gives the function to call, from any thread, with each further amount done.
Progress = Callable[[str, int | None], Callable[[int], None]]


def silent(stage: str, total: int | None) -> Callable[[int], None]:
    """Show no progress."""
    return lambda amount: None
