"""Tasks bring prompts, warm-up examples, rewards and measures. The training loop knows none."""

import runpy
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from traceback import extract_tb
from typing import Any

from verirl_trainer.tasks.base import Measured, Problem, RewardPart, Task

__all__ = ["Measured", "Problem", "RewardPart", "Task", "build_task"]

BUILT_IN = {"sokoban": "SokobanTask", "math": "MathTask"}
_user_files: set[str] = set()


@contextmanager
def placing_faults_in_task_files() -> Iterator[None]:
    """For the command line: an error in a user's task, as a message with its line in that file."""
    try:
        yield
    except Exception as error:
        places: list[Any] = [*extract_tb(error.__traceback__)]
        places += [error] if isinstance(error, SyntaxError) else []
        if not (own := [place for place in places if place.filename in _user_files]):
            raise
        place = f"{own[-1].filename}, line {own[-1].lineno}"
        raise ValueError(f"{place}: {type(error).__name__}: {error}") from error


def build_task(table: Any) -> Task:
    """The task that a recipe's [task] table names: a built-in one, or `FILE.py:CLASS`."""
    if isinstance(table, Task):
        return table
    name = str(table.get("name")) if isinstance(table, dict) else repr(table)
    file, _, class_name = name.rpartition(":")
    if name in BUILT_IN:
        kind = getattr(import_module(f"{__name__}.{name}"), BUILT_IN[name])
    elif file.endswith(".py"):
        path = Path(file).resolve()
        if not path.is_file():
            raise ValueError(f"the task file {path} does not exist.")
        _user_files.add(str(path))
        kind = runpy.run_path(str(path)).get(class_name)
        if not (isinstance(kind, type) and issubclass(kind, Task)):
            raise ValueError(f"{path} has no subclass of Task named {class_name!r}.")
        name = f"{path}:{class_name}"
    else:
        raise ValueError(
            f"name={name!r} is no task. Give {', '.join(map(repr, BUILT_IN))} or 'FILE.py:CLASS'."
        )
    task: Task = kind.model_validate({**table, "name": name})
    return task
