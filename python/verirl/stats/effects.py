"""Means and paired differences with their intervals, and the correction for testing many."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from verirl.stats.variance import ALPHA, Floats, Variance

Over = Literal["seeds and problems", "seeds", "problems only"]


@dataclass(frozen=True)
class Effect:
    """An estimate with its interval at the level `1 - alpha`."""

    estimate: float
    over: Over
    """What the interval counts as random."""
    by_seed: tuple[float, ...]
    variance: Variance = field(repr=False)
    alpha: float = ALPHA

    @property
    def low(self) -> float:
        return self.estimate - self.variance.margin(self.alpha)

    @property
    def high(self) -> float:
        return self.estimate + self.variance.margin(self.alpha)

    @property
    def p(self) -> float:
        """Two-sided, against zero. It is under `alpha` just when the interval leaves zero out."""
        return self.variance.p_value(self.estimate)

    @property
    def detectable(self) -> float:
        """The smallest true effect that data this noisy find four times in five."""
        return self.variance.detectable(alpha=self.alpha)

    def __str__(self) -> str:
        return f"{self.estimate:+.3g} [{self.low:+.3g}, {self.high:+.3g}]"


def paired_difference(
    treated: ArrayLike, control: ArrayLike, *, problems_only: bool = False, alpha: float = ALPHA
) -> Effect:
    """The mean of `treated - control`: two (seeds, problems) arrays, or two of one value a seed.

    The interval counts both seeds and problems as random. With `problems_only` it holds for these
    very policies alone, and says nothing of what training them again would give.
    """
    first, second = _table(treated, "treated"), _table(control, "control")
    if first.shape != second.shape:
        raise ValueError(
            f"treated has shape {first.shape} and control {second.shape}, so they do not pair. "
            "Give both the same seeds and problems, in the same order."
        )
    return mean_interval(first - second, problems_only=problems_only, alpha=alpha)


def mean_interval(
    values: ArrayLike, *, problems_only: bool = False, alpha: float = ALPHA
) -> Effect:
    """The mean of one (seeds, problems) array, with the interval of `paired_difference`."""
    table = _table(values, "values")
    seeds, problems = table.shape
    if problems_only and problems < 2:
        raise ValueError("problems_only needs 2 problems or more. Give a (seeds, problems) array.")
    if not problems_only and seeds < 2:
        raise ValueError(
            "One seed cannot show how seeds vary. Train 2 or more, or ask for problems_only=True."
        )
    over: Over = "seeds and problems" if problems > 1 else "seeds"
    return Effect(
        float(table.mean()),
        "problems only" if problems_only else over,
        tuple(table.mean(axis=1).tolist()),
        Variance.of_problems_only(table) if problems_only else Variance.of(table),
        alpha,
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    from statsmodels.stats.multitest import multipletests

    if not all(0 <= p <= 1 for p in p_values):
        raise ValueError(f"{p_values} are not all p-values. Give 1 for a test that was not made.")
    return multipletests(p_values, method="holm")[1].tolist() if len(p_values) else []


def _table(values: ArrayLike, name: str) -> Floats:
    table = np.asarray(values, np.float64)
    if table.ndim not in (1, 2) or not table.size:
        raise ValueError(f"{name} has shape {table.shape}. Give (seeds, problems) or (seeds,).")
    if not np.isfinite(table).all():
        raise ValueError(
            f"{name} holds a missing or infinite value. Score it, or leave that seed or problem "
            "out of both arms."
        )
    return table.reshape(len(table), -1)
