"""The variety of generated Sokoban boards. docs/diversity.md defines each measure."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from verirl import sokoban
from verirl.diversity.sampling import (
    WINDOW,
    Indices,
    Intervals,
    Measures,
    bootstrap,
    mean_and_nearest,
)
from verirl.diversity.squares import BOXES, GOALS, PackedBoards, board_grids, holds, orientations
from verirl.rewards.base import Completion, completion_text
from verirl.sokoban.rules import DEFAULT_RULES

USABLE_PERCENT = 15  # of a board's squares must differ from every kept board: 15 on 10x10.


@dataclass(frozen=True)
class BoardVariety:
    """Measures of a sample's hits. Those that compare hits are None with fewer than two."""

    hit_rate: float
    usable: float
    distinct: float | None = None
    hamming: float | None = None
    nearest: float | None = None
    spread_box: float | None = None
    spread_goal: float | None = None
    statuses: dict[str, int] = field(default_factory=dict)
    intervals: Intervals = field(default_factory=dict)

    @property
    def spread(self) -> tuple[float, float] | None:
        if self.spread_box is None or self.spread_goal is None:
            return None
        return self.spread_box, self.spread_goal

    def as_dict(self) -> Measures:
        return {name: value for name, value in vars(self).items() if not isinstance(value, dict)}


def measure(
    completions: Iterable[Completion],
    rules: sokoban.Rules = DEFAULT_RULES,
    *,
    symmetric: bool = False,
    intervals: bool = False,
    seed: int = 0,
    threads: int | None = None,
) -> BoardVariety:
    """Grade completions and measure the variety of the hits.

    `symmetric` counts a turned or mirrored board as the same board. `intervals` adds 95%
    bootstrap intervals, drawn from `seed`.
    """
    if isinstance(completions, str):
        raise ValueError("completions is one string. Give a list of completions.")
    grades = sokoban.grade_many(list(map(completion_text, completions)), rules, threads=threads)
    return measure_grades(grades, symmetric=symmetric, intervals=intervals, seed=seed)


def measure_grades(
    grades: Sequence[sokoban.Grade],
    *,
    symmetric: bool = False,
    intervals: bool = False,
    seed: int = 0,
) -> BoardVariety:
    """As `measure`, for completions that are graded already."""
    if not grades:
        raise ValueError("There are no completions to measure. Give at least one.")
    statuses = [str(grade.status) for grade in grades]
    is_hit = np.array(statuses) == "hit"
    hits = _Hits([grade.board or "" for grade in grades if grade.status == "hit"], symmetric)
    hit_number = is_hit.cumsum() - 1

    def yields(chosen: Indices) -> Measures:
        found = hit_number[chosen[is_hit[chosen]]]
        return {"hit_rate": len(found) / len(chosen), "usable": hits.usable(found) / len(chosen)}

    margins = {}
    if intervals:
        limits = dict.fromkeys(("spread_box", "spread_goal"), hits.area)
        margins = bootstrap(yields, len(grades), seed)
        margins |= bootstrap(hits.compare, hits.window, seed, limits=limits)
    measures = yields(np.arange(len(grades))) | hits.compare(np.arange(hits.window))
    return BoardVariety(
        **{name: value for name, value in measures.items() if value is not None},
        statuses=dict(Counter(statuses)),
        intervals=margins,
    )


class _Hits:
    """A sample's hits, of which any subset can be measured."""

    def __init__(self, boards: Sequence[str], symmetric: bool) -> None:
        grids = board_grids(boards)
        _, height, width = grids.shape
        self.area = height * width
        self.window = min(len(boards), WINDOW)
        self._squares = grids.reshape(len(boards), self.area)
        views = orientations(height, width, symmetric)
        self._places = views.min(axis=0)  # Squares that turn into each other are one place.
        self._packed = PackedBoards(self._squares, views)
        self._differences = self._packed.differences(self.window)

    def usable(self, chosen: Indices) -> int:
        return self._packed.count_apart(chosen, -(-self.area * USABLE_PERCENT // 100))

    def compare(self, chosen: Indices) -> Measures:
        if len(chosen) < 2:
            return {}
        differences = self._differences[np.ix_(chosen, chosen)]
        hamming, nearest = mean_and_nearest(differences / self.area)
        copies = np.tril(differences == 0, -1).any(axis=1)
        return {
            "distinct": float(1 - copies.mean()),
            "hamming": hamming,
            "nearest": nearest,
            "spread_box": self._spread(chosen, BOXES),
            "spread_goal": self._spread(chosen, GOALS),
        }

    def _spread(self, chosen: Indices, tiles: str) -> float:
        counts = np.bincount(self._places, holds(self._squares[chosen], tiles).sum(axis=0))
        shares = counts[counts > 0] / counts.sum()
        return float(np.exp(-(shares * np.log(shares)).sum()))
