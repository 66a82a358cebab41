"""GRPO on a policy, watched by snapshots and alarms."""

from pathlib import Path

from trl import GRPOConfig

from verirl_trainer.alarms import RoundWatcher
from verirl_trainer.phase import PhaseCallback, training_arguments
from verirl_trainer.policy import Policy
from verirl_trainer.recipe import Grpo
from verirl_trainer.record import Record
from verirl_trainer.snapshots import Snapshots
from verirl_trainer.trl_overrides import RoundTrainer


def grpo_config(policy: Policy, settings: Grpo, record: Record) -> GRPOConfig:
    return GRPOConfig(
        **training_arguments("grpo", settings, settings.rows_per_step, policy, record),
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
    trainer.add_callback(watcher)
    trainer.add_callback(snapshots)
    phase.run(trainer, policy)
    return snapshots.finish()
