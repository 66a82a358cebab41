"""Reads an endpoint's value from a finished cell."""

import json
import math
from functools import cached_property
from typing import Any

import numpy as np

from verirl.runs import Run
from verirl.stats import variety_at_reward
from verirl.stats.variance import Floats
from verirl.study.folder import StudyFolder
from verirl.study.plan import Cell, Endpoint


class CellValues:
    """Reads each of the cell's files once."""

    def __init__(self, folder: StudyFolder, cell: Cell) -> None:
        self._folder, self._cell = folder, cell
        self._run = Run(folder.run_path(cell))
        self._results: dict[str, dict[str, Any]] = {}

    def of(self, endpoint: Endpoint) -> Floats | None:
        """A value for each problem, or a single one. None where the run does not define it."""
        values = np.atleast_1d(np.array(self._read(endpoint), np.float64))
        return values if np.isfinite(values).all() else None

    def _read(self, endpoint: Endpoint) -> Any:
        if name := self._folder.plan.result_name(endpoint):
            return self._result(name).get(str(endpoint.per_problem or endpoint.measure))
        if endpoint.metric:
            logged = [x for row in self._metrics if (x := row.get(endpoint.metric)) is not None]
            return np.mean(logged[-math.ceil(endpoint.last * len(logged)) :]) if logged else None
        if endpoint.matched and endpoint.reward is not None:
            rewards = [row["reward"] for row in self._snapshots]
            varieties = [(row | row["measures"]).get(endpoint.matched) for row in self._snapshots]
            return variety_at_reward(rewards, varieties, endpoint.reward)
        events = self._run.rows("events")
        return next((row["step"] for row in events if row["kind"] == endpoint.event), None)

    def _result(self, name: str) -> dict[str, Any]:
        if name not in self._results:
            path = self._folder.result_path(self._cell, name)
            try:
                self._results[name] = json.loads(path.read_bytes())
            except ValueError as error:
                raise ValueError(
                    f"{path} is damaged: {error}. Delete it, and run the study again."
                ) from None
        return self._results[name]

    @cached_property
    def _metrics(self) -> list[dict[str, Any]]:
        return [row for row in self._run.rows("metrics") if row["phase"] == "grpo"]

    @cached_property
    def _snapshots(self) -> list[dict[str, Any]]:
        return list(self._run.rows("snapshots"))
