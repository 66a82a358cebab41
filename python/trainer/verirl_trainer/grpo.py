"""GRPO on a policy, watched by snapshots and alarms."""

from pathlib import Path
from typing import Any

from transformers import TrainerCallback
from trl import GRPOConfig

from verirl_trainer import vllm_sampling
from verirl_trainer.alarms import RoundAlarms
from verirl_trainer.phase import PhaseCallback, training_arguments
from verirl_trainer.policy import Policy
from verirl_trainer.recipe import Grpo
from verirl_trainer.record import Record
from verirl_trainer.rounds import Group, rollout_rows
from verirl_trainer.snapshots import Snapshots
from verirl_trainer.trl_overrides import RoundTrainer


class RoundWatcher(TrainerCallback):  # type: ignore[misc]
    """Records the rounds' rollouts, and shows their metrics to the alarms."""

    def __init__(self, record: Record) -> None:
        self.record, self.alarms = record, RoundAlarms(record)
        self.groups: list[Group] = []

    def on_round(self, groups: list[Group], step: int) -> None:
        self.groups, settings = groups, self.record.recipe.decoding
        if (step - 1) // settings.steps_per_round % settings.keep_rollouts_every == 0:
            self.record.append("rollouts", rollout_rows(groups, step))

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **_: Any) -> None:
        self.alarms.observe(state.global_step, logs, self._reasons)

    def _reasons(self) -> list[str]:
        task, limit = self.record.recipe.task, self.record.recipe.decoding.max_tokens
        cut_off = f"cut off at grpo.max_tokens={limit}"
        rollouts = (rollout for group in self.groups for rollout in group)
        return [cut_off if x.truncated else task.explain(x.problem, x.text) for x in rollouts]


def grpo_config(policy: Policy, settings: Grpo, record: Record) -> GRPOConfig:
    return GRPOConfig(
        **training_arguments("grpo", settings, settings.rows_per_step, policy, record),
        **vllm_sampling.trl_settings(settings.vllm),
        logging_steps=1,
        generation_batch_size=settings.groups * settings.group_size,
        num_generations=settings.group_size,
        num_iterations=settings.epochs,
        max_completion_length=settings.max_tokens,
        temperature=settings.temperature,
        beta=settings.beta,
        disable_dropout=True,
    )


def run_grpo(policy: Policy, settings: Grpo, record: Record) -> Path | None:
    """Train. After a stop for variety, return the folder of the policy to end with."""
    watcher, snapshots = RoundWatcher(record), Snapshots(policy, record)
    trainer = RoundTrainer(
        policy, grpo_config(policy, settings, record), record.memory, watcher.on_round
    )
    # Checkpoints fall between rounds, since they hold no rollouts.
    phase = PhaseCallback("grpo", settings, record, stride=settings.steps_per_round)
    phase.after_commit = snapshots.prune
    phase.run(trainer, policy, watcher, snapshots)
    return snapshots.finish()
