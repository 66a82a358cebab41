"""From a TOML file and command-line overrides to a checked recipe."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from verirl.files import read_text
from verirl_trainer.recipe import Recipe

Table = dict[str, Any]


def load_recipe(path: str | Path, overrides: Sequence[str] = ()) -> Recipe:
    """Read a recipe. Each override is `KEY=VALUE`, such as `grpo.steps=100`."""
    return check_recipe(read_table(Path(path)), path, overrides)


def check_recipe(table: Table, source: str | Path, overrides: Sequence[str] = ()) -> Recipe:
    for override in overrides:
        table = merged(table, _parse_override(override))
    try:
        return Recipe.model_validate(table)
    except ValidationError as error:
        faults = (e for e in error.errors() if e["type"] != "default_factory_not_called")
        listed = "".join(f"\n  {describe_fault(fault)}" for fault in faults)
        raise ValueError(f"{source} is not a usable recipe:{listed}") from None


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Table:
    """Tables merge key by key, and `false` in place of a table removes it."""
    result = dict(base)
    for key, value in changes.items():
        old = result.get(key)
        if isinstance(old, str) and isinstance(value, dict):
            old = {"name": old}
        if isinstance(old, dict) and value is False:
            del result[key]
        elif isinstance(old, dict) and isinstance(value, dict):
            result[key] = merged(old, value)
        else:
            result[key] = value
    return result


def read_table(path: Path, children: tuple[Path, ...] = ()) -> Table:
    """A TOML file, merged into the one that its `extends` names."""
    if path.resolve() in children:
        raise ValueError(f"{path} extends itself. Remove one `extends` from the loop.")
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{path} is not valid TOML: {error}.") from None
    if "extends" not in table:
        return table
    parent = path.parent / str(table.pop("extends"))
    return merged(read_table(parent, (*children, path.resolve())), table)


def _parse_override(override: str) -> Table:
    key, equals, text = override.partition("=")
    if not equals or not key.strip():
        raise ValueError(f"the override {override!r} is not KEY=VALUE, as in grpo.steps=100.")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text  # The shell has taken the quotes off a string.
    for part in reversed(key.strip().split(".")):
        value = {part: value}
    return dict(value)


def describe_fault(fault: Any) -> str:
    place = ".".join(map(str, fault["loc"]))
    if fault["type"] == "value_error":
        cause = str(fault["ctx"]["error"])
    elif fault["type"] == "missing":
        cause = "this setting is required."
    else:
        cause = f"{fault['msg']}; got {fault['input']!r}."
    return f"{place}: {cause}" if place else cause
