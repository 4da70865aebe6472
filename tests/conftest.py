"""A town of a dozen people that can be worked out on paper, and a small simulated city."""

import datetime as dt
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest
import yaml

pytest_plugins = ["tests.anchor_tables"]

ROOT = Path(__file__).parent.parent
MONDAY = dt.datetime(2018, 3, 5)

# Four districts in a row, 0.1 degrees wide. Nobody lives in Dock.
WEST_EDGES = {"Mill": 120.0, "Park": 120.1, "Quay": 120.2, "Dock": 120.3}
# Home district and work district. The last two people have no workplace.
LIVES = [
    *[("Mill", "Mill")] * 2,
    *[("Mill", "Park")] * 2,
    *[("Park", "Park")] * 3,
    ("Park", "Mill"),
    ("Quay", "Dock"),
    ("Quay", "Dock"),
    ("Mill", None),
    ("Park", None),
]


class Town:
    """Hourly records over two weeks, with districts and a config, in a folder."""

    def __init__(self, folder):
        self.folder = folder
        self.records = pd.DataFrame(
            [row for number, life in enumerate(LIVES) for row in self._track(number, *life)],
            columns=["user_id", "timestamp", "lon", "lat"],
        ).sort_values(["timestamp", "user_id"], ignore_index=True)
        features = [
            {
                "type": "Feature",
                "properties": {"name": name},
                "geometry": {
                    "type": "Polygon",
                    "coordinates": [
                        [[x, 30.2], [x + 0.1, 30.2], [x + 0.1, 30.3], [x, 30.3], [x, 30.2]]
                    ],
                },
            }
            for name, x in WEST_EDGES.items()
        ]
        outlines = {"type": "FeatureCollection", "features": features}
        (folder / "districts.geojson").write_text(json.dumps(outlines))

    @staticmethod
    def _track(number, home, work):
        for hour in range(14 * 24):
            time = MONDAY + dt.timedelta(hours=hour, minutes=20 + number)
            at_work = work and time.weekday() < 5 and 9 <= time.hour < 17
            lon = WEST_EDGES[work if at_work else home] + 0.02 + 0.005 * number
            shops = not work and time.weekday() == 5 and time.hour == 11  # unlike a fixed device
            yield f"person-{number:02}", time, round(lon, 3), 30.28 if at_work or shops else 30.22

    def config(self, frame=None, records=(), **settings):
        """Write the records, or `frame` in their place, and give the path of a config."""
        (self.records if frame is None else frame).to_csv(self.folder / "records.csv", index=False)
        config = {
            "timezone": "Asia/Shanghai",
            "records": {"path": "records.csv", "datum": "wgs84", **dict(records)},
            "districts": {"path": "districts.geojson", "name": "name", "datum": "wgs84"},
            "privacy": {"min_count": 1},
            **settings,
        }
        path = self.folder / "town.yaml"
        path.write_text(yaml.safe_dump(config))
        return path


@pytest.fixture
def town(tmp_path):
    return Town(tmp_path)


@pytest.fixture(scope="session")
def small_city(tmp_path_factory):
    """The config of 400 simulated people over a week, with their records as CSV."""
    from commute.simulate.files import simulate

    return simulate(tmp_path_factory.mktemp("city"), people=400, days=7, seed=3, form="csv")


@pytest.fixture
def is_private():
    """Tell whether the system lets this user alone at a file or a folder."""

    def check(path):
        if sys.platform != "win32":
            return path.stat().st_mode & 0o077 == 0
        import win32api
        import win32security as security

        token = security.OpenProcessToken(win32api.GetCurrentProcess(), security.TOKEN_QUERY)
        me, _ = security.GetTokenInformation(token, security.TokenUser)
        allowed = security.GetFileSecurity(str(path), security.DACL_SECURITY_INFORMATION)
        entries = allowed.GetSecurityDescriptorDacl()
        others = [entries.GetAce(i)[-1] for i in range(entries.GetAceCount())]
        system = security.ConvertStringSidToSid("S-1-5-18")  # which Wine lists for every file
        return all(each in (me, system) for each in others)

    return check


@pytest.fixture
def run_command():
    """Run the command in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "commute", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", **options)

    return run


@pytest.fixture
def run_capped():
    """Run the command, and fail the test as soon as it passes a cap on memory or on CPU time."""

    def run(*arguments, most_gb=1, most_cpu_s=60):
        command = [sys.executable, "-m", "commute", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        environment = os.environ | {"PYTHONIOENCODING": "utf-8"}  # Windows pipes use a code page
        with psutil.Popen(command, env=environment, **pipes) as process:
            before_s = sum(process.cpu_times()[:2])  # Wine gives the caller's own time
            try:
                while True:
                    with suppress(subprocess.TimeoutExpired):
                        out, err = process.communicate(timeout=0.01)
                        return subprocess.CompletedProcess(command, process.returncode, out, err)
                    with suppress(psutil.NoSuchProcess):  # it has just ended
                        assert process.memory_info().rss < most_gb * 1e9
                        assert sum(process.cpu_times()[:2]) - before_s < most_cpu_s
            finally:
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    return run
