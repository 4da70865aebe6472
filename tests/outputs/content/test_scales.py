import numpy as np

from commute.outputs.content import scales


def test_even_breaks_are_round_and_never_outnumber_the_shades():
    random = np.random.default_rng(1)
    for spread in 10 ** random.uniform(-3, 3, 100):
        breaks = scales.even_breaks(random.normal(5 * spread, spread, 30), 0.1)
        assert 1 <= len(breaks) < len(scales.SHADES)
        assert breaks == sorted({round(limit, 1) for limit in breaks})


def test_there_is_a_colour_for_every_density_at_any_scale():
    for top in 10 ** np.random.default_rng(1).uniform(-4, 6, 100):
        breaks = scales.density_breaks(np.array([top]), np.array([10.0]))
        assert len(breaks) == len(scales.DENSITY_COLOURS) - 1
        assert breaks == sorted(set(breaks))
        assert top / 2.5 < breaks[-1] <= top


def test_density_colours_darken_at_every_step():
    rgb = np.array([list(bytes.fromhex(colour[1:])) for colour in scales.DENSITY_COLOURS])
    assert (np.diff(rgb @ [0.2126, 0.7152, 0.0722]) < -10).all()
