"""What a report keeps of a run's folder."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from verirl.diversity.front import knee, pareto_front
from verirl.report.charts import Series
from verirl.runs import Log, Run, log_path

CURVE_POINTS = 150

Curve = tuple[list[float], list[float]]


@dataclass(frozen=True)
class Snapshot:
    step: int
    reward: float | None
    variety: float | None
    measures: dict[str, float | None]


class History:
    """A run's numbers and events. Samples are large, and stay on disk until they are shown."""

    def __init__(self, run: Run, series: Series) -> None:
        self.run, self.series = run, series
        self.events = list(self.rows("events"))
        self.snapshots = [
            Snapshot(
                row["step"],
                _number(row.get("reward")),
                _number(row.get("variety")),
                {name: _number(value) for name, value in (row.get("measures") or {}).items()},
            )
            for row in self.rows("snapshots")
        ]
        points = [s.reward for s in self.snapshots], [s.variety for s in self.snapshots]
        self.front = [self.snapshots[index] for index in pareto_front(*points)]
        bend = knee(*points)
        self.knee = None if bend is None else self.snapshots[bend]

        self.steps = max((snapshot.step for snapshot in self.snapshots), default=0)
        logged: dict[tuple[str, str], Curve] = defaultdict(lambda: ([], []))
        for row in self.rows("metrics"):
            step, phase = row.pop("step"), str(row.pop("phase", "grpo"))
            if phase != "warmup":
                self.steps = max(self.steps, step)
            for name, value in row.items():
                if (number := _number(value)) is not None:
                    logged[phase, name][0].append(step)
                    logged[phase, name][1].append(number)
        self.curves = {key: (_thin(x), _thin(y)) for key, (x, y) in logged.items()}

    def rows(self, log: Log) -> Iterator[dict[str, Any]]:
        for line, row in enumerate(self.run.rows(log), 1):
            if not isinstance(row, Mapping) or _number(row.get("step")) is None:
                raise ValueError(
                    f"{log_path(self.run.folder, log)}, line {line} has no numeric step. "
                    "Mend or remove the line."
                )
            yield row

    def values(self, measure: str | None) -> list[float | None]:
        """A measure at each snapshot; for None, the reward."""
        return [s.reward if measure is None else s.measures.get(measure) for s in self.snapshots]

    @property
    def state(self) -> str:
        kinds = [event.get("kind") for event in self.events]
        return next((kind for kind in ("stopped", "finished") if kind in kinds), "unfinished")


def _number(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else None


def _thin(values: list[float]) -> list[float]:
    """Means of equal stretches, which keep a long run's page small and its curves legible."""
    starts = np.arange(0, len(values), math.ceil(len(values) / CURVE_POINTS))
    means = np.add.reduceat(values, starts) / np.diff(starts, append=len(values))
    return [float(f"{mean:.6g}") for mean in means]
