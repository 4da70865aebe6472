import polars as pl
import pyproj
import pytest

from commute.simulate.people import make_people
from commute.simulate.records import make_records


@pytest.fixture(scope="session")
def metres():
    """Geodesic distances, which owe nothing to the simulator's own plane."""
    return lambda *lons_and_lats: pyproj.Geod(ellps="WGS84").inv(*lons_and_lats)[2]


@pytest.fixture(scope="session")
def simulated_month(metres):
    """Four weeks of records, each with its person's truth and its distance from the anchors."""
    people = make_people(1000, seed=5)
    records = make_records(people, days=28, seed=5).join(
        pl.from_pandas(people), on="user_id", maintain_order="left"
    )
    home, work = (
        metres(*records.select("lon", "lat", f"{side}_lon", f"{side}_lat").to_numpy().T)
        for side in ("home", "work")
    )
    return records.with_columns(
        from_home_m=home,
        from_work_m=work,
        hour=pl.col("timestamp").dt.hour(),
        date=pl.col("timestamp").dt.date(),
    )
