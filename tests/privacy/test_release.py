import pytest

from commute import analyse
from commute.indicators import measure
from commute.privacy.release import UndeclaredError


def test_a_run_refuses_to_publish_an_undeclared_column(town_config, monkeypatch):
    declared = measure.figures_of

    def with_another(*args, **kwargs):
        figures = declared(*args, **kwargs)
        return figures | {"cyclists": next(iter(figures.values()))}

    monkeypatch.setattr(measure, "figures_of", with_another)
    with pytest.raises(UndeclaredError, match="cyclists"):
        analyse(town_config(2, {"AB": 12}))
