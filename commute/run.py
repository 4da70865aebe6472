"""``python -m commute.run`` is ``commute run``."""

import sys

from commute.cli.main import run_process

if __name__ == "__main__":
    run_process(["run", *sys.argv[1:]])
