"""What the measures of boards and of text share: the window, pair figures and intervals."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

WINDOW = 128  # Distinctness and nearness fall as a sample grows, so they use a fixed number.
RESAMPLES = 100
_Z_95 = 1.96

Measures = dict[str, float | None]
Intervals = dict[str, tuple[float, float]]
Indices = NDArray[np.intp]


def mean_and_nearest(distances: NDArray[np.float64]) -> tuple[float, float]:
    """The mean over pairs, and over each item's nearest other, of a matrix of distances."""
    count = len(distances)
    others = distances[~np.eye(count, dtype=bool)].reshape(count, count - 1)
    return float(others.mean()), float(others.min(axis=1).mean())


def bootstrap(
    statistic: Callable[[Indices], Measures],
    count: int,
    seed: int,
    *,
    limits: Mapping[str, float] | None = None,
) -> Intervals:
    """95% intervals for the measures that `statistic` takes of the items at some indices.

    Drawing with replacement would make copies, which these measures read as collapse. Halves
    drawn without replacement make none, and vary about as much as a fresh whole sample does.
    Only their spread is used, since a half's level is biased by its size. Measures lie between
    0 and their entry in `limits`, or else 1.
    """
    if count < 4:
        return {}
    rng = np.random.default_rng(seed)
    halves = [statistic(np.sort(rng.permutation(count)[: count // 2])) for _ in range(RESAMPLES)]
    intervals = {}
    for name, value in statistic(np.arange(count)).items():
        if value is not None:
            margin = _Z_95 * float(np.array([half[name] for half in halves]).std(ddof=1))
            limit = (limits or {}).get(name, 1.0)
            intervals[name] = (max(value - margin, 0.0), min(value + margin, limit))
    return intervals
