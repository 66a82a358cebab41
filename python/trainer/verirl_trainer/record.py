"""Writes a run's folder, so that a run killed at any moment goes on with no row lost or doubled.

Logs only grow. `checkpoints/progress.json` is replaced in one step, after all that it names is on
disk: the last whole checkpoint, and the length of each log at that moment.
"""

import json
import math
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel

from verirl.runs import FORMAT_VERSION, LOGS, MANIFEST, Log, Run, log_path
from verirl_trainer.console import say
from verirl_trainer.recipe import Recipe
from verirl_trainer.variety import Memory

LOCK = ".lock"
PACKAGES = ("verirl", "verirl-trainer", "torch", "transformers", "trl", "peft")

Stage = Literal["warmup", "grpo", "finished"]


class Progress(BaseModel):
    stage: Stage = "warmup"
    checkpoint: str | None = None
    """Relative to the run's folder; None at the start of a stage."""
    log_sizes: dict[Log, int] = {}
    memory: Memory = {}


class Record:
    """With several processes, all read the folder and only the first, the `writer`, changes it."""

    def __init__(self, folder: str | Path, recipe: Recipe, *, writer: bool = True) -> None:
        self.folder = Path(folder).resolve()
        self.recipe = recipe
        self.writer = writer
        self.checkpoints = self.folder / "checkpoints"
        self._progress_path = self.checkpoints / "progress.json"

    @cached_property
    def memory(self) -> Memory:
        """The rewards' state: changed in place by training, and saved by `commit`."""
        return self.progress.memory

    @property
    def progress(self) -> Progress:
        if not self._progress_path.exists():
            return Progress()
        return Progress.model_validate_json(self._progress_path.read_bytes())

    def refuse_foreign_folder(self) -> None:
        """The folder must be new, empty, or a run of this very recipe."""
        if (self.folder / MANIFEST).exists():
            stored, given = Run(self.folder).recipe, self.recipe.model_dump(mode="json")
            if changes := list(_differences(stored, given)):
                raise ValueError(
                    f"{self.folder} holds a run of another recipe ({'; '.join(changes)}). "
                    "Choose another --out, or give the same recipe to go on with that run."
                )
        elif self.folder.exists() and set(os.listdir(self.folder)) - {LOCK, f"{MANIFEST}.partial"}:
            raise ValueError(f"{self.folder} is not empty and is no run. Choose another --out.")

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Hold the folder, and wind its logs back to the last whole checkpoint."""
        if not self.writer:
            yield
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.folder / LOCK).acquire(blocking=False)
        except Timeout:
            raise ValueError(
                f"Another trainer is writing to {self.folder}. Stop it, or choose another --out."
            ) from None
        with held:
            self.refuse_foreign_folder()
            if not (self.folder / MANIFEST).exists():
                manifest = {
                    "format": FORMAT_VERSION,
                    "recipe": self.recipe.model_dump(mode="json"),
                    "versions": {package: version(package) for package in PACKAGES},
                }
                _replace(self.folder / MANIFEST, json.dumps(manifest, indent=2))
            if not self._progress_path.exists():
                self._refuse_to_restart_a_trained_run()
            sizes = self.progress.log_sizes
            for log in LOGS:
                with log_path(self.folder, log).open("ab") as file:
                    file.truncate(min(sizes.get(log, 0), file.tell()))
            if not self._progress_path.exists():
                self.commit("warmup")
            yield

    def _refuse_to_restart_a_trained_run(self) -> None:
        logs = (log_path(self.folder, log) for log in LOGS)
        if any(path.exists() and path.stat().st_size for path in logs):
            raise ValueError(
                f"{self.folder} holds a run whose checkpoints/ is gone, so it cannot go on. "
                "Choose another --out."
            )

    def append(self, log: Log, rows: Iterable[Mapping[str, Any]]) -> None:
        if self.writer:
            with log_path(self.folder, log).open("a", encoding="utf-8", newline="\n") as file:
                file.writelines(json.dumps(row, allow_nan=False) + "\n" for row in rows)

    def announce_once(self, step: int, kind: str, message: str) -> None:
        """Show and record an event, unless the run has had one of its kind."""
        if self.writer and all(row["kind"] != kind for row in Run(self.folder).rows("events")):
            self.append("events", [{"step": step, "kind": kind, "message": message}])
            say(message, style=None if kind in ("stopped", "finished") else "bold red")

    def commit(self, stage: Stage, checkpoint: Path | None = None) -> None:
        """Make this the point to go on from, and drop the checkpoints that it replaces."""
        if not self.writer:
            return
        for path in self.folder.rglob("*"):
            if path.is_file() and path.name != LOCK:
                _flush(path)
        progress = Progress(
            stage=stage,
            checkpoint=checkpoint.relative_to(self.folder).as_posix() if checkpoint else None,
            log_sizes={log: log_path(self.folder, log).stat().st_size for log in LOGS},
            memory=self.memory,
        )
        self.checkpoints.mkdir(exist_ok=True)
        _replace(self._progress_path, progress.model_dump_json())
        for old in self.checkpoints.glob("*/checkpoint-*"):
            if old != checkpoint:
                shutil.rmtree(old)


def finite(values: Mapping[str, Any]) -> dict[str, Any]:
    """NaN and infinity as None, since JSON has neither."""
    return {
        name: None if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in values.items()
    }


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _replace(path: Path, text: str) -> None:
    partial = path.with_name(f"{path.name}.partial")
    partial.write_text(text + "\n", encoding="utf-8")
    _flush(partial)
    partial.replace(path)


def _differences(stored: Any, given: Any, place: str = "") -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(given, dict):
        for key in stored:
            yield from _differences(stored[key], given.get(key), f"{place}.{key}".lstrip("."))
    elif stored != given:
        yield f"{place} was {stored!r} and is now {given!r}"
