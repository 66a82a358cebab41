"""Cuts a round into the forward passes of its steps, each row with its weight in the loss."""

from dataclasses import dataclass

from verirl_trainer.recipe import Dapo, Grpo, Ppo
from verirl_trainer.rounds import Group, Rollout


@dataclass(frozen=True)
class Pass:
    """One process's rows for one forward pass. A step's loss is the sum over all its passes."""

    rollouts: list[Rollout]
    weights: list[float]
    """Each row's weight on every one of its tokens."""
    step_tokens: int


def split_round(groups: list[Group], settings: Grpo, passes: int) -> list[list[Pass]]:
    """For each step of the round, its `passes` passes over all processes.

    Groups stay together, so that they can share a prompt. Rows that cannot move the weights are
    left out after the loss's normalisation is fixed, so the update does not change.
    """
    steps, per_step = [], settings.groups // settings.updates
    for start in range(0, settings.groups, per_step):
        rows = [rollout for group in groups[start : start + per_step] for rollout in group]
        size = len(rows) // passes
        if isinstance(settings.objective, Dapo) and settings.objective.mask_truncated:
            rows = [rollout for rollout in rows if not rollout.truncated]
        tokens = sum(len(rollout.token_ids) for rollout in rows)
        by_completion = isinstance(settings.objective, Ppo)
        weighted = [
            (row, 1 / (len(rows) * len(row.token_ids) if by_completion else tokens))
            for row in rows
            if settings.beta or not settings.shortcuts or row.token_advantages.any()
        ]
        chunks = (weighted[size * index : size * (index + 1)] for index in range(passes))
        steps.append([Pass([r for r, _ in rows], [w for _, w in rows], tokens) for rows in chunks])
    return steps
