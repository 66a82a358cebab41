"""Measures the policy as it trains, raises the alarms, and keeps the policies of the Pareto front.

Its memory is the run's own logs, so it goes on rightly from any checkpoint.
"""

import shutil
from pathlib import Path
from typing import Any

from accelerate.utils import broadcast_object_list
from transformers import TrainerCallback

from verirl import diversity
from verirl.runs import Run
from verirl_trainer import seeds
from verirl_trainer.console import say
from verirl_trainer.policy import Policy
from verirl_trainer.record import Record, finite
from verirl_trainer.tasks import Measured

KEPT_SAMPLES = 128


def describe(measured: Measured) -> str:
    figures = measured.measures.items()
    return "  ".join(f"{name} {value:.3g}" for name, value in figures if value is not None)


class Snapshots(TrainerCallback):  # type: ignore[misc]
    def __init__(self, policy: Policy, record: Record) -> None:
        self.policy, self.record, self.settings = policy, record, record.recipe.snapshots
        self.active = record.writer and self.settings.samples > 0
        self.steps: list[int] = []
        self.rewards: list[float] = []
        self.varieties: list[float | None] = []
        self.front_folder = record.checkpoints / "front"
        self.keeps_front = self.settings.keep_knee or self.settings.stop != "never"
        for row in Run(record.folder).rows("snapshots") if self.active else ():
            self._remember(row)

    def _remember(self, row: dict[str, Any]) -> None:
        self.steps.append(row["step"])
        self.rewards.append(row["reward"])
        self.varieties.append(row["variety"])

    def take(self, step: int) -> None:
        """Sample from a seed that is the same at each step, and apart from training's."""
        if not self.active or step in self.steps:
            return
        task, count = self.record.recipe.task, self.settings.samples
        problems = task.sample_problems(count)
        tokens = self.policy.complete(
            problems, seed=seeds.derive(self.record.recipe.seed, "snapshot")
        )
        texts = self.policy.decode(tokens)
        measured = task.measure(problems, texts)
        row: dict[str, Any] = {"step": step, "reward": measured.reward, "variety": measured.variety}
        row |= {"measures": finite(measured.measures), "samples": texts[:KEPT_SAMPLES]}
        self.record.append("snapshots", [row])
        self._remember(row)
        say(f"step {step:5}  {describe(measured)}")
        if self.record.recipe.grpo and self.keeps_front and step in self._front_steps():
            self.policy.save(self._saved(step))
        if self._collapsed():
            self.record.announce_once(
                step,
                "collapse",
                f"Variety has collapsed: {measured.variety:.3f} at step {step}, under the floor "
                f'of {self._floor():.3f}. Keep it with variety = "diverse", or set '
                'snapshots.stop = "knee".',
            )

    def _floor(self) -> float:
        first = next((variety for variety in self.varieties if variety is not None), 0.0)
        return self.settings.floor * first

    def _collapsed(self) -> bool:
        latest = self.varieties[-1] if self.varieties else None
        return latest is not None and latest < self._floor()

    def _front_steps(self) -> list[int]:
        return [self.steps[i] for i in diversity.pareto_front(self.rewards, self.varieties)]

    def _saved(self, step: int) -> Path:
        return self.front_folder / f"step-{step}"

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step == 0:
            self.take(0)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step % self.settings.every == 0 or control.should_training_stop:
            self.take(state.global_step)
            [stop] = broadcast_object_list([self.settings.stop != "never" and self._collapsed()])
            control.should_training_stop |= stop

    def prune(self) -> None:
        """Drop the policies that have left the front. Only a checkpoint makes that final."""
        if self.active:
            kept = set(map(self._saved, self._front_steps()))
            for folder in set(self.front_folder.glob("*")) - kept:
                shutil.rmtree(folder)

    def finish(self) -> Path | None:
        """Write knee/. After a stop, return the policy that stands in for the collapsed one."""
        knee = diversity.knee(self.rewards, self.varieties)
        if knee is not None and self.keeps_front:
            shutil.rmtree(self.record.folder / "knee", ignore_errors=True)
            shutil.copytree(self._saved(self.steps[knee]), self.record.folder / "knee")
            say(f"The knee is at step {self.steps[knee]}; its policy is in knee/.")
        if self.settings.stop == "never" or not self._collapsed():
            return None
        if self.settings.stop == "knee" and knee is not None:
            chosen, name = knee, "the knee"
        else:
            front = diversity.pareto_front(self.rewards, self.varieties)
            chosen = [i for i in front if (self.varieties[i] or 0) >= self._floor()][-1]
            name = "the best above the variety floor"
        step = self.steps[chosen]
        message = f"Stopped at step {self.steps[-1]}. The final policy is step {step}'s, {name}."
        self.record.announce_once(self.steps[-1], "stopped", message)
        return self._saved(step)
