import numpy as np
import pandas as pd

from commute.outputs.html import scales


def test_ratio_classes_break_at_the_studys_own_limits():
    ratio = pd.Series([0.6, 0.7, 0.9, 1.1, 1.2, 1.4, None], dtype="Float64")
    flags = ["housing_rich"] * 2 + ["balanced"] * 2 + ["job_rich"] * 2 + ["too_few"]
    assert scales.ratio_classes(ratio, pd.Series(flags), 0.9, 1.1) == [0, 1, 2, 2, 3, 4, 5]


def test_there_is_a_colour_for_every_density_at_any_scale():
    for top in 10 ** np.random.default_rng(1).uniform(-4, 6, 100):
        breaks = scales.density_breaks(np.array([top]), np.array([10.0]))
        assert len(breaks) == len(scales.DENSITY_COLOURS) - 1
        assert breaks == sorted(set(breaks))
        assert top / 2.5 < breaks[-1] <= top


def test_density_colours_darken_at_every_step():
    rgb = np.array([list(bytes.fromhex(colour[1:])) for colour in scales.DENSITY_COLOURS])
    assert (np.diff(rgb @ [0.2126, 0.7152, 0.0722]) < -10).all()
