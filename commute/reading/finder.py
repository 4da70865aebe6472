"""Find a table's columns: by what the config says, or else by their usual headers."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from commute.config.model import nearest
from commute.errors import InputError
from commute.reading.files.headers import Header, plain

# For each role, groups of headers as `plain` gives them. An earlier group wins. A group is words
# with spaces between them, and a word may be a regular expression.
Usual = Mapping[str, Sequence[str]]
Given = Mapping[str, str | Sequence[str] | None]

AXES = {
    "lon": "lon lng long longitude longitud longitudine x 经度",
    "lat": "lat latitude latitud latitudine y 纬度",
}
COORDINATES = {
    "lon": [AXES["lon"], ".*(lon|lng|longitude|经度)"],
    "lat": [AXES["lat"], ".*(lat|latitude|纬度)"],
}


def known_headers(usual: Usual, given: Given | None = None) -> set[str]:
    """List the headers to expect, by which the header row is told from a title above it."""
    words = {word for groups in usual.values() for group in groups for word in group.split()}
    return words | {plain(name) for names in (given or {}).values() for name in _listed(names)}


def _listed(names: str | Sequence[str] | None) -> Sequence[str]:
    return (names,) if isinstance(names, str) else names or ()


@dataclass(frozen=True)
class Finder:
    """Finds columns by their role, and gives their indexes.

    `name` is the file, for messages. `given` is what the config says under the key `section`.

    >>> usual = {"user": ["uid imsi", "id"], "lon": ["lon .*经度"]}
    >>> finder = Finder(Header(("ID", "IMSI", "基站经度")), "a.csv", "records.columns", usual)
    >>> finder.need("user"), finder.find("lon"), finder.find("lat")
    (1, 2, None)
    """

    header: Header
    name: object
    section: str
    usual: Usual = field(default_factory=dict)
    given: Given = field(default_factory=dict)

    def named(self, role: str) -> tuple[int, ...]:
        """Give the columns that the config names, by header or by position from 1."""
        return tuple(self._index(wanted, role) for wanted in _listed(self.given.get(role)))

    def candidates(self, role: str, among: Iterable[int] | None = None) -> list[int]:
        """List the columns whose headers fit the role best."""
        names = self.header.names
        indexes = range(len(names)) if among is None else list(among)
        for group in self.usual.get(role, ()):
            pattern = re.compile("|".join(group.split()))
            if found := [i for i in indexes if pattern.fullmatch(plain(names[i]))]:
                return found
        return []

    def find(self, role: str, among: Iterable[int] | None = None, key: str = "") -> int | None:
        """Give the role's column, if any. Stop when several fit, and point to `key` or the role."""
        found = self.named(role)[:1] or self.candidates(role, among)
        if len(found) > 1:
            which = " and ".join(f"{self.header.names[i]} (column {i + 1})" for i in found)
            raise InputError(
                f"{self.name}: {which} could each be the {role}. Set {self.section}.{key or role}."
            )
        return found[0] if found else None

    def need(self, role: str, among: Iterable[int] | None = None, remedy: str = "") -> int:
        """Give the role's column, and stop if there is none."""
        if (found := self.find(role, among)) is None:
            raise self.missing(role, remedy)
        return found

    def missing(self, role: str, remedy: str = "") -> InputError:
        """Ask for a column. `remedy` goes on from "Set KEY"."""
        return InputError(
            f"{self.name}: found no {role} column. {self.header.listing()} "
            f"Set {self.section}.{role}{remedy}."
        )

    def unused(self, used: Collection[int]) -> list[str]:
        """Name the other columns. One whose header may be a record is named by its position."""
        quotable = self.header.is_quotable()
        return [
            name[:30] if name and quotable else f"column {i + 1}"
            for i, name in enumerate(self.header.names)
            if i not in used
        ]

    def _index(self, wanted: str, role: str) -> int:
        names, key = self.header.names, f"{self.section}.{role}"
        for same in (str, plain):
            found = [i for i, name in enumerate(names) if same(name) == same(wanted)]
            if len(found) == 1:
                return found[0]
            if found:
                raise InputError(
                    f'{self.name}: two columns are called "{wanted}". Give {key} a number.'
                )
        if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
            return int(wanted) - 1
        hint = nearest(wanted, list(names)) if self.header.is_quotable() else ""
        raise InputError(
            f'{self.name}: there is no column "{wanted}" ({key}). {self.header.listing()}{hint}'
        )
