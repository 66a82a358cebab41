"""How uncertain a mean over seeds and problems is, and what follows: margins, p-values, power.

Three seeds give their variance two degrees of freedom, while hundreds of problems give theirs
almost exactly. Satterthwaite's pooling alone covers too rarely, as it claims many degrees of
freedom just when the seeds agree by luck. docs/statistics.md explains the margin used here.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

Floats = NDArray[np.float64]

ALPHA = 0.05
POWER = 0.8
# Seeds that agree by luck still count for this share of the noise. Counting all of it would cover
# 98.7% where seeds do not vary; counting none would let the margin fall to zero.
_LEAST_NOISE = 0.5
_QUANTILES = (np.arange(500) + 0.5) / 500


@dataclass(frozen=True)
class Variance:
    """The variance of the mean, which is `seeds + problems`."""

    seeds: float
    """The part that shows between the seeds' means. It includes `noise`."""
    problems: float
    """The part from problems that differ in the same way under every seed."""
    noise: float
    """The part from single results."""
    seed_df: float
    problem_df: float

    @classmethod
    def of(cls, values: Floats) -> Self:
        """From the mean squares of a (seeds, problems) table with two seeds or more."""
        seeds, problems = values.shape
        by_seed, by_problem = values.mean(axis=1), values.mean(axis=0)
        between_seeds = float(by_seed.var(ddof=1)) / seeds
        if problems == 1:
            return cls(between_seeds, 0.0, 0.0, seeds - 1, math.inf)
        residuals = values - by_seed[:, None] - by_problem + by_seed.mean()
        noise = float((residuals**2).sum()) / ((seeds - 1) * (problems - 1) * values.size)
        between_problems = float(by_problem.var(ddof=1)) / problems
        return cls(between_seeds, max(between_problems - noise, 0), noise, seeds - 1, problems - 1)

    @classmethod
    def of_problems_only(cls, values: Floats) -> Self:
        """As if these seeds were the only ones: the margin is then Student's, over problems."""
        problems = values.shape[1]
        return cls(0.0, float(values.mean(axis=0).var(ddof=1)) / problems, 0.0, 1, problems - 1)

    @classmethod
    def planned(
        cls,
        seeds: int,
        problems: int = 1,
        *,
        seed_sd: float,
        problem_sd: float = 0.0,
        noise_sd: float = 0.0,
    ) -> Self:
        """From the standard deviations that a paired difference is expected to have."""
        if seeds < 2 or problems < 1 or not min(seed_sd, problem_sd, noise_sd) >= 0:
            raise ValueError(
                f"seeds={seeds}, problems={problems}, deviations {seed_sd, problem_sd, noise_sd} "
                "are no design. Give 2 seeds or more, 1 problem or more, and no negative deviation."
            )
        if problems == 1:
            return cls((seed_sd**2 + noise_sd**2) / seeds, 0.0, 0.0, seeds - 1, math.inf)
        noise = noise_sd**2 / (seeds * problems)
        between_problems = problem_sd**2 / problems
        return cls(seed_sd**2 / seeds + noise, between_problems, noise, seeds - 1, problems - 1)

    def margin(self, alpha: float = ALPHA) -> float:
        """Half the width of the two-sided interval."""
        return float(self._margins(np.array(self.seeds), alpha))

    def _margins(self, seeds: Floats, alpha: float) -> Floats:
        t2 = _critical(self.seed_df, alpha) ** 2
        # This weight keeps the error rate at alpha to first order in problems / seeds.
        weight = (self.seed_df - 1) * t2 / (t2 + self.seed_df)
        seeds_lead = t2 * seeds + weight * self.problems
        total, df = self._pooled(seeds)
        margins: Floats = np.sqrt(np.maximum(seeds_lead, _critical(df, alpha) ** 2 * total))
        return margins

    def _pooled(self, seeds: Floats | float) -> tuple[Floats, Floats]:
        """Both parts together, and Satterthwaite's degrees of freedom."""
        total = np.maximum(seeds, _LEAST_NOISE * self.noise) + self.problems
        unit = np.where(total > 0, total, 1)
        doubt = (seeds / unit) ** 2 / self.seed_df + (self.problems / unit) ** 2 / self.problem_df
        with np.errstate(divide="ignore"):
            return total, 1 / doubt

    def p_value(self, estimate: float) -> float:
        """The alpha at which the margin equals the estimate's size."""
        total, pooled_df = map(float, self._pooled(self.seeds))
        df, square = self.seed_df, estimate**2
        if not square or not total:
            return float(not square)
        # Setting `seeds_lead` to the squared estimate gives a quadratic in t squared.
        linear = df * self.seeds + (df - 1) * self.problems - square
        root = math.sqrt(linear**2 + 4 * self.seeds * df * square)
        t2 = 2 * df * square / (linear + root) if linear + root > 0 else math.inf
        return max(_tails(df, t2), _tails(pooled_df, square / total))

    def power(self, effect: float, alpha: float = ALPHA) -> float:
        """The chance that the interval lies wholly on the side of a true `effect`."""
        return self._power_curve(alpha)(abs(effect))

    def detectable(self, power: float = POWER, alpha: float = ALPHA) -> float:
        """The smallest true effect that is found with this power."""
        if not alpha < power < 1:
            raise ValueError(f"power={power} must lie between alpha={alpha} and 1, as 0.8 does.")
        if not (unit := self.margin(alpha)):
            return 0.0
        curve = self._power_curve(alpha)
        return unit * float(optimize.brentq(lambda size: curve(size * unit) - power, 0, 1e6))

    def _power_curve(self, alpha: float) -> Callable[[float], float]:
        seeds = max(self.seeds, self.noise)  # An estimate can fall below the noise; truth cannot.
        if not (deviation := math.sqrt(seeds + self.problems)):
            return lambda effect: float(effect > 0)
        seen = seeds * special.chdtri(self.seed_df, _QUANTILES) / self.seed_df
        margins = self._margins(seen, alpha)
        return lambda effect: float(special.ndtr((effect - margins) / deviation).mean())

    def after_selection(self, options: int, alpha: float = ALPHA) -> Self:
        """For fresh seeds on the very problems on which the best of `options` was picked.

        Luck with the seeds is drawn anew, but luck with the problems stays, so that part is
        widened by Bonferroni's rule.
        """
        widening = _critical(self.problem_df, alpha / options) / _critical(self.problem_df, alpha)
        return replace(self, problems=self.problems * float(widening) ** 2)


def _critical(df: Floats | float, alpha: float) -> Floats:
    if not 0 < alpha < 1:
        raise ValueError(f"alpha={alpha} must lie between 0 and 1. For 95% intervals give 0.05.")
    return np.asarray(-special.stdtrit(df, alpha / 2))


def _tails(df: float, square: float) -> float:
    return float(2 * special.stdtr(df, -math.sqrt(square)))
