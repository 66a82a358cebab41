"""Variety at matched reward: runs that learn at different speeds, compared at the same point."""

import math
from collections.abc import Sequence


def variety_at_reward(
    rewards: Sequence[float | None], varieties: Sequence[float | None], reward: float
) -> float | None:
    """The variety when a run first reached `reward`, linear between the snapshots around it.

    None if the run never reached it, or began above it. Snapshots that lack a value are skipped.
    """
    if len(rewards) != len(varieties):
        raise ValueError(
            f"rewards has {len(rewards)} values and varieties {len(varieties)}. "
            "Give both for the same snapshots, in the order of training."
        )
    before = None
    for x, y in zip(rewards, varieties, strict=True):
        if x is None or y is None or math.isnan(x + y):
            continue
        if x == reward:
            return y
        if x > reward:
            return before and before[1] + (y - before[1]) * (reward - before[0]) / (x - before[0])
        before = x, y
    return None
