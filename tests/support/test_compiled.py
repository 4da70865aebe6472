import importlib.util
import sys
from pathlib import Path

import numba
import pytest

import commute
from commute.support.compiled import compiled

PACKAGE = Path(commute.__file__).parent
WITH_LOOPS = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in sorted(PACKAGE.rglob("*.py"))
    if "@compiled" in path.read_text("utf-8")
]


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


@pytest.mark.parametrize("name", WITH_LOOPS)
def test_no_kernel_uses_another_file_which_the_cache_would_not_watch(name):
    module = importlib.import_module(name)
    text = importlib.util.find_spec(module.__name__).loader.get_source(module.__name__)
    imported = {
        word.strip(",()")
        for line in text.splitlines()
        if line.startswith("from commute")
        for word in line.split()
    }
    kernels = [item.py_func for item in vars(module).values() if hasattr(item, "py_func")]
    assert kernels
    assert "numba.njit" not in text  # which would fail where no cache can be written
    used = {name for one in kernels for name in one.__code__.co_names}
    assert imported & used <= {"DAY_S", "HOUR_S"}
