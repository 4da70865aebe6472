"""All that a study knows of its city, apart from the people."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from commute.config.model import nearest
from commute.errors import Doubt, InputError
from commute.geo.projection import Projection
from commute.geo.zones import Zones
from commute.support.arrays import Bools, Floats

# Gives the kilometres by road between rows of homes and of workplaces, on a study's plane.
Router = Callable[[Projection, Floats, Floats], Floats]

DISTRICTS = "districts"  # the name of the first level


class Census(NamedTuple):
    """The residents of each zone of one level."""

    level: str
    residents: Floats


@dataclass(frozen=True)
class Geography:
    """A level that is a grid stands here as its size, or None for any, until people are known."""

    levels: dict[str, Zones | float | None]
    areas: Zones | None = None
    core: tuple[str, ...] = ()
    census: Census | None = None
    stations: pd.DataFrame | None = None
    roads: Router | float | None = None  # a number is a detour
    crs: str | None = None
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def drawn(self) -> dict[str, Zones]:
        """The levels that are polygons."""
        return {name: zones for name, zones in self.levels.items() if isinstance(zones, Zones)}


def config_key(level: str) -> str:
    """Name a level as a message should."""
    return level if level == DISTRICTS else f"levels.{level}"


def find_core(names: tuple[str, ...], *layers: Zones | None) -> list[Bools]:
    """Flag the zones of each layer that make up the core, by their names or their codes."""
    tables = [layer.table[["district", "label"]] if layer else pd.DataFrame() for layer in layers]
    known = [name for table in tables for name in table.to_numpy().ravel()]
    spelt = [_as_spelt(name, known) for name in names]
    return [table.isin(spelt).any(axis=1).to_numpy() for table in tables]


def _as_spelt(name: str, known: list[str]) -> str:
    """Letter case and accents matter only where they tell two zones apart."""
    if name in known:
        return name
    alike = sorted({each for each in known if _bare(each) == _bare(name)})
    if len(alike) > 1:
        raise InputError(f'core: "{name}" could be {" or ".join(alike)}. Spell it as one of them.')
    if not alike:
        hint = nearest(name, known) or nearest(name.upper(), known)
        raise InputError(f'core: "{name}" is the name of no district and no area.{hint}')
    return alike[0]


def _bare(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
