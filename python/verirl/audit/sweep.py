"""Replays rollouts over gammas and scalings, and says what a sweep could change."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from verirl.advantages import PartScale
from verirl.audit.rollouts import Rollouts
from verirl.washout import Replay

GAMMAS = (0.1, 0.5, 1.0)
SCALES: tuple[PartScale, ...] = get_args(PartScale)
FAINT = 0.05  # A sweep that changes less of the advantage than this is called faint.

Kind = Literal["inert", "switch", "faint", "dial"]

# In order of preference.
_HOW_TO_SET: dict[PartScale, str] = {
    "none": 'scale "none" (in TRL, scale_rewards="none"; in verl, norm_adv_by_std_in_grpo=False)',
    "apart": 'scale "apart" (in TRL, nearly multi_objective_aggregation="normalize_then_sum")',
    "batch": 'scale "batch" (in TRL, scale_rewards="batch")',
}


@dataclass(frozen=True)
class Sweep:
    """What raising gamma from the lowest positive value to the highest does, under one scaling."""

    kind: Kind
    growth: float | None
    """How many times larger the process term's mean effect on an advantage becomes."""
    change: float
    """The mean change of an advantage, as a share of its mean size at the highest gamma."""


@dataclass(frozen=True)
class Audit:
    figures: dict[tuple[PartScale, float], dict[str, float | None]]
    """`washout.diagnose` for each scaling and gamma, with gamma 0."""
    sweeps: dict[PartScale, Sweep]
    scale: PartScale
    """The scaling that the verdict is about."""
    verdict: str


def audit(
    rollouts: Rollouts, gammas: Sequence[float] | None = None, scale: PartScale | None = None
) -> Audit:
    """Judge a planned sweep over `gammas` under `scale`; by default the run's own, or `group`."""
    scale = scale or rollouts.scale or "group"
    planned = [*GAMMAS, rollouts.gamma or 0.0] if gammas is None else list(gammas)
    weights = sorted({0.0, *map(float, planned)})
    if len(weights) < 3 or not all(0 <= gamma < math.inf for gamma in weights):
        raise ValueError(f"gammas={planned} is no sweep. Give two or more above 0 and none below.")
    replay = Replay(rollouts.outcome, rollouts.process, batches=rollouts.batches)
    low, high = weights[1], weights[-1]
    figures, sweeps = {}, {}
    for each in dict.fromkeys((scale, *SCALES)):
        for gamma in weights:
            figures[each, gamma] = replay.diagnose(gamma, each)
        sweeps[each] = _sweep(replay, each, low, high)
    if figures[scale, 0.0]["mixed_share"] is None:
        raise ValueError("No group has two scored rollouts. Check the columns of the scores.")
    return Audit(figures, sweeps, scale, _verdict(figures, sweeps, scale, low, high))


def _sweep(replay: Replay, scale: PartScale, low: float, high: float) -> Sweep:
    off, weak, strong = (replay.advantages(gamma, scale) for gamma in (0.0, low, high))
    weak_effect, strong_effect = (float(np.abs(on - off).sum()) for on in (weak, strong))
    if not replay.process_differs or not weak_effect:
        return Sweep("inert", None, 0.0)
    growth = strong_effect / weak_effect
    change = float(np.abs(strong - weak).sum() / (np.abs(strong).sum() or np.abs(weak).sum()))
    # A switch gives growth 1 and a true dial high / low: the border is their geometric mean.
    if growth < math.sqrt(high / low):
        return Sweep("switch", growth, change)
    return Sweep("faint" if change < FAINT else "dial", growth, change)


def _verdict(
    figures: dict[tuple[PartScale, float], dict[str, float | None]],
    sweeps: dict[PartScale, Sweep],
    scale: PartScale,
    low: float,
    high: float,
) -> str:
    sweep = sweeps[scale]
    if sweep.kind == "inert":
        return (
            "No sweep can change anything: the process score does not differ within any group, "
            "so it cancels at every gamma and under every scaling. Use a process score that tells "
            "one prompt's completions apart."
        )
    off, on = figures[scale, 0.0], figures[scale, low]
    opening = {
        "switch": "gamma is a switch, not a dial: this sweep mostly tests whether it is above 0",
        "faint": "gamma is a dial, but this sweep barely turns it",
        "dial": "gamma is a dial, and this sweep can change what the policy learns from",
    }[sweep.kind]
    sentences = [
        f'Under scale "{scale}", {opening}.',
        f"Raising gamma {high / low:.3g} times, from {low:g} to {high:g}, makes the process term's "
        f"effect {sweep.growth:.1f} times larger and changes the advantages by {sweep.change:.1%}.",
        f"Process scores differ in {off['process_differs_share']:.1%} of the groups.",
    ]
    if on["zero_advantage_share"] != off["zero_advantage_share"]:
        sentences.append(
            "Turning gamma on takes the groups without a gradient from "
            f"{off['zero_advantage_share']:.1%} to {on['zero_advantage_share']:.1%}."
        )
    if sweep.kind == "dial":
        sentences.append("Confirm any gain on fresh seeds and against a within-group shuffle.")
    elif better := next((each for each in _HOW_TO_SET if sweeps[each].kind == "dial"), None):
        sentences.append(
            f"Use {_HOW_TO_SET[better]} instead: there the effect grows "
            f"{sweeps[better].growth:.1f} times and the advantages change by "
            f"{sweeps[better].change:.1%}."
        )
    else:
        sentences.append(
            f"No scaling lets this sweep change {FAINT:.0%} of the advantages. Use larger gammas "
            f"under {_HOW_TO_SET['none']}, or a process score that differs in more groups."
        )
    return " ".join(sentences)
