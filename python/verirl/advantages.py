"""From rewards to advantages: the formulas that the trainer and the audit share.

A group is the completions of one prompt. NaN marks a missing score, as `None` does in TRL.
"""

from collections.abc import Iterable
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Scale = Literal["group", "batch", "none"]
PartScale = Literal["group", "batch", "none", "apart"]
CreditForm = Literal["centred", "uncentred"]

EPSILON = 1e-4  # TRL adds this to the standard deviation.
RIGHT_ABOVE = 0.5  # Splits outcomes coded 0 and 1, and also -1 and 1.


def group_advantages(
    rewards: ArrayLike, scale: Scale = "group", *, batches: ArrayLike | None = None
) -> Floats:
    """Subtract each group's mean reward, then scale: (groups, size) -> (groups, size).

    The divisor is the Bessel standard deviation of the group or of the batch, plus `EPSILON`.
    An unscored row stays out of mean and divisor and gets 0, as do the rows of a flat group.
    To replay many batches at once, `batches` numbers each group's batch from 0.
    """
    _check_choice("scale", scale, get_args(Scale))
    rewards = _floats("rewards", rewards, "groups", "size")
    scored = ~np.isnan(rewards)
    counts = scored.sum(axis=1, keepdims=True)
    # Measured from the group's best reward, a flat group is exactly 0, free of rounding.
    best = np.fmax.reduce(rewards, axis=1, keepdims=True, initial=-np.inf)
    gaps = np.where(scored, rewards - best, 0.0)
    centred: Floats = (gaps - gaps.sum(axis=1, keepdims=True) / np.maximum(counts, 1)) * scored
    if scale == "none":
        return centred
    if scale == "group":
        variance = np.square(centred).sum(axis=1, keepdims=True) / np.maximum(counts - 1, 1)
    else:
        labels = np.zeros(len(rewards), np.intp) if batches is None else np.asarray(batches)
        variance = _batch_variance(np.where(scored, rewards, 0.0), scored, labels)
    advantages: Floats = centred / (np.sqrt(variance) + EPSILON)
    return advantages


def _batch_variance(
    rewards: Floats, scored: NDArray[np.bool_], batches: NDArray[np.intp]
) -> Floats:
    """The Bessel variance of the scored rewards in each group's batch: (groups, 1)."""

    def batch_sum(values: Floats | NDArray[np.bool_]) -> Floats:
        return np.bincount(batches, values.sum(axis=1))[batches, None].astype(np.float64)

    counts = batch_sum(scored)
    deviations = (rewards - batch_sum(rewards) / np.maximum(counts, 1)) * scored
    return batch_sum(np.square(deviations)) / np.maximum(counts - 1, 1)


def combined_advantages(
    parts: ArrayLike, weights: ArrayLike, scale: PartScale, *, batches: ArrayLike | None = None
) -> Floats:
    """Advantages of a weighted sum of rewards: (groups, size, parts), (parts,) -> (groups, size).

    `apart` standardises each part within its group before weighting it, so that a weight sets
    that part's size in the advantage. TRL's `normalize_then_sum` is this followed by
    `group_advantages(..., "batch")`. A missing part adds 0; a row with no part is unscored.
    """
    _check_choice("scale", scale, get_args(PartScale))
    parts = _floats("parts", parts, "groups", "size", "parts")
    weights = _floats("weights", weights, "parts")
    if len(weights) != parts.shape[2] or np.isnan(weights).any():
        raise ValueError(
            f"weights={weights.tolist()} does not fit {parts.shape[2]} reward parts. "
            "Give one number a part."
        )
    total = np.zeros_like(parts[:, :, 0])
    for part, weight in zip(np.moveaxis(parts, 2, 0), weights, strict=True):
        if weight:
            addend = group_advantages(part) if scale == "apart" else part
            total += weight * np.where(np.isnan(addend), 0.0, addend)
    if scale == "apart":
        return total
    total[np.isnan(parts).all(axis=2)] = np.nan
    return group_advantages(total, scale, batches=batches)


def shuffle_within_groups(values: ArrayLike, rng: np.random.Generator) -> Floats:
    """Permute each group's values: (groups, size) -> (groups, size).

    The control for a process reward: its sizes stay, and its link to the text goes. A missing
    score keeps its place, so that the shuffle does not change which rows are trained on.
    """
    values = _floats("values", values, "groups", "size")
    missing = np.isnan(values)
    sources = np.argsort(rng.random(values.shape) + missing, axis=1)
    places = np.argsort(missing, axis=1, kind="stable")
    shuffled = np.empty_like(values)
    np.put_along_axis(shuffled, places, np.take_along_axis(values, sources, axis=1), axis=1)
    return shuffled


def token_verdicts(offsets: ArrayLike, lines: Iterable[tuple[tuple[int, int], float]]) -> Floats:
    """Give each token of one completion its line's signed verdict: (tokens, 2) -> (tokens,).

    `offsets` and the spans in `lines` are half-open ranges of characters; a verdict is 1 for a
    pass, -1 for a failure and 0 for neither. A token takes the first judged line that it touches.
    An empty token, such as the first byte of a wide character, lies on the character at its start.
    """
    starts, ends = np.asarray(offsets, np.intp).reshape(-1, 2).T
    judged = sorted((*span, verdict) for span, verdict in lines if verdict)
    line_starts, line_ends, verdicts = np.array([*judged, (np.inf, np.inf, 0.0)]).T
    line = np.searchsorted(line_ends, starts, side="right")
    touched = line_starts[line] < np.maximum(ends, starts + 1)
    by_token: Floats = np.where(touched, verdicts[line], 0.0)
    return by_token


def token_credit(verdicts: ArrayLike, outcome: ArrayLike, form: CreditForm = "centred") -> Floats:
    """Offsets to weight and add to each token's advantage: (groups, size, tokens) -> the same.

    `verdicts` holds `token_verdicts` padded with 0, and `outcome` is (groups, size).

    `uncentred` pays each token its verdict whatever the outcome, so every further true line earns
    more: an annuity. `centred` pays for a pass only in a right completion, and then subtracts the
    mean over the group's judged tokens. Each group's credit sums to zero, other tokens get none,
    and a group whose lines all fare alike gets none.
    """
    _check_choice("form", form, get_args(CreditForm))
    verdicts = _floats("verdicts", verdicts, "groups", "size", "tokens")
    outcome = _floats("outcome", outcome, "groups", "size")
    if outcome.shape != verdicts.shape[:2]:
        raise ValueError(
            f"outcome has shape {outcome.shape} and verdicts {verdicts.shape}. "
            "Give one outcome a completion."
        )
    if form == "uncentred":
        return verdicts.copy()
    gated = np.where((outcome > RIGHT_ABOVE)[:, :, None], verdicts, np.minimum(verdicts, 0.0))
    groups, size, tokens = verdicts.shape
    judged = np.where(verdicts != 0, gated, np.nan).reshape(groups, size * tokens)
    return group_advantages(judged, "none").reshape(verdicts.shape)


def _floats(name: str, values: ArrayLike, *axes: str) -> Floats:
    array = np.asarray(values, np.float64)
    if array.ndim != len(axes):
        raise ValueError(f"{name} has shape {array.shape}. Reshape it to ({', '.join(axes)}).")
    if np.isinf(array).any():
        raise ValueError(f"{name} holds an infinite value. Give numbers, or NaN for no score.")
    return array


def _check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name}={value!r} is unknown. Choose one of: {', '.join(choices)}.")
