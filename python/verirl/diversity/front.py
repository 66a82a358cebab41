"""The trade-off between reward and variety over a run's snapshots."""

from collections.abc import Sequence

import numpy as np

Series = Sequence[float | None] | np.ndarray

LEAST_LOSS = 0.15  # of variety, along a front that has a knee


def pareto_front(reward: Series, variety: Series) -> list[int]:
    """The indices of the points that no other beats on both counts, by rising reward.

    Of equal points the earliest stands; a point with None or NaN is on no front.
    """
    points = _points(reward, variety)
    known = np.flatnonzero(np.isfinite(points).all(axis=1)).tolist()
    front: list[int] = []
    for index in sorted(known, key=lambda index: tuple(-points[index])):
        if not front or points[index, 1] > points[front[-1], 1]:
            front.append(index)
    return front[::-1]


def knee(reward: Series, variety: Series) -> int | None:
    """The index of the front's point farthest above the line between the front's two ends.

    The units of neither axis matter. A front that does not bend outward has no knee, and nor has
    one that loses little variety: its bends are noise.
    """
    front = pareto_front(reward, variety)
    if len(front) < 3:
        return None
    points = _points(reward, variety)[front]
    if points[-1, 1] > (1 - LEAST_LOSS) * points[0, 1]:
        return None
    bulge = ((points - points.min(axis=0)) / np.ptp(points, axis=0)).sum(axis=1) - 1
    return front[bulge.argmax()] if bulge.max() > 1e-9 else None


def _points(reward: Series, variety: Series) -> np.ndarray:
    if len(reward) != len(variety):
        raise ValueError(
            f"{len(reward)} rewards do not pair with {len(variety)} varieties. "
            "Give one of each a snapshot."
        )
    return np.array([reward, variety], np.float64).T
