"""The other libraries, in an environment of their own."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil

ENVIRONMENT = Path(__file__).with_name(".peers")
PYTHON = ENVIRONMENT / "bin" / "python"
RIVALS = Path(__file__).with_name("rivals.py")


@dataclass(frozen=True)
class Peer:
    """A library on PyPI, and the memory that it was seen to need for a row of CSV."""

    name: str
    version: str
    bytes_a_row: int

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    def why_skip(self, rows: int) -> str | None:
        """Give the reason why the library cannot run on so many rows here, if there is one."""
        needed, available = self.bytes_a_row * rows, psutil.virtual_memory().available
        if needed > available:
            return f"needs about {needed / 1e9:.0f} GB, and {available / 1e9:.0f} GB is available"
        return self._install()

    def _install(self) -> str | None:
        steps: list[list[str | Path]] = [
            [PYTHON, "-m", "pip", "install", "--quiet", f"{self.name}=={self.version}", "polars"]
        ]
        if not PYTHON.exists():
            steps.insert(0, [sys.executable, "-m", "venv", ENVIRONMENT])
        for step in steps:
            done = subprocess.run(step, capture_output=True, text=True, check=False)
            if done.returncode:
                return f"could not be installed: {done.stderr.strip().rpartition(chr(10))[2]}"
        return None


PEERS = (Peer("fastmob", "0.3.2", 180), Peer("transbigdata", "0.5.3", 480))
