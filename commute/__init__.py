"""From mobile-network location records to job-housing ratios, flows and maps.

Names are imported on first use, so that ``commute --help`` answers at once.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from commute.clustering.improved import ImprovedKMeans as ImprovedKMeans
    from commute.clustering.standard import StandardKMeans as StandardKMeans
    from commute.comparison.compare import compare as compare
    from commute.config.load import load_config as load_config
    from commute.config.model import Config as Config
    from commute.errors import InputError as InputError
    from commute.outputs.office.export import export as export
    from commute.people.windows import split_windows as split_windows
    from commute.pipeline import analyse as analyse
    from commute.pipeline import locate_people as locate_people
    from commute.pipeline import read_records as read_records
    from commute.study import Study as Study
    from commute.study import read_study as read_study

__version__ = "0.2.0"

_MODULES = {
    "Config": "config.model",
    "ImprovedKMeans": "clustering.improved",
    "InputError": "errors",
    "StandardKMeans": "clustering.standard",
    "Study": "study",
    "analyse": "pipeline",
    "compare": "comparison.compare",
    "export": "outputs.office.export",
    "read_study": "study",
    "load_config": "config.load",
    "locate_people": "pipeline",
    "read_records": "pipeline",
    "split_windows": "people.windows",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'commute' has no attribute {name!r}")
    return getattr(importlib.import_module(f"commute.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
