"""Alarms: no reward at all, a style that drifts while accuracy falls, and collapsed variety."""

from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any

from verirl_trainer.journal import Journal

SILENT_ROUNDS = 10
DRIFT_ROUNDS = 20
DRIFT_SHARE = 0.3
ACCURACY_FALL = 0.05


class RoundAlarms:
    """Watches the rounds' metrics, including those from before a restart."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.recent: deque[Mapping[str, Any]] = deque(maxlen=DRIFT_ROUNDS)
        self.best: dict[str, float] = {}
        self.silent_rounds = 0
        for row in journal.rows("metrics"):
            self._remember(row)

    def observe(
        self, step: int, figures: Mapping[str, Any], reasons: Callable[[], Sequence[str]]
    ) -> None:
        """`reasons` says why each completion of the round earned nothing."""
        if not self._remember(figures):
            return
        if self.silent_rounds == SILENT_ROUNDS:
            self.journal.announce_once(step, "no_reward", _explain_silence(reasons()))
        if drift := self._explain_drift():
            self.journal.announce_once(step, "drift", drift)

    def _remember(self, row: Mapping[str, Any]) -> bool:
        if "reward" not in row:
            return False
        self.silent_rounds = 0 if row["reward"] else self.silent_rounds + 1
        self.recent.append(row)
        means = self._means()
        if means and means["reward"] >= self.best.get("reward", 0):
            self.best = means
        return True

    def _means(self) -> dict[str, float]:
        if len(self.recent) < DRIFT_ROUNDS:
            return {}
        names = [name for name in self.recent[-1] if name == "reward" or name.startswith("drift/")]
        return {name: fmean(row.get(name) or 0 for row in self.recent) for name in names}

    def _explain_drift(self) -> str | None:
        now, best = self._means(), self.best
        if not now or best.get("reward", 0) - now["reward"] < ACCURACY_FALL:
            return None
        moved = [
            f"{name.removeprefix('drift/')} went from {before:.1f} to {now[name]:.1f}"
            for name, before in best.items()
            if name != "reward" and abs(now[name] - before) > DRIFT_SHARE * max(before, 1)
        ]
        if not moved:
            return None
        return (
            f"Accuracy has fallen from {best['reward']:.2f} to {now['reward']:.2f}, while "
            f"{' and '.join(moved)} per completion. The policy may be paid for its style: lower "
            "the weight of the process reward or of token credit."
        )


def _explain_silence(reasons: Sequence[str]) -> str:
    commonest = Counter(reasons).most_common(3)
    listed = "; ".join(f"{count / len(reasons):.0%} {why}" for why, count in commonest)
    return (
        f"No completion has earned a reward in {SILENT_ROUNDS} rounds, so there is nothing to "
        f"learn from. In the last round: {listed}. Warm up for longer or make the task easier; "
        "if rewards were there before, lower the learning rate."
    )


def announce_collapse(journal: Journal, step: int, variety: float, floor: float) -> None:
    journal.announce_once(
        step,
        "collapse",
        f"Variety has collapsed: {variety:.3f} at step {step}, under the floor of {floor:.3f}. A "
        'recipe keeps it with variety = "diverse", or stops with snapshots.stop = "knee".',
    )
