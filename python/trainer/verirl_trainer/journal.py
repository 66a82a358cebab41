"""A run folder's manifest, logs and lock: all that reports and audits read."""

import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from verirl.runs import FORMAT_VERSION, MANIFEST, Log, Run, log_path
from verirl_trainer.console import say

LOCK = ".lock"
PACKAGES = ("verirl", "verirl-trainer", "torch", "transformers", "trl", "peft")


class Journal:
    """With several processes, all read the folder and only the first, the `writer`, changes it."""

    def __init__(self, folder: str | Path, recipe: dict[str, Any], *, writer: bool = True) -> None:
        self.folder = Path(folder).resolve()
        self.stored_recipe = recipe
        self.writer = writer

    def refuse_foreign_folder(self) -> None:
        """The folder must be new, empty, or a run of this very recipe."""
        if (self.folder / MANIFEST).exists():
            if changes := list(_differences(Run(self.folder).recipe, self.stored_recipe)):
                raise ValueError(
                    f"{self.folder} holds a run of another recipe ({'; '.join(changes)}). "
                    "Choose another folder, or give the same recipe to go on with that run."
                )
        elif self.folder.exists() and set(os.listdir(self.folder)) - {LOCK, f"{MANIFEST}.partial"}:
            raise ValueError(f"{self.folder} is not empty and is no run. Choose another folder.")

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other trainers out, and make the folder a run if it is none yet."""
        self.refuse_foreign_folder()
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / LOCK).acquire(blocking=False)
        except Timeout:
            raise ValueError(
                f"Another trainer is writing to {self.folder}. Stop it, or choose another folder."
            ) from None
        with lock:
            self.refuse_foreign_folder()  # Again, as another trainer may have come and gone.
            if not (self.folder / MANIFEST).exists():
                manifest = {
                    "format": FORMAT_VERSION,
                    "recipe": self.stored_recipe,
                    "versions": {package: version(package) for package in PACKAGES},
                }
                replace_file(self.folder / MANIFEST, json.dumps(manifest, indent=2))
            yield

    def rows(self, log: Log) -> Iterator[dict[str, Any]]:
        return Run(self.folder).rows(log) if self.writer else iter(())

    def append(self, log: Log, rows: Iterable[Mapping[str, Any]]) -> None:
        if self.writer:
            with log_path(self.folder, log).open("a", encoding="utf-8", newline="\n") as file:
                file.writelines(json.dumps(row, allow_nan=False) + "\n" for row in rows)

    def announce_once(self, step: int, kind: str, message: str) -> None:
        """Show and record an event, unless the run has had one of its kind."""
        if self.writer and all(row["kind"] != kind for row in self.rows("events")):
            self.append("events", [{"step": step, "kind": kind, "message": message}])
            say(message, style=None if kind in ("stopped", "finished") else "bold red")


def finite(values: Mapping[str, Any]) -> dict[str, Any]:
    """NaN and infinity as None, since JSON has neither."""
    return {
        name: None if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in values.items()
    }


def flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def replace_file(path: Path, text: str) -> None:
    partial = path.with_name(f"{path.name}.partial")
    partial.write_text(text + "\n", encoding="utf-8")
    flush(partial)
    partial.replace(path)


def _differences(stored: Any, given: Any, place: str = "") -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(given, dict):
        for key in stored:
            yield from _differences(stored[key], given.get(key), f"{place}.{key}".lstrip("."))
    elif stored != given:
        yield f"{place} was {stored!r} and is now {given!r}"
