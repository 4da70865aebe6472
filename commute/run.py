"""``python -m commute.run`` is ``commute run``."""

import sys

from commute.cli import main

if __name__ == "__main__":
    sys.exit(main(["run", *sys.argv[1:]]))
