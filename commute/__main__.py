"""``python -m commute`` is ``commute``."""

from commute.cli.main import run_process

if __name__ == "__main__":
    run_process()
