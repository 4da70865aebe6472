import importlib.util
import sys

import numba
import pytest

from commute.people import presence
from commute.people.anchors import places, samples, sites, visits
from commute.stream import counts, tracks
from commute.support.compiled import compiled


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path, monkeypatch):
    # A file in the place of each cache folder blocks it, even for root.
    (tmp_path / "__pycache__").touch()
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setenv("HOME", str(tmp_path / "__pycache__"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "__pycache__"))
    source = tmp_path / "twice.py"
    source.write_text("def twice(x):\n    return 2 * x\n")
    spec = importlib.util.spec_from_file_location("twice", source)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if sys.platform == "linux":
        with pytest.raises(RuntimeError, match="cannot cache"):
            numba.njit(cache=True)(module.twice)
    assert compiled(module.twice)(21) == 42


@pytest.mark.parametrize("module", [places, samples, sites, visits, counts, presence, tracks])
def test_no_kernel_uses_another_file_which_the_cache_would_not_watch(module):
    text = importlib.util.find_spec(module.__name__).loader.get_source(module.__name__)
    imported = {
        word.strip(",()")
        for line in text.splitlines()
        if " import " in line
        for word in line.split()
    }
    kernels = [item.py_func for item in vars(module).values() if hasattr(item, "py_func")]
    assert kernels
    assert "numba.njit" not in text  # which would fail where no cache can be written
    used = {name for one in kernels for name in one.__code__.co_names}
    assert imported & used <= {"DAY_S", "HOUR_S"}
