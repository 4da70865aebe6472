"""Decide whether the people in the `keep` folder can stand in for a pass over the records."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl

import commute
from commute.config.load import load_config
from commute.config.model import Config, Records, is_frame
from commute.errors import InputError
from commute.outputs.folder import check_private_apart
from commute.people.observed import Observed
from commute.people.store import Origin, check_store, opened, store
from commute.privacy.individuals import KEY_VARIABLE, pseudonyms
from commute.reading.files.finding import File, close_archives, find_files, reading
from commute.wording.words import Words

# The settings that shape the people.
_SHAPING = {"records", "anchors", "timezone", "period", "calendar", "windows"}
_PROBE_BYTES = 1 << 16


class Keeper:
    """Recalls and keeps the people of one run. It does neither without `keep`, or in a trial."""

    def __init__(self, config: Config, trial: bool, say: Callable[[str], None]) -> None:
        self._config, self._words, self._tell = config, Words(config.language), say
        self._folder, self._origin = config.keep, Origin()
        if config.keep:
            check_private_apart(config.keep, config.output)
            if trial:
                self._say("trial")
                self._folder = None

    def recall(self) -> tuple[Observed, Config] | None:
        """Give the kept people if they will do, with the config that describes them."""
        config, folder = self._config, self._folder
        if folder is None:
            return None
        with opened(folder) as stored:
            kept = stored.origin if stored else None
            if config.records or config.anchors:
                self._origin = _origin_of(config, hint=kept is not None)
            elif kept is None:
                raise InputError(
                    f"{folder}: no people are kept here, and the config has no records. Check "
                    "keep, or run once with records."
                )
            if stored and self._will_do(stored.origin):
                self._say("used")
                observed = stored.load()
                return _as_asked(observed, config), _completed(config, stored.origin)
        check_store(folder)
        return None

    def keep(self, observed: Observed) -> Observed:
        """Store the people, with pseudonyms in place of ids if that is all that was asked for."""
        if self._folder is None:
            return observed
        if observed.ids is not None and self._config.privacy.people == "pseudonyms":
            ids = pd.Series(pseudonyms(observed.ids.tolist()), observed.ids.index, "str", "user_id")
            observed = replace(observed, ids=ids, pseudonymous=True)
        needs_datum = any(doubt.key == "assumed_datum" for doubt in observed.doubts)
        store(self._folder, observed, self._origin | {"needs_datum": needs_datum})
        self._say("stored")
        return observed

    def _say(self, key: str, **values: str) -> None:
        self._tell(self._words(f"keep.{key}", folder=self._config.keep, **values))

    def _will_do(self, kept: Origin) -> bool:
        config = self._config
        if config.anchors:  # which take seconds to read, and may depend on the zones
            if kept["settings"]["records"]:
                raise InputError(
                    f"{self._folder}: the people of a pass over records are kept here, and those "
                    "of anchors would replace them. Remove anchors or keep from the config."
                )
            return False
        reasons = [*_lacking(kept, config), *_changed(kept, self._origin, config)]
        if not reasons:
            return True
        words = self._words if config.records else Words()
        why = words("common.space").join(words(f"keep.{k}", name=name) for k, name in reasons)
        if not config.records:
            raise InputError(
                f"{self._folder}: the kept people do not suit this config. {why} Change the "
                "config back, or add records to it, so that they are read again."
            )
        self._say("again", why=why)
        return False


def _origin_of(config: Config, *, hint: bool) -> Origin:
    try:
        records = _digest(config.records) if config.records else None
    except InputError as error:
        tip = " To study the kept people alone, remove records from the config." * hint
        raise InputError(f"{error}{tip}") from None
    return {
        "versions": {"commute": commute.__version__}
        | {name: version(name) for name in ("holidays", "tzdata")},
        "records": records,
        "settings": _settings(config),
        "simulated": config.simulated,
        "method": config.method,
        "people": config.privacy.people,
        "key_check": _key_check() if config.privacy.people == "pseudonyms" else None,
    }


def _key_check() -> str | None:
    """Tell one key of pseudonyms from another, without keeping it."""
    return pseudonyms([""])[0] if os.environ.get(KEY_VARIABLE) else None


def _settings(config: Config) -> dict[str, Any]:
    return config.model_dump(mode="json", by_alias=True, include=_SHAPING)


def _lacking(kept: Origin, config: Config) -> Iterator[tuple[str, str]]:
    """List what the config asks for, and the kept people do not hold."""
    if config.method == "paper" != kept["method"]:
        yield "lacks", "method: paper"
    if (wanted := config.privacy.people) != "none" and kept["people"] != "ids":
        if wanted != kept["people"]:
            yield "lacks", f"privacy.people: {wanted}"
        elif _key_check() != kept["key_check"]:
            yield "setting", KEY_VARIABLE
    if config.records and config.districts and kept["needs_datum"]:
        yield "lacks", "records.datum"


def _changed(kept: Origin, now: Origin, config: Config) -> Iterator[tuple[str, str]]:
    """List what differs from the run that kept them. With no records, unstated settings do not."""
    if config.records:
        if kept["records"] != now["records"]:
            yield "records", ""
        yield from (("version", n) for n, v in now["versions"].items() if kept["versions"][n] != v)
    for name, value in _settings(config).items():
        before, section = kept["settings"][name], getattr(config, name)
        if isinstance(value, str) and value != before:
            yield "setting", name
        elif isinstance(value, dict) and before:
            stated = section.model_dump(by_alias=True, exclude_unset=not config.records)
            changed = (key for key in stated if value[key] != before.get(key, value[key]))
            yield from (("setting", f"{name}.{key}") for key in changed if key != "path")


def _as_asked(observed: Observed, config: Config) -> Observed:
    """Leave out what an earlier run asked for, and this one does not."""
    return replace(
        observed,
        ids=None if config.privacy.people == "none" else observed.ids,
        daily_anchors=observed.daily_anchors if config.method == "paper" else None,
    )


def _completed(config: Config, kept: Origin) -> Config:
    """Give a config with no records the settings of the run that read them, for the report."""
    if config.records:
        return config
    earlier = load_config(kept["settings"])
    shaping = {name: getattr(earlier, name) for name in _SHAPING}
    return config.model_copy(update=shaping | {"simulated": config.simulated or kept["simulated"]})


def _digest(records: Records) -> str:
    """Tell one delivery of records from another without reading it all. No name is kept."""
    cells = records.cells.path if records.cells else None
    sources = [*([records.path] if is_frame(records.path) else records.path), cells]
    parts = [_describe_frame(each) for each in sources if is_frame(each)]
    paths = [each for each in sources if isinstance(each, Path)]
    try:
        parts += sorted(map(_describe_file, find_files(paths)))
    finally:
        close_archives()
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _describe_file(file: File) -> str:
    with reading(file), file.path.open("rb") as stream:
        status, probes = file.path.stat(), hashlib.sha256()
        for share in (0, 0.5, 1):
            stream.seek(int(share * max(status.st_size - _PROBE_BYTES, 0)))
            probes.update(stream.read(_PROBE_BYTES))
    facts = (file.member, file.partition(), status.st_size, status.st_mtime_ns, probes.hexdigest())
    return json.dumps([file.path.name, *facts])


def _describe_frame(frame: Any) -> str:
    if isinstance(frame, pd.DataFrame):
        return f"{dict(frame.dtypes)} {pd.util.hash_pandas_object(frame).sum()}"
    rows = frame.lazy().select(pl.struct(pl.all()).hash().sum())
    return f"{frame.collect_schema()} {rows.collect().item()}"
