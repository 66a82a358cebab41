"""Samples the policy as it trains, and keeps the policies of the Pareto front."""

import shutil
from pathlib import Path
from typing import Any

from accelerate.utils import broadcast_object_list
from transformers import TrainerCallback

from verirl import diversity
from verirl_trainer import seeds
from verirl_trainer.console import say
from verirl_trainer.policy import Policy
from verirl_trainer.record import Record
from verirl_trainer.snapshot_log import SnapshotLog


class Snapshots(TrainerCallback):  # type: ignore[misc]
    def __init__(self, policy: Policy, record: Record) -> None:
        self.policy, self.record, self.settings = policy, record, record.recipe.snapshots
        self.active = record.writer and self.settings.samples > 0
        self.log = SnapshotLog(record, self.settings.floor)
        self.front_folder = record.checkpoints / "front"
        self.keeps_front = self.settings.keep_knee or self.settings.stop != "never"

    def take(self, step: int) -> None:
        """Sample from a seed that is the same at each step, and apart from training's."""
        if not self.active or step in self.log.steps:
            return
        task, count = self.record.recipe.task, self.settings.samples
        problems = task.sample_problems(count)
        tokens = self.policy.complete(
            problems, seed=seeds.derive(self.record.recipe.seed, "snapshot")
        )
        texts = self.policy.decode(tokens)
        self.log.add(step, task.measure(problems, texts), texts)
        if self.record.recipe.grpo and self.keeps_front and step in self._front_steps():
            self.policy.save(self._saved(step))

    def _front_steps(self) -> list[int]:
        return [
            self.log.steps[i] for i in diversity.pareto_front(self.log.rewards, self.log.varieties)
        ]

    def _saved(self, step: int) -> Path:
        return self.front_folder / f"step-{step}"

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step == 0:
            self.take(0)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step % self.settings.every == 0 or control.should_training_stop:
            self.take(state.global_step)
            [stop] = broadcast_object_list([self.settings.stop != "never" and self.log.collapsed])
            control.should_training_stop |= stop

    def prune(self) -> None:
        """Drop the policies that have left the front. Only a checkpoint makes that final."""
        if self.active:
            kept = set(map(self._saved, self._front_steps()))
            for folder in set(self.front_folder.glob("*")) - kept:
                shutil.rmtree(folder)

    def finish(self) -> Path | None:
        """Write knee/. After a stop, return the policy that stands in for the collapsed one."""
        knee = diversity.knee(self.log.rewards, self.log.varieties)
        if knee is not None and self.keeps_front:
            shutil.rmtree(self.record.folder / "knee", ignore_errors=True)
            shutil.copytree(self._saved(self.log.steps[knee]), self.record.folder / "knee")
            say(f"The knee is at step {self.log.steps[knee]}; its policy is in knee/.")
        if self.settings.stop == "never" or not self.log.collapsed:
            return None
        if self.settings.stop == "knee" and knee is not None:
            chosen, name = knee, "the knee"
        else:
            front = diversity.pareto_front(self.log.rewards, self.log.varieties)
            chosen = [i for i in front if (self.log.varieties[i] or 0) >= self.log.floor][-1]
            name = "the best above the variety floor"
        step = self.log.steps[chosen]
        message = (
            f"Stopped at step {self.log.steps[-1]}. The final policy is step {step}'s, {name}."
        )
        self.record.announce_once(self.log.steps[-1], "stopped", message)
        return self._saved(step)
