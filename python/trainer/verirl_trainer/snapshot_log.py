"""A run's snapshots as they are logged, with the alarm on their variety."""

from collections.abc import Sequence
from typing import Any

from verirl_trainer.alarms import announce_collapse
from verirl_trainer.console import say
from verirl_trainer.journal import Journal, finite
from verirl_trainer.tasks import Measured

KEPT_SAMPLES = 128


class SnapshotLog:
    """Its memory is the run's own log, so it goes on rightly from any checkpoint."""

    def __init__(self, journal: Journal, floor_share: float) -> None:
        self.journal, self.floor_share = journal, floor_share
        self.steps: list[int] = []
        self.rewards: list[float] = []
        self.varieties: list[float | None] = []
        for row in journal.rows("snapshots"):
            self._remember(row)

    def _remember(self, row: dict[str, Any]) -> None:
        self.steps.append(row["step"])
        self.rewards.append(row["reward"])
        self.varieties.append(row["variety"])

    def add(self, step: int, measured: Measured, texts: Sequence[str]) -> None:
        row: dict[str, Any] = {"step": step, "reward": measured.reward, "variety": measured.variety}
        row |= {"measures": finite(measured.measures), "samples": texts[:KEPT_SAMPLES]}
        self.journal.append("snapshots", [row])
        self._remember(row)
        figures = (f"{name} {x:.3g}" for name, x in measured.measures.items() if x is not None)
        say("  ".join([f"step {step:5}", *figures]))
        if self.collapsed:
            announce_collapse(self.journal, step, row["variety"], self.floor)

    @property
    def floor(self) -> float:
        first = next((variety for variety in self.varieties if variety is not None), 0.0)
        return self.floor_share * first

    @property
    def collapsed(self) -> bool:
        latest = self.varieties[-1] if self.varieties else None
        return latest is not None and latest < self.floor
