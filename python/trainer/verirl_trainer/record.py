"""A run's checkpoints, so that a run killed at any moment goes on with no row lost or doubled.

Logs only grow. `checkpoints/progress.json` is replaced in one step, after all that it names is on
disk: the last whole checkpoint, and the length of each log at that moment.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from verirl.runs import LOGS, Log, log_path
from verirl_trainer.journal import LOCK, Journal, flush, replace_file
from verirl_trainer.recipe import Recipe
from verirl_trainer.variety import Memory

Stage = Literal["warmup", "grpo", "finished"]


class Progress(BaseModel):
    stage: Stage = "warmup"
    checkpoint: str | None = None
    """Relative to the run's folder; None at the start of a stage."""
    log_sizes: dict[Log, int] = {}
    memory: Memory = {}


class Record(Journal):
    def __init__(self, folder: str | Path, recipe: Recipe, *, writer: bool = True) -> None:
        super().__init__(folder, recipe.model_dump(mode="json"), writer=writer)
        self.recipe = recipe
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

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Hold the folder, and wind its logs back to the last whole checkpoint."""
        if not self.writer:
            yield
            return
        with self.held():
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

    def commit(self, stage: Stage, checkpoint: Path | None = None) -> None:
        """Make this the point to go on from, and drop the checkpoints that it replaces."""
        if not self.writer:
            return
        for path in self.folder.rglob("*"):
            if path.is_file() and path.name != LOCK:
                flush(path)
        progress = Progress(
            stage=stage,
            checkpoint=checkpoint.relative_to(self.folder).as_posix() if checkpoint else None,
            log_sizes={log: log_path(self.folder, log).stat().st_size for log in LOGS},
            memory=self.memory,
        )
        self.checkpoints.mkdir(exist_ok=True)
        replace_file(self._progress_path, progress.model_dump_json())
        for old in self.checkpoints.glob("*/checkpoint-*"):
            if old != checkpoint:
                shutil.rmtree(old)
