"""A small clean table of records, and ways to write and read its other forms."""

import datetime as dt
import pickle
import random
from collections import Counter
from types import SimpleNamespace

import polars as pl
import pytest

from commute.config.model import Records
from commute.errors import InputError
from commute.reading.records.rows import Kind
from commute.reading.records.source import Tally, open_records
from commute.wording.words import Words

TOWERS = [(120.153694, 30.296276), (120.212345, 30.208765), (120.071112, 30.312223)]
IDS = ["460001234567891", "460001234567892", "460007654321003"]


class Bench:
    """`clean` holds 90 records, and `expected` the rows worked out from them without the reader."""

    def __init__(self, folder):
        self.folder = folder
        dice = random.Random(1)
        self.records = [
            (
                IDS[i % 3],
                dt.datetime(2018, 3, 12) + dt.timedelta(minutes=47 * i),
                *dice.choice(TOWERS),
            )
            for i in range(90)
        ]
        self.clean = pl.DataFrame(self.records, ["user_id", "time", "lon", "lat"], orient="row")
        self.expected = sorted(
            (u, t, round(x * 1e6), round(y * 1e6)) for u, t, x, y in self.records
        )

    def text(self, frame=None, **options):
        frame = self.clean if frame is None else frame
        return frame.write_csv(**{"datetime_format": "%Y-%m-%d %H:%M:%S", **options})

    def write(self, content, name="records.csv"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = self.text(content) if isinstance(content, pl.DataFrame) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, path, city="Asia/Shanghai", **settings):
        path = self.write(path) if isinstance(path, str | bytes) else path
        records = Records(path=path, **{"datum": "wgs84", **settings})
        source = open_records(records, city, keep_ids=True, datum_required=False)
        found = SimpleNamespace(source=source, tally=Tally(), rows=[], fillers=[], users={})
        found.active, found.kinds = [], Counter()
        for piece in pickle.loads(pickle.dumps(source.pieces)):
            batches = list(piece.batches())
            assert sum(batch.size for batch in batches) == piece.size
            for batch in batches:
                self._collect(found, batch)
        found.tally, found.use_all, doubts = source.verify(found.tally)
        found.rows = sorted(found.rows + found.active * found.use_all)
        assert found.tally.read == len(found.rows) + Counter(found.tally.dropped).total()
        found.doubts = " ".join(Words().doubt(doubt) for doubt in doubts)
        found.doubt_keys = [doubt.key for doubt in doubts]
        return found

    @staticmethod
    def _collect(found, batch):
        found.tally += batch.tally
        found.users |= dict(batch.ids.rows())
        rows = batch.rows
        for i, user in enumerate(rows.user.tolist()):
            time = dt.datetime(1970, 1, 1) + dt.timedelta(seconds=int(rows.seconds[i]))
            kind = Kind(rows.kind[i])
            found.kinds[kind.name] += 1
            others = found.active if kind >= Kind.MOVING else found.fillers
            row = (found.users[user], time, int(rows.lon[i]), int(rows.lat[i]))
            (found.rows if kind <= Kind.STAY_START else others).append(row)

    def same(self, path, dropped=None, **settings):
        """Assert that an input gives exactly the clean file's rows."""
        found = self.read(path, **settings)
        assert found.rows == self.expected
        assert found.tally.dropped == (dropped or {})
        return found

    def refused(self, path, *words, **settings):
        """Assert that an input stops the run with these words, and with no id or position."""
        with pytest.raises(InputError) as caught:
            self.read(path, **settings)
        message = str(caught.value)
        assert [word for word in words if word not in message] == [], message
        secrets = [*IDS, *(f"{degrees:.6f}"[:6] for tower in TOWERS for degrees in tower)]
        assert [secret for secret in secrets if secret in message] == []
        return message


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)
