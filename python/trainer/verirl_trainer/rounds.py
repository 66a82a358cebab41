"""A round of rollouts, from all processes: its batch-level rewards, advantages and figures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np

from verirl import advantages, washout
from verirl.advantages import Floats
from verirl_trainer import seeds
from verirl_trainer.journal import finite
from verirl_trainer.recipe import Dapo, Grpo, Recipe
from verirl_trainer.tasks import Problem
from verirl_trainer.variety import Memory

TokenOffsets = Callable[[Sequence[int]], list[tuple[int, int]]]


@dataclass(slots=True)
class Rollout:
    problem: Problem
    prompt_ids: list[int]
    token_ids: list[int]
    log_probs: list[float]
    """NaN where vLLM gave none."""
    text: str
    truncated: bool
    rewards: dict[str, float] = field(default_factory=dict)
    """Unweighted, and NaN where a reward gave no score."""
    advantage: float = 0.0
    token_advantages: Floats = field(default_factory=lambda: np.zeros(0))


Group = list[Rollout]


def draw_groups(draw: Callable[[int], list[Group]], settings: Grpo) -> tuple[list[Group], float]:
    """A round's groups, and the mean outcome of all that were drawn for it.

    DAPO's dynamic sampling draws again to replace groups whose outcomes are all equal.
    """
    groups = draw(0)
    if not isinstance(settings.objective, Dapo):
        return groups, _mean_outcome(groups)
    for attempt in range(1, settings.objective.max_draws):
        if sum(map(_is_mixed, groups)) >= settings.groups:
            break
        groups += draw(attempt)
    kept = sorted(groups, key=lambda group: not _is_mixed(group))[: settings.groups]
    # Deal them out, so that no step of the round is left with the flat groups alone.
    dealt = [group for step in range(settings.updates) for group in kept[step :: settings.updates]]
    return dealt, _mean_outcome(groups)


def _is_mixed(group: Group) -> bool:
    outcomes = (rollout.rewards["outcome"] for rollout in group)
    return len({x > advantages.RIGHT_ABOVE for x in outcomes if not np.isnan(x)}) > 1


def _mean_outcome(groups: list[Group]) -> float:
    return mean_score(
        np.array([rollout.rewards["outcome"] for group in groups for rollout in group])
    )


def mean_score(values: Floats) -> float:
    scored = values[~np.isnan(values)]
    return float(scored.mean()) if scored.size else float("nan")


def overlong_penalty(lengths: Floats, max_tokens: int, share: float) -> Floats:
    """DAPO's soft punishment: 0 until the last `share` of `max_tokens`, then down to -1."""
    buffer = share * max_tokens
    penalty: Floats = -np.clip((lengths - (max_tokens - buffer)) / buffer, 0, 1)
    return penalty


def assign_advantages(
    groups: list[Group], recipe: Recipe, step: int, memory: Memory, token_offsets: TokenOffsets
) -> dict[str, float | None]:
    """Complete each rollout's rewards, set its advantages, and return the round's figures."""
    settings, rollouts = recipe.decoding, [rollout for group in groups for rollout in group]
    shape = (len(groups), settings.group_size)
    weights = {name: part.weight for name, part in recipe.task.rewards().items()}
    parts = {name: np.array([r.rewards[name] for r in rollouts], np.float64) for name in weights}
    lengths = np.array([len(rollout.token_ids) for rollout in rollouts], np.float64)
    surprise = np.array([-sum(x for x in r.log_probs if x == x) for r in rollouts])

    if settings.shuffle_process:
        rng = seeds.generator(recipe.seed, "shuffle", step)
        shuffled = advantages.shuffle_within_groups(parts["process"].reshape(shape), rng)
        parts["process"] = shuffled.ravel()
    # Shaping is sized to be added to the outcome as it is, under every scaling.
    shaping = {}
    hit = parts["outcome"] > advantages.RIGHT_ABOVE
    hits = [rollout.text for rollout in compress(rollouts, hit)]
    for name, bonus in recipe.variety.bonuses(recipe.task, hits, surprise[hit], memory).items():
        shaping[name] = np.zeros(len(rollouts))
        shaping[name][hit] = bonus
    if isinstance(settings.objective, Dapo) and (share := settings.objective.overlong_share):
        shaping["overlong"] = overlong_penalty(lengths, settings.max_tokens, share)

    shaped = parts | {"outcome": parts["outcome"] + sum(shaping.values())}
    matrix = np.stack(list(shaped.values()), axis=1).reshape(*shape, -1)
    matrix[np.isnan(parts["outcome"]).reshape(shape)] = np.nan  # No verdict, no training.
    result = advantages.combined_advantages(matrix, list(weights.values()), settings.scale)
    outcome = parts["outcome"].reshape(shape)
    credit = _token_credit(rollouts, outcome, recipe, token_offsets)
    columns = {name: values.tolist() for name, values in (parts | shaping).items()}
    for row, (rollout, advantage) in enumerate(zip(rollouts, result.ravel().tolist(), strict=True)):
        rollout.rewards = {name: values[row] for name, values in columns.items()}
        rollout.advantage = advantage
        rollout.token_advantages = advantage + credit[row, : len(rollout.token_ids)]

    figures: dict[str, float | None] = {
        **{f"rewards/{name}": mean_score(values) for name, values in parts.items()},
        **{
            f"shaping_size/{name}": float(np.abs(values).mean()) for name, values in shaping.items()
        },
        "zero_advantage_share": float((result == 0).all(axis=1).mean()),
        "entropy": float(surprise.sum() / lengths.sum()),
        "completion_tokens": float(lengths.mean()),
        "truncated_share": float(np.mean([rollout.truncated for rollout in rollouts])),
    }
    if "process" in parts:
        process = parts["process"].reshape(shape)
        found = washout.diagnose(outcome, process, weights["process"], settings.scale)
        figures |= {f"washout/{name}": value for name, value in found.items()}
    return figures


def _token_credit(
    rollouts: list[Rollout], outcome: Floats, recipe: Recipe, token_offsets: TokenOffsets
) -> Floats:
    """(rows, longest completion): what each token adds to its row's advantage."""
    verdicts = np.zeros((len(rollouts), max(len(rollout.token_ids) for rollout in rollouts)))
    if not (settings := recipe.decoding.token_credit):
        return verdicts
    judged = recipe.task.line_verdicts([rollout.text for rollout in rollouts])
    for row, rollout, lines in zip(verdicts, rollouts, judged, strict=True):
        if not np.isnan(rollout.rewards["outcome"]):
            offsets = token_offsets(rollout.token_ids)
            row[: len(offsets)] = advantages.token_verdicts(offsets, lines)
    credit = advantages.token_credit(verdicts.reshape(*outcome.shape, -1), outcome, settings.form)
    return settings.weight * credit.reshape(verdicts.shape)


def rollout_rows(groups: list[Group], step: int) -> Iterator[dict[str, Any]]:
    """The round as rows of rollouts.jsonl."""
    for number, group in enumerate(groups):
        for x in group:
            yield rollout_row(step, number, x.problem["prompt"], x.text, x.rewards, x.advantage)


def rollout_row(
    step: int, group: int, prompt: Any, text: str, rewards: dict[str, float], advantage: float
) -> dict[str, Any]:
    row = {"step": step, "group": group, "prompt": prompt, "completion": text}
    return row | {"rewards": finite(rewards), "advantage": advantage}
