"""How much of a process reward reaches the advantages, in `outcome + gamma * process`.

docs/audit.md defines each figure.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verirl.advantages import RIGHT_ABOVE, Floats, PartScale, combined_advantages

REGIMES = ("all_wrong", "mixed", "all_right")
_ROUNDING = 1e-9  # An advantage below this is the residue of equal sums.

Mask = NDArray[np.bool_]


class Replay:
    """Scored groups, ready to be replayed under any gamma and scaling.

    `outcome` and `process` are (groups, size), with NaN for a missing score. A row without an
    outcome is unscored, and a group with fewer than two scored rows is left out of every figure.
    """

    def __init__(
        self, outcome: ArrayLike, process: ArrayLike, *, batches: ArrayLike | None = None
    ) -> None:
        outcome, process = np.asarray(outcome, np.float64), np.asarray(process, np.float64)
        if outcome.ndim != 2 or outcome.shape != process.shape:
            raise ValueError(
                f"outcome has shape {outcome.shape} and process {process.shape}. "
                "Give both as (groups, size)."
            )
        process = np.where(np.isnan(outcome), np.nan, process)
        # With groups as the fastest axis, NumPy sums over a small group many times faster.
        self._parts = np.ascontiguousarray([outcome.T, process.T]).T
        self._batches = batches
        self._replayed: dict[PartScale, dict[float, Floats]] = {}

        missing = np.isnan(self._parts)
        self._scored = ~missing[:, :, 0]
        self._compared = self._scored.sum(axis=1) > 1
        summed = np.where(missing & self._scored[:, :, None], 0.0, self._parts)
        highest = np.fmax.reduce(summed, axis=1, initial=-np.inf)
        mixed, self._process_differs = (highest > np.fmin.reduce(summed, axis=1, initial=np.inf)).T
        right = highest[:, 0] > RIGHT_ABOVE
        groups = (~mixed & ~right, mixed, ~mixed & right)
        self._regimes = {
            name: mask & self._compared for name, mask in zip(REGIMES, groups, strict=True)
        }

    @property
    def process_differs(self) -> bool:
        """Whether the process score tells the completions of any group apart."""
        return bool(self._process_differs.any())

    def advantages(self, gamma: float, scale: PartScale) -> Floats:
        """(groups, size). Those of the latest scaling are kept, since a sweep asks again."""
        known = self._replayed.get(scale, {})
        self._replayed = {scale: known}
        if gamma not in known:
            weights = 1.0, gamma
            known[gamma] = combined_advantages(self._parts, weights, scale, batches=self._batches)
        return known[gamma]

    def diagnose(self, gamma: float, scale: PartScale) -> dict[str, float | None]:
        """The washout figures. One is None where no group of its kind occurs."""
        base, advantages = self.advantages(0.0, scale), self.advantages(gamma, scale)
        shift, base_size = np.abs(advantages - base), np.abs(base)
        silent = (np.abs(advantages) < _ROUNDING).all(axis=1) & self._compared
        group_shift, group_rows = shift.sum(axis=1), self._scored.sum(axis=1)
        moved = (base_size > _ROUNDING) & self._regimes["mixed"][:, None]
        differing = moved & self._process_differs[:, None]
        return {
            **{f"{name}_share": _share(of, self._compared) for name, of in self._regimes.items()},
            "process_differs_share": _share(self._process_differs, self._compared),
            "zero_advantage_share": _share(silent, self._compared),
            "zero_advantage_differing_share": _share(self._process_differs, silent),
            **{
                f"{name}_shift": _ratio(group_shift[of].sum(), group_rows[of].sum())
                for name, of in self._regimes.items()
            },
            "mixed_relative_shift": _median_ratio(shift, base_size, moved),
            "mixed_differing_relative_shift": _median_ratio(shift, base_size, differing),
            "process_share": _ratio(group_shift.sum(), group_shift.sum() + base_size.sum()),
        }


def diagnose(
    outcome: ArrayLike, process: ArrayLike, gamma: float, scale: PartScale
) -> dict[str, float | None]:
    """The washout figures of one batch, from two (groups, size) arrays of unweighted scores."""
    return Replay(outcome, process).diagnose(gamma, scale)


def _share(marked: Mask, among: Mask) -> float | None:
    return _ratio(np.count_nonzero(marked & among), np.count_nonzero(among))


def _median_ratio(parts: Floats, wholes: Floats, rows: Mask) -> float | None:
    return float(np.median(parts.T[rows.T] / wholes.T[rows.T])) if rows.any() else None


def _ratio(part: float | np.number, whole: float | np.number) -> float | None:
    return float(part / whole) if whole else None
