"""Read a config from YAML, and explain its mistakes by key."""

from __future__ import annotations

import os
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from pydantic import BaseModel, ValidationError

from commute.config.model import Config, nearest
from commute.errors import InputError
from commute.reading.text import encoding_of
from commute.support import limits

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

ConfigLike = Config | Mapping[str, Any] | str | os.PathLike[str]

_MOST_MISTAKES = 5
# What people type by accident, and how to say so when a line holds it.
_TYPING_SLIPS = {
    "：": 'It holds a full-width colon "：". Type ": " instead.',
    "\u3000": "It holds a full-width space. Type plain spaces instead.",
    "\xa0": "It holds a no-break space. Type plain spaces instead.",
    "\t": "It holds a tab. Indent with spaces instead.",
    "\\": "Write a path with / or put it in 'single quotes'.",
    "*": "Put a value that starts with * in quotes.",
    "%": "Put a value that starts with % in quotes.",
}


def load_config(config: ConfigLike) -> Config:
    """Give the `Config` for a YAML file, or for a dict with the same keys.

    Paths are relative to the file, or for a dict to the current folder.
    """
    if isinstance(config, Config):
        return config
    if isinstance(config, Mapping):
        return _validate(dict(config), Path(), "config")
    path = Path(config).expanduser()
    return _validate(_parse(_read(path), path), path.parent, str(path))


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limits.CONFIG_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"{path}: cannot read the config ({error.strerror}). "
            "Check the path, or write a config with `commute init`."
        ) from None
    if len(data) > limits.CONFIG_BYTES:
        raise InputError(f"{path}: a config may be at most {limits.CONFIG_BYTES >> 20} MB.")
    encoding = encoding_of(data)
    if encoding is None:
        raise InputError(f"{path}: this is not a text file. Save the config as UTF-8.")
    return data.decode(encoding, "replace").removeprefix("\ufeff")


def _parse(text: str, path: Path) -> dict[str, Any]:
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        if isinstance(root, yaml.MappingNode):
            return dict(_plain(root, path, set()))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        start = error.context_mark.line if error.context_mark else line - 1
        near = "".join(text.splitlines()[max(start, line - 1, 0) : line + 1])
        raise InputError(
            f"{path}, line {line + 1}: this is not valid YAML ({error.problem}). {_slip(near)}"
        ) from None
    except (yaml.YAMLError, RecursionError):
        pass
    raise InputError(f'{path}: expected a config, with lines of "key: value". {_slip(text)}')


def _slip(text: str) -> str:
    default = 'Check the indentation, and that each ":" has a space after it.'
    return next((advice for mark, advice in _TYPING_SLIPS.items() if mark in text), default)


def _plain(node: yaml.Node, path: Path, seen: set[int]) -> Any:
    """Keep every value as it was typed: YAML would read 013 as 11, and NO as false."""
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag.endswith(":null") else node.value
    if id(node) in seen:
        raise InputError(f"{path}, line {node.start_mark.line + 1}: write this out, not as *alias.")
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, path, seen) for item in node.value]
    mapping = {}
    for key_node, value in node.value:
        key = str(_plain(key_node, path, seen))
        if key in mapping:
            line = key_node.start_mark.line + 1
            raise InputError(f'{path}, line {line}: "{key}" is given twice. Keep one.')
        mapping[key] = _plain(value, path, seen)
    return mapping


def _validate(data: dict[str, Any], folder: Path, source: str) -> Config:
    try:
        return Config.model_validate(data, context={"folder": folder})
    except ValidationError as error:
        mistakes = error.errors()
    # A mistyped key explains why the right one is missing.
    mistakes = [m for m in mistakes if m["type"] == "extra_forbidden"] or mistakes
    lines = [f"{source}: {_explain(mistake)}" for mistake in mistakes[:_MOST_MISTAKES]]
    raise InputError("\n".join(lines))


def _explain(mistake: ErrorDetails) -> str:
    parts = [part for part in mistake["loc"] if isinstance(part, str)]
    key, kind, found = ".".join(parts), mistake["type"], mistake["input"]
    if kind == "extra_forbidden":
        return f'unknown key "{key}".{_suggest_key(parts)}'
    if parts == ["balance"]:
        return "balance: expected a lower and a higher limit above 0, such as [0.8, 1.2]."
    if kind == "missing":
        return f'the key "{key}" is missing, and is required.'
    if kind == "model_type":
        return f"{key}: expected keys under it, such as {', '.join(_keys_under(parts)[:3])}."
    cause = mistake["msg"].removeprefix("Value error, ").replace("Input should be", "expected")
    if kind != "value_error" and isinstance(found, str):
        cause += f', found "{found[:80]}".'
        if kind == "literal_error":
            cause += nearest(found.lower(), mistake["ctx"]["expected"].split("'")[1::2])
    return (f"{key}: " if key else "") + cause + ("" if cause[-1] in ".?" else ".")


def _suggest_key(parts: list[str]) -> str:
    *section, word = parts
    siblings = _keys_under(section)
    if any(mark in word for mark in ":：\u3000\xa0"):
        return " " + _slip(word)
    elsewhere = [".".join(key) for key in _keys(Config) if key[-1] == word]
    if elsewhere and not nearest(word, [key for key in siblings if key[:3] == word[:3]]):
        return f' Did you mean "{" or ".join(elsewhere[:3])}"? Check the indentation.'
    return nearest(word.lower(), siblings) or f" The keys here are {', '.join(siblings)}."


def _keys_under(section: list[str]) -> list[str]:
    if section[:1] == ["levels"]:  # every level has the keys of the districts
        section = ["districts"]
    return [key[-1] for key in _keys(Config) if key[:-1] == section]


def _keys(model: type[BaseModel]) -> list[list[str]]:
    keys = []
    for name, field in model.model_fields.items():
        keys.append([field.alias or name])
        for kind in typing.get_args(field.annotation) or (field.annotation,):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                keys += [[name, *key] for key in _keys(kind)]
    return keys
