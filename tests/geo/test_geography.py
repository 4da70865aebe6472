from types import SimpleNamespace

import pandas as pd
import pytest

from commute.errors import InputError
from commute.geo.geography import find_core

NAMES = ["ÑUÑOA", "ESTACIÓN CENTRAL", "PEÑA", "PENA"]
ZONES = SimpleNamespace(table=pd.DataFrame({"district": list("1234"), "label": NAMES}))


@pytest.mark.parametrize(
    ("names", "rows"), [(("Ñuñoa", "estacion central"), [0, 1]), (("PENA", "1"), [0, 3])]
)
def test_case_and_accents_matter_only_where_they_tell_zones_apart(names, rows):
    assert find_core(names, ZONES, None)[0].nonzero()[0].tolist() == rows


@pytest.mark.parametrize(
    ("name", "said"),
    [("Pena", "could be PENA or PEÑA"), ("Estasion Central", 'you mean "ESTACIÓN CENTRAL"')],
)
def test_an_unclear_name_stops_the_run_with_the_likely_ones(name, said):
    with pytest.raises(InputError, match=said):
        find_core((name,), ZONES)
