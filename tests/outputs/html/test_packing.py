from importlib.resources import files

import numpy as np

from commute.outputs.html.packing import pack


def test_it_writes_the_worked_example_of_the_polyline_format():
    assert pack([-17998321]) == "`~oia@"


def test_the_browser_unpacks_what_was_packed(tab):
    random = np.random.default_rng(1)
    cases = [[], [0], [15, -1, 15, 31]]
    cases += [random.integers(-(10**digits), 10**digits, 200).tolist() for digits in (1, 4, 11)]
    tab.page.add_script_tag(
        content=(files("commute.outputs.html") / "assets/page.js").read_text("utf-8")
    )
    texts = [pack(case) for case in cases]
    assert tab.page.evaluate("(texts) => texts.map(commute.unpack)", texts) == cases
