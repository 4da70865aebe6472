"""``python -m commute`` is ``commute``."""

import sys

from commute.cli import main

if __name__ == "__main__":
    sys.exit(main())
