"""Gives a stock `GRPOTrainer` a run folder, and so the diagnostics, alarms, audit and report."""

import json
from collections import defaultdict, deque
from contextlib import ExitStack
from itertools import takewhile
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from transformers import TrainerCallback

from verirl import washout
from verirl.rewards import ProcessReward, SokobanReward
from verirl.rewards.base import completion_text
from verirl.runs import LOGS, log_path
from verirl_trainer.alarms import RoundAlarms
from verirl_trainer.journal import Journal, finite
from verirl_trainer.recipe import Snapshots
from verirl_trainer.rounds import mean_score, rollout_row
from verirl_trainer.snapshot_log import SnapshotLog
from verirl_trainer.tasks import Measured
from verirl_trainer.tasks.sokoban import SokobanTask
from verirl_trainer.trl_overrides import StockRound, watch_rounds

_DEFAULTS = Snapshots()


class RunCallback(TrainerCallback):  # type: ignore[misc]
    """`trainer.add_callback(RunCallback(trainer, "runs/mine"))`. It does not change training.

    `outcome` and `process` are the names of those reward functions. By default the process reward
    is the one named `process`, as a `ProcessReward` is, and the outcome is the first other one.
    """

    def __init__(
        self,
        trainer: Any,
        folder: str | Path,
        *,
        outcome: str | None = None,
        process: str | None = None,
        snapshot_every: int = _DEFAULTS.every,
    ) -> None:
        self.roles = _roles(trainer.reward_func_names, outcome, process)
        self.functions = dict(zip(self.roles, trainer.reward_funcs, strict=True))
        self.snapshot_every = Snapshots(every=snapshot_every).every
        scorer = self.functions["outcome"]
        is_sokoban = isinstance(scorer, SokobanReward)
        self.sokoban = SokobanTask(name="sokoban", rules=scorer.rules) if is_sokoban else None
        self.recipe = self._describe(trainer)
        self.journal = Journal(folder, self.recipe, writer=trainer.is_world_process_zero())
        self.lock = ExitStack()
        self.step = 0
        self.rounds: list[dict[str, Any]] = []
        self.texts: deque[str] = deque(maxlen=_DEFAULTS.samples)
        self.outcomes: deque[float] = deque(maxlen=_DEFAULTS.samples)
        if self.journal.writer:
            watch_rounds(trainer, self._on_round)

    def _describe(self, trainer: Any) -> dict[str, Any]:
        """Named settings only: TRL's whole configuration may hold a token for the Hub."""
        args, weights = trainer.args, trainer.args.reward_weights or [1.0] * len(self.roles)
        weight = dict(zip(self.roles, weights, strict=True))
        task = {"name": "trl", "rewards": trainer.reward_func_names, "weights": list(weights)}
        if self.sokoban:
            task |= self.sokoban.model_dump(mode="json", include={"name", "rules"})
        if "process" in weight and weight["outcome"]:
            task["gamma"] = weight["process"] / weight["outcome"]
        apart = args.multi_objective_aggregation == "normalize_then_sum"
        grpo = {"scale": "apart" if apart else trainer.scale_rewards}
        grpo |= {"group_size": args.num_generations, "max_tokens": args.max_completion_length}
        same = ("learning_rate", "temperature", "beta", "loss_type")
        grpo |= {name: getattr(args, name) for name in same}
        return {"seed": args.seed, "task": task, "grpo": grpo}

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.step = state.global_step
        if not self.journal.writer:
            return
        self.lock.close()
        with ExitStack() as lock:
            lock.enter_context(self.journal.held())
            self._wind_back()
            self.lock = lock.pop_all()
        self.alarms = RoundAlarms(self.journal)
        self.snapshots = SnapshotLog(self.journal, _DEFAULTS.floor)

    def _wind_back(self) -> None:
        """Drop the rows that a trainer going on from a checkpoint will make again."""
        if not self.step and any(self.journal.rows("metrics")):
            raise ValueError(
                f"{self.journal.folder} holds a run already. Choose another folder, or go on with "
                "trainer.train(resume_from_checkpoint=True)."
            )
        for log in LOGS:
            with log_path(self.journal.folder, log).open("ab+") as file:
                file.seek(0)
                file.truncate(sum(map(len, takewhile(self._is_past, file))))

    def _is_past(self, line: bytes) -> bool:
        row = json.loads(line) if line.endswith(b"\n") and self.step else None
        return bool(row and row["step"] <= self.step and row.get("kind") != "finished")

    def _on_round(self, scored: StockRound) -> None:
        size, step = self.recipe["grpo"]["group_size"], self.step + 1
        texts = list(map(completion_text, scored.completions))
        parts = dict(zip(self.roles, np.array(scored.rewards), strict=True))
        first_group = len(self.rounds) * len(texts) // size
        self.journal.append(
            "rollouts",
            (
                rollout_row(
                    step,
                    first_group + row // size,
                    scored.prompts[row],
                    text,
                    {role: float(scores[row]) for role, scores in parts.items()},
                    scored.advantages[row],
                )
                for row, text in enumerate(texts)
            ),
        )
        figures = self._figures(scored, texts, parts)
        self.rounds.append(figures)
        self.alarms.observe(step, figures, lambda: list(map(self._reason, texts)))
        self.texts.extend(texts)
        self.outcomes.extend(parts["outcome"])
        if not self.snapshots.steps:
            self._snapshot()

    def _figures(
        self, scored: StockRound, texts: list[str], parts: dict[str, Any]
    ) -> dict[str, Any]:
        shape = -1, self.recipe["grpo"]["group_size"]
        figures: dict[str, Any] = {
            "reward": mean_score(parts["outcome"]),
            "zero_advantage_share": float(np.mean(~np.reshape(scored.advantages, shape).any(1))),
            "drift/characters": fmean(map(len, texts)),
        }
        if isinstance(linter := self.functions.get("process"), ProcessReward):
            linter(completions=scored.completions, log_metric=figures.__setitem__)
        if (gamma := self.recipe["task"].get("gamma")) is not None:
            scores = parts["outcome"].reshape(shape), parts["process"].reshape(shape)
            found = washout.diagnose(*scores, gamma, self.recipe["grpo"]["scale"])
            figures |= {f"washout/{name}": value for name, value in found.items()}
        return finite(figures)

    def _reason(self, text: str) -> str:
        return self.sokoban.explain({}, text) if self.sokoban else "rejected by the outcome reward"

    def _snapshot(self) -> None:
        """Of the latest rollouts, since sampling anew would cost time and disturb training."""
        texts, reward = list(self.texts), np.nan_to_num(mean_score(np.array(self.outcomes)))
        measured = self.sokoban.measure([], texts) if self.sokoban else Measured(float(reward))
        self.snapshots.add(self.step, measured, texts)
        self.texts.clear()
        self.outcomes.clear()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.step = state.global_step
        if self.texts and (self.step % self.snapshot_every == 0 or control.should_training_stop):
            self._snapshot()
        if self.rounds and not control.should_log:
            self._write_metrics({})

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **_: Any) -> None:
        if self.journal.writer and "loss" in logs:
            # TRL's `reward` is the weighted sum, and ours the outcome.
            self._write_metrics({"total_reward" if k == "reward" else k: logs[k] for k in logs})

    def _write_metrics(self, logs: dict[str, Any]) -> None:
        ours = defaultdict(list)
        for name, value in (pair for figures in self.rounds for pair in figures.items()):
            if value is not None:
                ours[name].append(value)
        self.rounds.clear()
        row = finite(logs) | {name: fmean(values) for name, values in ours.items()}
        self.journal.append("metrics", [row | {"phase": "grpo", "step": self.step}])

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        message = f"Finished. See it with: verirl report {self.journal.folder}"
        self.journal.announce_once(state.global_step, "finished", message)
        self.lock.close()


def _roles(names: list[str], outcome: str | None, process: str | None) -> list[str]:
    """The reward functions' names, with `outcome` and `process` in place of those two."""
    process = process or next((name for name in names if name == "process"), None)
    outcome = outcome or next((name for name in names if name != process), None)
    roles = [{outcome: "outcome", process: "process"}.get(name, name) for name in names]
    known = "outcome" in roles and (process is None or process in names)
    if not known or len(set(roles)) < len(names):
        raise ValueError(
            f"The reward functions are named {names}, with outcome={outcome!r} and "
            f"process={process!r}. Give each function a name of its own, and choose among those."
        )
    return roles
