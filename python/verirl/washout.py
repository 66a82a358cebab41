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

    `outcome` and `process` are (groups, size), with NaN for a missing score. A group with fewer
    than two scored rows compares nothing and is left out of every figure.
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
        # With groups as the fastest axis, NumPy sums over a small group many times faster.
        self._parts = np.ascontiguousarray([outcome.T, process.T]).T
        self._batches = batches
        self._outcome_only: dict[PartScale, Floats] = {}

        missing = np.isnan(self._parts)
        self._scored = ~missing.all(axis=2)
        self._compared = self._scored.sum(axis=1) > 1
        summed = np.where(missing & self._scored[:, :, None], 0.0, self._parts)
        highest = np.fmax.reduce(summed, axis=1, initial=-np.inf)
        mixed, self._process_differs = (highest > np.fmin.reduce(summed, axis=1, initial=np.inf)).T
        right = highest[:, 0] > RIGHT_ABOVE
        groups = (~mixed & ~right, mixed, ~mixed & right)
        self._regimes = {
            name: mask & self._compared for name, mask in zip(REGIMES, groups, strict=True)
        }

    def advantages(self, gamma: float, scale: PartScale) -> Floats:
        return combined_advantages(self._parts, (1.0, gamma), scale, batches=self._batches)

    def diagnose(self, gamma: float, scale: PartScale) -> dict[str, float | None]:
        """The washout figures. One is None where no group of its kind occurs."""
        if scale not in self._outcome_only:
            self._outcome_only[scale] = self.advantages(0.0, scale)
        base = self._outcome_only[scale]
        advantages = self.advantages(gamma, scale) if gamma else base
        shift, base_size = np.abs(advantages - base), np.abs(base)
        silent = (np.abs(advantages) < _ROUNDING).all(axis=1) & self._compared
        group_shift, group_rows = shift.sum(axis=1), self._scored.sum(axis=1)
        moved = (base_size > _ROUNDING) & self._regimes["mixed"][:, None]
        relative = shift.T[moved.T] / base_size.T[moved.T]
        return {
            **{f"{name}_share": _share(of, self._compared) for name, of in self._regimes.items()},
            "process_differs_share": _share(self._process_differs, self._compared),
            "zero_advantage_share": _share(silent, self._compared),
            "zero_advantage_differing_share": _share(self._process_differs, silent),
            **{
                f"{name}_shift": _ratio(group_shift[of].sum(), group_rows[of].sum())
                for name, of in self._regimes.items()
            },
            "mixed_relative_shift": float(np.median(relative)) if relative.size else None,
            "process_share": _ratio(group_shift.sum(), group_shift.sum() + base_size.sum()),
        }


def diagnose(
    outcome: ArrayLike, process: ArrayLike, gamma: float, scale: PartScale
) -> dict[str, float | None]:
    """The washout figures of one batch, from two (groups, size) arrays of unweighted scores."""
    return Replay(outcome, process).diagnose(gamma, scale)


def _share(marked: Mask, among: Mask) -> float | None:
    return _ratio(np.count_nonzero(marked & among), np.count_nonzero(among))


def _ratio(part: float | np.number, whole: float | np.number) -> float | None:
    return float(part / whole) if whole else None
